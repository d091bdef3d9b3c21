/*
 * shift.h
 *	  One page of a shifting Bloom filter, and the tree of pages that a common key spreads over.
 *
 * All of this decides where bits lie on disk.  See the README here.
 */
#ifndef BF_MAP_SHIFT_H
#define BF_MAP_SHIFT_H

#include "key/key.h"
#include "page/index.h"

#define BF_MAP_BYTES (BLCKSZ - BF_BITS_OFFSET)
#define BF_MAP_BITS (8 * BF_MAP_BYTES)

/* Heap pages.  An "offset" is the number of a heap page within its segment. */
#define BF_MAP_SEGMENT ((uint32) Min(BF_MAP_BITS, 65024))

#define BF_MAP_MAX_HASHES 32

/* A key on more heap pages than this, in one window, goes on in the windows of the next level. */
#define BF_MAP_CROWD 32
#define BF_MAP_LAST_LEVEL 2

/* A hash in the top 48 bits.  With an offset in the low 16 it is an "entry". */
typedef uint64 BfMapKey;

#define BF_MAP_OFFSET_MASK UINT64CONST(0xFFFF)

/* On disk, in the owner words of a bit page. */
typedef struct BfMapPageState
{
	uint32 tally; /* set bits + (end - low) + markers, so that no loss goes unseen */
	uint16 low;   /* the offsets of its entries lie from here ... */
	uint16 end;   /* ... up to here */
	uint32 markers;
} BfMapPageState;

/* Where a key's bits lie for offset 0. */
typedef struct BfMapPattern
{
	uint32 hashes;
	uint32 rotation;
	uint32 bytes[BF_MAP_MAX_HASHES];
} BfMapPattern;

/* One bit for each offset. */
typedef struct BfMapOffsets
{
	uint64 words[BF_MAP_SEGMENT / 64];
} BfMapOffsets;

static inline BfMapKey
BfMapKeyOf(uint64 hash)
{
	return BfMix64(hash) & ~BF_MAP_OFFSET_MASK;
}

/* Pages are in the order of their keys. */
static inline BlockNumber
BfMapPageOf(BfMapKey key, BlockNumber pages)
{
	return (BlockNumber) ((key >> 32) * pages >> 32);
}

/* Heap pages in a window: the whole segment, 2,048, then 64. */
static inline uint32
BfMapWindow(int level)
{
	return (uint32) 65536 >> (5 * level);
}

/* The key under which the window that holds this offset is filed. */
static inline BfMapKey
BfMapWindowKey(BfMapKey key, int level, uint32 offset)
{
	return level == 0 ? key : BfMapKeyOf(key + (offset & ~(BfMapWindow(level) - 1)) + level);
}

static inline BfMapPageState *
BfMapStateOf(Page page)
{
	return (BfMapPageState *) BfBitPageHeaderOf(page)->owner;
}

static inline uint32
BfMapSetBits(Page page)
{
	const BfMapPageState *state = BfMapStateOf(page);

	return state->tally - (state->end - state->low) - state->markers;
}

/* A shifted position goes round from the end of a page's bits to their start. */
static inline uint32
BfMapWrap(uint32 byte)
{
	return byte >= BF_MAP_BYTES ? byte - BF_MAP_BYTES : byte;
}

extern void BfMapInitPattern(BfMapPattern *pattern, BfMapKey key, uint32 hashes);

extern bool BfMapHasEntry(Page page, const BfMapPattern *pattern, uint32 offset);

/* Whether the key also has entries on the next level. */
extern bool BfMapHasMarker(Page page, BfMapKey key, uint32 hashes);

/* "change" is NULL for a page in private memory, which must then be finished. */
extern void BfMapAddEntry(Page page, BfPageChange *change, const BfMapPattern *pattern,
						  uint32 offset);
extern void BfMapAddMarker(Page page, BfPageChange *change, BfMapKey key, uint32 hashes);
extern void BfMapFinishPage(Page page);

/*
 * Counts the key's offsets from "low" up to "end".  Unless they are NULL, it counts
 * only those in "among", and adds them to "found".
 */
extern uint32 BfMapFind(Page page, const BfMapPattern *pattern, uint32 low, uint32 end,
						const BfMapOffsets *among, BfMapOffsets *found);

/* BfLockLayerPage() for a reader.  A page that has lost or gained bits is damaged too. */
extern BfPageState BfMapLockToRead(Relation index, const BfIndexLayer *layer, BlockNumber nth,
								   BufferAccessStrategy strategy, int elevel, Buffer *buffer);

/* Counts no bits.  It reports just the damage that an insert would hide from readers. */
extern BfPageState BfMapLockToInsert(Relation index, const BfIndexLayer *layer, BlockNumber nth,
									 int mode, Buffer *buffer);

#endif
