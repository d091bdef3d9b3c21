/*
 * functions.c
 *	  The SQL functions that add to a shared filter, ask it and rotate it.
 */
#include "shared/method.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/arrayaccess.h"
#include "utils/lsyscache.h"
#include "utils/timestamp.h"

#include "key/key.h"

typedef struct Call
{
	BfShared filter;
	BfKeyType key_type;
	BfEncoder *encoder;
} Call;

/* What each function does with one key before the filter is consulted. */
typedef enum Reading
{
	HASHED,
	KNOWN_ABSENT,
	KNOWN_PRESENT
} Reading;

/* The encoder is kept for the call site.  The filter can differ from call to call. */
static void
BeginCall(Call *call, FunctionCallInfo fcinfo, AclMode privilege, bool many)
{
	if (fcinfo->flinfo->fn_extra == NULL)
	{
		BfEncoder *encoder = MemoryContextAlloc(fcinfo->flinfo->fn_mcxt, sizeof(BfEncoder));

		BfInitArgumentEncoder(encoder, fcinfo, 1, many);
		fcinfo->flinfo->fn_extra = encoder;
	}
	call->encoder = fcinfo->flinfo->fn_extra;
	BfOpenShared(&call->filter, PG_GETARG_OID(0), privilege);
	BfKeyTypeOfDesign(&call->filter.options.design, &call->key_type);
}

static pg_attribute_always_inline Reading
ReadKeyToAdd(Call *call, Datum key, uint64 *first)
{
	BfHash hash;

	BfRequireKey(BfHashKey(call->encoder, key, &call->key_type, BfHashXxh3, &hash));
	*first = hash.first;
	return HASHED;
}

/* A key with several readings is rare, and is looked for at once. */
static pg_attribute_always_inline Reading
ReadKeyToFind(Call *call, Datum key, uint64 *first)
{
	BfReadings readings;
	bool found;

	BfHashReadings(call->encoder, key, &call->key_type, BfHashXxh3, &readings);
	if (likely(readings.count == 1))
	{
		*first = readings.hashes[0].first;
		return HASHED;
	}
	found = readings.countless;
	for (int i = 0; i < readings.count && !found; i++)
		BfSharedContains(&call->filter, &readings.hashes[i].first, 1, &found);
	return found ? KNOWN_PRESENT : KNOWN_ABSENT;
}

static pg_attribute_always_inline Reading
ReadKey(Call *call, Datum key, uint64 *first, bool adding)
{
	return adding ? ReadKeyToAdd(call, key, first) : ReadKeyToFind(call, key, first);
}

static pg_attribute_always_inline Datum
AnswerOne(FunctionCallInfo fcinfo, bool adding)
{
	Call call;
	Reading reading;
	uint64 hash;
	bool answer;

	BeginCall(&call, fcinfo, adding ? ACL_INSERT : ACL_SELECT, false);
	reading = ReadKey(&call, PG_GETARG_DATUM(1), &hash, adding);
	answer = reading == KNOWN_PRESENT;
	if (reading == HASHED)
		(adding ? BfSharedAdd : BfSharedContains)(&call.filter, &hash, 1, &answer);
	BfCloseShared(&call.filter);
	PG_RETURN_BOOL(answer);
}

/* An array of booleans with the dimensions and NULLs of "keys", and room for "count" others. */
static ArrayType *
NewAnswers(ArrayType *keys, int count)
{
	const int dimensions = ARR_NDIM(keys);
	const int length = ArrayGetNItems(dimensions, ARR_DIMS(keys));
	const size_t header = ARR_HASNULL(keys) ? ARR_OVERHEAD_WITHNULLS(dimensions, length)
											: ARR_OVERHEAD_NONULLS(dimensions);
	ArrayType *answers = palloc(header + count);

	memcpy(answers, keys, header);
	SET_VARSIZE(answers, header + count);
	answers->elemtype = BOOLOID;
	return answers;
}

/* Every key is hashed before any is added, since they are added in the order of their hashes. */
static pg_attribute_always_inline Datum
AnswerMany(FunctionCallInfo fcinfo, bool adding)
{
	ArrayType *keys = PG_GETARG_ARRAYTYPE_P(1);
	const int length = ArrayGetNItems(ARR_NDIM(keys), ARR_DIMS(keys));
	uint64 *hashes = palloc(length * sizeof(uint64));
	uint8 *readings = palloc(length);
	int count = 0;
	Call call;
	array_iter iterator;
	int16 width;
	bool by_value;
	char alignment;
	ArrayType *result;
	bool *answers;

	BeginCall(&call, fcinfo, adding ? ACL_INSERT : ACL_SELECT, true);
	if (call.encoder->source != BF_SOURCE_ROW)
		BfCheckTarget(call.encoder, &call.key_type);
	get_typlenbyvalalign(ARR_ELEMTYPE(keys), &width, &by_value, &alignment);
	array_iter_setup(&iterator, (AnyArrayType *) keys);
	for (int i = 0; i < length; i++)
	{
		bool is_null;
		Datum key = array_iter_next(&iterator, &is_null, i, width, by_value, alignment);

		CHECK_FOR_INTERRUPTS();
		if (is_null)
			continue;
		hashes[count] = 0;
		readings[count] = ReadKey(&call, key, &hashes[count], adding);
		count++;
	}

	result = NewAnswers(keys, count);
	answers = (bool *) ARR_DATA_PTR(result);
	(adding ? BfSharedAdd : BfSharedContains)(&call.filter, hashes, count, answers);
	BfCloseShared(&call.filter);
	for (int i = 0; i < count; i++)
		if (unlikely(readings[i] != HASHED))
			answers[i] = readings[i] == KNOWN_PRESENT;
	pfree(hashes);
	pfree(readings);
	PG_RETURN_ARRAYTYPE_P(result);
}

BF_FUNCTION(bf_shared_add);
Datum
bf_shared_add(PG_FUNCTION_ARGS)
{
	return AnswerOne(fcinfo, true);
}

BF_FUNCTION(bf_shared_contains);
Datum
bf_shared_contains(PG_FUNCTION_ARGS)
{
	return AnswerOne(fcinfo, false);
}

BF_FUNCTION(bf_shared_add_many);
Datum
bf_shared_add_many(PG_FUNCTION_ARGS)
{
	return AnswerMany(fcinfo, true);
}

BF_FUNCTION(bf_shared_contains_many);
Datum
bf_shared_contains_many(PG_FUNCTION_ARGS)
{
	return AnswerMany(fcinfo, false);
}

BF_FUNCTION(bf_shared_rotate);
Datum
bf_shared_rotate(PG_FUNCTION_ARGS)
{
	BfShared filter;
	BfSharedMeta copy;
	BfView view;

	BfOpenShared(&filter, PG_GETARG_OID(0), ACL_TRUNCATE);
	if (filter.options.design.generations == 1)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("shared filter \"%s\" has no generations",
					   RelationGetRelationName(filter.relation)),
				errhint("TRUNCATE forgets all its keys. To rotate, make it with generations or "
						"expire_after."));
	BfReadView(&view, &filter, 0, &copy); /* for its checks */
	BfRotateInTransaction(&filter, GetCurrentTimestamp());
	BfCloseShared(&filter);
	PG_RETURN_VOID();
}
