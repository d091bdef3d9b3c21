/*
 * xact.c
 *	  What a shared filter needs to know of transactions, and they of it.
 */
#include "shared/store.h"

#include "access/htup_details.h"
#include "access/transam.h"
#include "access/xact.h"
#include "access/xlog.h"
#include "access/xloginsert.h"
#include "catalog/pg_control.h"
#include "catalog/pg_database.h"
#include "commands/vacuum.h"
#include "miscadmin.h"
#include "replication/syncrep.h"
#include "replication/walsender.h"
#include "storage/lmgr.h"
#include "storage/procarray.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

static XLogRecPtr awaited;

/* The tests are in the order that heapam_visibility.c explains.  A crash counts as an abort. */
BfFate
BfFateOf(TransactionId xid)
{
	if (!TransactionIdIsNormal(xid))
		return BF_COMMITTED;
	if (TransactionIdIsCurrentTransactionId(xid))
		return BF_OWN;
	if (TransactionIdIsInProgress(xid))
		return BF_OPEN;

	/*
	 * The commit log can have lost it only if relfrozenxid was wrong, as after a VACUUM by the
	 * library of 1.1.  "Seen" is then the answer that a Bloom filter may give in error.
	 */
	if (TransactionIdPrecedes(xid, TransamVariables->oldestClogXid))
		return BF_COMMITTED;
	return TransactionIdDidCommit(xid) ? BF_COMMITTED : BF_ABORTED;
}

XLogRecPtr
BfCommitLsnOf(TransactionId xid)
{
	return TransactionIdPrecedes(xid, TransamVariables->oldestClogXid)
			   ? InvalidXLogRecPtr
			   : TransactionIdGetCommitLSN(xid);
}

bool
BfIsVisible(TransactionId xid, Snapshot snapshot)
{
	BfFate fate = BfFateOf(xid);

	if (fate == BF_COMMITTED && snapshot != NULL && IsMVCCSnapshot(snapshot))
		return !XidInMVCCSnapshot(xid, snapshot);
	return fate == BF_COMMITTED || fate == BF_OWN;
}

/*
 * Release 1.1 made filters without a relfrozenxid.  vac_update_relstats() gives them one in
 * place, so that it stays after a rollback, as the claim does.  The database's own values are
 * old enough even if another backend was first, and has stored IDs since.
 */
static void
SetFrozenXid(Relation relation)
{
	HeapTuple row;
	Form_pg_database database;
	TransactionId xid;
	MultiXactId multi;

	LockRelationOid(RelationGetRelid(relation), ShareUpdateExclusiveLock);
	row = SearchSysCache1(DATABASEOID, ObjectIdGetDatum(MyDatabaseId));
	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for database %u", MyDatabaseId);
	database = (Form_pg_database) GETSTRUCT(row);
	xid = database->datfrozenxid;
	multi = database->datminmxid;
	ReleaseSysCache(row);
	BfUpdateTableStats(relation, relation->rd_rel->relpages, relation->rd_rel->reltuples, xid,
					   multi);
	UnlockRelationOid(RelationGetRelid(relation), ShareUpdateExclusiveLock);

	/* The relation cache would hear of it only after this command. */
	relation->rd_rel->relfrozenxid = xid;
}

TransactionId
BfPrepareToStoreXid(Relation relation)
{
	if (unlikely(!TransactionIdIsValid(relation->rd_rel->relfrozenxid)))
		SetFrozenXid(relation);
	return GetCurrentTransactionId();
}

void
BfAwaitAtCommit(Relation relation, XLogRecPtr lsn)
{
	if (RelationNeedsWAL(relation))
		awaited = Max(awaited, lsn);
}

/*
 * RecordTransactionCommit() waits for WAL only in a transaction that has an ID and has written
 * some.  An add that finds its key does neither, yet rests on another's commit, which may have
 * been asynchronous.  A restore has no ID either.
 */
static void
Await(void)
{
	if (synchronous_commit == SYNCHRONOUS_COMMIT_OFF)
		XLogSetAsyncXactLSN(awaited);
	else if (!TransactionIdIsValid(GetTopTransactionIdIfAny()) &&
			 !(SyncRepRequested() && SyncRepStandbyNames[0] != '\0'))
		XLogFlush(awaited);
	else
	{
		/* Let the server wait: a standby reports "applied" at once only for a commit record. */
		char nothing = 0;

		(void) GetTopTransactionId();
		if (XactLastRecEnd != InvalidXLogRecPtr)
			return;
		XLogBeginInsert();
		XLogRegisterData(&nothing, sizeof(nothing));
		(void) XLogInsert(RM_XLOG_ID, XLOG_NOOP);
	}
}

/* PREPARE TRANSACTION always writes a record and waits for it. */
static void
AtTransactionEnd(XactEvent event, void *argument)
{
	if (event == XACT_EVENT_PRE_COMMIT && awaited != InvalidXLogRecPtr)
		Await();
	awaited = InvalidXLogRecPtr;
}

void
BfListenForCommits(void)
{
	RegisterXactCallback(AtTransactionEnd, NULL);
}
