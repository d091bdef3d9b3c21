/*
 * layer.c
 *	  A blocked layer that lies in a run of bit pages.
 */
#include "page/page.h"

#include "miscadmin.h"

#include "core/estimate.h"
#include "core/kernel.h"

/* Growth starts a little early, as it is not checked for on every insert. */
#define FULL_AT_CAPACITY 0.98

/* Each layer costs every probe a page, so grow faster while the waste is small. */
#define FAST_GROWTH 8
#define FAST_GROWTH_UP_TO 2000000

StaticAssertDecl(offsetof(BfPagedLayer, first_page) == 8 && offsetof(BfPagedLayer, blocks) == 12 &&
					 offsetof(BfPagedLayer, full_at) == 16 &&
					 offsetof(BfPagedLayer, block_shift) == 20 &&
					 offsetof(BfPagedLayer, hashes) == 21 && sizeof(BfPagedLayer) == 24,
				 "a paged layer is on disk");

bool
BfPlanPagedLayer(BfPagedLayer *layer, BlockNumber first_page, uint64 capacity, double fpr, int nth)
{
	BfLayer shape;

	if (!BfPlanChainLayer(&shape, capacity, fpr, nth, BfBlocksPerPage) ||
		shape.blocks / BfBlocksPerPage(shape.block_shift) > MaxBlockNumber - first_page)
		return false;

	*layer = (BfPagedLayer){.capacity = shape.capacity,
							.first_page = first_page,
							.blocks = shape.blocks,
							.block_shift = shape.block_shift,
							.hashes = shape.hashes};
	layer->full_at =
		(uint32) (8 * (double) BfBitBytesPerPage(layer) *
				  BfExpectedFill(&bf_scalable, &shape, FULL_AT_CAPACITY * (double) shape.capacity));
	return true;
}

uint64
BfNextCapacity(uint64 capacity)
{
	return Max(2 * capacity, Min(FAST_GROWTH * capacity, FAST_GROWTH_UP_TO));
}

bool
BfAddToPage(BfPageChange *change, const BfPagedLayer *layer, uint64 hash)
{
	uint32 block_start = BfPlaceOf(layer, hash).offset * 8;
	bool is_new = false;

	for (int nth = 0; nth < layer->hashes; nth++)
		is_new |= BfSetPageBit(change, block_start + BfCellInBlock(hash, nth, layer->block_shift));
	return is_new;
}

bool
BfLayersMayContain(Relation relation, const BfPagedLayer *layers, int count, uint64 hash,
				   bool *damaged)
{
	bool found = false;

	/* The last layer is the largest, and so the likeliest. */
	for (int i = count - 1; i >= 0 && !found; i--)
	{
		BfPlace place = BfPlaceOf(&layers[i], hash);
		Buffer buffer =
			BfLockBitPage(relation, place.page, BUFFER_LOCK_SHARE, NULL, damaged ? WARNING : ERROR);
		BfLayer block;

		if (damaged && !BufferIsValid(buffer))
		{
			*damaged = true;
			return true;
		}
		block = BfBlockAt(&layers[i], BufferGetPage(buffer), place);
		found = bf_kernel->probe(&block, hash);
		UnlockReleaseBuffer(buffer);
	}
	return found;
}

bool
BfReadLayer(Relation relation, const BfPagedLayer *stored, BfLayer *layer, BlockNumber stride,
			int elevel)
{
	const BlockNumber pages = BfLayerPages(stored);
	const size_t length = BfBitBytesPerPage(stored);
	BufferAccessStrategy strategy = GetAccessStrategy(BAS_BULKREAD);
	BlockNumber pages_read = 0;
	uint64 set = 0;
	uint64 nth;

	Assert(stride == 1 || layer->data == NULL);
	for (nth = 0; nth < pages; nth += stride, pages_read++)
	{
		Buffer buffer;

		CHECK_FOR_INTERRUPTS();
		buffer =
			BfLockBitPage(relation, stored->first_page + nth, BUFFER_LOCK_SHARE, strategy, elevel);
		if (!BufferIsValid(buffer))
			break;
		set += BfCountBits(BfPageBits(BufferGetPage(buffer)), length);
		if (layer->data)
			memcpy(layer->data + nth * length, BfPageBits(BufferGetPage(buffer)), length);
		UnlockReleaseBuffer(buffer);
	}
	FreeAccessStrategy(strategy);
	layer->set = (uint64) ((double) set * ((double) pages / Max(pages_read, 1)));
	return nth >= pages;
}
