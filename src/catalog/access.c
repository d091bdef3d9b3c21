/*
 * access.c
 *	  Opens the index that a user names: locks, privileges and partitions.
 *
 * Locks are kept until the transaction ends, as a query's are.  The table's lock
 * matters: it is what the CONCURRENTLY commands wait for before they stop
 * maintaining an index.
 */
#include "catalog/catalog.h"

#include "access/relation.h"
#include "access/sysattr.h"
#include "access/xlog.h"
#include "catalog/index.h"
#include "catalog/partition.h"
#include "catalog/pg_authid.h"
#include "catalog/pg_inherits.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/rls.h"

/* A partial index's predicate counts too: an answer tells about those columns. */
static bool
MaySelectIndexedColumns(Relation index)
{
	Oid table = index->rd_index->indrelid;
	Bitmapset *columns = NULL;
	int member = -1;

	if (pg_class_aclcheck(table, GetUserId(), ACL_SELECT) == ACLCHECK_OK)
		return true;

	for (int i = 0; i < index->rd_index->indnatts; i++)
		if (index->rd_index->indkey.values[i] != 0)
			columns = bms_add_member(columns, index->rd_index->indkey.values[i] -
												  FirstLowInvalidHeapAttributeNumber);
	pull_varattnos((Node *) RelationGetIndexExpressions(index), 1, &columns);
	pull_varattnos((Node *) RelationGetIndexPredicate(index), 1, &columns);

	while ((member = bms_next_member(columns, member)) >= 0)
	{
		AttrNumber column = (AttrNumber) (member + FirstLowInvalidHeapAttributeNumber);

		if ((column == InvalidAttrNumber
				 ? pg_attribute_aclcheck_all(table, GetUserId(), ACL_SELECT, ACLMASK_ALL)
				 : pg_attribute_aclcheck(table, column, GetUserId(), ACL_SELECT)) != ACLCHECK_OK)
			return false;
	}
	return !bms_is_empty(columns);
}

/* Does this server have its pages, and may this process read them? */
bool
BfHasReadablePages(Relation relation)
{
	return !RELATION_IS_OTHER_TEMP(relation) &&
		   (RelationIsPermanent(relation) || !RecoveryInProgress());
}

void
BfCheckReadable(Relation relation)
{
	if (RELATION_IS_OTHER_TEMP(relation))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot access temporary relation \"%s\" of another session",
					   RelationGetRelationName(relation)));
	if (!BfHasReadablePages(relation))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot access unlogged relation \"%s\" during recovery",
					   RelationGetRelationName(relation)));
}

/*
 * All the table's indexes are locked, in the order that the planner and REINDEX
 * TABLE use.  Else the exact look-up after a "maybe" could deadlock with the latter.
 */
void
BfLockIndex(Oid index_id)
{
	Oid table_id = IndexGetRelation(index_id, true);
	Relation table = OidIsValid(table_id) ? try_relation_open(table_id, AccessShareLock) : NULL;
	ListCell *cell;

	if (table)
	{
		foreach (cell, RelationGetIndexList(table))
			LockRelationOid(lfirst_oid(cell), AccessShareLock);
		relation_close(table, NoLock);
	}
	LockRelationOid(index_id, AccessShareLock);
}

Relation
BfOpenIndexAsUser(Oid index_id, BfMethod method)
{
	Relation index;
	Oid table;

	BfLockIndex(index_id);
	index = try_relation_open(index_id, NoLock);
	if (index == NULL)
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_OBJECT),
				errmsg("index with OID %u does not exist", index_id));
	if (!BfIsMethod(index->rd_rel->relam, method))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is not a %s index", RelationGetRelationName(index),
					   BfMethodName(method)),
				errhint("Name an index made by CREATE INDEX ... USING %s.", BfMethodName(method)));

	table = index->rd_index->indrelid;
	if (!MaySelectIndexedColumns(index))
		ereport(
			ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
			errmsg("permission denied for index %s", RelationGetRelationName(index)),
			errhint("It needs SELECT on the indexed columns of table %s.", get_rel_name(table)));
	if (check_enable_rls(table, InvalidOid, true) == RLS_ENABLED)
		ereport(ERROR, errcode(ERRCODE_INSUFFICIENT_PRIVILEGE),
				errmsg("cannot consult index \"%s\" under row-level security",
					   RelationGetRelationName(index)),
				errdetail("Its answers would tell about rows that a policy hides."));
	if (!index->rd_index->indisvalid)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("index \"%s\" is not valid", RelationGetRelationName(index)),
				errhint("Wait for a concurrent build to end, REINDEX it, or attach an index for "
						"each partition."));
	BfCheckReadable(index);
	return index;
}

