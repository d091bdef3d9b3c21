/*
 * blocked.c
 *	  The default kind: all of a key's bits lie in one block.
 */
#include <math.h>

#include "core/estimate.h"
#include "core/filter.h"
#include "core/kernel.h"

/* Counting and scalable layers are shaped by this too. */
bool
BfBlockedPlan(BfLayer *layer, uint64_t capacity, double fpr, int nth)
{
	BfBlockDesign design = BfDesignBlock(fpr);

	/*
	 * With few blocks and one hash the Poisson model is optimistic by a fraction
	 * of a key, so plan for one more.
	 */
	double blocks = ceil(((double) capacity + 1) / design.keys_per_block);

	if (blocks > UINT32_MAX)
		return false;
	*layer = (BfLayer){.blocks = (uint32_t) blocks,
					   .block_shift = (uint8_t) design.block_shift,
					   .hashes = (uint8_t) design.hashes};
	return true;
}

bool
BfBlockedShapeIsValid(const BfLayer *layer)
{
	return layer->block_shift >= BF_NARROWEST_BLOCK_SHIFT &&
		   layer->block_shift <= BF_WIDEST_BLOCK_SHIFT && layer->hashes <= BF_MAX_BLOCK_HASHES;
}

/* The cell must be in the key's block, and be one of its draws there. */
double
BfBlockedHitChance(const BfLayer *layer)
{
	return -expm1(layer->hashes * log1p(-1.0 / (1 << layer->block_shift))) / layer->blocks;
}

double
BfBlockedRate(const BfLayer *layer, double keys)
{
	return BfBlockRate(layer->block_shift, layer->hashes, keys / layer->blocks);
}

void
BfBlockedLocate(const BfLayer *layer, BfHash hash, uint64_t *cells)
{
	const int hashes = layer->hashes;
	const int block_shift = layer->block_shift;
	uint64_t block_start = (uint64_t) BfBlockOf(layer, hash.first) << block_shift;

	for (int nth = 0; nth < hashes; nth++)
		cells[nth] = block_start + BfCellInBlock(hash.first, nth, block_shift);
}

bool
BfBlockedProbe(const BfLayer *layer, BfHash hash)
{
	return bf_kernel->probe(layer, hash.first);
}

void
BfBlockedProbeBatch(const BfLayer *layer, const BfHash *hashes, size_t count, bool *found)
{
	bf_kernel->probe_batch(layer, hashes, count, found);
}

/* One fetch, of the whole block. */
bool
BfBlockedProbeRanges(const BfLayer *layer, BfHash hash, BfFetch fetch, void *source)
{
	BfLayer part =
		BfFetchBlock(layer, BfBlockOf(layer, hash.first), BfBlockBytes(layer), fetch, source);

	return BfBlockedProbe(&part, hash);
}

static void
Add(BfFilter *filter, const BfHash *hashes, size_t count)
{
	bf_kernel->add_batch(&filter->layers[0], hashes, count);
}

uint64_t
BfCountBits(const uint8_t *data, size_t length)
{
	return bf_kernel->popcount(data, length);
}

void
BfUniteBits(uint8_t *into, const uint8_t *other, size_t length)
{
	bf_kernel->unite(into, other, length);
}

void
BfIntersectBits(uint8_t *into, const uint8_t *other, size_t length)
{
	bf_kernel->intersect(into, other, length);
}

const BfKind bf_blocked = {
	.name = "blocked",
	.id = 1,
	.cell_bits = 1,
	.classes = BF_COMMON_CLASSES,
	.hash = BfHashXxh3,
	.plan = BfBlockedPlan,
	.shape_is_valid = BfBlockedShapeIsValid,
	.hit_chance = BfBlockedHitChance,
	.rate = BfBlockedRate,
	.locate = BfBlockedLocate,
	.probe = BfBlockedProbe,
	.probe_batch = BfBlockedProbeBatch,
	.probe_ranges = BfBlockedProbeRanges,
	.add = Add,
	.count_set = BfCountBits,
	.unite = BfUniteBits,
	.intersect = BfIntersectBits,
};
