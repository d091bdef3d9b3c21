/*
 * value.h
 *	  The type bloomfilter, for the code that makes or probes its values.
 */
#ifndef BF_VALUE_VALUE_H
#define BF_VALUE_VALUE_H

#include "compat.h"

#include "lib/ilist.h"

#include "core/filter.h"
#include "key/key.h"

/*
 * memory.c: The core's filters in a process's own memory.
 *
 * Data is allocated in the current memory context and freed with it.
 */

/* Keys hashed before any is added or probed, so that the kernel can prefetch. */
#define BF_BATCH 256

/* For a new, large array.  In small pages, most of its cost is page faults and TLB misses. */
extern void BfAdviseHugePages(void *memory, size_t length);

/* Gives each planned layer zeroed data. */
extern void BfAllocate(BfFilter *filter);

extern void BfCopy(BfFilter *copy, const BfFilter *original);

/* Grows the filter where its kind does.  At the size limit it raises an error. */
extern void BfAddHashes(BfFilter *filter, const BfHash *hashes, size_t count);

/*
 * datum.c: Between a bloomfilter Datum, in any form, and a filter.
 */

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

/*
 * parameters.c: Checks the capacity, rate and kind that a user gives, and plans a filter from them.
 */

extern const BfKind *BfParseKind(const text *name);
extern void BfCheckRange(const char *argument, int64 value, int64 least, int64 greatest);

/* BfPlanFilter(), with errors that name the argument at fault. */
extern void BfPlanChecked(BfFilter *filter, const BfKind *kind, int64 capacity, double fpr);

/* The same for BfPlanUnlimited(). */
extern void BfPlanAnySize(BfFilter *filter, const BfKind *kind, int64 capacity, double fpr);

/*
 * checks.c: The errors and warnings that the type's functions and aggregates share.
 */

/* The class that keys of this source give a filter of this kind; an error if it takes none. */
extern BfKeyClass BfClassInKind(const BfKind *kind, BfSource source);
extern void BfReportNoParquetType(const char *type_name);

/* Hashes the key that gives a filter its key type, and sets that type. */
extern BfHash BfHashFirstKey(BfEncoder *encoder, Datum key, const BfKind *kind, BfKeyType *type);

/* Raises an error if the kind is static.  "action" is such as "add a key to". */
extern void BfRefuseStatic(const BfKind *kind, const char *action);

/* Raises an error unless two filters that both hold keys can be combined by "operation". */
extern void BfCheckCombinable(const BfFilter *a, const BfFilter *b, const char *operation);

/* Which of the two is their union already, because the other has no keys; or NULL. */
extern const BfFilter *BfTrivialUnion(const BfFilter *a, const BfFilter *b);

extern void BfWarnOverfull(const BfFilter *filter);

/* Once for as long as a query's memory lasts, however many groups and aggregates it has. */
extern void BfWarnOnceIfOverfull(const BfFilter *filter, MemoryContext query);

/*
 * info.c: The columns of bf_info(), which bf_index_info() shares.
 */

#define BF_INFO_COLUMNS 11

/* Needs no layer's data. */
extern void BfDescribe(const BfFilter *filter, uint64 bytes, Datum *values, bool *nulls);

/*
 * cache.c: Keeps, for one transaction and within work_mem, values that are costly to get again.
 */

/* An entry's key is the bytes of its parts, one after another. */
typedef struct BfKeyPart
{
	const void *data;
	size_t length;
} BfKeyPart;

/* What has been spent for want of a value, and since when by the cache's clock. */
typedef struct BfRent
{
	uint64 paid;
	uint64 since;
} BfRent;

typedef struct BfKeptValue BfKeptValue;

/* A value that the transaction has met.  It may or may not be kept. */
typedef struct BfCacheEntry
{
	dlist_node link;
	dlist_node kept_link;
	BfKeptValue *kept;
	uint64 last_used;
	uint64 queued_at;
	BfRent rent;
	void *note; /* the caller's */
	uint32 digest;
	uint32 key_length;
	char key[FLEXIBLE_ARRAY_MEMBER];
} BfCacheEntry;

/* A place in a plan that asks for values, and the entry that it last got.  Starts as zeros. */
typedef struct BfCacheSite
{
	BfCacheEntry *entry;
	uint64 generation;
	BfRent rent; /* since it last got another entry */
} BfCacheSite;

extern uint64 bf_cache_clock;
extern uint64 bf_cache_generation; /* changes whenever an entry is freed */

/* Both make the entry the site's.  It is good until an entry is added. */
extern BfCacheEntry *BfFindEntry(BfCacheSite *site, const BfKeyPart *parts, int count);
extern BfCacheEntry *BfAddEntry(BfCacheSite *site, const BfKeyPart *parts, int count,
								const void *note, size_t note_length);

/* A longer key would crowd out too much. */
extern size_t BfLongestCacheKey(void);

/*
 * Should the site's entry be kept now, at this price and size?  If so, there is
 * room for it.  "due" is rent that the caller would otherwise pay at once.
 */
extern bool BfShouldKeep(BfCacheSite *site, uint64 due, uint64 price, size_t size);

/*
 * Memory for a value, in which offset "aligned" begins a cache line.  Fill it, and
 * then give it to its entry.  An error in between does no harm.
 */
extern char *BfStartKeeping(size_t size, size_t aligned);
extern void BfFinishKeeping(BfCacheEntry *entry);

/* The kept bytes, which now last as long as the current memory context. */
extern const void *BfBorrowKept(BfCacheEntry *entry);

static inline void
BfPayRent(BfCacheSite *site, uint64 rent)
{
	site->rent.paid += rent;
	site->entry->rent.paid += rent;
}

/* The site's entry if it is still there, else NULL.  A caller that uses it sets "last_used". */
static inline BfCacheEntry *
BfSiteEntry(const BfCacheSite *site)
{
	return site->generation == bf_cache_generation ? site->entry : NULL;
}

/*
 * stored.c: Probes filters that are stored out of line, without reading all of one each time.
 */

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
	BfCacheEntry *entry = BfSiteEntry(site);

	if (entry == NULL || entry->kept == NULL ||
		memcmp(VARDATA_EXTERNAL(DatumGetPointer(value)), entry->key, sizeof(varatt_external)) != 0)
		return NULL;
	entry->last_used = bf_cache_clock;
	return entry->note;
}

/*
 * probe.c: The functions that ask a filter about keys.
 */

/* Which argument is the filter, if the function is bf_contains() or that of <@; else -1. */
extern int BfFilterArgument(Oid function);

#endif
