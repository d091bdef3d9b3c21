/*
 * covers.c
 *	  Says whether an index has the rows of an old snapshot.
 *
 * A build or a renewal leaves out rows that are dead on the primary.  Without
 * hot_standby_feedback, a snapshot on a standby can still see those, until they are pruned.
 */
#include "page/index.h"

#include "access/htup_details.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

FullTransactionId
BfWidenPastXid(TransactionId xid)
{
	FullTransactionId next = ReadNextFullTransactionId();

	return FullTransactionIdFromU64(U64FromFullTransactionId(next) -
									(uint32) (XidFromFullTransactionId(next) - xid));
}

bool
BfSeesCommit(Snapshot snapshot, HeapTuple catalog_row)
{
	TransactionId writer = HeapTupleHeaderGetXmin(catalog_row->t_data);

	return TransactionIdPrecedes(writer, snapshot->xmin) ||
		   (!TransactionIdIsCurrentTransactionId(writer) && !XidInMVCCSnapshot(writer, snapshot));
}

/* A concurrent build ends by changing the row in pg_index, and REINDEX that in pg_class. */
bool
BfBuildCovers(Relation index, Snapshot snapshot)
{
	HeapTuple row;
	bool covers;

	if (!snapshot->takenDuringRecovery)
		return true;
	row = SearchSysCache1(RELOID, ObjectIdGetDatum(RelationGetRelid(index)));
	if (!HeapTupleIsValid(row))
		return false;
	covers = BfSeesCommit(snapshot, row) && BfSeesCommit(snapshot, index->rd_indextuple);
	ReleaseSysCache(row);
	return covers;
}

bool
BfRenewalsCover(const BfDirectory *directory, Snapshot snapshot)
{
	/* VACUUM may have removed such a snapshot's rows.  Reading the table raises the error. */
	if (SnapshotMayBeTooOld(snapshot))
		return false;
	if (!snapshot->takenDuringRecovery || !FullTransactionIdIsValid(directory->horizon))
		return true;

	/* The first test takes no lock.  It fails also for a horizon 2^31 transactions ago. */
	return TransactionIdFollows(snapshot->xmin, XidFromFullTransactionId(directory->horizon)) ||
		   FullTransactionIdFollows(BfWidenPastXid(snapshot->xmin), directory->horizon);
}
