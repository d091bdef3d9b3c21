/*
 * combine.c
 *	  bf_union() and bf_intersect().
 */
#include "compat.h"

#include "miscadmin.h"

#include "core/estimate.h"
#include "value/value.h"

/* Not strict: a NULL side is ignored. */
BF_REMEMBERING_FUNCTION(bf_union)
{
	BfFilter buffers[2];
	BfFilter result;
	const BfFilter *a;
	const BfFilter *b;
	const BfFilter *unchanged;

	if (PG_ARGISNULL(0) && PG_ARGISNULL(1))
		PG_RETURN_NULL();
	if (PG_ARGISNULL(0) || PG_ARGISNULL(1))
		PG_RETURN_DATUM(PG_GETARG_DATUM(PG_ARGISNULL(0) ? 1 : 0));

	/* Headers first: an UPDATE that gets its own argument back does not rewrite the value. */
	a = BfHeaderFromDatum(PG_GETARG_DATUM(0), &buffers[0]);
	b = BfHeaderFromDatum(PG_GETARG_DATUM(1), &buffers[1]);
	unchanged = BfTrivialUnion(a, b);
	if (unchanged)
		PG_RETURN_DATUM(PG_GETARG_DATUM(unchanged == a ? 0 : 1));
	BfCheckCombinable(a, b, "unite");

	a = BfFromDatum(PG_GETARG_DATUM(0), &buffers[0]);
	b = BfFromDatum(PG_GETARG_DATUM(1), &buffers[1]);
	BfCopy(&result, a);
	CHECK_FOR_INTERRUPTS();
	BfCombine(&result, b, result.kind->unite);
	if (BfIsOverfull(&result) && !BfIsOverfull(a) && !BfIsOverfull(b))
		BfWarnOverfull(&result);
	PG_RETURN_DATUM(BfToDatum(&result));
}

/* Reads a filter, and raises an error if its kind cannot be intersected. */
static const BfFilter *
IntersectionArgument(Datum value, BfFilter *buffer)
{
	const BfFilter *filter = BfFromDatum(value, buffer);

	/* A static filter is refused only if the other has keys too. */
	if (filter->kind->intersect == NULL && filter->kind != &bf_shapeless &&
		filter->kind != &bf_static)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("cannot intersect a %s filter", filter->kind->name),
			errhint(
				"Build both with the same capacity, rate and kind: blocked, classic or parquet."));
	return filter;
}

BF_REMEMBERING_FUNCTION(bf_intersect)
{
	BfFilter buffers[2];
	BfFilter result;
	const BfFilter *a = IntersectionArgument(PG_GETARG_DATUM(0), &buffers[0]);
	const BfFilter *b = IntersectionArgument(PG_GETARG_DATUM(1), &buffers[1]);

	if (!BfHasKeys(a) || !BfHasKeys(b))
		PG_RETURN_DATUM(PG_GETARG_DATUM(BfHasKeys(a) ? 1 : 0));
	BfCheckCombinable(a, b, "intersect");

	BfCopy(&result, a);
	CHECK_FOR_INTERRUPTS();
	BfCombine(&result, b, result.kind->intersect);
	PG_RETURN_DATUM(BfToDatum(&result));
}
