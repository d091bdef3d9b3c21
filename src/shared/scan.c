/*
 * scan.c
 *	  The callbacks that read and insert rows: those of a dump.
 */
#include "shared/method.h"

#include "access/relscan.h"
#include "executor/tuptable.h"
#include "replication/logicalworker.h"
#include "replication/walsender.h"
#include "utils/builtins.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

typedef struct RowScan
{
	TableScanDescData base;
	BfDump *dump;   /* begun with the first row, so that ANALYZE reads nothing */
	int64 position; /* from -1, before the first row, to one past the last */
	text *options;
	bytea *bytes;
} RowScan;

static const TupleTableSlotOps *
SlotCallbacks(Relation relation)
{
	return &TTSOpsVirtual;
}

static TableScanDesc
BeginScan(Relation relation, Snapshot snapshot, int key_count, struct ScanKeyData *keys,
		  ParallelTableScanDesc parallel, uint32 flags)
{
	RowScan *scan = palloc0(sizeof(RowScan));
	const char *options = BfOptionsText(relation);

	/* Nothing tells us when a filter is published, until a subscriber comes for its copy. */
	if (am_walsender)
		BfWarnPublished(RelationGetRelationName(relation));

	scan->base.rs_rd = relation;
	scan->base.rs_snapshot = snapshot;
	scan->base.rs_flags = flags;
	scan->base.rs_parallel = parallel;
	scan->position = -1;
	scan->options = options ? cstring_to_text(options) : NULL;
	scan->bytes = palloc(VARHDRSZ + BF_MAX_ROW_BYTES);
	return &scan->base;
}

static void
Rescan(TableScanDesc base, struct ScanKeyData *keys, bool set_parameters, bool allow_strategy,
	   bool allow_sync, bool allow_page_mode)
{
	RowScan *scan = (RowScan *) base;

	if (scan->dump)
		BfEndDump(scan->dump);
	scan->dump = NULL;
	scan->position = -1;
}

static void
EndScan(TableScanDesc base)
{
	RowScan *scan = (RowScan *) base;

	if (scan->dump)
		BfEndDump(scan->dump);
	if (base->rs_flags & SO_TEMP_SNAPSHOT)
		UnregisterSnapshot(base->rs_snapshot);
	pfree(scan->bytes);
	pfree(scan);
}

static bool
NextRow(TableScanDesc base, ScanDirection direction, TupleTableSlot *slot)
{
	RowScan *scan = (RowScan *) base;
	ParallelBlockTableScanDesc parallel = (ParallelBlockTableScanDesc) base->rs_parallel;
	BfRow row;

	ExecClearTuple(slot);
	if (scan->dump == NULL)
	{
		MemoryContext caller;

		/* All rows must tell of the same layers, so the first process takes them all. */
		if (parallel && pg_atomic_fetch_add_u64(&parallel->phs_nallocated, 1) != 0)
			return false;
		caller = MemoryContextSwitchTo(GetMemoryChunkContext(scan));
		scan->dump = BfBeginDump(base->rs_rd, BF_DUMP_ROWS, base->rs_snapshot);
		MemoryContextSwitchTo(caller);
	}
	scan->position = Max(-1, Min(scan->position + direction, (int64) scan->dump->rows));
	if (scan->position == -1 || scan->position == scan->dump->rows)
		return false;

	BfDumpRow(scan->dump, (uint32) scan->position, &row);
	SET_VARSIZE(scan->bytes, VARHDRSZ + BfWriteRow(&scan->dump->meta.layout, &row,
												   (uint8 *) VARDATA(scan->bytes)));
	slot->tts_values[BF_COLUMN_NUMBER] = Int64GetDatum(scan->position);
	slot->tts_values[BF_COLUMN_BYTES] = PointerGetDatum(scan->bytes);
	slot->tts_values[BF_COLUMN_OPTIONS] = PointerGetDatum(scan->options);
	memset(slot->tts_isnull, false, BF_SHARED_COLUMNS);
	slot->tts_isnull[BF_COLUMN_OPTIONS] = scan->options == NULL;
	ItemPointerSet(&slot->tts_tid, row.number, FirstOffsetNumber);
	ExecStoreVirtualTuple(slot);
	return true;
}

/* A subscription drops the rows, and goes on with its other tables. */
static void
InsertRow(Relation relation, TupleTableSlot *slot, CommandId command, int options,
		  struct BulkInsertStateData *bulk)
{
	slot_getallattrs(slot);
	if (IsLogicalWorker())
		BfMarkAsReplica(relation);
	else
		BfRestoreRow(relation, slot->tts_values, slot->tts_isnull);
	slot->tts_tableOid = RelationGetRelid(relation);
	ItemPointerSet(&slot->tts_tid, DatumGetInt64(slot->tts_values[BF_COLUMN_NUMBER]),
				   FirstOffsetNumber);
}

static void
InsertRows(Relation relation, TupleTableSlot **slots, int count, CommandId command, int options,
		   struct BulkInsertStateData *bulk)
{
	for (int i = 0; i < count; i++)
		InsertRow(relation, slots[i], command, options, bulk);
}

/* CopyFrom() calls this even if it had no row, as with a filter that is still empty. */
static void
FinishCopy(Relation relation, int options)
{
	if (IsLogicalWorker())
		BfMarkAsReplica(relation);
}

/* Statistics of the bytes would serve no query. */
static bool
AnalyzeBlock(TableScanDesc scan, BF_ANALYZE_BLOCK_PARAMETERS)
{
	return false;
}

static bool
AnalyzeRow(TableScanDesc scan, TransactionId oldest, double *live, double *dead,
		   TupleTableSlot *slot)
{
	return false;
}

void
BfSetRowCallbacks(TableAmRoutine *routine)
{
	routine->slot_callbacks = SlotCallbacks;
	routine->scan_begin = BeginScan;
	routine->scan_rescan = Rescan;
	routine->scan_end = EndScan;
	routine->scan_getnextslot = NextRow;
	routine->parallelscan_estimate = table_block_parallelscan_estimate;
	routine->parallelscan_initialize = table_block_parallelscan_initialize;
	routine->parallelscan_reinitialize = table_block_parallelscan_reinitialize;
	routine->tuple_insert = InsertRow;
	routine->multi_insert = InsertRows;
	routine->finish_bulk_insert = FinishCopy;
	routine->scan_analyze_next_block = AnalyzeBlock;
	routine->scan_analyze_next_tuple = AnalyzeRow;
}
