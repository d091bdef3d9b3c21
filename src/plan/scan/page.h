/*
 * page.h
 *	  The rows of the page that a heap scan is on.
 */
#ifndef BF_PLAN_SCAN_PAGE_H
#define BF_PLAN_SCAN_PAGE_H

#include "compat.h"

#include "access/htup_details.h"
#include "access/relscan.h"
#include "executor/tuptable.h"
#include "utils/snapshot.h"

#define BF_PAGE_ROWS MaxHeapTuplesPerPage

/* Those that no filter has dropped so far, by their places among the page's visible rows. */
typedef struct BfRows
{
	TableScanDesc scan;
	int count;
	uint16 places[BF_PAGE_ROWS];
} BfRows;

/* The rest is only for scans of such tables. */
extern bool BfScansByPage(Relation table, Snapshot snapshot);

/* The scan's current row and those after it.  Returns the place of the former. */
extern int BfListRows(BfRows *rows, TableScanDesc scan);

/* About how many the whole table has, if its pages are like this one. */
extern double BfRowsInTable(const BfRows *rows);

/* The values point into the page. */
extern void BfReadColumn(const BfRows *rows, AttrNumber column, Datum *values, bool *nulls);

/* Both move the scan forward within its page, and return how many rows they passed over. */
extern int BfFetchRow(const BfRows *rows, int nth, TupleTableSlot *slot);
extern int BfSkipRestOfPage(const BfRows *rows);

static inline void
BfKeepRows(BfRows *rows, const bool *keep)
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

#endif
