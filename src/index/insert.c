/*
 * insert.c
 *	  Adds one row's key to an index.
 */
#include "index/am.h"

#include "access/rmgr.h"
#include "access/xloginsert.h"
#include "miscadmin.h"

#include "core/kernel.h"
#include "index/keys.h"
#include "index/lookup.h"
#include "index/pages.h"

/* One insert in this many counts the bits of its page, to see if the layer is full. */
#define FULLNESS_SAMPLE 16

#define MAX_BLOCK_BYTES (1 << (BF_WIDEST_BLOCK_SHIFT - 3))
#define FRAGMENT_HEADER_BYTES (2 * sizeof(OffsetNumber))

/*
 * Logs the change to a block as a generic WAL record.
 *
 * GenericXLogFinish() would find it by comparing two copies of the whole page,
 * which takes twice as long as a B-tree insert.  So we write the record that it
 * would: fragments of an offset, a length and the new bytes.  That layout is
 * private to generic_xlog.c, and only this function knows it; the test that
 * replays with wal_consistency_checking guards it on each major version.
 */
static void
LogBlockChange(Buffer buffer, BfPlace place, const uint8 *before, size_t length, bool closed_hole)
{
	Page page = BufferGetPage(buffer);
	const uint8 *after = (const uint8 *) page + place.offset;
	OffsetNumber fragments[BF_MAX_BLOCK_HASHES + 1][2];
	int count = 0;
	char delta[MAX_BLOCK_BYTES + sizeof(fragments) + sizeof(LocationIndex)];
	char *end = delta;
	XLogRecPtr lsn;

	if (closed_hole)
	{
		fragments[count][0] = offsetof(PageHeaderData, pd_lower);
		fragments[count++][1] = sizeof(LocationIndex);
	}
	for (size_t word = 0; word < length; word += 8)
	{
		for (uint64 changed = BfLoad64(before + word) ^ BfLoad64(after + word); changed != 0;
			 changed &= changed - 1)
		{
			OffsetNumber at = place.offset + word + __builtin_ctzll(changed) / 8;

			/* A gap shorter than a fragment's header is cheaper to include. */
			if (count == 0 ||
				at > fragments[count - 1][0] + fragments[count - 1][1] + FRAGMENT_HEADER_BYTES)
				fragments[count++][0] = at;
			fragments[count - 1][1] = at - fragments[count - 1][0] + 1;
		}
	}
	for (int i = 0; i < count; i++)
	{
		memcpy(end, fragments[i], FRAGMENT_HEADER_BYTES);
		memcpy(end + FRAGMENT_HEADER_BYTES, page + fragments[i][0], fragments[i][1]);
		end += FRAGMENT_HEADER_BYTES + fragments[i][1];
	}

	XLogBeginInsert();
	XLogRegisterBuffer(0, buffer, REGBUF_STANDARD);
	XLogRegisterBufData(0, delta, (int) (end - delta));
	lsn = XLogInsert(RM_GENERIC_ID, 0); /* apart, as PageSetLSN can be a macro */
	PageSetLSN(page, lsn);
}

/* Returns false if the key was there already.  Sets *full if it saw the layer to be. */
static bool
AddToLayer(Relation index, const BfIndexLayer *layer, uint64 hash, bool *full)
{
	BfPlace place = BfPlaceOf(layer, hash);
	Buffer buffer = BfLockBitPage(index, place.page, BUFFER_LOCK_EXCLUSIVE, NULL, ERROR);
	Page page = BufferGetPage(buffer);
	BfLayer block = BfBlockAt(layer, page, place);
	bool is_new = !bf_kernel->probe(&block, hash);

	if (is_new)
	{
		uint8 before[MAX_BLOCK_BYTES];
		bool closed_hole;

		memcpy(before, block.data, BfBlockBytes(&block));
		START_CRIT_SECTION();
		closed_hole = BfCloseHole(page);
		bf_kernel->add(&block, hash);
		MarkBufferDirty(buffer);
		if (RelationNeedsWAL(index))
			LogBlockChange(buffer, place, before, BfBlockBytes(&block), closed_hole);
		END_CRIT_SECTION();

		if (hash % FULLNESS_SAMPLE == 0 &&
			bf_kernel->popcount(BfPageBits(page), BfBitBytesPerPage(layer)) >= layer->full_at)
			*full = true;
	}
	UnlockReleaseBuffer(buffer);
	return is_new;
}

bool
BfInsert(Relation index, Datum *values, bool *nulls, ItemPointer tid, Relation table,
		 IndexUniqueCheck check_unique, bool unchanged, IndexInfo *info)
{
	const BfMeta *meta;
	const BfIndexLayer *last;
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
	if (BfLayersMayContain(index, meta, meta->layer_count - 1, hash, NULL))
		return false;

	last = &meta->layers[meta->layer_count - 1];
	full = meta->prepared_pages > BfLayerEnd(last);
	if (AddToLayer(index, last, hash, &full) && full)
		BfGrow(index, meta->layer_count);
	return false;
}
