/*
 * modify.c
 *	  The functions that add and remove keys.
 *
 * They return a new expanded value even when nothing changes: PL/pgSQL would
 * copy any other result, their own argument included.
 */
#include "compat.h"

#include "key/key.h"
#include "value/value.h"
#include "value/expanded.h"

/* The encoder of the second argument, which is a key or, with "elements", an array of them. */
static BfEncoder *
SiteEncoder(FunctionCallInfo fcinfo, bool elements)
{
	if (unlikely(fcinfo->flinfo->fn_extra == NULL))
	{
		BfEncoder *encoder = MemoryContextAlloc(fcinfo->flinfo->fn_mcxt, sizeof(BfEncoder));

		BfInitArgumentEncoder(encoder, fcinfo, 1, elements);
		fcinfo->flinfo->fn_extra = encoder;
	}
	return fcinfo->flinfo->fn_extra;
}

/* A new version of the filter argument, ready for so many keys to be added, or removed. */
static BfVersion *
StartChanges(FunctionCallInfo fcinfo, size_t changes, bool adding)
{
	BfFilter buffer;
	const BfFilter *filter;

	if (PG_ARGISNULL(0))
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("cannot change a NULL bloom filter"),
				errhint("Start from an empty filter: bf_create(capacity), or bf_create() if the "
						"number of keys is unknown."));
	filter = BfFromDatum(PG_GETARG_DATUM(0), &buffer);
	BfRefuseStatic(filter->kind, adding ? "add a key to" : "remove a key from");
	if (adding && filter->kind == &bf_shapeless)
	{
		/* Start from what bf_create() returns. */
		BfInitFilter(&buffer, &bf_scalable, BF_DEFAULT_FIRST_CAPACITY, BF_DEFAULT_FPR);
		filter = &buffer;
	}
	return BfNewVersion(PG_GETARG_DATUM(0), filter, changes);
}

/* Takes from 1 to BF_BATCH keys, none of them NULL. */
static void
AddKeys(BfVersion *version, BfEncoder *encoder, const Datum *keys, size_t count)
{
	const BfFilter *filter = BfVersionFilter(version);
	BfHash hashes[BF_BATCH];

	/* The first key goes in at once, as it settles the class for the rest. */
	if (filter->key_type.key_class == BF_CLASS_NONE)
	{
		BfKeyType type;

		hashes[0] = BfHashFirstKey(encoder, *keys++, filter->kind, &type);
		BfVersionAdd(version, &type, hashes, 1);
		filter = BfVersionFilter(version);
		if (--count == 0)
			return;
	}
	for (size_t i = 0; i < count; i++)
		BfRequireKey(
			BfHashKey(encoder, keys[i], &filter->key_type, filter->kind->hash, &hashes[i]));
	BfVersionAdd(version, &encoder->type, hashes, count);
}

/* Not strict, nor are the next two: a NULL key changes nothing, and a NULL filter is an error. */
BF_FUNCTION(bf_add);
Datum
bf_add(PG_FUNCTION_ARGS)
{
	BfEncoder *encoder = SiteEncoder(fcinfo, false);
	BfVersion *version = StartChanges(fcinfo, PG_ARGISNULL(1) ? 0 : 1, true);

	if (!PG_ARGISNULL(1))
		AddKeys(version, encoder, &PG_GETARG_DATUM(1), 1);
	PG_RETURN_DATUM(BfFinishVersion(version));
}

BF_REMEMBERING_FUNCTION(bf_add_all)
{
	BfEncoder *encoder = SiteEncoder(fcinfo, true);
	ArrayType *array = PG_ARGISNULL(1) ? NULL : PG_GETARG_ARRAYTYPE_P(1);
	BfVersion *version = StartChanges(fcinfo, array ? BfArrayLength(array) : 0, true);

	if (array)
	{
		ArrayIterator iterator = array_create_iterator(array, 0, NULL);
		Datum keys[BF_BATCH];
		size_t count;

		while ((count = BfNextKeys(iterator, keys)) > 0)
			AddKeys(version, encoder, keys, count);
	}
	PG_RETURN_DATUM(BfFinishVersion(version));
}

BF_FUNCTION(bf_remove);
Datum
bf_remove(PG_FUNCTION_ARGS)
{
	BfEncoder *encoder = SiteEncoder(fcinfo, false);
	BfVersion *version = StartChanges(fcinfo, 1, false);
	const BfFilter *filter = BfVersionFilter(version);
	BfHash hash;

	/* The shapeless filter may stand for a counting one, and every key tests absent in it. */
	if (filter->kind == &bf_shapeless)
		PG_RETURN_DATUM(BfFinishVersion(version));
	if (filter->kind->remove == NULL)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot remove a key from a %s filter", filter->kind->name),
				errhint("Build the filter with kind counting."));

	if (!PG_ARGISNULL(1) &&
		BfKeyIsPossible(
			BfHashKey(encoder, PG_GETARG_DATUM(1), &filter->key_type, filter->kind->hash, &hash)))
		BfVersionRemove(version, hash);
	PG_RETURN_DATUM(BfFinishVersion(version));
}
