/*
 * build.c
 *	  Builds an index: one scan of the table, with a layer written at the end of each segment.
 */
#include "map/am.h"

#include "access/heapam.h"
#include "access/tableam.h"
#include "catalog/index.h"
#include "commands/defrem.h"
#include "commands/progress.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/procarray.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "map/keys.h"
#include "map/segment.h"
#include "page/page.h"

/* Several times the keys of a heap page.  A repeat that slips through only wastes room. */
#define RECENT 4096

/* Fewer say too little about the rows to come. */
#define TELLING_ROWS 1000

typedef struct Build
{
	MemoryContext row_context;
	MemoryContext segment_context;
	BfMapMeta meta;
	BfMapColumn columns[INDEX_MAX_KEYS];
	double rows;
	double entries;
	uint32 segment;
	BfSpool spool;
	uint64 recent[RECENT]; /* entries that are in the spool, inverted */
} Build;

/* Sets up the columns, and writes the metapage of an index without layers. */
static Build *
StartIndex(Relation index, ForkNumber fork)
{
	Build *build = palloc0(sizeof(Build));
	BfMapMeta *meta = &build->meta;
	PGAlignedBlock image = {0};

	BfMapCheckDefinition(index);
	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
	{
		BfMapInitColumn(&build->columns[i], index, i, true);
		meta->shapes[i] = build->columns[i].shape;
	}
	meta->fpr = index->rd_options ? ((BfMapOptions *) index->rd_options)->fpr : BfMapDefaultRate(index);
	meta->used_pages = meta->prepared_pages = BF_META_PAGE + 1;

	if (RelationGetNumberOfBlocksInFork(index, fork) != 0)
		elog(ERROR, "index \"%s\" already contains data", RelationGetRelationName(index));
	BfWriteMetaPage(image.data, &bf_map_format, meta);
	BfAppendPage(index, fork, image.data, NULL);
	return build;
}

static void
StartSegment(Build *build, uint32 segment)
{
	MemoryContext caller = MemoryContextSwitchTo(build->segment_context);

	build->segment = segment;
	BfInitSpool(&build->spool, BfMapSpoolMemory());
	memset(build->recent, 0, sizeof(build->recent));
	MemoryContextSwitchTo(caller);
	pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, BF_MAP_PHASE_SCAN);
}

static void
EndSegment(Build *build, Relation index)
{
	MemoryContext caller = MemoryContextSwitchTo(build->segment_context);

	pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, BF_MAP_PHASE_WRITE);
	pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE, 0);
	if (build->spool.total > 0)
		build->entries +=
			(double) BfMapWriteSegment(index, &build->meta, build->segment, &build->spool);
	BfEndSpool(&build->spool);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(build->segment_context);
}

static void
CollectRow(Relation index, ItemPointer tid, Datum *values, bool *nulls, bool alive, void *argument)
{
	const uint32 segment = ItemPointerGetBlockNumber(tid) / BF_MAP_SEGMENT;
	const uint32 offset = ItemPointerGetBlockNumber(tid) % BF_MAP_SEGMENT;
	Build *build = argument;
	MemoryContext caller;
	BfMapKeyList list;

	if (segment != build->segment)
	{
		EndSegment(build, index);
		StartSegment(build, segment);
	}

	caller = MemoryContextSwitchTo(build->row_context);
	list =
		BfMapKeysOfRow(build->columns, IndexRelationGetNumberOfKeyAttributes(index), values, nulls);
	MemoryContextSwitchTo(build->segment_context);
	for (size_t i = 0; i < list.count; i++)
	{
		uint64 entry = list.keys[i] | offset;
		uint64 *recent = &build->recent[(entry >> 16) % RECENT];

		if (*recent != ~entry)
			BfSpoolAdd(&build->spool, entry);
		*recent = ~entry;
	}
	build->rows++;
	MemoryContextSwitchTo(caller);
	MemoryContextReset(build->row_context);
}

