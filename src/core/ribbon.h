/*
 * ribbon.h
 *	  The layout of the static kind, which its reader and its builder share.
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
#include "core/layer.h"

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

/* The greatest share of absent keys that may start in a narrow group. */
extern double BfNarrowShare(uint64_t keys, double fpr);

/* Shapes a layer of this many groups, with at most "narrow_limit" narrow.  False if too large. */
extern bool BfShapeRibbon(BfLayer *layer, uint64_t keys, double fpr, uint64_t groups,
						  uint64_t narrow_limit);

#endif
