/*
 * refuse.c
 *	  The callbacks that the server requires, for what a shared filter cannot do.
 */
#include "shared/method.h"

#include "access/relscan.h"

#define ROW "have rows updated, deleted or locked"
#define TID "have rows fetched by their position"
#define INDEX "have an index"
#define SAMPLE "be sampled"

#define REFUSE(relation, action)                                                                   \
	(BfRefuse(RelationGetRelationName(relation), action), pg_unreachable())

void
BfRefuse(const char *name, const char *action)
{
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("shared filter \"%s\" cannot %s", name, action),
			errdetail("Its rows are only the form in which it is dumped."),
			errhint("Use the bf_shared functions, or TRUNCATE to empty it."));
}

static bool
FetchRow(Relation relation, ItemPointer tid, Snapshot snapshot, TupleTableSlot *slot)
{
	REFUSE(relation, ROW);
}

static bool
RowIsVisible(Relation relation, TupleTableSlot *slot, Snapshot snapshot)
{
	REFUSE(relation, ROW);
}

static bool
TidIsValid(TableScanDesc scan, ItemPointer tid)
{
	REFUSE(scan->rs_rd, TID);
}

static void
LatestTid(TableScanDesc scan, ItemPointer tid)
{
	REFUSE(scan->rs_rd, TID);
}

static void
InsertSpeculatively(Relation relation, TupleTableSlot *slot, CommandId command, int options,
					struct BulkInsertStateData *bulk, uint32 token)
{
	REFUSE(relation, INDEX);
}

static void
CompleteInsert(Relation relation, TupleTableSlot *slot, uint32 token, bool succeeded)
{
	REFUSE(relation, INDEX);
}

static TM_Result
DeleteRow(Relation relation, ItemPointer tid, CommandId command, Snapshot snapshot,
		  Snapshot crosscheck, bool wait, TM_FailureData *failure, bool changing_partition)
{
	REFUSE(relation, ROW);
}

static TM_Result
UpdateRow(Relation relation, ItemPointer tid, TupleTableSlot *slot, CommandId command,
		  Snapshot snapshot, Snapshot crosscheck, bool wait, TM_FailureData *failure,
		  LockTupleMode *mode, TU_UpdateIndexes *update_indexes)
{
	REFUSE(relation, ROW);
}

static TM_Result
LockRow(Relation relation, ItemPointer tid, Snapshot snapshot, TupleTableSlot *slot,
		CommandId command, LockTupleMode mode, LockWaitPolicy wait, uint8 flags,
		TM_FailureData *failure)
{
	REFUSE(relation, ROW);
}

static IndexFetchTableData *
BeginIndexFetch(Relation relation)
{
	REFUSE(relation, INDEX);
}

static void
EndIndexFetch(IndexFetchTableData *fetch)
{
	REFUSE(fetch->rel, INDEX);
}

static bool
FetchIndexedRow(IndexFetchTableData *fetch, ItemPointer tid, Snapshot snapshot,
				TupleTableSlot *slot, bool *call_again, bool *all_dead)
{
	REFUSE(fetch->rel, INDEX);
}

static TransactionId
DeleteIndexedRows(Relation relation, TM_IndexDeleteOp *state)
{
	REFUSE(relation, INDEX);
}

static double
BuildIndex(Relation relation, Relation index, struct IndexInfo *info, bool allow_sync,
		   bool any_visible, bool progress, BlockNumber first, BlockNumber pages,
		   IndexBuildCallback callback, void *state, TableScanDesc scan)
{
	REFUSE(relation, INDEX);
}

static void
ValidateIndex(Relation relation, Relation index, struct IndexInfo *info, Snapshot snapshot,
			  struct ValidateIndexState *state)
{
	REFUSE(relation, INDEX);
}

static bool
SampleBlock(TableScanDesc scan, struct SampleScanState *state)
{
	REFUSE(scan->rs_rd, SAMPLE);
}

static bool
SampleRow(TableScanDesc scan, struct SampleScanState *state, TupleTableSlot *slot)
{
	REFUSE(scan->rs_rd, SAMPLE);
}

void
BfSetRefusingCallbacks(TableAmRoutine *routine)
{
	routine->tuple_fetch_row_version = FetchRow;
	routine->tuple_satisfies_snapshot = RowIsVisible;
	routine->tuple_tid_valid = TidIsValid;
	routine->tuple_get_latest_tid = LatestTid;
	routine->tuple_insert_speculative = InsertSpeculatively;
	routine->tuple_complete_speculative = CompleteInsert;
	routine->tuple_delete = DeleteRow;
	routine->tuple_update = UpdateRow;
	routine->tuple_lock = LockRow;
	routine->index_fetch_begin = BeginIndexFetch;
	routine->index_fetch_reset = EndIndexFetch;
	routine->index_fetch_end = EndIndexFetch;
	routine->index_fetch_tuple = FetchIndexedRow;
	routine->index_delete_tuples = DeleteIndexedRows;
	routine->index_build_range_scan = BuildIndex;
	routine->index_validate_scan = ValidateIndex;
	routine->scan_sample_next_block = SampleBlock;
	routine->scan_sample_next_tuple = SampleRow;
}
