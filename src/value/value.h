/*
 * value.h
 *	  The type bloomfilter, for the code that makes or probes its values.
 */
#ifndef BF_VALUE_VALUE_H
#define BF_VALUE_VALUE_H

#include "compat.h"

#include "lib/ilist.h"
#include "miscadmin.h"
#include "utils/array.h"

#include "core/filter.h"
#include "key/key.h"

/* So many keys are hashed before any is added or probed, so that the kernel can prefetch. */
#define BF_BATCH 256

/* The size of the narrowest block.  In data aligned to it, a probe touches one line and not two. */
#define BF_CACHE_LINE 64

/* Fills "keys" with up to BF_BATCH of an array's elements that are not NULL.  0 at the end. */
static inline size_t
BfNextKeys(ArrayIterator iterator, Datum *keys)
{
	size_t count = 0;
	bool is_null;

	while (count < BF_BATCH && array_iterate(iterator, &keys[count], &is_null))
	{
		CHECK_FOR_INTERRUPTS();
		count += !is_null;
	}
	return count;
}

static inline size_t
BfArrayLength(const ArrayType *array)
{
	return ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
}

/* memory.c: filters whose data is allocated in the current memory context */

/* For a new, large array.  In small pages, most of its cost is page faults and TLB misses. */
extern void BfAdviseHugePages(void *memory, size_t length);

/* Gives each planned layer zeroed data. */
extern void BfAllocate(BfFilter *filter);

/* Copies the data too. */
extern void BfCopy(BfFilter *copy, const BfFilter *original);

/* Grows the filter where its kind does.  At the size limit it raises an error. */
extern void BfAddHashes(BfFilter *filter, const BfHash *hashes, size_t count);

/* datum.c: between a bloomfilter Datum, in any form, and a filter */

/*
 * The whole filter, to read only.  The result is "buffer" or a filter inside an
 * expanded value, and may point into the Datum or the current memory context.
 */
extern const BfFilter *BfFromDatum(Datum value, BfFilter *buffer);

/* The same, but the layers' data may be missing: a stored value's is not fetched. */
extern const BfFilter *BfHeaderFromDatum(Datum value, BfFilter *buffer);

/* The last value that a call site read, if it was flat and had a header of the usual length. */
typedef struct BfParsed
{
	const void *value;
	char start[VARHDRSZ + BF_FIXED_HEADER_BYTES + BF_LAYER_HEADER_BYTES];
	BfFilter filter;
} BfParsed;

/* BfFromDatum(), noting the value for BfParsedFilter(). */
extern const BfFilter *BfParse(Datum value, BfParsed *parsed);

/* The filter if the value has the same address and header as the last one, else NULL. */
static inline const BfFilter *
BfParsedFilter(Datum value, const BfParsed *parsed)
{
	const char *bytes = DatumGetPointer(value);

	if (bytes != parsed->value || !VARATT_IS_4B_U(bytes) ||
		VARSIZE(bytes) < sizeof(parsed->start) ||
		memcmp(bytes, parsed->start, sizeof(parsed->start)) != 0)
		return NULL;
	return &parsed->filter;
}

/* A flat value in the current memory context. */
extern Datum BfToDatum(const BfFilter *filter);

/* parameters.c: checks the capacity, rate and kind that a user gives, and plans a filter from them
 */

/* Takes any letter case, and space around the name. */
extern const BfKind *BfParseKind(const text *name);

/* Raises an error that names the argument, unless its value is within the bounds. */
extern void BfCheckRange(const char *argument, int64 value, int64 least, int64 greatest);

/* BfPlanFilter(), with errors that name the argument at fault. */
extern void BfPlanChecked(BfFilter *filter, const BfKind *kind, int64 capacity, double fpr);

/* The same for BfPlanUnlimited(). */
extern void BfPlanAnySize(BfFilter *filter, const BfKind *kind, int64 capacity, double fpr);

/* checks.c: the errors and warnings that the type's functions and aggregates share */

/* The class that keys of this source give a filter of this kind; an error if it takes none. */
extern BfKeyClass BfClassInKind(const BfKind *kind, BfSource source);

/* Raises the error for a key type that Parquet lacks. */
extern void BfReportNoParquetType(const char *type_name);

/* Hashes the key that gives a filter its key type, and sets that type. */
extern BfHash BfHashFirstKey(BfEncoder *encoder, Datum key, const BfKind *kind, BfKeyType *type);