List *
BfLockLeafIndexes(Relation index)
{
	List *leaves = NIL;
	ListCell *cell;

	if (index->rd_rel->relkind != RELKIND_PARTITIONED_INDEX)
		return list_make1_oid(RelationGetRelid(index));

	/* Tables before indexes, and parents first, as a query locks them. */
	find_all_inheritors(index->rd_index->indrelid, AccessShareLock, NULL);

	/* Unlike the list of tables, this includes a partition that is being detached. */
	foreach (cell, find_all_inheritors(RelationGetRelid(index), NoLock, NULL))
	{
		if (get_rel_relkind(lfirst_oid(cell)) == RELKIND_PARTITIONED_INDEX)
			continue;
		BfLockIndex(lfirst_oid(cell));
		leaves = lappend_oid(leaves, lfirst_oid(cell));
	}
	return leaves;
}

Relation
BfTryOpenLeaf(Oid index_id)
{
	Relation index = try_relation_open(index_id, NoLock);

	if (index != NULL)
		BfCheckReadable(index);
	return index;
}

Relation
BfNextLeaf(FunctionCallInfo fcinfo, BfMethod method)
{
	FuncCallContext *calls;
	Relation index = NULL;

	if (SRF_IS_FIRSTCALL())
	{
		MemoryContext caller;
		Relation named;

		calls = SRF_FIRSTCALL_INIT();
		caller = MemoryContextSwitchTo(calls->multi_call_memory_ctx);
		AcceptInvalidationMessages();
		named = BfOpenIndexAsUser(PG_GETARG_OID(0), method);
		calls->user_fctx = BfLockLeafIndexes(named);
		relation_close(named, NoLock);
		get_call_result_type(fcinfo, NULL, &calls->tuple_desc);
		BlessTupleDesc(calls->tuple_desc);
		MemoryContextSwitchTo(caller);
	}
	calls = SRF_PERCALL_SETUP();
	while (index == NULL && calls->user_fctx != NIL)
	{
		index = BfTryOpenLeaf(linitial_oid((List *) calls->user_fctx));
		calls->user_fctx = list_delete_first(calls->user_fctx);
	}
	return index;
}

Relation
BfOpenUnlessBusy(Oid id)
{
	Relation relation;

	if (!ConditionalLockRelationOid(id, AccessShareLock))
		return NULL;
	relation = try_relation_open(id, NoLock);
	if (relation == NULL)
		UnlockRelationOid(id, AccessShareLock);
	return relation;
}

/* Whether the current user may ask this index or shared filter about keys. */
bool
BfMayProbe(Relation relation)
{
	Oid table = relation->rd_index ? relation->rd_index->indrelid : RelationGetRelid(relation);

	if (check_enable_rls(table, InvalidOid, true) == RLS_ENABLED)
		return false;
	return relation->rd_index ? MaySelectIndexedColumns(relation)
							  : pg_class_aclcheck(table, GetUserId(), ACL_SELECT) == ACLCHECK_OK;
}

/* One may probe a partition's index by way of any index that it is attached to. */
static bool
MayWatch(Relation relation)
{
	Relation parent;
	bool may;

	if (has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS) || BfMayProbe(relation))
		return true;
	if (relation->rd_index == NULL || !relation->rd_rel->relispartition)
		return false;
	parent = BfOpenUnlessBusy(get_partition_parent(RelationGetRelid(relation), true));
	may = parent != NULL && MayWatch(parent);
	if (parent)
		relation_close(parent, AccessShareLock);
	return may;
}

Relation
BfOpenToWatch(Oid id)
{
	Relation relation = BfOpenUnlessBusy(id);

	if (relation == NULL || (BfHasReadablePages(relation) && MayWatch(relation)))
		return relation;
	relation_close(relation, AccessShareLock);
	return NULL;
}
