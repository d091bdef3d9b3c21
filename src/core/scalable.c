/*
 * scalable.c
 *	  A chain of blocked layers, each larger and tighter than the last.
 *
 * Layer n gets the rate fpr * (1 - r) * r^n, and these sum to less than fpr
 * however many there are.  With r = 0.8 the first layer costs a third more than
 * a blocked filter would, and each later one half a bit per key more.
 */
#include <math.h>

#include "core/estimate.h"
#include "core/filter.h"
#include "core/kernel.h"

#define TIGHTENING 0.8
#define PROBE_BATCH 256

bool
BfPlanChainLayer(BfLayer *layer, uint64_t capacity, double fpr, int nth,
				 uint32_t (*block_multiple)(int block_shift))
{
	double rate = fpr * (1 - TIGHTENING);
	uint64_t multiple;
	uint64_t blocks;

	for (int i = 0; i < nth; i++)
		rate *= TIGHTENING;
	if (nth >= BF_MAX_LAYERS || !BfBlockedPlan(layer, capacity, rate, 0))
		return false;

	multiple = block_multiple ? block_multiple(layer->block_shift) : 1;
	blocks = (layer->blocks + multiple - 1) / multiple * multiple;
	if (blocks > UINT32_MAX)
		return false;
	layer->blocks = (uint32_t) blocks;

	/* Use what rounding up has added, so that a tiny start does not make a long chain. */
	layer->capacity =
		(uint64_t) fmax((double) capacity, layer->blocks * BfDesignBlock(rate).keys_per_block - 1);
	return true;
}

static bool
Plan(BfLayer *layer, uint64_t capacity, double fpr, int nth)
{
	return BfPlanChainLayer(layer, capacity, fpr, nth, NULL);
}

/* Keys that already test present take no room. */
static void
Add(BfFilter *filter, const BfHash *hashes, size_t count)
{
	BfLayer *last = BfLastLayer(filter);

	for (size_t done = 0; done < count; done += PROBE_BATCH)
	{
		size_t batch = count - done < PROBE_BATCH ? count - done : PROBE_BATCH;
		bool found[PROBE_BATCH];

		/* Probing the last layer too brings its blocks into the cache. */
		BfContainsBatch(filter, hashes + done, batch, found);
		for (size_t i = 0; i < batch; i++)
		{
			uint64_t before = last->set;

			if (found[i])
				continue;
			bf_kernel->add(last, hashes[done + i].first);
			last->keys += last->set != before;
		}
	}
}

const BfKind bf_scalable = {
	.name = "scalable",
	.id = 4,
	.cell_bits = 1,
	.grows = true,
	.classes = BF_COMMON_CLASSES,
	.hash = BfHashXxh3,
	.plan = Plan,
	.shape_is_valid = BfBlockedShapeIsValid,
	.hit_chance = BfBlockedHitChance,
	.rate = BfBlockedRate,
	.locate = BfBlockedLocate,
	.probe = BfBlockedProbe,
	.probe_batch = BfBlockedProbeBatch,
	.probe_ranges = BfBlockedProbeRanges,
	.add = Add,
	.count_set = BfCountBits,
};
