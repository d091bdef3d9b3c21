/*
 * lookup.c
 *	  Asks an open index about a hash, and says when its answer can be trusted.
 */
#include "index/lookup.h"

#include "access/htup_details.h"
#include "access/xact.h"
#include "catalog/index.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

static bool
SeesCommit(Snapshot snapshot, HeapTuple catalog_row)
{
	TransactionId writer = HeapTupleHeaderGetXmin(catalog_row->t_data);

	return TransactionIdPrecedes(writer, snapshot->xmin) ||
		   (!TransactionIdIsCurrentTransactionId(writer) && !XidInMVCCSnapshot(writer, snapshot));
}

/* REINDEX leaves the pg_index row alone, but gives the pg_class row a new file. */
static bool
SeesLastRebuild(Snapshot snapshot, Relation index)
{
	HeapTuple row = SearchSysCache1(RELOID, ObjectIdGetDatum(RelationGetRelid(index)));
	bool sees;

	if (!HeapTupleIsValid(row))
		return false;
	sees = SeesCommit(snapshot, row);
	ReleaseSysCache(row);
	return sees;
}

bool
BfIndexCovers(Relation index, Snapshot snapshot)
{
	/* A look-up that is spared takes no predicate lock, which would let write skew commit. */
	if (IsolationIsSerializable() || snapshot->snapshot_type != SNAPSHOT_MVCC)
		return false;
	if (!index->rd_index->indisvalid || ReindexIsProcessingIndex(RelationGetRelid(index)))
		return false;

	/* A build keeps the rows that the primary's snapshots see, but knows nothing of a standby's. */
	if (snapshot->takenDuringRecovery && !SeesLastRebuild(snapshot, index))
		return false;

	/* Our own build lacks a row only if it skipped the old version of a HOT update. */
	return SeesCommit(snapshot, index->rd_indextuple) ||
		   (!index->rd_index->indcheckxmin &&
			TransactionIdIsCurrentTransactionId(
				HeapTupleHeaderGetXmin(index->rd_indextuple->t_data)));
}
