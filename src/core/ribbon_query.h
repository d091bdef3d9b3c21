/*
 * ribbon_query.h
 *	  Asks a static filter about one key: which bytes to read, and what they answer.
 */
#ifndef BF_RIBBON_QUERY_H
#define BF_RIBBON_QUERY_H

#include "core/ribbon.h"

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

/* Takes that entry and the next. */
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

/* Takes the query's bytes. */
static inline bool
BfQueryHolds(const BfQuery *query, const uint8_t *words)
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
	return (wrong & ((UINT64_C(1) << query->columns) - 1)) == 0;
}

#endif
