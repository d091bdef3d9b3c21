/*
 * guard.c
 *	  Refuses the commands that would break a shared filter or its dump.
 *
 * Each of them opens the relation before it changes a catalog, and that loads this
 * library.  The hook runs before the changed rows are visible, hence SnapshotSelf.
 */
#include "shared/method.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/dependency.h"
#include "catalog/objectaccess.h"
#include "catalog/pg_attrdef.h"
#include "catalog/pg_constraint.h"
#include "catalog/pg_inherits.h"
#include "catalog/pg_policy.h"
#include "catalog/pg_rewrite.h"
#include "catalog/pg_trigger.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"
#include "utils/syscache.h"

#include "catalog/catalog.h"
#include "shared/shared.h"

/* A catalog whose rows belong to a table. */
typedef struct Attachment
{
	Oid catalog;
	Oid index; /* on its first column */
	AttrNumber table;
	const char *action;
} Attachment;

static const Attachment attachments[] = {
	{IndexRelationId, IndexRelidIndexId, Anum_pg_index_indrelid, "have an index"},
	{ConstraintRelationId, ConstraintOidIndexId, Anum_pg_constraint_conrelid, "have a constraint"},
	{TriggerRelationId, TriggerOidIndexId, Anum_pg_trigger_tgrelid, "have a trigger"},
	{RewriteRelationId, RewriteOidIndexId, Anum_pg_rewrite_ev_class, "have a rule"},
	{PolicyRelationId, PolicyOidIndexId, Anum_pg_policy_polrelid, "have a policy"},
};

static const Oid column_types[BF_SHARED_COLUMNS] = {INT8OID, BYTEAOID, TEXTOID};

static bool
IsFilter(Oid id)
{
	HeapTuple row = SearchSysCache1(RELOID, ObjectIdGetDatum(id));
	Oid method = InvalidOid;

	if (HeapTupleIsValid(row))
	{
		method = ((Form_pg_class) GETSTRUCT(row))->relam;
		ReleaseSysCache(row);
	}
	return BfIsMethod(method, BF_METHOD_SHARED);
}

static void
RefuseIfFilter(Oid id, const char *action)
{
	if (IsFilter(id))
		BfRefuse(get_rel_name(id), action);
}

/* A field of the row in which "key_field" is "id", and "column_field" is "column" if given. */
static Datum
ReadField(Oid catalog_id, Oid index, AttrNumber key_field, Oid id, AttrNumber column_field,
		  int column, AttrNumber field)
{
	Relation catalog = table_open(catalog_id, AccessShareLock);
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple row;
	Datum value = (Datum) 0;
	bool is_null;

	ScanKeyInit(&keys[0], key_field, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(id));
	ScanKeyInit(&keys[1], column_field, BTEqualStrategyNumber, F_INT2EQ, Int16GetDatum(column));
	scan = systable_beginscan(catalog, index, true, SnapshotSelf, column_field ? 2 : 1, keys);
	row = systable_getnext(scan);
	if (HeapTupleIsValid(row))
		value = heap_getattr(heap_copytuple(row), field, RelationGetDescr(catalog), &is_null);
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return value;
}

/* For a new row of any catalog. */
static void
CheckAttachment(Oid catalog, Oid id)
{
	for (size_t i = 0; i < lengthof(attachments); i++)
	{
		const Attachment *kind = &attachments[i];

		if (kind->catalog != catalog)
			continue;

		/* NOT NULL is harmless, and only from PostgreSQL 18 is it in this catalog. */
		if (catalog == ConstraintRelationId &&
			DatumGetChar(
				ReadField(catalog, kind->index, 1, id, 0, 0, Anum_pg_constraint_contype)) == 'n')
			return;
		RefuseIfFilter(DatumGetObjectId(ReadField(catalog, kind->index, 1, id, 0, 0, kind->table)),
					   kind->action);
	}
}

static bool
HasOurColumns(Relation relation)
{
	TupleDesc descriptor = RelationGetDescr(relation);

	for (int i = 0; i < descriptor->natts; i++)
		if (i >= BF_SHARED_COLUMNS || TupleDescAttr(descriptor, i)->atttypid != column_types[i] ||
			TupleDescAttr(descriptor, i)->attgenerated)
			return false;
	return descriptor->natts == BF_SHARED_COLUMNS;
}

/* A rewrite makes a new relation too, whose relrewrite names the one that it will replace. */
static void
CheckNewRelation(Oid id)
{
	Relation relation = RelationIdGetRelation(id);
	Oid original;

	if (!RelationIsValid(relation))
		return;
	original = relation->rd_rel->relrewrite;
	if (relation->rd_rel->relkind == RELKIND_INDEX)
		CheckAttachment(IndexRelationId, id);
	else if (!BfIsSharedFilter(relation))
		RefuseIfFilter(original, "change its access method");
	else if (OidIsValid(original)
				 ? !IsFilter(original)
				 : relation->rd_rel->relkind != RELKIND_RELATION || !HasOurColumns(relation))
		ereport(ERROR, errcode(ERRCODE_INVALID_TABLE_DEFINITION),
				errmsg("access method %s is only for shared filters", BF_SHARED_METHOD),
				errhint("Make them with bf_create_shared."));
	RelationClose(relation);
}

