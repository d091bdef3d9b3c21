/*
 * probe.c
 *	  The functions that ask a filter about keys.
 */
#include "compat.h"

#include "nodes/supportnodes.h"
#include "utils/memutils.h"

#include "key/encoder.h"
#include "type/datum.h"
#include "type/key_array.h"
#include "type/stored.h"

/* What contsel() gives the operators, so that function and operator get the same plan. */
#define CONTAINS_SELECTIVITY 0.001

typedef struct ProbeSite
{
	int slot; /* where the cache had this site's last stored filter */
	BfEncoder encoder;
} ProbeSite;

/* A filter ready for probes.  "rented" is set if they must go through slices. */
typedef struct Target
{
	Datum value;
	const BfFilter *filter;
	BfStored *rented;
} Target;

static pg_noinline ProbeSite *
NewSite(FunctionCallInfo fcinfo, int key_argument, bool elements)
{
	ProbeSite *site = MemoryContextAlloc(fcinfo->flinfo->fn_mcxt, sizeof(ProbeSite));

	BfInitArgumentEncoder(&site->encoder, fcinfo, key_argument, elements);
	site->encoder.literals = !elements;
	site->slot = 0;
	fcinfo->flinfo->fn_extra = site;
	return site;
}

static Target
OpenTarget(ProbeSite *site, Datum value, size_t probes, BfFilter *buffer)
{
	BfStored *stored;

	if (!VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(value)))
		return (Target){value, BfFromDatum(value, buffer), NULL};
	stored = BfOpenStored(value, probes, &site->slot);
	return (Target){value, &stored->filter, BfIsLoaded(stored) ? NULL : stored};
}

static pg_attribute_always_inline bool
TargetContains(ProbeSite *site, Target target, Datum key)
{
	BfHash hash;

	if (!BfKeyIsPossible(BfHashKey(&site->encoder, key, &target.filter->key_type,
								   target.filter->kind->hash, &hash)))
		return false;
	return target.rented ? BfProbeSlices(target.rented, target.value, hash)
						 : BfContains(target.filter, hash);
}

static pg_noinline bool
OpenAndProbe(ProbeSite *site, Datum value, Datum key)
{
	BfFilter buffer;

	return TargetContains(site, OpenTarget(site, value, 1, &buffer), key);
}

static pg_attribute_always_inline bool
Contains(FunctionCallInfo fcinfo, int filter_argument, int key_argument)
{
	ProbeSite *site = fcinfo->flinfo->fn_extra;
	Datum value = PG_GETARG_DATUM(filter_argument);
	Datum key = PG_GETARG_DATUM(key_argument);

	if (unlikely(site == NULL))
		site = NewSite(fcinfo, key_argument, false);
	if (VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(value)))
	{
		const BfFilter *filter = BfLoadedFilter(value, site->slot);

		if (filter)
			return TargetContains(site, (Target){value, filter, NULL}, key);
	}
	return OpenAndProbe(site, value, key);
}

BF_FUNCTION(bf_contains);
Datum
bf_contains(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(Contains(fcinfo, 0, 1));
}

BF_FUNCTION(bloomfilter_contained);
Datum
bloomfilter_contained(PG_FUNCTION_ARGS)
{
	PG_RETURN_BOOL(Contains(fcinfo, 1, 0));
}

/* A filter pays when most keys are absent, so the planner should expect few to pass. */
BF_FUNCTION(bloomfilter_contains_support);
Datum
bloomfilter_contains_support(PG_FUNCTION_ARGS)
{
	Node *request = (Node *) PG_GETARG_POINTER(0);

	if (!IsA(request, SupportRequestSelectivity))
		PG_RETURN_POINTER(NULL);
	((SupportRequestSelectivity *) request)->selectivity = CONTAINS_SELECTIVITY;
	PG_RETURN_POINTER(request);
}

static void
ProbeKeys(ProbeSite *site, Target target, const Datum *keys, size_t count, bool *found)
{
	const BfFilter *filter = target.filter;
	BfHash hashes[BF_BATCH];
	bool possible[BF_BATCH];

	if (target.rented)
	{
		for (size_t i = 0; i < count; i++)
			found[i] = TargetContains(site, target, keys[i]);
		return;
	}

	for (size_t i = 0; i < count; i++)
	{
		possible[i] = BfKeyIsPossible(
			BfHashKey(&site->encoder, keys[i], &filter->key_type, filter->kind->hash, &hashes[i]));
	}
	BfContainsBatch(filter, hashes, count, found);
	for (size_t i = 0; i < count; i++)
		found[i] &= possible[i];
}

BF_FUNCTION(bf_screen);
Datum
bf_screen(PG_FUNCTION_ARGS)
{
	ProbeSite *site =
		fcinfo->flinfo->fn_extra ? fcinfo->flinfo->fn_extra : NewSite(fcinfo, 1, true);
	ArrayType *array = PG_GETARG_ARRAYTYPE_P(1);
	BfFilter buffer;
	Target target = OpenTarget(site, PG_GETARG_DATUM(0), BfArrayLength(array), &buffer);
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	ArrayBuildState *survivors = initArrayResult(ARR_ELEMTYPE(array), CurrentMemoryContext, true);
	Datum keys[BF_BATCH];
	bool found[BF_BATCH];
	size_t count;

	BfCheckTarget(&site->encoder, &target.filter->key_type);
	while ((count = BfNextKeys(iterator, keys)) > 0)
	{
		ProbeKeys(site, target, keys, count, found);
		for (size_t i = 0; i < count; i++)
			if (found[i])
				accumArrayResult(survivors, keys[i], false, ARR_ELEMTYPE(array),
								 CurrentMemoryContext);
	}
	PG_RETURN_DATUM(makeArrayResult(survivors, CurrentMemoryContext));
}
