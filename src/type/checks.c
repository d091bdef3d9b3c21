/*
 * checks.c
 *	  The errors and warnings that the type's functions and aggregates share.
 */
#include "type/checks.h"

#include "core/estimate.h"
#include "key/source.h"

static char *
DescribeShape(const BfFilter *filter)
{
	uint64 bits = 0;

	for (int i = 0; i < filter->layer_count; i++)
		bits += BfLayerCells(&filter->layers[i]);
	return psprintf("%s (%llu bits, %d hashes%s)", filter->kind->name, (unsigned long long) bits,
					filter->layers[filter->layer_count - 1].hashes,
					filter->fpr == 0
						? ""
						: psprintf(", capacity %llu, fpr %g", (unsigned long long) filter->capacity,
								   filter->fpr));
}

void
BfCheckCombinable(const BfFilter *a, const BfFilter *b, const char *operation)
{
	if (a->kind->grows || !BfSameShape(a, b))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("cannot %s filters %s and %s", operation, DescribeShape(a), DescribeShape(b)),
			errhint("Build both with the same capacity and rate, and the same kind other than "
					"scalable."));
	if (!BfSameKeyType(&a->key_type, &b->key_type))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("cannot %s filters of class %s and class %s", operation,
					   BfKeyTypeName(&a->key_type), BfKeyTypeName(&b->key_type)),
				a->key_type.folding != 0 && b->key_type.folding != 0
					? errhint("Build both from keys of the same type, under the same locale.")
					: errhint("Build both from keys of the same type."));
}

const BfFilter *
BfTrivialUnion(const BfFilter *a, const BfFilter *b)
{
	if (!BfHasKeys(b) && a->kind != &bf_shapeless)
		return a;
	return BfHasKeys(a) ? NULL : b;
}

void
BfWarnOverfull(const BfFilter *filter)
{
	ereport(WARNING,
			errmsg("bloom filter is overfull: its estimated false-positive rate is %.3g, not %g",
				   BfEstimateRate(filter), filter->fpr),
			errdetail("It holds about %.0f keys, and its capacity is %llu.",
					  BfEstimateKeys(filter->kind, &filter->layers[0]),
					  (unsigned long long) filter->capacity),
			errhint("Rebuild it with a larger capacity, or as a scalable filter."));
}