/* They must be valid, and agree with the keys that the filter has. */
static void
CheckNewOptions(Oid id)
{
	Datum expression =
		ReadField(AttrDefaultRelationId, AttrDefaultIndexId, Anum_pg_attrdef_adrelid, id,
				  Anum_pg_attrdef_adnum, BF_COLUMN_OPTIONS + 1, Anum_pg_attrdef_adbin);
	const char *given = BfTextOfDefault(TextDatumGetCString(expression));
	Relation relation = relation_open(id, NoLock);
	BfSharedOptions options;
	const BfSharedMeta *meta;

	if (given == NULL)
		BfRefuse(RelationGetRelationName(relation), "have options that are not a constant");
	BfParseOptions(&options, given);
	meta = BfReadSharedMeta(relation, ERROR);
	if (meta != NULL && !BfSameDesign(&meta->layout.design, &options.design))
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("only capacity, expire_after and grows can be changed in shared filter \"%s\"",
				   RelationGetRelationName(relation)),
			errhint("TRUNCATE it first to change the other options."));
	relation_close(relation, NoLock);
}

/* SET DEFAULT drops the old default first, as an internal deletion: see ATExecColumnDefault(). */
static void
CheckDroppedDefault(Oid default_id, bool is_replaced)
{
	Oid id = DatumGetObjectId(ReadField(AttrDefaultRelationId, AttrDefaultOidIndexId, 1, default_id,
										0, 0, Anum_pg_attrdef_adrelid));
	Relation relation;
	MemoryContext caller;

	if (!IsFilter(id) ||
		DatumGetInt16(ReadField(AttrDefaultRelationId, AttrDefaultOidIndexId, 1, default_id, 0, 0,
								Anum_pg_attrdef_adnum)) != BF_COLUMN_OPTIONS + 1)
		return;

	/* DROP TABLE comes here too, but unlike ALTER TABLE it does not have the relation open. */
	relation = RelationIdGetRelation(id);
	if (!is_replaced && relation->rd_refcnt > 1)
		BfRefuse(RelationGetRelationName(relation), "lose its options");
	RelationClose(relation);

	caller = MemoryContextSwitchTo(TopTransactionContext);
	bf_redefined_filters = list_append_unique_oid(bf_redefined_filters, id);
	MemoryContextSwitchTo(caller);
}

/* A column may be renamed or altered, as long as its type stays. */
static void
CheckColumn(ObjectAccessType access, Oid id, int column)
{
	if (!IsFilter(id))
		return;
	if (access != OAT_POST_ALTER || column < 1 || column > BF_SHARED_COLUMNS ||
		DatumGetObjectId(ReadField(AttributeRelationId, AttributeRelidNumIndexId,
								   Anum_pg_attribute_attrelid, id, Anum_pg_attribute_attnum, column,
								   Anum_pg_attribute_atttypid)) != column_types[column - 1])
		BfRefuse(get_rel_name(id), "have other columns");
}

void
BfGuardSharedFilters(ObjectAccessType access, Oid catalog, Oid id, int column, void *argument)
{
	if (access != OAT_POST_CREATE && access != OAT_POST_ALTER && access != OAT_DROP)
		return;

	if (catalog == RelationRelationId && column != 0)
		CheckColumn(access, id, column);
	else if (catalog == RelationRelationId && access == OAT_POST_CREATE)
		CheckNewRelation(id);
	else if (catalog == InheritsRelationId && access == OAT_POST_ALTER)
	{
		RefuseIfFilter(id, "inherit, or be a partition");
		RefuseIfFilter(((ObjectAccessPostAlter *) argument)->auxiliary_id, "be inherited from");
	}
	else if (catalog == AttrDefaultRelationId && access == OAT_DROP)
		CheckDroppedDefault(id,
							((ObjectAccessDrop *) argument)->dropflags & PERFORM_DELETION_INTERNAL);
	else if (catalog == AttrDefaultRelationId && access == OAT_POST_CREATE)
	{
		/* For this event alone, the server names the table and not the default. */
		if (column == BF_COLUMN_OPTIONS + 1 && IsFilter(id))
			CheckNewOptions(id);
	}
	else if (access == OAT_POST_CREATE)
		CheckAttachment(catalog, id);
}

/* SET DEFAULT NULL removes the options as if to replace them, and then stores nothing. */
static void
CheckRedefined(XactEvent event, void *argument)
{
	List *filters = bf_redefined_filters;
	ListCell *cell;

	bf_redefined_filters = NIL;
	if (event != XACT_EVENT_PRE_COMMIT && event != XACT_EVENT_PRE_PREPARE)
		return;
	foreach (cell, filters)
	{
		Relation relation = try_relation_open(lfirst_oid(cell), AccessShareLock);

		if (relation == NULL)
			continue;
		if (BfOptionsText(relation) == NULL)
			BfRefuse(RelationGetRelationName(relation), "lose its options");
		relation_close(relation, NoLock);
	}
}

void
BfListenForLostOptions(void)
{
	RegisterXactCallback(CheckRedefined, NULL);
}
