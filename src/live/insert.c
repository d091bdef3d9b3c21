/*
 * insert.c
 *	  Adds one row's key to an index.
 */
#include "live/live.h"

#include "core/kernel.h"
#include "live/keys.h"

/* One insert in this many counts the bits of its page, to see if the layer is full. */
#define FULLNESS_SAMPLE 16

/* Returns false if the key was there already.  Sets *full if it saw the layer to be. */
static bool
AddToLayer(Relation index, const BfPagedLayer *layer, uint64 hash, bool *full)
{
	Buffer buffer =
		BfLockBitPage(index, BfPlaceOf(layer, hash).page, BUFFER_LOCK_EXCLUSIVE, NULL, ERROR);
	BfPageChange change;
	bool is_new;

	BfBeginChange(&change, index, buffer);
	BfAddToPage(&change, layer, hash);
	is_new = BfEndChange(&change);
	if (is_new && hash % FULLNESS_SAMPLE == 0 &&
		bf_kernel->popcount(BfPageBits(change.page), BfBitBytesPerPage(layer)) >= layer->full_at)
		*full = true;
	UnlockReleaseBuffer(buffer);
	return is_new;
}

bool
BfInsert(Relation index, Datum *values, bool *nulls, ItemPointer tid, Relation table,
		 IndexUniqueCheck check_unique, bool unchanged, IndexInfo *info)
{
	const BfIndexMeta *meta;
	const BfPagedLayer *last;
	uint64 hash;
	bool full;

	if (info->ii_AmCache == NULL)
	{
		BfEncoder *encoder = MemoryContextAlloc(info->ii_Context, sizeof(BfEncoder));

		BfInitIndexEncoder(encoder, index, info->ii_Context);
		BfReadMetaFor(index, encoder, ERROR);
		info->ii_AmCache = encoder;
	}

	/* "unchanged" is no reason to skip: a concurrent build may not have the old row's key yet. */
	if (!BfHashIndexRow(info->ii_AmCache, index, values, nulls, &hash))
		return false;

	/* The statement's copy will do: an outdated last layer is full, and BfGrow() rereads. */
	meta = index->rd_amcache ? index->rd_amcache : BfReadMetaFor(index, info->ii_AmCache, ERROR);
	if (BfLayersMayContain(index, meta->layers, meta->layer_count - 1, hash, NULL))
		return false;

	last = &meta->layers[meta->layer_count - 1];
	full = meta->prepared_pages > BfLayerEnd(last);
	if (AddToLayer(index, last, hash, &full) && full)
		BfGrow(index, meta->layer_count);
	return false;
}
