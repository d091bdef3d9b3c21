/*
 * parquet.c
 *	  Parquet's split-block filter, bit for bit.
 */
#include <math.h>

#include "core/estimate.h"
#include "core/filter.h"
#include "core/kernel.h"
#include "core/split_block.h"

/* 128 MiB.  Only a power of two up to this is read by every library. */
#define MAX_PLANNED_BLOCKS (UINT32_C(1) << 22)

const uint32_t bf_split_salts[BF_SPLIT_WORDS] = {0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d,
												 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31};

/*
 * Inclusion and exclusion over the probe's bits that are clear.  The formula that Parquet's
 * writers size by ignores that blocks differ in load, and gives 1.46% for 1%.
 */
static double
Rate(const BfLayer *layer, double keys)
{
	double ways = 1;
	double spared = 1; /* the chance that a key of the block sets none of those bits */
	double rate = 0;

	for (int clear = 1; clear <= BF_SPLIT_WORDS; clear++)
	{
		ways *= -(double) (BF_SPLIT_WORDS + 1 - clear) / clear;
		spared *= 31.0 / 32;
		rate += ways * expm1(keys * log1p((spared - 1) / layer->blocks));
	}

	/* All eight bits come from 32 of the hash, which two keys of a block can share. */
	return fmin(1, fmax(0, rate) + keys / layer->blocks * 0x1p-32);
}

/* The least power of two of blocks that keeps the rate. */
static bool
Plan(BfLayer *layer, uint64_t capacity, double fpr, int nth)
{
	double too_few_bits = BfTextbookBits((double) capacity, fpr) / 4;

	for (uint32_t blocks = 1; blocks <= MAX_PLANNED_BLOCKS; blocks *= 2)
	{
		*layer = BfSplitLayer(blocks);
		if ((double) BfLayerCells(layer) > too_few_bits && Rate(layer, (double) capacity) <= fpr)
			return true;
	}
	return false;
}

static bool
ShapeIsValid(const BfLayer *layer)
{
	return layer->block_shift == BF_SPLIT_BLOCK_SHIFT && layer->hashes == BF_SPLIT_WORDS;
}

/* A key sets one of the 32 bits in each of its block's words. */
static double
HitChance(const BfLayer *layer)
{
	return 1.0 / 32 / layer->blocks;
}

static void
Locate(const BfLayer *layer, BfHash hash, uint64_t *cells)
{
	uint64_t block_start = (uint64_t) BfSplitBlockOf(layer, hash.first) << BF_SPLIT_BLOCK_SHIFT;

	for (int word = 0; word < BF_SPLIT_WORDS; word++)
		cells[word] = block_start + BfCellInSplitBlock((uint32_t) hash.first, word);
}

static bool
Probe(const BfLayer *layer, BfHash hash)
{
	return bf_kernel->split_probe(layer, hash.first);
}

static void
ProbeBatch(const BfLayer *layer, const BfHash *hashes, size_t count, bool *found)
{
	bf_kernel->split_probe_batch(layer, hashes, count, found);
}

static bool
ProbeRanges(const BfLayer *layer, BfHash hash, BfFetch fetch, void *source)
{
	BfLayer part =
		BfFetchBlock(layer, BfSplitBlockOf(layer, hash.first), BF_SPLIT_BLOCK_BYTES, fetch, source);

	return Probe(&part, hash);
}

static void
Add(BfFilter *filter, const BfHash *hashes, size_t count)
{
	bf_kernel->split_add_batch(&filter->layers[0], hashes, count);
}

const BfKind bf_parquet = {
	.name = "parquet",
	.id = 6,
	.cell_bits = 1,
	.classes = BF_CLASS_BIT(BF_CLASS_EXACT_NUMBER) | BF_CLASS_BIT(BF_CLASS_GUAVA_INTEGER) |
			   BF_CLASS_BIT(BF_CLASS_PARQUET_REAL) | BF_CLASS_BIT(BF_CLASS_PARQUET_DOUBLE) |
			   BF_CLASS_BIT(BF_CLASS_TEXT) | BF_CLASS_BIT(BF_CLASS_BYTEA) |
			   BF_CLASS_BIT(BF_CLASS_UUID),
	.hash = BfHashXxh64,
	.plan = Plan,
	.shape_is_valid = ShapeIsValid,
	.hit_chance = HitChance,
	.rate = Rate,
	.locate = Locate,
	.probe = Probe,
	.probe_batch = ProbeBatch,
	.probe_ranges = ProbeRanges,
	.add = Add,
	.count_set = BfCountBits,
	.unite = BfUniteBits,
	.intersect = BfIntersectBits,
};
