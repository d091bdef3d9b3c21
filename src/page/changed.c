/*
 * changed.c
 *	  Keeps track of which table pages have changed, and says when that calls for a renewal.
 *
 * A segment's pages are cut into groups of 2^sample_shift, and one page of each group is
 * watched.  A change there sets one of 64 marks, in the first page of the segment's newest
 * layer.  Marks only decide when to renew: a wrong or lost one loses no row.
 */
#include "page/index.h"

#include <math.h>

#include "access/htup_details.h"
#include "access/visibilitymap.h"
#include "commands/vacuum.h"
#include "port/pg_bitutils.h"

#include "key/key.h"
#include "core/kernel.h"

#define LEAST_WATCHED_PAGES 256
#define MARKS 64
#define MARKS_WORD 2 /* among the owner words */

/* Of a segment's pages.  A renewal reads them all, where VACUUM had to read only these. */
#define SHARE_CHANGED 0.05

#define MANY_LAYERS 3

uint8
BfSampleShiftFor(BlockNumber table_pages)
{
	return pg_leftmost_one_pos32(Max(table_pages / LEAST_WATCHED_PAGES, 1));
}

/* It varies from group to group, or changes to every nth page could all be missed. */
static BlockNumber
WatchedPage(uint8 sample_shift, BlockNumber group)
{
	return group << sample_shift | (BfMix64(group) & ((UINT64CONST(1) << sample_shift) - 1));
}

uint64
BfMarkOf(uint8 sample_shift, BlockNumber offset)
{
	BlockNumber group = offset >> sample_shift;

	/* Neighbours get different marks, and so do groups that lie a multiple of 64 apart. */
	return offset == WatchedPage(sample_shift, group)
			   ? UINT64CONST(1) << ((group + BfMix64(group / MARKS)) % MARKS)
			   : 0;
}

static uint64 *
MarksOf(Buffer buffer)
{
	return &BfBitPageHeaderOf(BufferGetPage(buffer))->owner[MARKS_WORD];
}

void
BfAddMarks(Relation index, const BfIndexLayer *layer, uint64 marks)
{
	BfPageChange change;
	Buffer buffer;

	/* A layer of version 1 is due anyway.  Damage is for readers to report. */
	if (marks == 0 || layer->run.stamp == 0 ||
		BfLockLayerPage(index, layer, 0, BUFFER_LOCK_EXCLUSIVE, NULL, DEBUG1, &buffer) !=
			BF_PAGE_CURRENT)
		return;
	marks |= *MarksOf(buffer);
	BfBeginChange(&change, index, buffer);
	BfSetPageBytes(&change, MarksOf(buffer), &marks, sizeof(marks));
	BfEndChange(&change);
	UnlockReleaseBuffer(buffer);
}

/* The server does not tell aminsert, so we look at the row, which is our own and still there. */
void
BfNoteHotUpdate(Relation index, Relation table, const BfIndexLayer *layer, ItemPointer tid,
				BlockNumber offset)
{
	uint64 mark = BfMarkOf(layer->sample_shift, offset);
	Buffer buffer;
	Page page;
	ItemId item;
	bool is_hot;

	if (mark == 0)
		return;
	buffer = ReadBuffer(table, ItemPointerGetBlockNumber(tid));
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	page = BufferGetPage(buffer);
	item = PageGetItemId(page, ItemPointerGetOffsetNumber(tid));
	is_hot = ItemIdIsNormal(item) &&
			 HeapTupleHeaderIsHeapOnly((HeapTupleHeader) PageGetItem(page, item));
	UnlockReleaseBuffer(buffer);
	if (is_hot)
		BfAddMarks(index, layer, mark);
}

/* Asks VACUUM about every possible item, which spares reading the page. */
static bool
HasDeadRow(BlockNumber block, IndexBulkDeleteCallback is_dead, void *argument)
{
	ItemPointerData tid;

	for (int item = FirstOffsetNumber; item <= MaxHeapTuplesPerPage; item++)
	{
		ItemPointerSet(&tid, block, item);
		if (is_dead(&tid, argument))
			return true;
	}
	return false;
}

/* A page with dead rows becomes all-visible only after ambulkdelete, in lazy_vacuum_heap_rel(). */
void
BfNoteDeadRows(Relation index, Relation table, const BfIndexKind *kind,
			   IndexBulkDeleteCallback is_dead, void *argument)
{
	const BlockNumber table_pages = RelationGetNumberOfBlocks(table);
	BfDirectory *directory = BfCopyDirectory(index, kind, DEBUG1);
	Buffer map_buffer = InvalidBuffer;

	if (directory == NULL)
		return;
	for (uint32 i = 0; i < directory->layer_count; i++)
	{
		const BfIndexLayer *layer = &directory->layers[i];
		const BlockNumber pages = BfPagesIn(kind, layer->segment, table_pages);
		uint64 marks = 0;

		if (layer->run.stamp == 0 ||
			(i + 1 < directory->layer_count && layer[1].segment == layer->segment))
			continue;
		for (uint64 group = 0; group << layer->sample_shift < pages; group++)
		{
			BlockNumber offset = WatchedPage(layer->sample_shift, group);
			BlockNumber block = layer->segment * kind->segment_pages + offset;
			uint64 mark = BfMarkOf(layer->sample_shift, offset);

			VacuumDelayPoint();
			if (offset < pages && !(marks & mark) && !VM_ALL_VISIBLE(table, block, &map_buffer) &&
				HasDeadRow(block, is_dead, argument))
				marks |= mark;
		}
		BfAddMarks(index, layer, marks);
	}
	if (BufferIsValid(map_buffer))
		ReleaseBuffer(map_buffer);
	pfree(directory);
}

/* Several pages can share a mark.  With all marks set, this is infinite. */
static double
ChangedPages(const BfIndexLayer *layer, uint64 marks)
{
	return ldexp(-MARKS * log1p(-(double) pg_popcount64(marks) / MARKS), layer->sample_shift);
}

bool
BfRenewalIsDue(Relation index, BfChain chain, BlockNumber table_pages)
{
	double changed = 0;
	bool due = chain.closed > 0 || chain.count >= MANY_LAYERS;

	for (uint32 i = 0; i < chain.count && !due; i++)
	{
		const BfIndexLayer *layer = &chain.layers[i];
		Buffer buffer;

		if (layer->run.stamp == 0)
			return true;
		if (BfLockLayerPage(index, layer, 0, BUFFER_LOCK_SHARE, NULL, ERROR, &buffer) !=
			BF_PAGE_CURRENT)
			continue;
		changed += ChangedPages(layer, *MarksOf(buffer));
		due = changed > SHARE_CHANGED * table_pages ||
			  (i > 0 && bf_kernel->popcount(BfPageBits(BufferGetPage(buffer)),
											BLCKSZ - BF_BITS_OFFSET) >= layer->full_at / 2);
		UnlockReleaseBuffer(buffer);
	}
	return due;
}