/* Raises an error if the kind is static.  "action" is such as "add a key to". */
extern void BfRefuseStatic(const BfKind *kind, const char *action);

/* Raises an error unless two filters that both hold keys can be combined by "operation". */
extern void BfCheckCombinable(const BfFilter *a, const BfFilter *b, const char *operation);

/* Which of the two is their union already, because the other has no keys; or NULL. */
extern const BfFilter *BfTrivialUnion(const BfFilter *a, const BfFilter *b);

/* For a filter of which BfIsOverfull() is true. */
extern void BfWarnOverfull(const BfFilter *filter);

/* Once for as long as a query's memory lasts, however many groups and aggregates it has. */
extern void BfWarnOnceIfOverfull(const BfFilter *filter, MemoryContext query);

/* info.c: the columns of bf_info(), which bf_index_info() shares */

#define BF_INFO_COLUMNS 11

/* Needs no layer's data. */
extern void BfDescribe(const BfFilter *filter, uint64 bytes, Datum *values, bool *nulls);

/* declared.c: the declared key type, as in bloomfilter(uuid) */

/* Gives a filter the class that a type modifier stands for, or checks that it has it. */
extern Datum BfDeclare(Datum value, int32 modifier, Node *soft_errors);

/* repeat.c: costly functions that keep their last result */

/*
 * The function must be immutable and return a varlena.  It has one or two arguments, each a
 * varlena or passed by value, and the use of fn_extra as usual.
 */
extern Datum BfCallOrRemember(FunctionCallInfo fcinfo, PGFunction function);

/* Begins the definition of an SQL function that is called so. */
#define BF_REMEMBERING_FUNCTION(name)                                                              \
	static Datum name##_anew(PG_FUNCTION_ARGS);                                                    \
	BF_FUNCTION(name);                                                                             \
	Datum name(PG_FUNCTION_ARGS)                                                                   \
	{                                                                                              \
		return BfCallOrRemember(fcinfo, name##_anew);                                              \
	}                                                                                              \
	static Datum name##_anew(PG_FUNCTION_ARGS)

/* stored.c: probes of filters that are stored out of line, and their cache */

/* What slices have cost, as bytes that could have been loaded, since a time of bf_cache_clock. */
typedef struct BfSliceCost
{
	uint64 bytes;
	uint64 since;
} BfSliceCost;

/* A stored filter that the transaction has met.  Only stored.c changes it. */
typedef struct BfStoredFilter
{
	varatt_external pointer;
	void *memory;    /* holds its data; NULL unless it is loaded */
	dlist_node link; /* among those that are loaded */
	uint64 last_used;
	BfSliceCost cost;
	BfFilter filter; /* allocated only up to its last layer */
} BfStoredFilter;

/* A place in a plan that probes stored filters, and the last one that it opened.  Starts zeroed. */
typedef struct BfCacheSite
{
	BfStoredFilter *stored; /* dangles unless "generation" is current */
	uint64 generation;
	BfSliceCost cost; /* since it last opened another */
} BfCacheSite;

extern uint64 bf_cache_clock;      /* counts the calls of BfOpenStored() */
extern uint64 bf_cache_generation; /* changes whenever a BfStoredFilter is freed */

/*
 * Finds an on-disk value that is about to get this many probes, and loads it if
 * that pays by now.  Unless *loaded, the result is only its header.  It is good
 * until the cache is next used, and must not be copied whole: it ends with its
 * last layer.
 */
extern const BfFilter *BfOpenStored(Datum value, size_t probes, BfCacheSite *site, bool *loaded);

/* Probes the value that the site has just opened, if that was not loaded. */
extern bool BfProbeSlices(BfCacheSite *site, Datum value, BfHash hash);

/* The filter if the site last opened this value and it is loaded, else NULL. */
static inline const BfFilter *
BfLoadedFilter(Datum value, const BfCacheSite *site)
{
	BfStoredFilter *stored = site->generation == bf_cache_generation ? site->stored : NULL;

	if (stored == NULL || stored->memory == NULL ||
		memcmp(VARDATA_EXTERNAL(DatumGetPointer(value)), &stored->pointer,
			   sizeof(varatt_external)) != 0)
		return NULL;
	stored->last_used = bf_cache_clock;
	return &stored->filter;
}

/* probe.c: the functions that ask a filter about keys */

/* Which argument is the filter, if the function is bf_contains() or that of <@; else -1. */
extern int BfFilterArgument(Oid function);

#endif
