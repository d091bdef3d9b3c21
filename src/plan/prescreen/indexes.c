/*
 * indexes.c
 *	  Opens the indexes of a scan that is not set up yet.
 *
 * A scan opens its indexes when the query starts, and so must we.  Otherwise one could be
 * gone when we need it: dropped by replay, or by this transaction between two fetches.
 * And waiting for its lock later, with a live filter locked, could deadlock with a REINDEX
 * TABLE that takes the two in the other order.
 */
#include "plan/prescreen/prescreen.h"

#include "access/genam.h"

/* Appends each Relation to "opened".  "mode" is the lock that the query has on the table. */
List *
BfOpenIndexesOf(const Plan *scan, LOCKMODE mode, List *opened)
{
	List *branches = NIL;
	ListCell *cell;

	if (IsA(scan, IndexScan))
		return lappend(opened, index_open(((const IndexScan *) scan)->indexid, mode));
	if (IsA(scan, IndexOnlyScan))
		return lappend(opened, index_open(((const IndexOnlyScan *) scan)->indexid, mode));
	if (IsA(scan, BitmapIndexScan))
		return lappend(opened, index_open(((const BitmapIndexScan *) scan)->indexid, mode));
	if (IsA(scan, BitmapHeapScan))
		return BfOpenIndexesOf(scan->lefttree, mode, opened);

	if (IsA(scan, BitmapAnd))
		branches = ((const BitmapAnd *) scan)->bitmapplans;
	else if (IsA(scan, BitmapOr))
		branches = ((const BitmapOr *) scan)->bitmapplans;
	foreach (cell, branches)
		opened = BfOpenIndexesOf(lfirst(cell), mode, opened);
	return opened;
}

/* The locks stay until the transaction ends, as the scan's own would. */
void
BfCloseIndexes(List *opened)
{
	ListCell *cell;

	foreach (cell, opened)
		index_close(lfirst(cell), NoLock);
}
