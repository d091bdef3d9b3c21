/*
 * contents.c
 *	  Reads a whole index as a scalable filter.
 */
#include "index/contents.h"

#include "miscadmin.h"

void
BfShapeOfIndex(const BfMeta *meta, BfFilter *filter)
{
	BfInitFilter(filter, &bf_scalable, meta->capacity, meta->fpr);
	filter->key_type = meta->key_type;
	filter->layer_count = meta->layer_count;
	for (int i = 0; i < meta->layer_count; i++)
		filter->layers[i] = BfShapeOf(&meta->layers[i]);
}

static bool
ReadLayer(Relation index, const BfIndexLayer *stored, BfLayer *layer, BufferAccessStrategy strategy,
		  int elevel)
{
	size_t length = BfBitBytesPerPage(stored);

	for (BlockNumber nth = 0; nth < BfLayerPages(stored); nth++)
	{
		Buffer buffer;

		CHECK_FOR_INTERRUPTS();
		buffer =
			BfLockBitPage(index, stored->first_page + nth, BUFFER_LOCK_SHARE, strategy, elevel);
		if (!BufferIsValid(buffer))
			return false;
		layer->set += BfCountBits(BfPageBits(BufferGetPage(buffer)), length);
		if (layer->data)
			memcpy(layer->data + nth * length, BfPageBits(BufferGetPage(buffer)), length);
		UnlockReleaseBuffer(buffer);
	}
	return true;
}

bool
BfReadContents(Relation index, const BfMeta *meta, BfFilter *filter, int elevel)
{
	BufferAccessStrategy strategy = GetAccessStrategy(BAS_BULKREAD);
	bool whole = true;

	for (int i = 0; whole && i < meta->layer_count; i++)
		whole = ReadLayer(index, &meta->layers[i], &filter->layers[i], strategy, elevel);
	FreeAccessStrategy(strategy);
	return whole;
}
