/*
 * ribbon.h
 *	  The static kind: its layout, how it is asked, and how it is built.
 *
 * It is a standard ribbon filter (Dillinger and Walzer, 2021) of width 128.  Each key gives an
 * equation over GF(2): of 128 consecutive slots, those that it picks must sum to its fingerprint.
 * The filter is a solution of all the equations, and an absent key's holds only by chance.
 *
 * Keys are split into shards that are solved apart, which keeps a build in the cache and lets a
 * shard that has no solution try another seed.  The data is in words of 128 bits, which are the
 * layer's "blocks": first a directory of the shards, then groups of 128 slots.  A group has one
 * word, a column, for each bit of the fingerprint.  To meet a rate between two powers of two, the
 * first narrow_groups have layer->hashes columns and the others one more.
 */
#ifndef BF_RIBBON_H
#define BF_RIBBON_H

#include "core/bytes.h"
#include "core/filter.h"

#define BF_RIBBON_SHIFT 7
#define BF_RIBBON_WIDTH 128
#define BF_RIBBON_WORD_BYTES 16
#define BF_RIBBON_MAX_COLUMNS 32
#define BF_SHARD_KEYS 8192

/* A directory entry is a shard's first group, then its seed in the low bits. */
#define BF_ENTRY_BYTES 4
#define BF_SEED_BITS 6
#define BF_SEEDS (1U << BF_SEED_BITS)

#define BF_SPLIT_MIX_STEP UINT64_C(0x9e3779b97f4a7c15)

typedef struct BfEquation
{
	uint32_t start; /* the first slot, within the shard */
	uint32_t fingerprint;
	uint64_t low; /* the slots that it picks, from "start" on */
	uint64_t high;
} BfEquation;

static inline uint32_t
BfShards(uint64_t keys)
{
	return keys < BF_SHARD_KEYS ? 1 : (uint32_t) (keys / BF_SHARD_KEYS);
}

/* Shards are in the order of their hashes. */
static inline uint32_t
BfShardOf(uint64_t hash, uint32_t shards)
{
	return (uint32_t) (((hash >> 32) * shards) >> 32);
}

/* With this slack a seed fails up to about one time in ten. */
static inline uint64_t
BfSlotsForKeys(uint64_t keys)
{
	return keys + keys / 40 + BF_RIBBON_WIDTH / 2;
}

static inline uint64_t
BfGroupsForKeys(uint64_t keys)
{
	return (BfSlotsForKeys(keys) + BF_RIBBON_WIDTH - 1) / BF_RIBBON_WIDTH;
}

/* The slots of so many groups at which an equation can start. */
static inline uint64_t
BfStarts(uint64_t groups)
{
	return groups * BF_RIBBON_WIDTH - (BF_RIBBON_WIDTH - 1);
}

/* The word at which a group begins.  The directory has one more entry than there are shards. */
static inline uint64_t
BfGroupWord(const BfLayer *layer, uint64_t group)
{
	uint64_t directory = BfShards(layer->keys) / (BF_RIBBON_WORD_BYTES / BF_ENTRY_BYTES) + 1;

	return directory + group * layer->hashes +
		   (group > layer->narrow_groups ? group - layer->narrow_groups : 0);
}

static inline int
BfColumns(const BfLayer *layer, uint64_t group)
{
	return layer->hashes + (group >= layer->narrow_groups);
}

/* The nth output of a SplitMix64 generator. */
static inline uint64_t
BfSplitMix(uint64_t state, uint64_t nth)
{
	uint64_t value = state + nth * BF_SPLIT_MIX_STEP;

	value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
	value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
	return value ^ (value >> 31);
}

/* A key's equation in a shard of so many groups.  It always picks its first slot. */
static inline BfEquation
BfEquationOf(uint64_t hash, uint32_t seed, uint32_t groups)
{
	uint64_t state = hash + seed * (3 * BF_SPLIT_MIX_STEP);
	uint64_t place = BfSplitMix(state, 1);

	return (BfEquation){.start = (uint32_t) (((place >> 32) * BfStarts(groups)) >> 32),
						.fingerprint = (uint32_t) place,
						.low = BfSplitMix(state, 2) | 1,
						.high = BfSplitMix(state, 3)};
}

/* A vector kernel reads eight columns at a time, and so up to seven too many. */
#define BF_RIBBON_OVERREAD ((uint64_t) 7 * BF_RIBBON_WORD_BYTES)

/* A key's equation, and the one or two groups that it spans. */
typedef struct BfQuery
{
	BfEquation equation;
	uint64_t offset; /* of the first group in the layer's data */
	uint32_t second; /* from there to the second; 0 if there is none */
	int columns;
} BfQuery;

