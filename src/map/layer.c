/*
 * layer.c
 *	  The arithmetic of a layer: its shape for a rate, and its load as its pages show it.
 */
#include "map/layer.h"

#include <math.h>

#include "miscadmin.h"

/* Beyond this, false offsets would hide a crowded key from the insert that looks for one. */
#define LOOSEST_FPR 0.01

/* Of the number that is best for size.  It costs 3% more bits, and spares every insert work. */
#define SHARE_OF_HASHES 0.7

BfMapLayer
BfMapPlanLayer(const BfMapMeta *meta, uint32 segment, uint32 nth)
{
	/* 1/2, 1/6, 1/12, ...: however many layers cover a heap page, the sum stays below 1. */
	double rate = Min(meta->fpr, LOOSEST_FPR) / ((nth + 1.0) * (nth + 2.0));
	uint32 hashes = (uint32) fmin(ceil(-SHARE_OF_HASHES * log2(rate)), BF_MAP_MAX_HASHES);

	return (BfMapLayer){.segment = segment,
						.first_page = BfMapNextLayerPage(meta),
						.hashes = hashes,
						.full_at = (uint32) (BF_MAP_BITS * pow(rate, 1.0 / hashes)) - 2 * hashes};
}

static double
EntriesFor(const BfMapLayer *layer, uint32 set_bits)
{
	return -log1p(-fmin(set_bits, BF_MAP_BITS - 1) / BF_MAP_BITS) * BF_MAP_BITS / layer->hashes;
}

double
BfMapPageCapacity(const BfMapLayer *layer)
{
	return EntriesFor(layer, layer->full_at);
}

void
BfMapSizeLayer(BfMapLayer *layer, double pages)
{
	if (pages >= MaxBlockNumber - layer->first_page)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a bloommap index cannot grow by %.0f pages", pages),
				errhint("REINDEX it, or partition the table."));
	layer->pages = (BlockNumber) fmax(ceil(pages), 1);
}

BfMapLoad
BfMapSurvey(Relation index, const BfMapLayer *layer, BlockNumber most_pages, int elevel)
{
	const BlockNumber count = Min(layer->pages, most_pages);
	BufferAccessStrategy strategy = GetAccessStrategy(BAS_BULKREAD);
	BfMapLoad load = {0};

	for (uint64 i = 0; i < count; i++)
	{
		Buffer buffer;
		const BfMapPageState *state;
		uint32 set;
		uint32 width;

		CHECK_FOR_INTERRUPTS();
		buffer =
			BfMapLockToRead(index, layer->first_page + i * layer->pages / count, strategy, elevel);
		load.damaged = !BufferIsValid(buffer);
		if (load.damaged)
			break;
		state = BfMapStateOf(BufferGetPage(buffer));
		width = state->end - state->low;
		load.end = Max(load.end, state->end);
		set = BfMapSetBits(BufferGetPage(buffer));
		UnlockReleaseBuffer(buffer);

		load.entries += EntriesFor(layer, set) * layer->pages / count;
		load.fullest = fmax(load.fullest, EntriesFor(layer, set));
		load.used += fmin((double) set / layer->full_at, 1) / count;
		load.false_pages += width * pow((double) set / BF_MAP_BITS, layer->hashes) / count;
	}
	FreeAccessStrategy(strategy);
	return load;
}
