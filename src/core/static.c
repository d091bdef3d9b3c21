/*
 * static.c
 *	  The kind that is built once and is the smallest: its shape, and probing it.
 */
#include <math.h>

#include "core/filter.h"
#include "core/ribbon.h"

#define MAX_GROUPS (UINT32_MAX >> BF_SEED_BITS)

/* Keys whose words are prefetched together. */
#define PROBE_BATCH 16

/* The most whose rate is still at least fpr. */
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

static uint64_t
Groups(const BfLayer *layer)
{
	return (layer->blocks + layer->narrow_groups - BfGroupWord(layer, 0)) / (layer->hashes + 1U);
}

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

static double
Rate(const BfLayer *layer, double keys)
{
	double narrow_share =
		fmin(1, (double) layer->narrow_groups * BF_RIBBON_WIDTH / (double) BfStarts(Groups(layer)));

	return ldexp(1 + narrow_share, -layer->hashes - 1) + CollisionRate(layer->keys);
}

/* A key's equation, and the bytes of the one or two groups that it spans. */
typedef struct Query
{
	BfEquation equation;
	uint64_t offset;
	uint32_t length; /* 0 if the directory is damaged, and then the answer is "maybe" */
	uint32_t second; /* where the second group begins in those bytes; 0 if there is none */
	int columns;
} Query;

static inline uint64_t
EntryOffset(const BfLayer *layer, BfHash hash)
{
	return (uint64_t) BfShardOf(hash.first, BfShards(layer->keys)) * BF_ENTRY_BYTES;
}

/* Takes the entry of the key's shard and the next. */
static inline __attribute__((always_inline)) void
Prepare(Query *query, const BfLayer *layer, BfHash hash, const uint8_t *entries)
{
	uint32_t entry = BfLoad32(entries);
	uint32_t first = entry >> BF_SEED_BITS;
	uint32_t groups = (BfLoad32(entries + BF_ENTRY_BYTES) >> BF_SEED_BITS) - first;
	uint64_t group;

	query->equation = BfEquationOf(hash.first, entry % BF_SEEDS, groups);
	group = (uint64_t) first + query->equation.start / BF_RIBBON_WIDTH;
	query->columns = BfColumns(layer, group);
	query->offset = BfGroupWord(layer, group) * BF_RIBBON_WORD_BYTES;
	query->length = (uint32_t) query->columns * BF_RIBBON_WORD_BYTES;
	query->second = query->equation.start % BF_RIBBON_WIDTH != 0 ? query->length : 0;
	query->length += query->second;
	if (query->offset + query->length > (uint64_t) layer->blocks * BF_RIBBON_WORD_BYTES)
	{
		query->offset = 0;
		query->length = 0;
	}
}

static inline __attribute__((always_inline)) bool
Holds(const Query *query, const uint8_t *words)
{
	const BfEquation *equation = &query->equation;
	uint32_t by = equation->start % 64;
	uint64_t far = 0 - (uint64_t) (equation->start / 64 % 2);
	uint32_t wrong = equation->fingerprint;

	/* The picks, moved to where they lie in 256 slots.  A branch on "far" is a coin toss. */
	uint64_t a = equation->low << by;
	uint64_t b = equation->high << by | equation->low >> 1 >> (63 - by);
	uint64_t c = equation->high >> 1 >> (63 - by);
	uint64_t picks[4] = {a & ~far, (b & ~far) | (a & far), (c & ~far) | (b & far), c & far};

	if (query->length == 0)
		return true;
	for (int column = 0; column < query->columns; column++, words += BF_RIBBON_WORD_BYTES)
	{
		const uint8_t *next = words + query->second;
		uint64_t picked = (BfLoad64(words) & picks[0]) ^ (BfLoad64(words + 8) & picks[1]) ^
						  (BfLoad64(next) & picks[2]) ^ (BfLoad64(next + 8) & picks[3]);

		wrong ^= (uint32_t) __builtin_parityll(picked) << column;

		/* So is one column, but few absent keys pass four. */
		if (column == 3 && wrong % 16 != 0)
			return false;
	}
	return wrong << (32 - query->columns) == 0;
}

static bool
Probe(const BfLayer *layer, BfHash hash)
{
	Query query;

	Prepare(&query, layer, hash, layer->data + EntryOffset(layer, hash));
	return Holds(&query, layer->data + query.offset);
}

static void
ProbeBatch(const BfLayer *layer, const BfHash *hashes, size_t count, bool *found)
{
	const BfLayer local = *layer;
	Query queries[PROBE_BATCH];

	for (size_t done = 0; done < count; done += PROBE_BATCH)
	{
		size_t batch = count - done < PROBE_BATCH ? count - done : PROBE_BATCH;

		for (size_t i = 0; i < batch; i++)
		{
			const uint8_t *words;

			Prepare(&queries[i], &local, hashes[done + i],
					local.data + EntryOffset(&local, hashes[done + i]));

			/* The first four columns of both groups. */
			words = local.data + queries[i].offset;
			__builtin_prefetch(words);
			__builtin_prefetch(words + 63);
			__builtin_prefetch(words + queries[i].second);
			__builtin_prefetch(words + queries[i].second + 63);
		}
		for (size_t i = 0; i < batch; i++)
			found[done + i] |= Holds(&queries[i], local.data + queries[i].offset);
	}
}

static bool
ProbeRanges(const BfLayer *layer, BfHash hash, BfFetch fetch, void *source)
{
	Query query;

	Prepare(&query, layer, hash,
			fetch(source, EntryOffset(layer, hash), (size_t) 2 * BF_ENTRY_BYTES));
	return query.length == 0 || Holds(&query, fetch(source, query.offset, query.length));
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
