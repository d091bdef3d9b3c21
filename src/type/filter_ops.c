/*
 * filter_ops.c
 *	  The core's filters with PostgreSQL's memory, errors and warnings.
 */
#include "type/filter_ops.h"

#include <sys/mman.h>

#include "miscadmin.h"

#include "core/estimate.h"
#include "core/format.h"
#include "key/source.h"

/* The narrowest block.  Aligned to it, a probe touches one cache line and not two. */
#define DATA_ALIGNMENT 64

#define HUGE_PAGE ((size_t) 2 << 20)

void
BfAdviseHugePages(void *memory, size_t length)
{
#ifdef MADV_HUGEPAGE
	char *start = (char *) TYPEALIGN(HUGE_PAGE, memory);
	char *end = (char *) TYPEALIGN_DOWN(HUGE_PAGE, (char *) memory + length);

	if (start < end)
		(void) madvise(start, end - start, MADV_HUGEPAGE);
#endif
}

static void
AllocateLayer(const BfKind *kind, BfLayer *layer, const uint8 *contents)
{
	size_t length = BfLayerBytes(kind, layer);

	CHECK_FOR_INTERRUPTS();
	layer->data = (uint8 *) TYPEALIGN(DATA_ALIGNMENT, palloc(length + DATA_ALIGNMENT - 1));
	BfAdviseHugePages(layer->data, length);
	if (contents)
		memcpy(layer->data, contents, length);
	else
		memset(layer->data, 0, length);
}

void
BfAllocate(BfFilter *filter)
{
	for (int i = 0; i < filter->layer_count; i++)
		AllocateLayer(filter->kind, &filter->layers[i], NULL);
}

void
BfCopy(BfFilter *copy, const BfFilter *original)
{
	*copy = *original;
	for (int i = 0; i < copy->layer_count; i++)
		AllocateLayer(copy->kind, &copy->layers[i], original->layers[i].data);
}

static void
Grow(BfFilter *filter)
{
	BfLayer layer;

	if (!BfPlanNextLayer(filter, &layer))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("scalable filter is full and cannot grow"),
				errdetail(
					"It has %d layers in %llu bytes. A value holds at most %d layers and 480 MiB.",
					filter->layer_count, (unsigned long long) BfStoredSize(filter), BF_MAX_LAYERS),
				errhint("Split the keys among several filters, or use a bloomfilter index."));
	AllocateLayer(filter->kind, &layer, NULL);
	filter->layers[filter->layer_count++] = layer;
}

void
BfAddHashes(BfFilter *filter, const BfHash *hashes, size_t count)
{
	while (count > 0)
	{
		size_t batch = Min(Min(count, BF_BATCH), BfRoom(filter));

		CHECK_FOR_INTERRUPTS();
		if (batch > 0)
			filter->kind->add(filter, hashes, batch);
		else if (BfContains(filter, *hashes))
			batch = 1;
		else
			Grow(filter);
		hashes += batch;
		count -= batch;
	}
}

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
