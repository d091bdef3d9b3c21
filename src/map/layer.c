/*
 * layer.c
 *	  The arithmetic of a layer: its shape for a rate, and its load as its pages show it.
 */
#include "map/map.h"

#include <math.h>

#include "miscadmin.h"

/* Beyond this, false offsets would hide a crowded key from the insert that looks for one. */
#define LOOSEST_FPR 0.01

/* Of the number that is best for size.  It costs 3% more bits, and spares every insert work. */
#define SHARE_OF_HASHES 0.7

/* Standard deviations by which the fullest of some thousand pages exceeds the mean. */
#define FULLEST 3.5

/* So that the first rows after a build do not call for a second layer. */
#define HEADROOM 1.02

BfIndexLayer
BfMapPlanLayer(double fpr, uint32 segment, uint8 share)
{
	/* 1/2, 1/6, 1/12, ...: however many layers cover a heap page, the sum stays below 1. */
	double rate = Min(fpr, LOOSEST_FPR) / ((share + 1.0) * (share + 2.0));
	uint32 hashes = (uint32) fmin(ceil(-SHARE_OF_HASHES * log2(rate)), BF_MAP_MAX_HASHES);

	return (BfIndexLayer){.segment = segment,
						  .share = share,
						  .hashes = hashes,
						  .full_at = (uint32) (BF_MAP_BITS * pow(rate, 1.0 / hashes)) - 2 * hashes};
}

/* The entries that are expected to set so many of a page's bits. */
static double
EntriesFor(const BfIndexLayer *layer, uint32 set_bits)
{
	return -log1p(-fmin(set_bits, BF_MAP_BITS - 1) / BF_MAP_BITS) * BF_MAP_BITS / layer->hashes;
}

double
BfMapPageCapacity(const BfIndexLayer *layer)
{
	return EntriesFor(layer, layer->full_at);
}

/*
 * A key's entries go to one page together, so a page's load has the variance
 * mean * clump.  This solves mean + FULLEST * sqrt(mean * clump) = capacity.
 */
double
BfMapPagesNeeded(const BfIndexLayer *layer, double entries, double clump)
{
	double spread = FULLEST * sqrt(fmax(clump, 1));
	double root = (sqrt(spread * spread + 4 * BfMapPageCapacity(layer)) - spread) / 2;

	return HEADROOM * entries / (root * root);
}

/* BfPlaceRun() refuses the greatest size. */
void
BfMapSizeLayer(BfIndexLayer *layer, double pages)
{
	layer->run.pages = (BlockNumber) fmin(fmax(ceil(pages), 1), MaxBlockNumber);
}

/* A page that a renewal has taken meanwhile counts as empty: these are only estimates. */
BfMapLoad
BfMapSurvey(Relation index, const BfIndexLayer *layer, BlockNumber most_pages, int elevel)
{
	const BlockNumber count = Min(layer->run.pages, most_pages);
	BufferAccessStrategy strategy = GetAccessStrategy(BAS_BULKREAD);
	BfMapLoad load = {0};

	for (uint64 i = 0; i < count && !load.damaged; i++)
	{
		Buffer buffer;
		BfPageState found;
		const BfMapPageState *state;
		uint32 set;
		uint32 width;

		CHECK_FOR_INTERRUPTS();
		found =
			BfMapLockToRead(index, layer, i * layer->run.pages / count, strategy, elevel, &buffer);
		load.damaged = found == BF_PAGE_DAMAGED;
		if (found != BF_PAGE_CURRENT)
			continue;
		state = BfMapStateOf(BufferGetPage(buffer));
		width = state->end - state->low;
		load.end = Max(load.end, state->end);
		set = BfMapSetBits(BufferGetPage(buffer));
		UnlockReleaseBuffer(buffer);

		load.entries += EntriesFor(layer, set) * layer->run.pages / count;
		load.fullest = fmax(load.fullest, EntriesFor(layer, set));
		load.used += fmin((double) set / layer->full_at, 1) / count;
		load.false_pages += width * pow((double) set / BF_MAP_BITS, layer->hashes) / count;
	}
	FreeAccessStrategy(strategy);
	return load;
}
