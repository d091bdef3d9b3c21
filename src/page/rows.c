/*
 * rows.c
 *	  Reads the row versions of a heap that some snapshot may see, and computes their keys.
 *
 * table_index_build_range_scan() will not do.  It passes one version of each HOT chain, and
 * does not say which dead rows it has left out.
 */
#include "page/index.h"

#include "access/heapam.h"
#include "catalog/index.h"
#include "commands/vacuum.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "storage/procarray.h"
#include "utils/snapmgr.h"

/* How often a renewal takes a new snapshot, and asks again which rows are dead. */
#define PAGES_PER_SNAPSHOT 16

typedef struct RowScan
{
	BfBuilder *builder;
	IndexBuildCallback callback;
	void *argument;
	bool only_replaced;
	IndexInfo *info;
	EState *estate;
	ExprState *predicate;
	TupleTableSlot *slot;
	TransactionId oldest;       /* a row is dead if its deleter has committed and precedes this */
	TransactionId last_deleter; /* of the dead rows that were left out */
} RowScan;

typedef struct Row
{
	HeapTupleData tuple;
	bool is_alive; /* if not, it may turn out dead at any moment */
} Row;

/* The item must be in use, and the buffer locked. */
static HeapTupleData
TupleAt(Relation table, Buffer buffer, OffsetNumber number)
{
	Page page = BufferGetPage(buffer);
	ItemId item = PageGetItemId(page, number);
	HeapTupleData tuple = {.t_len = ItemIdGetLength(item),
						   .t_tableOid = RelationGetRelid(table),
						   .t_data = (HeapTupleHeader) PageGetItem(page, item)};

	ItemPointerSet(&tuple.t_self, BufferGetBlockNumber(buffer), number);
	return tuple;
}

/* Returns false for a dead row, and then keeps track of its deleter. */
static bool
MayBeSeen(RowScan *scan, Row *row, Buffer buffer)
{
	TransactionId deleter;
	HTSV_Result state = HeapTupleSatisfiesVacuumHorizon(&row->tuple, buffer, &deleter);

	row->is_alive = state == HEAPTUPLE_LIVE;
	if (state != HEAPTUPLE_RECENTLY_DEAD || !TransactionIdPrecedes(deleter, scan->oldest))
		return state != HEAPTUPLE_DEAD;
	if (TransactionIdFollows(deleter, scan->last_deleter))
		scan->last_deleter = deleter;
	return false;
}

/*
 * Judges all versions under one lock, as the README's argument needs.  A pin then keeps
 * them in place.  Returns how many are wanted, and whether a HOT update has replaced any.
 */
static int
ListRows(RowScan *scan, Buffer buffer, Row *rows, bool *any_replaced)
{
	Page page = BufferGetPage(buffer);
	OffsetNumber last;
	int count = 0;

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	last = PageGetMaxOffsetNumber(page);
	for (OffsetNumber number = FirstOffsetNumber; number <= last; number++)
	{
		Row *row = &rows[count];
		bool replaced;

		if (!ItemIdIsNormal(PageGetItemId(page, number)))
			continue;
		*row = (Row){TupleAt(scan->builder->table, buffer, number), .is_alive = true};
		if (!PageIsAllVisible(page) && !MayBeSeen(scan, row, buffer))
			continue;
		replaced = HeapTupleIsHotUpdated(&row->tuple);
		*any_replaced |= replaced;
		count += replaced || !scan->only_replaced;
	}
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
	return count;
}

/* Returns whether the page has a version that a HOT update has replaced. */
static bool
ScanPage(RowScan *scan, BlockNumber block)
{
	BfBuilder *builder = scan->builder;
	Buffer buffer =
		ReadBufferExtended(builder->table, MAIN_FORKNUM, block, RBM_NORMAL, builder->strategy);
	ExprContext *context = GetPerTupleExprContext(scan->estate);
	Row rows[MaxHeapTuplesPerPage + 1];
	bool any_replaced = false;
	int count = ListRows(scan, buffer, rows, &any_replaced);

	for (Row *row = rows; row < rows + count; row++)
	{
		Datum values[INDEX_MAX_KEYS];
		bool nulls[INDEX_MAX_KEYS];

		ResetExprContext(context);
		ExecStoreBufferHeapTuple(&row->tuple, scan->slot, buffer);
		if (!row->is_alive)
			builder->doubtful_row = row->tuple.t_self;
		if (ExecQual(scan->predicate, context))
		{
			FormIndexDatum(scan->info, scan->slot, scan->estate, values, nulls);
			scan->callback(builder->index, &row->tuple.t_self, values, nulls, row->is_alive,
						   scan->argument);
		}
		ItemPointerSetInvalid(&builder->doubtful_row);
	}
	ExecClearTuple(scan->slot);
	ReleaseBuffer(buffer);
	return any_replaced;
}

