/*
 * page.c
 *	  The rows of the page that a heap scan is on.
 *
 * This is the only file that knows the fields of HeapScanDesc.  On entering a page
 * the heap lists its visible rows in rs_vistuples, checks them for serialization
 * conflicts, and keeps the page pinned.  It then steps through the list with
 * rs_cindex.  We read ahead in the list, and within a page do the stepping ourselves,
 * leaving the scan as the heap would.  So the heap can go on from any row.
 */
#include "plan/scan/scan.h"

#include "access/heapam.h"
#include "pgstat.h"
#include "storage/bufmgr.h"
#include "utils/snapmgr.h"

/* Does the heap scan this table a page at a time?  The rest of this file requires it. */
bool
BfScansByPage(Relation table, Snapshot snapshot)
{
	return table->rd_tableam == GetHeapamTableAmRoutine() && IsMVCCSnapshot(snapshot);
}

/* Lists the scan's current row and the visible rows after it.  Returns the place of the first. */
int
BfListRows(BfPageRows *rows, TableScanDesc scan)
{
	const HeapScanDescData *heap = (const HeapScanDescData *) scan;
	const int current = (int) heap->rs_cindex;
	const int count = (int) heap->rs_ntuples - current;

	if (!(scan->rs_flags & SO_ALLOW_PAGEMODE))
		elog(ERROR, "heap scan does not go a page at a time");
	rows->scan = scan;
	rows->count = count;
	for (int i = 0; i < count; i++)
		rows->places[i] = (uint16) (current + i);
	return current;
}

/* About how many rows the whole table has, if its pages are like this one. */
double
BfRowsInTable(const BfPageRows *rows)
{
	const HeapScanDescData *heap = (const HeapScanDescData *) rows->scan;

	return (double) heap->rs_nblocks * heap->rs_ntuples;
}

/* What it takes to step over a column.  pg_attribute's rows are too wide to read for each row. */
typedef struct ColumnLayout
{
	int16 length;
	uint16 alignment;
} ColumnLayout;

/*
 * Where a column's value starts in a row's data, given that it has one.  This is the slow case
 * of nocachegetattr(), which takes several times as long.
 */
static inline uintptr_t
OffsetOf(HeapTupleHeader row, const ColumnLayout *layouts, AttrNumber column)
{
	const char *data = (const char *) row + row->t_hoff;
	const bool has_nulls = row->t_infomask & HEAP_HASNULL;
	uintptr_t offset = 0;

	for (int i = 0; i < column; i++)
	{
		if (has_nulls && att_isnull(i, row->t_bits))
			continue;
		if (layouts[i].length != -1 || !VARATT_NOT_PAD_BYTE(data + offset))
			offset = TYPEALIGN(layouts[i].alignment, offset);
		if (i < column - 1)
			offset = att_addlength_pointer(offset, layouts[i].length, data + offset);
	}
	return offset;
}

/* Inlined, so that constants for "by_value" and "length" get a loop of their own. */
static pg_attribute_always_inline void
ReadColumn(const BfPageRows *rows, AttrNumber column, const ColumnLayout *layouts, bool by_value,
		   int length, Datum *values, bool *nulls)
{
	const HeapScanDescData *heap = (const HeapScanDescData *) rows->scan;
	TupleDesc descriptor = RelationGetDescr(rows->scan->rs_rd);
	Page page = BufferGetPage(heap->rs_cbuf);
	const int usual_offset = TupleDescCompactAttr(descriptor, column - 1)->attcacheoff;
	const int count = rows->count;

	for (int i = 0; i < count; i++)
	{
		ItemId item = PageGetItemId(page, heap->rs_vistuples[rows->places[i]]);
		HeapTupleHeader row = (HeapTupleHeader) PageGetItem(page, item);
		const char *data = (const char *) row + row->t_hoff;
		const bool has_nulls = row->t_infomask & HEAP_HASNULL;

		nulls[i] = false;
		if (unlikely(HeapTupleHeaderGetNatts(row) < column))
			values[i] = getmissingattr(descriptor, column, &nulls[i]);
		else if (likely(!has_nulls && usual_offset >= 0))
			values[i] = fetch_att(data + usual_offset, by_value, length);
		else if (has_nulls && att_isnull(column - 1, row->t_bits))
		{
			values[i] = (Datum) 0;
			nulls[i] = true;
		}
		else
			values[i] = fetch_att(data + OffsetOf(row, layouts, column), by_value, length);
	}
}

/*
 * Reads one column of the listed rows, as heap_getattr() would.  The values point into the
 * page, and need only the scan's pin.
 */
void
BfReadColumn(const BfPageRows *rows, AttrNumber column, Datum *values, bool *nulls)
{
	TupleDesc descriptor = RelationGetDescr(rows->scan->rs_rd);
	const FormData_pg_attribute *wanted = TupleDescAttr(descriptor, column - 1);
	ColumnLayout layouts[MaxHeapAttributeNumber];

	for (int i = 0; i < column; i++)
		layouts[i] = (ColumnLayout){TupleDescAttr(descriptor, i)->attlen,
									att_align_nominal(1, TupleDescAttr(descriptor, i)->attalign)};
	if (wanted->attbyval && wanted->attlen == sizeof(int32))
		ReadColumn(rows, column, layouts, true, sizeof(int32), values, nulls);
	else if (wanted->attbyval && wanted->attlen == sizeof(Datum))
		ReadColumn(rows, column, layouts, true, sizeof(Datum), values, nulls);
	else
		ReadColumn(rows, column, layouts, wanted->attbyval, wanted->attlen, values, nulls);
}

/* Drops the rows whose flag is false, with no branch to mispredict. */
void
BfKeepRows(BfPageRows *rows, const bool *keep)
{
	const int count = rows->count;
	int kept = 0;

	for (int i = 0; i < count; i++)
	{
		rows->places[kept] = rows->places[i];
		kept += keep[i];
	}
	rows->count = kept;
}

/*
 * Moves the scan forward within its page, and returns by how many rows.  seq_tup_read counts
 * each, as if it had been fetched.
 */
static inline int
StepTo(HeapScanDesc heap, int place)
{
	PgStat_TableStatus *statistics = heap->rs_base.rs_rd->pgstat_info;
	int steps = place - (int) heap->rs_cindex;

	Assert(steps >= 0);
	heap->rs_cindex = place;
	if (statistics)
		PendingCount(statistics, tuples_returned) += steps;
	return steps;
}

/* Stores the nth listed row as heap_getnextslot() would.  Returns how many rows it passed over. */
int
BfFetchRow(const BfPageRows *rows, int nth, TupleTableSlot *slot)
{
	HeapScanDesc heap = (HeapScanDesc) rows->scan;
	const int steps = StepTo(heap, rows->places[nth]);
	const OffsetNumber line = heap->rs_vistuples[rows->places[nth]];
	Page page = BufferGetPage(heap->rs_cbuf);
	ItemId item = PageGetItemId(page, line);

	heap->rs_ctup.t_data = (HeapTupleHeader) PageGetItem(page, item);
	heap->rs_ctup.t_len = ItemIdGetLength(item);
	ItemPointerSetOffsetNumber(&heap->rs_ctup.t_self, line);
	ExecStoreBufferHeapTuple(&heap->rs_ctup, slot, heap->rs_cbuf);
	return steps - 1;
}

/* Makes the heap go on with the next page.  Returns how many rows it passed over. */
int
BfSkipRestOfPage(const BfPageRows *rows)
{
	HeapScanDesc heap = (HeapScanDesc) rows->scan;

	return StepTo(heap, (int) heap->rs_ntuples - 1);
}
