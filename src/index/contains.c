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
#include "pgstat.h"
#include "storage/proc.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "store/access.h"
#include "index/keys.h"
#include "index/lookup.h"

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

/* Zero until the callbacks are registered. */
static uint64 catalog_changes;

/* The index of the latest call, and the same if an invalidation has named it since. */
static Oid called_index;
static Oid changed_index;

static void
RelationChanged(Datum argument, Oid relation)
{
	catalog_changes++;
	if (relation == called_index || !OidIsValid(relation))
		changed_index = called_index;
}

static void
RoleChanged(Datum argument, int cache, uint32 hash)
{
	catalog_changes++;
}

static IndexSite *
NewSite(FunctionCallInfo fcinfo)
{
	IndexSite *site = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(IndexSite));

	if (catalog_changes == 0)
	{
		CacheRegisterRelcacheCallback(RelationChanged, (Datum) 0);
		CacheRegisterSyscacheCallback(AUTHOID, RoleChanged, (Datum) 0);
		CacheRegisterSyscacheCallback(AUTHMEMROLEMEM, RoleChanged, (Datum) 0);
		CacheRegisterSyscacheCallback(DATABASEOID, RoleChanged, (Datum) 0); /* pg_database_owner */
		catalog_changes = 1;
	}
	BfInitArgumentEncoder(&site->argument, fcinfo, 1, false);
	fcinfo->flinfo->fn_extra = site;
	return site;
}

/*
 * A plan holds the index's OID but no lock on it, so REINDEX CONCURRENTLY can
 * swap the index out, or even drop it, before the plan hears of that.  The caller
 * did nothing wrong and should get no error.
 */
static bool
WasReplaced(Oid index_id)
{
	const char *name;

	BfLockIndex(index_id);
	name = get_rel_name(index_id);
	if (name == NULL)
		return OidIsValid(index_id) && changed_index == index_id;
	return strstr(name, "_ccold") != NULL && get_rel_relkind(index_id) == RELKIND_INDEX &&
		   !get_index_isvalid(index_id);
}

static void
Recheck(IndexSite *site, const Circumstances *now)
{
	Relation index;
	List *leaves;
	MemoryContext caller;

	site->checked_in.user = InvalidOid; /* in case of an error below */
	if (WasReplaced(now->index))
	{
		site->replaced = now->index;
		return;
	}
	index = BfOpenIndexAsUser(now->index, BF_INDEX_METHOD);
	BfInitIndexEncoder(&site->indexed, index, site->argument.home);
	leaves = BfLockLeafIndexes(index, &site->complete);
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

static bool
LeafMayContain(const IndexSite *site, Oid index_id, uint64 hash)
{
	Relation index = BfTryOpenLeaf(index_id);
	bool maybe = true;

	if (index == NULL)
		return true;
	if (ActiveSnapshotSet() && BfIndexCovers(index, GetActiveSnapshot()))
	{
		const BfIndexMeta *meta = BfReadMetaFor(index, &site->indexed, ERROR);

		maybe = BfLayersMayContain(index, meta->layers, meta->layer_count, hash, NULL);
		pgstat_count_index_scan(index);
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
	BfHash hash;
	ListCell *cell;

	/* Locks that we hold already would not bring in the news of a REVOKE or an ATTACH. */
	called_index = PG_GETARG_OID(0);
	changed_index = InvalidOid;
	AcceptInvalidationMessages();
	now = (Circumstances){PG_GETARG_OID(0), GetUserId(), MyLocalTransactionId(),
						  GetCurrentSubTransactionId(), catalog_changes};
	if (memcmp(&now, &site->checked_in, sizeof(now)) != 0 && !IsReplaced(site, now.index))
		Recheck(site, &now);
	if (IsReplaced(site, now.index))
		PG_RETURN_BOOL(true);

	BfRequireKey(
		BfHashKey(&site->argument, PG_GETARG_DATUM(1), &site->indexed.type, BfHashXxh3, &hash));
	if (!site->complete)
		PG_RETURN_BOOL(true);
	foreach (cell, site->leaves)
		if (LeafMayContain(site, lfirst_oid(cell), hash.first))
			PG_RETURN_BOOL(true);
	PG_RETURN_BOOL(false);
}
