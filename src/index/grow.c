/*
 * grow.c
 *	  Prepares an index's next layer a few pages at a time, then publishes it.
 */
#include "index/am.h"

#include "access/generic_xlog.h"
#include "access/xloginsert.h"
#include "miscadmin.h"
#include "storage/lmgr.h"

#include "index/pages.h"

/* A page holds thousands of keys, so the old layer takes few more while this goes on. */
#define PAGES_PER_STEP 8

/* Each layer costs every probe a page, so grow faster while the waste is small. */
#define FAST_GROWTH 8
#define FAST_GROWTH_UP_TO 2000000

static void
PreparePage(Relation index, BlockNumber number, BlockNumber pages_in_file)
{
	Buffer buffer;

	/* A crash or an error may have left the page, with anything in it. */
	if (number < pages_in_file)
		buffer = ReadBufferExtended(index, MAIN_FORKNUM, number, RBM_ZERO_AND_LOCK, NULL);
	else
	{
		buffer = ReadBuffer(index, P_NEW);
		LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
	}
	if (BufferGetBlockNumber(buffer) != number)
		ereport(ERROR, errcode(ERRCODE_INDEX_CORRUPTED),
				errmsg("bloomfilter index \"%s\" is shorter than its metapage says",
					   RelationGetRelationName(index)),
				errhint("Run REINDEX INDEX on it."));

	START_CRIT_SECTION();
	BfInitBitPage(BufferGetPage(buffer), number);
	MarkBufferDirty(buffer);
	if (RelationNeedsWAL(index))
		log_newpage_buffer(buffer, true);
	END_CRIT_SECTION();
	UnlockReleaseBuffer(buffer);
}

static void
UpdateMeta(Relation index, const BfMeta *meta)
{
	Buffer buffer = ReadBuffer(index, BF_META_PAGE);
	GenericXLogState *record;

	LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
	record = GenericXLogStart(index);
	BfWriteMetaPage(GenericXLogRegisterBuffer(record, buffer, 0), meta);
	GenericXLogFinish(record);
	UnlockReleaseBuffer(buffer);
}

static void
Step(Relation index, BfMeta *meta)
{
	uint64 capacity = meta->layers[meta->layer_count - 1].capacity;
	BlockNumber end = BfLayerEnd(
		BfPlanIndexLayer(meta, Max(2 * capacity, Min(FAST_GROWTH * capacity, FAST_GROWTH_UP_TO))));
	BlockNumber pages_in_file = RelationGetNumberOfBlocks(index);

	for (int i = 0; i < PAGES_PER_STEP && meta->prepared_pages < end; i++)
		PreparePage(index, meta->prepared_pages++, pages_in_file);
	if (meta->prepared_pages >= end)
		meta->layer_count++;
	UpdateMeta(index, meta);
}

void
BfGrow(Relation index, int layer_count)
{
	BfMeta meta;

	/* Only its holder changes the metapage, so the copy stays current. */
	LockRelationForExtension(index, ExclusiveLock);
	memcpy(&meta, BfReadMeta(index, ERROR), sizeof(meta));
	if (meta.layer_count == layer_count)
		Step(index, &meta);
	UnlockRelationForExtension(index, ExclusiveLock);
}
