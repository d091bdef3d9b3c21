/*
 * memory.c
 *	  The core's filters in a process's own memory.
 */
#include "store/memory.h"

#include <sys/mman.h>

#include "miscadmin.h"

#include "core/format.h"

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
