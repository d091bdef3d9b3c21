/*
 * hold.c
 *	  Holds the indexes of a scan that is not set up yet.
 *
 * A scan opens its indexes when the query starts, and so must we.  Else one could
 * be gone when we need it: dropped by replay, or by this transaction between two
 * fetches.  And to wait for its lock later, with a filter locked, would deadlock
 * with a REINDEX TABLE that has passed it.
 */
#include "plan/prescreen/hold.h"

#include "access/genam.h"

List *
BfHoldIndexesOf(const Plan *scan, LOCKMODE mode, List *held)
{
	List *branches = NIL;
	ListCell *cell;

	if (IsA(scan, IndexScan))
		return lappend(held, index_open(((const IndexScan *) scan)->indexid, mode));
	if (IsA(scan, IndexOnlyScan))
		return lappend(held, index_open(((const IndexOnlyScan *) scan)->indexid, mode));
	if (IsA(scan, BitmapIndexScan))
		return lappend(held, index_open(((const BitmapIndexScan *) scan)->indexid, mode));
	if (IsA(scan, BitmapHeapScan))
		return BfHoldIndexesOf(scan->lefttree, mode, held);

	if (IsA(scan, BitmapAnd))
		branches = ((const BitmapAnd *) scan)->bitmapplans;
	else if (IsA(scan, BitmapOr))
		branches = ((const BitmapOr *) scan)->bitmapplans;
	foreach (cell, branches)
		held = BfHoldIndexesOf(lfirst(cell), mode, held);
	return held;
}

void
BfLetGoOfIndexes(List *held)
{
	ListCell *cell;

	foreach (cell, held)
		index_close(lfirst(cell), NoLock);
}
