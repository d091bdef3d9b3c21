/*
 * memory.c
 *	  The core's filters in a process's own memory.
 */
#include "value/value.h"

#include <sys/mman.h>

#include "miscadmin.h"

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

/* The result begins a cache line, and so cannot be given to pfree(). */
static uint8_t *
AllocateData(size_t length)
{
	uint8 *data;

	CHECK_FOR_INTERRUPTS();
	data = (uint8 *) TYPEALIGN(BF_CACHE_LINE, palloc(length + BF_CACHE_LINE - 1));
	BfAdviseHugePages(data, length);
	return data;
}

static uint8_t *
AllocateZeroed(size_t length)
{
	return memset(AllocateData(length), 0, length);
}

void
BfAllocate(BfFilter *filter)
{
	for (int i = 0; i < filter->layer_count; i++)
		filter->layers[i].data = AllocateZeroed(BfLayerBytes(filter->kind, &filter->layers[i]));
}

void
BfCopy(BfFilter *copy, const BfFilter *original)
{
	*copy = *original;
	for (int i = 0; i < copy->layer_count; i++)
	{
		BfLayer *layer = &copy->layers[i];
		size_t length = BfLayerBytes(copy->kind, layer);

		layer->data = memcpy(AllocateData(length), layer->data, length);
	}
}

void
BfAddHashes(BfFilter *filter, const BfHash *hashes, size_t count)
{
	for (size_t done = 0; done < count; done += BF_BATCH)
	{
		CHECK_FOR_INTERRUPTS();
		if (!BfAddAndGrow(filter, hashes + done, Min(count - done, BF_BATCH), AllocateZeroed))
			ereport(
				ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("scalable filter is full and cannot grow"),
				errdetail(
					"It has %d layers in %llu bytes. A value holds at most %d layers and 480 MiB.",
					filter->layer_count, (unsigned long long) BfStoredSize(filter), BF_MAX_LAYERS),
				errhint("Split the keys among several filters, or use a bloomfilter index."));
	}
}