/* The index gets an IndexInfo of its own, whose expressions live in the scan's EState. */
static void
BeginScan(RowScan *scan)
{
	scan->info = BuildIndexInfo(scan->builder->index);
	scan->estate = CreateExecutorState();
	scan->predicate = ExecPrepareQual(scan->info->ii_Predicate, scan->estate);
	scan->slot = table_slot_create(scan->builder->table, NULL);
	GetPerTupleExprContext(scan->estate)->ecxt_scantuple = scan->slot;
}

static void
EndScan(RowScan *scan)
{
	ExecDropSingleTupleTableSlot(scan->slot);
	FreeExecutorState(scan->estate);
}

/*
 * The snapshot keeps the TOAST data of live rows, and serves index expressions.  A long
 * renewal must not hold back the cleanup of other tables with it.
 */
static void
TakeNewSnapshot(RowScan *scan)
{
	PopActiveSnapshot();
	InvalidateCatalogSnapshot();
	PushActiveSnapshot(GetTransactionSnapshot());
	scan->oldest = GetOldestNonRemovableTransactionId(scan->builder->table);
}

/* Step 2 of a renewal.  The pages are counted only now, after the layers have been closed. */
void
BfScanSegment(BfBuilder *builder, uint32 segment, IndexBuildCallback callback, void *argument)
{
	const BfIndexKind *kind = builder->kind;
	RowScan scan = {builder, callback, argument};

	builder->table_pages = BfPagesIn(kind, segment, RelationGetNumberOfBlocks(builder->table));
	BeginScan(&scan);
	for (BlockNumber offset = 0; offset < builder->table_pages; offset++)
	{
		VacuumDelayPoint();
		if (offset % PAGES_PER_SNAPSHOT == 0)
			TakeNewSnapshot(&scan);
		if (ScanPage(&scan, segment * kind->segment_pages + offset) && kind->has_hot_keys)
			builder->changed |= BfMarkOf(BfSampleShiftFor(builder->table_pages), offset);
	}
	EndScan(&scan);
	if (TransactionIdIsValid(scan.last_deleter))
		builder->horizon = BfWidenPastXid(scan.last_deleter);
}

void
BfScanReplacedRows(BfBuilder *builder, IndexBuildCallback callback, void *argument)
{
	const BlockNumber table_pages = RelationGetNumberOfBlocks(builder->table);
	RowScan scan = {builder, callback, argument, .only_replaced = true,
					.oldest = GetOldestNonRemovableTransactionId(builder->table)};

	BeginScan(&scan);
	for (BlockNumber block = 0; block < table_pages; block++)
	{
		CHECK_FOR_INTERRUPTS();
		ScanPage(&scan, block);
	}
	EndScan(&scan);
}

bool
BfRowIsDead(Relation table, ItemPointer tid)
{
	const TransactionId oldest = GetOldestNonRemovableTransactionId(table);
	const OffsetNumber number = ItemPointerGetOffsetNumber(tid);
	Buffer buffer = ReadBuffer(table, ItemPointerGetBlockNumber(tid));
	Page page = BufferGetPage(buffer);
	bool dead = true;

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	if (number <= PageGetMaxOffsetNumber(page) && ItemIdIsNormal(PageGetItemId(page, number)))
	{
		HeapTupleData tuple = TupleAt(table, buffer, number);

		dead = HeapTupleSatisfiesVacuum(&tuple, oldest, buffer) == HEAPTUPLE_DEAD;
	}
	UnlockReleaseBuffer(buffer);
	return dead;
}
