/*
 * layer.h
 *	  One array of cells, and where a hash falls in it.
 *
 * A cell is a bit, or a counter in a counting filter.  Every kind has one layer
 * except scalable, which has a chain of them.
 */
#ifndef BF_LAYER_H
#define BF_LAYER_H

#include <stdbool.h>
#include <stdint.h>

#define BF_NARROWEST_BLOCK_SHIFT 9 /* 512 cells */
#define BF_WIDEST_BLOCK_SHIFT 13   /* 8192 cells */
#define BF_MAX_BLOCK_HASHES 48     /* whole vectors of 8 or 16 lanes */
#define BF_MAX_HASHES 255          /* Guava's limit, for classic */

typedef struct BfLayer
{
	uint8_t *data;       /* NULL while only the shape is known */
	uint32_t blocks;     /* in classic, 64-bit words */
	uint8_t block_shift; /* log2 of the cells in a block */
	uint8_t hashes;      /* cells for each key */
	uint64_t set;        /* cells that are not zero */
	union
	{
		uint64_t capacity;      /* in a chain: the keys that it may take */
		uint64_t narrow_groups; /* in static: see ribbon.h */
	};
	uint64_t keys; /* in both: the keys that it has taken */
} BfLayer;

/* Multipliers for each half of a hash. */
extern const uint32_t bf_low_salts[BF_MAX_BLOCK_HASHES];
extern const uint32_t bf_high_salts[BF_MAX_BLOCK_HASHES];

static inline uint64_t
BfLayerCells(const BfLayer *layer)
{
	return (uint64_t) layer->blocks << layer->block_shift;
}

static inline bool
BfSameLayerShape(const BfLayer *a, const BfLayer *b)
{
	return a->blocks == b->blocks && a->block_shift == b->block_shift && a->hashes == b->hashes;
}

/* The width of a block whose cells are bits. */
static inline uint32_t
BfBlockBytes(const BfLayer *layer)
{
	return (uint32_t) 1 << (layer->block_shift - 3);
}

/* floor(hash * blocks / 2^64), so blocks are in the order of their hashes. */
static inline uint32_t
BfBlockOf(const BfLayer *layer, uint64_t hash)
{
#ifdef __SIZEOF_INT128__
	return (uint32_t) (((unsigned __int128) hash * layer->blocks) >> 64);
#else
	uint64_t carry = ((hash & UINT32_MAX) * layer->blocks) >> 32;

	return (uint32_t) (((hash >> 32) * layer->blocks + carry) >> 32);
#endif
}

/*
 * A key's nth cell within its block.  Both halves of the hash take part: with
 * the low half alone, two keys of a block would share all their cells once in
 * 2^32 times, which is a floor far above the tightest rate.
 */
static inline uint32_t
BfCellInBlock(uint64_t hash, int nth, int block_shift)
{
	uint32_t mixed =
		(uint32_t) hash * bf_low_salts[nth] + (uint32_t) (hash >> 32) * bf_high_salts[nth];

	return mixed >> (32 - block_shift);
}

static inline bool
BfTestBit(const uint8_t *bits, uint64_t bit)
{
	return (bits[bit >> 3] >> (bit & 7)) & 1;
}

/* Returns 1 if the bit was clear. */
static inline uint32_t
BfSetBit(uint8_t *bits, uint64_t bit)
{
	uint32_t before = bits[bit >> 3];

	bits[bit >> 3] = (uint8_t) (before | (1U << (bit & 7)));
	return (~before >> (bit & 7)) & 1;
}

#endif
