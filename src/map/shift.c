/*
 * shift.c
 *	  Sets and tests the bits of one page.
 */
#include "map/shift.h"

#include "core/kernel.h"

/* Neither is a level, so neither gives the key of a window. */
#define MARKER_SALT 3
#define POSITION_SALT 4

StaticAssertDecl(offsetof(BfMapPageState, low) == 4 && offsetof(BfMapPageState, end) == 6 &&
					 offsetof(BfMapPageState, markers) == 8 && sizeof(BfMapPageState) == 12,
				 "the state of a page is on disk");

void
BfMapInitPattern(BfMapPattern *pattern, BfMapKey key, uint32 hashes)
{
	pattern->hashes = hashes;

	/* Without it, a table of one page would use only one bit of each byte. */
	pattern->rotation = key >> 16 & 7;

	/* Independent positions: with double hashing, shifted keys line up with each other. */
	for (uint32 i = 0; i < hashes; i += 4)
	{
		uint64 random = BfMix64(key + POSITION_SALT + i);

		for (int j = 0; j < 4; j++)
			pattern->bytes[i + j] = (uint32) (random >> (16 * j) & 0xFFFF) * BF_MAP_BYTES >> 16;
	}
}

/* Are all of the pattern's bits set, when it is shifted by this offset? */
static bool
TestBits(Page page, const BfMapPattern *pattern, uint32 offset)
{
	const uint8 *bits = BfPageBits(page);
	uint32 shift = offset + pattern->rotation;
	uint32 all = 0xFF;

	/* No early exit, so that the cache misses overlap. */
	for (uint32 i = 0; i < pattern->hashes; i++)
		all &= bits[BfMapWrap(pattern->bytes[i] + shift / 8)];
	return all >> (shift % 8) & 1;
}

bool
BfMapHasEntry(Page page, const BfMapPattern *pattern, uint32 offset)
{
	const BfMapPageState *state = BfMapStateOf(page);

	return TestBits(page, pattern, offset) && offset >= state->low && offset < state->end;
}

bool
BfMapHasMarker(Page page, BfMapKey key, uint32 hashes)
{
	BfMapPattern pattern;

	if (BfMapStateOf(page)->markers == 0)
		return false;
	BfMapInitPattern(&pattern, BfMapKeyOf(key + MARKER_SALT), hashes);
	return TestBits(page, &pattern, 0);
}

/* Sets the bits, and gives the page this state with its tally brought up to date. */
static void
Add(Page page, BfPageChange *change, const BfMapPattern *pattern, uint32 offset,
	BfMapPageState state)
{
	uint8 *bits = BfPageBits(page);
	uint32 shift = offset + pattern->rotation;
	uint32 mask = 1 << (shift % 8);
	uint32 changed[BF_MAP_MAX_HASHES] = {0};
	uint32 count = 0;

	if (change == NULL)
	{
		for (uint32 i = 0; i < pattern->hashes; i++)
			bits[BfMapWrap(pattern->bytes[i] + shift / 8)] |= mask;
		*BfMapStateOf(page) = state;
		return;
	}

	/* Whether a bit is set is a coin toss, so nothing branches on it. */
	for (uint32 i = 0; i < pattern->hashes; i++)
	{
		uint32 byte = BfMapWrap(pattern->bytes[i] + shift / 8);

		changed[count] = byte;
		count += (bits[byte] & mask) == 0;
		bits[byte] |= mask;
	}
	for (uint32 i = 0; i < count; i++)
		BfNoteByte(change, BF_BITS_OFFSET + changed[i]);
	state.tally = BfMapSetBits(page) + count + (state.end - state.low) + state.markers;
	BfSetPageBytes(change, BfMapStateOf(page), &state, sizeof(state));
}

void
BfMapAddEntry(Page page, BfPageChange *change, const BfMapPattern *pattern, uint32 offset)
{
	BfMapPageState state = *BfMapStateOf(page);

	state.low = state.end == 0 ? offset : Min(state.low, offset);
	state.end = Max(state.end, offset + 1);
	Add(page, change, pattern, offset, state);
}

void
BfMapAddMarker(Page page, BfPageChange *change, BfMapKey key, uint32 hashes)
{
	BfMapPageState state = *BfMapStateOf(page);
	BfMapPattern pattern;

	BfMapInitPattern(&pattern, BfMapKeyOf(key + MARKER_SALT), hashes);
	state.markers++;
	Add(page, change, &pattern, 0, state);
}

static uint32
CountBits(Page page)
{
	return (uint32) bf_kernel->popcount(BfPageBits(page), BF_MAP_BYTES);
}

void
BfMapFinishPage(Page page)
{
	BfMapPageState *state = BfMapStateOf(page);

	state->tally = CountBits(page) + (state->end - state->low) + state->markers;
	if (state->tally != 0)
		BfCloseHole(page);
}

/*
 * Zeros are a consistent state, but not of a page that has been written to.  A page with a
 * stamp needs no such test, as its magic number vouches for that.
 */
static bool
IsWiped(const BfIndexLayer *layer, Page page)
{
	const PageHeaderData *header = (PageHeader) page;

	return layer->run.stamp == 0 && header->pd_lower == header->pd_upper &&
		   BfMapStateOf(page)->tally == 0;
}

static BfPageState
Reject(Relation index, Buffer buffer, int elevel)
{
	BlockNumber number = BufferGetBlockNumber(buffer);

	UnlockReleaseBuffer(buffer);
	BfReportDamage(index, elevel, psprintf("The bits of its page %u have changed.", number));
	return BF_PAGE_DAMAGED;
}

BfPageState
BfMapLockToRead(Relation index, const BfIndexLayer *layer, BlockNumber nth,
				BufferAccessStrategy strategy, int elevel, Buffer *buffer)
{
	BfPageState state =
		BfLockLayerPage(index, layer, nth, BUFFER_LOCK_SHARE, strategy, elevel, buffer);
	Page page;

	if (state != BF_PAGE_CURRENT)
		return state;
	page = BufferGetPage(*buffer);
	if (unlikely(IsWiped(layer, page) || CountBits(page) != BfMapSetBits(page)))
		return Reject(index, *buffer, elevel);
	return state;
}

BfPageState
BfMapLockToInsert(Relation index, const BfIndexLayer *layer, BlockNumber nth, int mode,
				  Buffer *buffer)
{
	BfPageState state = BfLockLayerPage(index, layer, nth, mode, NULL, ERROR, buffer);

	if (unlikely(state == BF_PAGE_CURRENT && IsWiped(layer, BufferGetPage(*buffer))))
		return Reject(index, *buffer, ERROR);
	return state;
}