static bool
IsRecentlyReplaced(TupleTableSlot *slot, TransactionId horizon)
{
	BufferHeapTupleTableSlot *row = (BufferHeapTupleTableSlot *) slot;
	bool replaced;

	LockBuffer(row->buffer, BUFFER_LOCK_SHARE);
	replaced = HeapTupleIsHotUpdated(row->base.tuple) &&
			   HeapTupleSatisfiesVacuum(row->base.tuple, horizon, row->buffer) != HEAPTUPLE_DEAD;
	LockBuffer(row->buffer, BUFFER_LOCK_UNLOCK);
	return replaced;
}

/*
 * The server's scan passes only the last version of a HOT chain.  After CREATE INDEX
 * it keeps older snapshots off the index.  After REINDEX it does not, as it takes all
 * versions to have one key, which for a summarizing index is not so.
 */
static void
AddReplacedVersions(Relation table, Relation index)
{
	TransactionId horizon = GetOldestNonRemovableTransactionId(table);
	IndexInfo *info = BuildIndexInfo(index);
	EState *estate = CreateExecutorState();
	ExprContext *context = GetPerTupleExprContext(estate);
	ExprState *predicate = ExecPrepareQual(info->ii_Predicate, estate);
	TupleTableSlot *slot = table_slot_create(table, NULL);
	TableScanDesc scan = table_beginscan_strat(table, SnapshotAny, 0, NULL, true, false);

	context->ecxt_scantuple = slot;
	while (table_scan_getnextslot(scan, ForwardScanDirection, slot))
	{
		Datum values[INDEX_MAX_KEYS];
		bool nulls[INDEX_MAX_KEYS];

		CHECK_FOR_INTERRUPTS();
		ResetExprContext(context);
		if (!IsRecentlyReplaced(slot, horizon) || !ExecQual(predicate, context))
			continue;
		FormIndexDatum(info, slot, estate, values, nulls);
		BfMapInsert(index, values, nulls, &slot->tts_tid, table, UNIQUE_CHECK_NO, false, info);
	}
	table_endscan(scan);
	ExecDropSingleTupleTableSlot(slot);
	FreeExecutorState(estate);
}

IndexBuildResult *
BfMapBuild(Relation table, Relation index, IndexInfo *info)
{
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "bloommap build", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Build *build;

	/* Only of a heap do we know that the block number in a TID is a page of the file. */
	if (table->rd_tableam != GetHeapamTableAmRoutine())
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot create a bloommap index on \"%s\", which is not a heap table",
					   RelationGetRelationName(table)),
				errdetail("Its access method is \"%s\".", get_am_name(table->rd_rel->relam)));

	/* TRUNCATE can rebuild an index in place. */
	BfForgetMetaPage(index);

	build = StartIndex(index, MAIN_FORKNUM);
	BfMapWarnOfBorrowedClasses(index);
	build->row_context = AllocSetContextCreate(context, "bloommap row", ALLOCSET_DEFAULT_SIZES);
	build->segment_context =
		AllocSetContextCreate(context, "bloommap segment", ALLOCSET_DEFAULT_SIZES);

	/* Not a synchronized scan, which could start in the middle of a segment. */
	StartSegment(build, 0);
	result->heap_tuples =
		table_index_build_scan(table, index, info, false, true, CollectRow, build, NULL);
	EndSegment(build, index);
	result->index_tuples = build->rows;
	if (build->rows >= TELLING_ROWS)
		build->meta.entries_per_row = build->entries / build->rows;
	BfUpdateMetaPage(index, &bf_map_format, &build->meta);

	if (BF_HAVE_SUMMARIZING && info->ii_BrokenHotChain &&
		ReindexIsProcessingIndex(RelationGetRelid(index)))
		AddReplacedVersions(table, index);

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return result;
}

void
BfMapBuildEmpty(Relation index)
{
	pfree(StartIndex(index, INIT_FORKNUM));
}
