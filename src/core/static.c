/*
 * static.c
 *	  The kind that is built once and is the smallest: its shape, and probing it.
 */
#include <math.h>

#include "core/filter.h"
#include "core/kernel.h"
#include "core/ribbon.h"

#define MAX_GROUPS (UINT32_MAX >> BF_SEED_BITS)

/* The most columns that still give a rate of at least fpr. */
static int
NarrowColumns(double fpr)
{
	int exponent = ilogb(fpr);

	return ldexp(1, exponent) == fpr ? -exponent : -exponent - 1;
}

/* An absent key can also have the very hash of a present one. */
static double
CollisionRate(uint64_t keys)
{
	return (double) keys * 0x1p-64;
}

double
BfNarrowShare(uint64_t keys, double fpr)
{
	return fmax(0, ldexp(fpr - CollisionRate(keys), NarrowColumns(fpr) + 1) - 1);
}

bool
BfShapeRibbon(BfLayer *layer, uint64_t keys, double fpr, uint64_t groups, uint64_t narrow_limit)
{
	uint64_t narrow =
		(uint64_t) (BfNarrowShare(keys, fpr) * (double) BfStarts(groups) / BF_RIBBON_WIDTH);

	if (groups > MAX_GROUPS)
		return false;
	*layer = (BfLayer){.block_shift = BF_RIBBON_SHIFT,
					   .hashes = (uint8_t) NarrowColumns(fpr),
					   .narrow_groups = narrow < narrow_limit ? narrow : narrow_limit,
					   .keys = keys};
	layer->blocks = (uint32_t) BfGroupWord(layer, groups);
	return true;
}

/* The expected shape.  The real one depends on how the keys fall into shards. */
static bool
Plan(BfLayer *layer, uint64_t capacity, double fpr, int nth)
{
	uint64_t shards = BfShards(capacity);
	uint64_t groups = BfGroupsForKeys(capacity);

	if (capacity > UINT32_MAX)
		return false;

	/* Each shard is rounded up to whole groups, by half of one on average. */
	if (shards > 1)
		groups =
			shards * (BfSlotsForKeys(capacity / shards) + BF_RIBBON_WIDTH / 2) / BF_RIBBON_WIDTH;
	return BfShapeRibbon(layer, capacity, fpr, groups, UINT64_MAX);
}

/* The inverse of BfGroupWord(), at the end of the data. */
static uint64_t
Groups(const BfLayer *layer)
{
	return (layer->blocks + layer->narrow_groups - BfGroupWord(layer, 0)) / (layer->hashes + 1U);
}

/* The data must be exactly a directory and whole groups, at least one for each shard. */
static bool
ShapeIsValid(const BfLayer *layer)
{
	return layer->block_shift == BF_RIBBON_SHIFT && layer->hashes < BF_RIBBON_MAX_COLUMNS &&
		   layer->blocks > BfGroupWord(layer, 0) && Groups(layer) >= BfShards(layer->keys) &&
		   Groups(layer) >= layer->narrow_groups &&
		   BfGroupWord(layer, Groups(layer)) == layer->blocks;
}

/* Every shard has groups, and together they have all. */
static bool
DataIsValid(const BfLayer *layer)
{
	uint32_t group = 0;

	for (size_t shard = 1; shard <= BfShards(layer->keys); shard++)
	{
		uint32_t next = BfLoad32(layer->data + shard * BF_ENTRY_BYTES) >> BF_SEED_BITS;

		if (next <= group)
			return false;
		group = next;
	}
	return BfLoad32(layer->data) >> BF_SEED_BITS == 0 && group == Groups(layer);
}

/* Each column halves the rate.  The shape alone decides it, so "keys" is not used. */
static double
Rate(const BfLayer *layer, double keys)
{
	double narrow_share =
		fmin(1, (double) layer->narrow_groups * BF_RIBBON_WIDTH / (double) BfStarts(Groups(layer)));

	return ldexp(1 + narrow_share, -layer->hashes - 1) + CollisionRate(layer->keys);
}

static bool
Probe(const BfLayer *layer, BfHash hash)
{
	return bf_kernel->ribbon_probe(layer, hash.first);
}

static void
ProbeBatch(const BfLayer *layer, const BfHash *hashes, size_t count, bool *found)
{
	bf_kernel->ribbon_probe_batch(layer, hashes, count, found);
}

/* Two fetches: the directory's entry, and then the groups that it leads to. */
static bool
ProbeRanges(const BfLayer *layer, BfHash hash, BfFetch fetch, void *source)
{
	const uint8_t *entries =
		fetch(source, BfEntryOffset(layer, hash.first), (size_t) 2 * BF_ENTRY_BYTES);
	BfQuery query = BfQueryFor(layer, hash.first, entries);

	return !BfQueryIsInside(&query, layer) ||
		   BfQueryHolds(&query, fetch(source, query.offset, BfQueryBytes(&query)));
}

const BfKind bf_static = {
	.name = "static",
	.id = 5,
	.cell_bits = 1,
	.classes = BF_COMMON_CLASSES,
	.hash = BfHashXxh3,
	.plan = Plan,
	.shape_is_valid = ShapeIsValid,
	.rate = Rate,
	.probe = Probe,
	.probe_batch = ProbeBatch,
	.probe_ranges = ProbeRanges,
	.count_set = BfCountBits,
	.data_is_valid = DataIsValid,
};
