/*
 * pages.h
 *	  The metapage and the bit pages of an index.  See the README here.
 *
 * Functions with an "elevel" report damage at that level, and return NULL or
 * InvalidBuffer if it is below ERROR.
 */
#ifndef BF_PAGES_H
#define BF_PAGES_H

#include "compat.h"

#include "storage/bufmgr.h"
#include "utils/rel.h"

#include "core/filter.h"
#include "key/encoder.h"

#define BF_META_PAGE 0

/* Blocks start a cache line into the page, as pages themselves are aligned. */
#define BF_BITS_OFFSET 64

typedef struct BfIndexLayer
{
	uint64 capacity;
	BlockNumber first_page;
	uint32 blocks;  /* fills whole pages */
	uint32 full_at; /* set bits in a page that call for the next layer */
	uint8 block_shift;
	uint8 hashes;
	uint16 unused;
} BfIndexLayer;

/* Stored as it is, padding zeroed. */
typedef struct BfMeta
{
	uint32 magic;
	uint32 version;
	uint64 checksum; /* of all that follows */
	double fpr;
	uint64 capacity;
	BlockNumber prepared_pages; /* past the last layer while the next is being prepared */
	int32 layer_count;
	int32 row_attributes;
	uint32 unused;
	BfIndexLayer layers[BF_MAX_LAYERS];
	BfKeyType key_type;
} BfMeta;

/* Starts a metapage whose first layer holds this many keys. */
extern void BfPlanMeta(BfMeta *meta, const BfEncoder *keys, double fpr, uint64 capacity);

/* Plans meta->layers[meta->layer_count], without counting it. */
extern BfIndexLayer *BfPlanIndexLayer(BfMeta *meta, uint64 capacity);

extern void BfWriteMetaPage(Page page, const BfMeta *meta);

/*
 * The metapage as it is now.  The result lives in the relation cache, so it must
 * not be used after anything that can take a lock or read a catalog.
 */
extern const BfMeta *BfReadMeta(Relation index, int elevel);

/* The same, checked to be for keys like these. */
extern const BfMeta *BfReadMetaFor(Relation index, const BfEncoder *keys, int elevel);

/* An empty bit page, whose bits are all in the hole that WAL leaves out. */
extern void BfInitBitPage(Page page, BlockNumber number);

/* Closes that hole, as must be done before a bit is set.  Returns false if it was closed. */
extern bool BfCloseHole(Page page);

extern Buffer BfLockBitPage(Relation index, BlockNumber number, int mode,
							BufferAccessStrategy strategy, int elevel);

static inline uint32
BfBlocksPerPage(int block_shift)
{
	return (BLCKSZ - BF_BITS_OFFSET) >> (block_shift - 3);
}

static inline BlockNumber
BfLayerPages(const BfIndexLayer *layer)
{
	return layer->blocks / BfBlocksPerPage(layer->block_shift);
}

static inline BlockNumber
BfLayerEnd(const BfIndexLayer *layer)
{
	return layer->first_page + BfLayerPages(layer);
}

static inline size_t
BfBitBytesPerPage(const BfIndexLayer *layer)
{
	return (size_t) BfBlocksPerPage(layer->block_shift) << (layer->block_shift - 3);
}

static inline uint8 *
BfPageBits(Page page)
{
	return (uint8 *) page + BF_BITS_OFFSET;
}

/* The layer's shape for the core, without data. */
static inline BfLayer
BfShapeOf(const BfIndexLayer *layer)
{
	return (BfLayer){.blocks = layer->blocks,
					 .block_shift = layer->block_shift,
					 .hashes = layer->hashes,
					 .capacity = layer->capacity};
}

/* Where a hash's block lies. */
typedef struct BfPlace
{
	BlockNumber page;
	uint32 offset; /* from the start of the page */
} BfPlace;

static inline BfPlace
BfPlaceOf(const BfIndexLayer *layer, uint64 hash)
{
	BfLayer shape = BfShapeOf(layer);
	uint32 block = BfBlockOf(&shape, hash);
	uint32 per_page = BfBlocksPerPage(layer->block_shift);

	return (BfPlace){layer->first_page + block / per_page,
					 BF_BITS_OFFSET + block % per_page * BfBlockBytes(&shape)};
}

/* That block as a layer of its own, for the kernels. */
static inline BfLayer
BfBlockAt(const BfIndexLayer *layer, Page page, BfPlace place)
{
	return (BfLayer){.data = (uint8 *) page + place.offset,
					 .blocks = 1,
					 .block_shift = layer->block_shift,
					 .hashes = layer->hashes};
}

#endif
