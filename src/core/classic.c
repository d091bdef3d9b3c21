/*
 * classic.c
 *	  The textbook filter, bit for bit as Guava's MURMUR128_MITZ_64 strategy.
 */
#include <math.h>

#include "core/estimate.h"
#include "core/filter.h"

/* Guava's optimalNumOfBits() and optimalNumOfHashFunctions(). */
static bool
Plan(BfLayer *layer, uint64_t capacity, double fpr, int nth)
{
	double words = ceil(floor(BfTextbookBits((double) capacity, fpr)) / 64);

	if (words > UINT32_MAX)
		return false;
	*layer = (BfLayer){.blocks = (uint32_t) words,
					   .block_shift = BF_CLASSIC_WORD_SHIFT,
					   .hashes = (uint8_t) fmax(1, round(-log(fpr) / log(2)))};
	return true;
}

static bool
ShapeIsValid(const BfLayer *layer)
{
	return layer->block_shift == BF_CLASSIC_WORD_SHIFT;
}

static double
HitChance(const BfLayer *layer)
{
	return -expm1(layer->hashes * log1p(-1 / (double) BfLayerCells(layer)));
}

double
BfTextbookRate(double bits, double hashes, double keys)
{
	return pow(-expm1(-hashes * keys / bits), hashes);
}

static double
Rate(const BfLayer *layer, double keys)
{
	return BfTextbookRate((double) BfLayerCells(layer), layer->hashes, keys);
}

/* Double hashing.  Guava clears the sign bit, as Java has no unsigned numbers. */
static inline uint64_t
NthBit(BfHash hash, int nth, uint64_t bits)
{
	return ((hash.first + (uint64_t) nth * hash.second) & INT64_MAX) % bits;
}

static void
Locate(const BfLayer *layer, BfHash hash, uint64_t *cells)
{
	for (int nth = 0; nth < layer->hashes; nth++)
		cells[nth] = NthBit(hash, nth, BfLayerCells(layer));
}

static bool
Probe(const BfLayer *layer, BfHash hash)
{
	uint64_t bits = BfLayerCells(layer);
	bool all_set = true;

	/* One bit is a coin toss to the branch predictor, so decide after every fourth. */
	for (int nth = 0; nth < layer->hashes; nth++)
	{
		all_set &= BfTestBit(layer->data, NthBit(hash, nth, bits));
		if (nth % 4 == 3 && !all_set)
			break;
	}
	return all_set;
}

static void
ProbeBatch(const BfLayer *layer, const BfHash *hashes, size_t count, bool *found)
{
	for (size_t i = 0; i < count; i++)
		found[i] |= Probe(layer, hashes[i]);
}

/* A key's bits lie anywhere, so each takes a fetch of its own. */
static bool
ProbeRanges(const BfLayer *layer, BfHash hash, BfFetch fetch, void *source)
{
	for (int nth = 0; nth < layer->hashes; nth++)
	{
		uint64_t bit = NthBit(hash, nth, BfLayerCells(layer));

		if (!BfTestBit(fetch(source, bit / 8, 1), bit % 8))
			return false;
	}
	return true;
}

/* Works on a copy of the layer, which stores to the bits cannot alias. */
static void
Add(BfFilter *filter, const BfHash *hashes, size_t count)
{
	BfLayer layer = filter->layers[0];
	uint64_t bits = BfLayerCells(&layer);

	for (size_t i = 0; i < count; i++)
		for (int nth = 0; nth < layer.hashes; nth++)
			layer.set += BfSetBit(layer.data, NthBit(hashes[i], nth, bits));
	filter->layers[0].set = layer.set;
}

const BfKind bf_classic = {
	.name = "classic",
	.id = 2,
	.cell_bits = 1,
	.wide_hash = true,
	.classes = BF_COMMON_CLASSES | BF_CLASS_BIT(BF_CLASS_GUAVA_INTEGER),
	.hash = BfHashMurmur3,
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
