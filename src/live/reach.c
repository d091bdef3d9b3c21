/*
 * reach.c
 *	  Whether an index knows of all the rows that a query on its table can return.
 */
#include "live/live.h"

#include "access/genam.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/index.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_namespace.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/snapmgr.h"

/* Citus lists its distributed tables in a catalog of its own, with the table in the first column.
 */
static bool
IsDistributed(Oid table_id)
{
	Oid catalog_id = get_relname_relid("pg_dist_partition", PG_CATALOG_NAMESPACE);
	Relation catalog;
	ScanKeyData key;
	SysScanDesc scan;
	bool listed;

	if (!OidIsValid(catalog_id))
		return false;
	catalog = table_open(catalog_id, AccessShareLock);
	ScanKeyInit(&key, 1, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(table_id));
	scan = systable_beginscan(catalog, InvalidOid, false, NULL, 1, &key);
	listed = systable_getnext(scan) != NULL;
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return listed;
}

typedef struct Tables
{
	Oid *sorted;
	size_t count;
} Tables;

/* Partitions that are being detached count too.  A NULL snapshot stands for the present. */
static bool
HasAllPartitions(const Tables *asked, Oid parent, Snapshot snapshot)
{
	Relation catalog = table_open(InheritsRelationId, AccessShareLock);
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple row;
	bool has_all = true;

	check_stack_depth();
	ScanKeyInit(&key, Anum_pg_inherits_inhparent, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(parent));
	scan = systable_beginscan(catalog, InheritsParentIndexId, true, snapshot, 1, &key);
	while (has_all && (row = systable_getnext(scan)) != NULL)
	{
		Oid partition = ((Form_pg_inherits) GETSTRUCT(row))->inhrelid;

		CHECK_FOR_INTERRUPTS();
		if (bsearch(&partition, asked->sorted, asked->count, sizeof(Oid), oid_cmp) == NULL)
			has_all = get_rel_relkind(partition) == RELKIND_PARTITIONED_TABLE &&
					  HasAllPartitions(asked, partition, snapshot);
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return has_all;
}

/* A query planned under the snapshot can still be scanning a partition that has left since. */
static bool
CoversPartitions(Oid table_id, List *leaves)
{
	Tables asked = {.sorted = palloc(list_length(leaves) * sizeof(Oid))};
	ListCell *cell;
	bool covers;

	foreach (cell, leaves)
		asked.sorted[asked.count++] = IndexGetRelation(lfirst_oid(cell), true);
	qsort(asked.sorted, asked.count, sizeof(Oid), oid_cmp);
	covers = HasAllPartitions(&asked, table_id, NULL) && ActiveSnapshotSet() &&
			 HasAllPartitions(&asked, table_id, GetActiveSnapshot());
	pfree(asked.sorted);
	return covers;
}

/*
 * Why some rows may lie beyond "leaves", as a sentence, or NULL if none can.  The leaves
 * come from BfLockLeafIndexes().
 */
const char *
BfRowsElsewhere(Relation index, List *leaves)
{
	Oid table_id = index->rd_index->indrelid;

	if (IsDistributed(table_id))
		return "Its table is distributed, and the rows are in the shards.";
	if (index->rd_rel->relkind != RELKIND_PARTITIONED_INDEX)
		return find_inheritance_children(table_id, NoLock) != NIL
				   ? "Its table has inheritance children, whose rows it does not hold."
				   : NULL;

	/*
	 * ATTACH PARTITION waits for no reader, and a later query sees the new partition's
	 * rows through the old snapshot.  So no answer would last as such a caller expects.
	 */
	if (IsolationUsesXactSnapshot())
		return "A partition can be attached before the transaction ends.";
	return CoversPartitions(table_id, leaves) ? NULL : "A partition has no such index.";
}