/* Where the directory has the entry of the key's shard. */
static inline uint64_t
BfEntryOffset(const BfLayer *layer, uint64_t hash)
{
	return (uint64_t) BfShardOf(hash, BfShards(layer->keys)) * BF_ENTRY_BYTES;
}

/* "entries" are the bytes of that entry and the next. */
static inline __attribute__((always_inline)) BfQuery
BfQueryFor(const BfLayer *layer, uint64_t hash, const uint8_t *entries)
{
	uint32_t entry = BfLoad32(entries);
	uint32_t first = entry >> BF_SEED_BITS;
	uint32_t groups = (BfLoad32(entries + BF_ENTRY_BYTES) >> BF_SEED_BITS) - first;
	BfQuery query;
	uint64_t group;

	query.equation = BfEquationOf(hash, entry % BF_SEEDS, groups);
	group = (uint64_t) first + query.equation.start / BF_RIBBON_WIDTH;
	query.columns = BfColumns(layer, group);
	query.offset = BfGroupWord(layer, group) * BF_RIBBON_WORD_BYTES;
	query.second = query.equation.start % BF_RIBBON_WIDTH != 0
					   ? (uint32_t) query.columns * BF_RIBBON_WORD_BYTES
					   : 0;
	return query;
}

static inline uint32_t
BfQueryBytes(const BfQuery *query)
{
	return query->second + (uint32_t) query->columns * BF_RIBBON_WORD_BYTES;
}

/* False only if the directory is damaged.  The answer is then "maybe". */
static inline bool
BfQueryIsInside(const BfQuery *query, const BfLayer *layer)
{
	return query->offset + BfQueryBytes(query) <= (uint64_t) layer->blocks * BF_RIBBON_WORD_BYTES;
}

/* Does the key's equation hold?  "words" are the BfQueryBytes() at the query's offset. */
static inline bool
BfQueryHolds(const BfQuery *query, const uint8_t *words)
{
	const BfEquation *equation = &query->equation;
	uint32_t by = equation->start % 64;
	uint64_t far = 0 - (uint64_t) (equation->start / 64 % 2);
	uint32_t wrong = equation->fingerprint;

	/* The picks, moved to where they lie in 256 slots.  A branch on "far" is unpredictable. */
	uint64_t a = equation->low << by;
	uint64_t b = equation->high << by | equation->low >> 1 >> (63 - by);
	uint64_t c = equation->high >> 1 >> (63 - by);
	uint64_t picks[4] = {a & ~far, (b & ~far) | (a & far), (c & ~far) | (b & far), c & far};

	for (int column = 0; column < query->columns; column++, words += BF_RIBBON_WORD_BYTES)
	{
		const uint8_t *next = words + query->second;
		uint64_t picked = (BfLoad64(words) & picks[0]) ^ (BfLoad64(words + 8) & picks[1]) ^
						  (BfLoad64(next) & picks[2]) ^ (BfLoad64(next + 8) & picks[3]);

		wrong ^= (uint32_t) __builtin_parityll(picked) << column;

		/* A branch on one column would be as hard to predict, but few absent keys pass four. */
		if (column == 3 && wrong % 16 != 0)
			return false;
	}
	return (wrong & ((UINT64_C(1) << query->columns) - 1)) == 0;
}

/* static.c */

/* The greatest share of absent keys that may start in a narrow group. */
extern double BfNarrowShare(uint64_t keys, double fpr);

/* Shapes a layer of this many groups, with at most "narrow_limit" narrow.  False if too large. */
extern bool BfShapeRibbon(BfLayer *layer, uint64_t keys, double fpr, uint64_t groups,
						  uint64_t narrow_limit);

/* static_build.c */

typedef enum BfStaticPlan
{
	BF_STATIC_PLANNED,
	BF_STATIC_TOO_LARGE, /* past BF_MAX_BYTES */
	BF_STATIC_CROWDED    /* more hashes are alike than chance allows */
} BfStaticPlan;

/*
 * Shapes a filter of "count" distinct hashes, at least one, of which each of the BfShards() has
 * so many.  Gives the bytes of scratch memory that solving a shard needs.
 */
extern BfStaticPlan BfPlanStatic(BfFilter *filter, const uint32_t *shard_keys, uint64_t count,
								 double fpr, size_t *scratch_bytes);

/*
 * Call it for each shard in turn, once the layer has zeroed data.  False if the shard has no
 * solution with any seed, which chance does not bring about either.
 */
extern bool BfSolveShard(BfFilter *filter, uint32_t shard, const uint64_t *hashes, size_t count,
						 void *scratch);

#endif
