/*
 * layer.h
 *	  A blocked layer that lies in a run of bit pages.
 */
#ifndef BF_STORE_LAYER_H
#define BF_STORE_LAYER_H

#include "store/change.h"

#include "core/filter.h"

/* On disk, in a metapage. */
typedef struct BfPagedLayer
{
	uint64 capacity;
	BlockNumber first_page;
	uint32 blocks;  /* fills whole pages */
	uint32 full_at; /* set bits in a page that call for the next layer */
	uint8 block_shift;
	uint8 hashes;
	uint16 unused;
} BfPagedLayer;

/* The nth layer of a chain at this rate.  False if it would be too large. */
extern bool BfPlanPagedLayer(BfPagedLayer *layer, BlockNumber first_page, uint64 capacity,
							 double fpr, int nth);

/* How many keys the layer after this one is to hold. */
extern uint64 BfNextCapacity(const BfPagedLayer *layer);

/* Sets a key's bits in the page that BfPlaceOf() names.  Returns whether any was clear. */
extern bool BfAddToPage(BfPageChange *change, const BfPagedLayer *layer, uint64 hash);

/* A damaged page is an error, or with "damaged" a warning that sets it and counts as "maybe". */
extern bool BfLayersMayContain(Relation relation, const BfPagedLayer *layers, int count,
							   uint64 hash, bool *damaged);

/*
 * Counts the bits of every "stride"th page into layer->set, scaled to the whole.
 * If the layer has data they are copied too, and the stride must be 1.  Returns
 * false after reporting damage at an "elevel" below ERROR.
 */
extern bool BfReadLayer(Relation relation, const BfPagedLayer *stored, BfLayer *layer,
						BlockNumber stride, int elevel);

static inline uint32
BfBlocksPerPage(int block_shift)
{
	return (BLCKSZ - BF_BITS_OFFSET) >> (block_shift - 3);
}

static inline BlockNumber
BfLayerPages(const BfPagedLayer *layer)
{
	return layer->blocks / BfBlocksPerPage(layer->block_shift);
}

static inline BlockNumber
BfLayerEnd(const BfPagedLayer *layer)
{
	return layer->first_page + BfLayerPages(layer);
}

static inline size_t
BfBitBytesPerPage(const BfPagedLayer *layer)
{
	return (size_t) BfBlocksPerPage(layer->block_shift) << (layer->block_shift - 3);
}

/* The layer's shape for the core, without data. */
static inline BfLayer
BfShapeOf(const BfPagedLayer *layer)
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
BfPlaceOf(const BfPagedLayer *layer, uint64 hash)
{
	BfLayer shape = BfShapeOf(layer);
	uint32 block = BfBlockOf(&shape, hash);
	uint32 per_page = BfBlocksPerPage(layer->block_shift);

	return (BfPlace){layer->first_page + block / per_page,
					 BF_BITS_OFFSET + block % per_page * BfBlockBytes(&shape)};
}

/* That block as a layer of its own, for the kernels. */
static inline BfLayer
BfBlockAt(const BfPagedLayer *layer, Page page, BfPlace place)
{
	return (BfLayer){.data = (uint8 *) page + place.offset,
					 .blocks = 1,
					 .block_shift = layer->block_shift,
					 .hashes = layer->hashes};
}

#endif
