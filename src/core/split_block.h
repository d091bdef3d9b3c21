/*
 * split_block.h
 *	  Where a hash falls in Parquet's filter: one bit in each of a block's eight words.
 */
#ifndef BF_SPLIT_BLOCK_H
#define BF_SPLIT_BLOCK_H

#include "core/layer.h"

#define BF_SPLIT_WORDS 8
#define BF_SPLIT_BLOCK_BYTES 32
#define BF_SPLIT_BLOCK_SHIFT 8

extern const uint32_t bf_split_salts[BF_SPLIT_WORDS];

static inline BfLayer
BfSplitLayer(uint32_t blocks)
{
	return (BfLayer){
		.blocks = blocks, .block_shift = BF_SPLIT_BLOCK_SHIFT, .hashes = BF_SPLIT_WORDS};
}

static inline uint32_t
BfSplitBlockOf(const BfLayer *layer, uint64_t hash)
{
	return (uint32_t) (((hash >> 32) * layer->blocks) >> 32);
}

/* Takes the hash's low half. */
static inline uint32_t
BfCellInSplitBlock(uint32_t hash, int word)
{
	return 32 * (uint32_t) word + ((hash * bf_split_salts[word]) >> 27);
}

#endif
