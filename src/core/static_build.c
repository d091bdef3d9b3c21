/*
 * static_build.c
 *	  Builds a static filter from the hashes of all its keys.
 *
 * Gaussian elimination leaves at most one equation starting at each slot, and substitution from
 * the last slot back solves them.  Which slots get an equation does not depend on the order of
 * the keys, and the others are set to zero, so neither do the bytes.
 */
#include "core/ribbon.h"

/* Twice what the fullest shard holds on average.  With BF_SEEDS it bounds the work for a key. */
#define MAX_SHARD_KEYS ((size_t) 4 * BF_SHARD_KEYS)

/* The equation that starts at a slot; "low" is zero if none does. */
typedef struct Row
{
	uint64_t low;
	uint64_t high;
	uint32_t fingerprint;
} Row;

BfStaticPlan
BfPlanStatic(BfFilter *filter, const uint32_t *shard_keys, uint64_t count, double fpr,
			 size_t *scratch_bytes)
{
	uint32_t shards = BfShards(count);

	/* An absent key meets each shard equally often, whatever its size.  So count in shards. */
	double narrow_shards = BfNarrowShare(count, fpr) * shards;
	uint64_t narrow_limit = UINT64_MAX;
	uint64_t total = 0;
	uint64_t most = 0;

	for (uint32_t shard = 0; shard < shards; shard++)
	{
		size_t keys = shard_keys[shard];
		uint64_t groups = BfGroupsForKeys(keys);

		if (keys > MAX_SHARD_KEYS)
			return BF_STATIC_CROWDED;
		if (shard == (uint32_t) narrow_shards)
			narrow_limit = total + (uint64_t) ((narrow_shards - shard) * (double) BfStarts(groups) /
											   BF_RIBBON_WIDTH);
		most = groups > most ? groups : most;
		total += groups;
	}

	*scratch_bytes = most * BF_RIBBON_WIDTH * sizeof(Row);
	BfInitFilter(filter, &bf_static, count, fpr);
	if (!BfShapeRibbon(&filter->layers[0], count, fpr, total, narrow_limit))
		return BF_STATIC_TOO_LARGE;
	filter->layer_count = 1;
	return BfSpareBytes(filter) >= 0 ? BF_STATIC_PLANNED : BF_STATIC_TOO_LARGE;
}

/* False if the equation contradicts the others, in the bits of the fingerprint that count. */
static inline bool
Eliminate(Row *rows, BfEquation equation, uint32_t counted)
{
	Row *row = rows + equation.start;
	uint64_t low = equation.low;
	uint64_t high = equation.high;
	uint32_t fingerprint = equation.fingerprint;

	while (row->low != 0)
	{
		int by;

		low ^= row->low;
		high ^= row->high;
		fingerprint ^= row->fingerprint;
		if (__builtin_expect(low == 0, 0))
		{
			if (high == 0)
				return (fingerprint & counted) == 0;
			low = high;
			high = 0;
			row += 64;
		}
		by = __builtin_ctzll(low);
		low = low >> by | high << 1 << (63 - by);
		high >>= by;
		row += by;
	}
	*row = (Row){low, high, fingerprint};
	return true;
}

/* Tries one seed.  False if the equations that it gives have no solution. */
static bool
EliminateAll(Row *rows, uint32_t groups, const uint64_t *hashes, size_t count, uint32_t seed,
			 int columns)
{
	uint32_t counted = UINT32_MAX >> (32 - columns);

	memset(rows, 0, (size_t) groups * BF_RIBBON_WIDTH * sizeof(Row));
	for (size_t i = 0; i < count; i++)
		if (!Eliminate(rows, BfEquationOf(hashes[i], seed, groups), counted))
			return false;
	return true;
}

/* Narrow groups come first, so no column that is stored depends on one that is not. */
static void
Substitute(BfLayer *layer, const Row *rows, uint64_t first, uint32_t groups)
{
	/* For each column, the solution's 128 slots from the current one on. */
	uint64_t lows[BF_RIBBON_MAX_COLUMNS] = {0};
	uint64_t highs[BF_RIBBON_MAX_COLUMNS] = {0};

	for (uint64_t group = groups; group-- > 0;)
	{
		uint8_t *words = layer->data + BfGroupWord(layer, first + group) * BF_RIBBON_WORD_BYTES;
		int columns = BfColumns(layer, first + group);

		for (int slot = BF_RIBBON_WIDTH - 1; slot >= 0; slot--)
		{
			const Row row = rows[group * BF_RIBBON_WIDTH + slot];

			for (int column = 0; column < columns; column++)
			{
				uint64_t high = highs[column] << 1 | lows[column] >> 63;
				uint64_t low = lows[column] << 1;
				uint64_t sum =
					(low & row.low) ^ (high & row.high) ^ (row.fingerprint >> column & 1);

				lows[column] = low | (uint64_t) __builtin_parityll(sum);
				highs[column] = high;
			}
		}
		for (int column = 0; column < columns; column++, words += BF_RIBBON_WORD_BYTES)
		{
			BfStore64(words, lows[column]);
			BfStore64(words + 8, highs[column]);
		}
	}
}

bool
BfSolveShard(BfFilter *filter, uint32_t shard, const uint64_t *hashes, size_t count, void *scratch)
{
	BfLayer *layer = &filter->layers[0];
	uint8_t *entry = layer->data + (size_t) shard * BF_ENTRY_BYTES;
	uint32_t first = BfLoad32(entry) >> BF_SEED_BITS; /* the shard before has left it there */
	uint32_t groups = (uint32_t) BfGroupsForKeys(count);
	uint32_t seed = 0;

	while (!EliminateAll(scratch, groups, hashes, count, seed, layer->hashes + 1))
		if (++seed == BF_SEEDS)
			return false;
	Substitute(layer, scratch, first, groups);
	BfStore32(entry, first << BF_SEED_BITS | seed);
	BfStore32(entry + BF_ENTRY_BYTES, (first + groups) << BF_SEED_BITS);
	if (shard + 1 == BfShards(layer->keys))
		layer->set = BfCountBits(layer->data, BfLayerBytes(filter->kind, layer));
	return true;
}
