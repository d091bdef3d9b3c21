/*
 * changes.c
 *	  What this process has heard of changes to the catalogs.
 */
#include "live/live.h"

#include "access/xact.h"
#include "catalog/pg_class.h"
#include "storage/proc.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "catalog/catalog.h"

uint64 bf_catalog_changes;

/* The relations that changed after one transaction began.  Past its room, any may have. */
static struct
{
	LocalTransactionId transaction;
	size_t count;
	Oid relations[256];
} recent;

/* Has this transaction heard of a change to the relation? */
static bool
ChangedInThisTransaction(Oid relation)
{
	if (recent.transaction != MyLocalTransactionId())
		return false;
	for (size_t i = 0; i < recent.count; i++)
		if (recent.relations[i] == relation || !OidIsValid(recent.relations[i]))
			return true;
	return false;
}

/* InvalidOid stands for all relations. */
static void
RelationChanged(Datum argument, Oid relation)
{
	bf_catalog_changes++;
	if (!IsTransactionState() || ChangedInThisTransaction(relation))
		return;
	if (recent.transaction != MyLocalTransactionId())
		recent.count = 0;
	recent.transaction = MyLocalTransactionId();
	recent.relations[recent.count] =
		recent.count + 1 < lengthof(recent.relations) ? relation : InvalidOid;
	recent.count++;
}

static void
RoleChanged(Datum argument, int cache, uint32 hash)
{
	bf_catalog_changes++;
}

void
BfListenForChanges(void)
{
	CacheRegisterRelcacheCallback(RelationChanged, (Datum) 0);
	CacheRegisterSyscacheCallback(AUTHOID, RoleChanged, (Datum) 0);
	CacheRegisterSyscacheCallback(AUTHMEMROLEMEM, RoleChanged, (Datum) 0);
	CacheRegisterSyscacheCallback(DATABASEOID, RoleChanged, (Datum) 0); /* pg_database_owner */
}

/*
 * A plan holds the index's OID but no lock on it, so the rebuild can get there
 * before the plan hears of it.  The caller did nothing wrong and should get no error.
 */
bool
BfWasReplaced(Oid index_id)
{
	const char *name;

	BfLockIndex(index_id);
	name = get_rel_name(index_id);
	if (name == NULL)
		return index_id >= FirstNormalObjectId && ChangedInThisTransaction(index_id);
	return IsNameOfRetiredIndex(name) && get_rel_relkind(index_id) == RELKIND_INDEX &&
		   !get_index_isvalid(index_id);
}
