/*
 * insert.c
 *	  Adds one row's key to an index.
 */
#include "live/live.h"

#include "miscadmin.h"

#include "core/kernel.h"

/* One insert in this many counts the bits of its page, to see if the layer is full. */
#define FULLNESS_SAMPLE 16

/* Returns false if the layer is gone.  Sets *full if it added the key and saw the layer to be. */
static bool
AddToLayer(Relation index, const BfIndexLayer *layer, uint64 hash, bool *full)
{
	const BfPlace place = BfPlaceOf(layer, hash);
	BfPageChange change;
	Buffer buffer;

	if (BfLockLayerPage(index, layer, place.page, BUFFER_LOCK_EXCLUSIVE, NULL, ERROR, &buffer) !=
		BF_PAGE_CURRENT)
		return false;
	BfBeginChange(&change, index, buffer);
	for (int nth = 0; nth < layer->hashes; nth++)
		BfSetPageBit(&change, 8 * place.offset + BfCellInBlock(hash, nth, layer->block_shift));
	*full =
		BfEndChange(&change) && hash % FULLNESS_SAMPLE == 0 &&
		bf_kernel->popcount(BfPageBits(change.page), BfBitBytesPerPage(layer)) >= layer->full_at;
	UnlockReleaseBuffer(buffer);
	return true;
}

/*
 * Returns false if the caller must try again with a newer directory.  That is read for each
 * row, after the row was stored: a renewal relies on it.
 */
static bool
TryToAdd(Relation index, Relation table, uint64 hash)
{
	const BfDirectory *directory = BfReadDirectory(index, &bf_live_kind, ERROR);
	const uint64 checksum = directory->header.checksum;
	const BfChain chain = BfChainOf(directory, 0);
	const BfIndexLayer *open = BfOpenLayerOf(chain);
	bool full = true;

	if (open != NULL)
	{
		if (BfProbeLayers(index, chain.layers + chain.closed, chain.count - chain.closed - 1, hash,
						  ERROR) == BF_PAGE_CURRENT)
			return true;
		if (!AddToLayer(index, open, hash, &full))
		{
			BfExpectNewDirectory(index, checksum, ERROR);
			return false;
		}
	}
	if (full)
		BfGrowIndex(index, table, &bf_live_kind, 0, checksum);
	return open != NULL;
}

bool
BfLiveInsert(Relation index, Datum *values, bool *nulls, ItemPointer tid, Relation table,
			 IndexUniqueCheck check_unique, bool unchanged, IndexInfo *info)
{
	BfEncoder *encoder = info->ii_AmCache;
	uint64 hash;

	if (encoder == NULL)
	{
		encoder = MemoryContextAlloc(info->ii_Context, sizeof(BfEncoder));
		BfInitIndexEncoder(encoder, index, info->ii_Context);

		/* Any copy will do, as only a build changes the key type. */
		BfCheckKeyType(index,
					   index->rd_amcache ? index->rd_amcache
										 : BfReadDirectory(index, &bf_live_kind, ERROR),
					   encoder, ERROR);
		info->ii_AmCache = encoder;
	}

	/* "unchanged" is no reason to skip: a build or renewal may have missed the old version. */
	if (BfHashIndexRow(encoder, index, values, nulls, &hash))
		while (!TryToAdd(index, table, hash))
			CHECK_FOR_INTERRUPTS();
	return false;
}
