/*
 * contains.c
 *	  bf_index_contains().
 *
 * Checking privileges and listing partitions would cost more than the probe, so
 * a call site remembers the outcome.  It outlives statements in PL/pgSQL, and
 * so it forgets when the user, the subtransaction that holds its locks, or
 * anything in the catalogs that it relied on has changed.
 */
#include "compat.h"

#include "access/relation.h"
#include "access/xact.h"
#include "miscadmin.h"
#include "storage/proc.h"
#include "utils/inval.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#include "live/live.h"
#include "catalog/catalog.h"

/* What a check of privileges and partitions is good for.  Compared by memcmp(): no padding. */
typedef struct Circumstances
{
	Oid index;
	Oid user;
	LocalTransactionId transaction;
	SubTransactionId subtransaction;
	uint64 catalog_changes;
} Circumstances;

typedef struct IndexSite
{
	Circumstances checked_in;
	Oid replaced; /* an index that can no longer be asked */
	List *leaves;
	bool complete;
	BfEncoder argument;
	BfEncoder indexed;
} IndexSite;

static IndexSite *
NewSite(FunctionCallInfo fcinfo)
{
	IndexSite *site = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(IndexSite));

	BfInitArgumentEncoder(&site->argument, fcinfo, 1, false);
	fcinfo->flinfo->fn_extra = site;
	return site;
}

/* Checks the privileges, and locks and lists the indexes that hold the keys. */
static void
Recheck(IndexSite *site, const Circumstances *now)
{
	Relation index;
	List *leaves;
	MemoryContext caller;

	site->checked_in.user = InvalidOid; /* in case of an error below */
	if (BfWasReplaced(now->index))
	{
		site->replaced = now->index;
		return;
	}
	index = BfOpenIndexAsUser(now->index, BF_METHOD_LIVE);
	BfInitIndexEncoder(&site->indexed, index, site->argument.home);
	leaves = BfLockLeafIndexes(index);
	site->complete = BfRowsElsewhere(index, leaves) == NULL;
	relation_close(index, NoLock);

	caller = MemoryContextSwitchTo(site->argument.home);
	leaves = list_copy(leaves);
	MemoryContextSwitchTo(caller);
	list_free(site->leaves);
	site->leaves = leaves;
	site->checked_in = *now;
}

static bool
IsReplaced(const IndexSite *site, Oid index_id)
{
	return OidIsValid(site->replaced) && site->replaced == index_id;
}

/* Says "maybe" too if the index has been dropped, or may lack the key of a visible row. */
static bool
LeafMayContain(const IndexSite *site, Oid index_id, const BfReadings *key)
{
	Relation index = BfTryOpenLeaf(index_id);
	bool maybe = true;

	if (index == NULL)
		return true;
	if (ActiveSnapshotSet() && BfIndexCovers(index, GetActiveSnapshot()) && !BfIndexMayLag(index))
	{
		const BfDirectory *directory = BfReadDirectory(index, &bf_live_kind, ERROR);

		BfCheckKeyType(index, directory, &site->indexed, ERROR);
		maybe = !BfRenewalsCover(directory, GetActiveSnapshot());
		for (int i = 0; i < key->count && !maybe; i++)
			maybe = BfProbeLayers(index, directory->layers, directory->layer_count,
								  key->hashes[i].first, ERROR) != BF_PAGE_EMPTY;
		BfCountProbe(index, !maybe);
	}
	relation_close(index, NoLock);
	return maybe;
}

BF_FUNCTION(bf_index_contains);
Datum
bf_index_contains(PG_FUNCTION_ARGS)
{
	IndexSite *site = fcinfo->flinfo->fn_extra ? fcinfo->flinfo->fn_extra : NewSite(fcinfo);
	Circumstances now;
	BfReadings key;
	ListCell *cell;

	/* Locks that we hold already would not bring in the news of a REVOKE or an ATTACH. */
	AcceptInvalidationMessages();
	now = (Circumstances){PG_GETARG_OID(0), GetUserId(), MyLocalTransactionId(),
						  GetCurrentSubTransactionId(), bf_catalog_changes};
	if (memcmp(&now, &site->checked_in, sizeof(now)) != 0 && !IsReplaced(site, now.index))
		Recheck(site, &now);
	if (IsReplaced(site, now.index))
		PG_RETURN_BOOL(true);

	BfHashReadings(&site->argument, PG_GETARG_DATUM(1), &site->indexed.type, BfHashXxh3, &key);
	if (!site->complete || key.countless)
		PG_RETURN_BOOL(true);
	foreach (cell, site->leaves)
		if (LeafMayContain(site, lfirst_oid(cell), &key))
			PG_RETURN_BOOL(true);
	PG_RETURN_BOOL(false);
}
