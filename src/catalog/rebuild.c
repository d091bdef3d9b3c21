/*
 * rebuild.c
 *	  Keeps REINDEX CONCURRENTLY from breaking what names one of our indexes.
 *
 * It gives the index a new OID.  A view, constraint or trigger that passes the index
 * to a function has stored the old one as a regclass constant, and would fail from
 * then on, as would its dump.  So the rebuild is refused as soon as it creates the
 * copy, when an error still leaves nothing behind.
 */
#include "catalog/catalog.h"

#include "access/genam.h"
#include "access/relation.h"
#include "access/table.h"
#include "catalog/dependency.h"
#include "catalog/pg_depend.h"
#include "storage/lmgr.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/snapmgr.h"

/* Finds an object whose stored expression has the index as a regclass constant. */
static bool
FindDependent(Oid index_id, ObjectAddress *dependent)
{
	Relation catalog = table_open(DependRelationId, AccessShareLock);
	ScanKeyData keys[2];
	SysScanDesc scan;
	HeapTuple row;
	bool found = false;

	ScanKeyInit(&keys[0], Anum_pg_depend_refclassid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(RelationRelationId));
	ScanKeyInit(&keys[1], Anum_pg_depend_refobjid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(index_id));
	scan = systable_beginscan(catalog, DependReferenceIndexId, true, NULL, lengthof(keys), keys);
	while (!found && (row = systable_getnext(scan)) != NULL)
	{
		Form_pg_depend link = (Form_pg_depend) GETSTRUCT(row);

		found = link->deptype == DEPENDENCY_NORMAL;
		ObjectAddressSubSet(*dependent, link->classid, link->objid, link->objsubid);
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return found;
}

char *
BfRebuildCommand(Relation index)
{
	ObjectAddress dependent;

	return psprintf("REINDEX INDEX %s%s",
					FindDependent(RelationGetRelid(index), &dependent) ? "" : "CONCURRENTLY ",
					BfQualifiedName(RelationGetRelid(index)));
}

static void
RefuseIfNamed(Relation index)
{
	ObjectAddress dependent;

	if (FindDependent(RelationGetRelid(index), &dependent))
		ereport(ERROR, errcode(ERRCODE_DEPENDENT_OBJECTS_STILL_EXIST),
				errmsg("cannot rebuild index \"%s\" concurrently because %s names it",
					   RelationGetRelationName(index), getObjectDescription(&dependent, false)),
				errdetail("The new index would have another OID than the one stored there."),
				errhint("Use a plain REINDEX, or name it there as %s::text::regclass.",
						quote_literal_cstr(BfQualifiedName(RelationGetRelid(index)))));
}

/*
 * The server does not say of which index the unfinished one is a copy.  But a
 * CONCURRENTLY command has its transactions to itself, and holds this lock on the
 * table's other indexes only if it is rebuilding them.
 */
static void
CheckOriginals(Oid table_id, Oid method)
{
	Relation table = table_open(table_id, NoLock);
	ListCell *cell;

	foreach (cell, RelationGetIndexList(table))
	{
		Relation index = RelationIdGetRelation(lfirst_oid(cell));

		if (index == NULL)
			continue;
		if (index->rd_rel->relam == method &&
			CheckRelationLockedByMe(index, ShareUpdateExclusiveLock, false))
			RefuseIfNamed(index);
		RelationClose(index);
	}
	table_close(table, NoLock);
}

void
BfGuardRebuild(Relation index)
{
	if (!index->rd_index->indisvalid)
		CheckOriginals(index->rd_index->indrelid, index->rd_rel->relam);
}

/* The table of an index that this command has just entered, if it is to be built concurrently. */
static Oid
TableOfUnreadyIndex(Oid index_id)
{
	Relation catalog = table_open(IndexRelationId, AccessShareLock);
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple row;
	Oid table_id = InvalidOid;

	ScanKeyInit(&key, Anum_pg_index_indexrelid, BTEqualStrategyNumber, F_OIDEQ,
				ObjectIdGetDatum(index_id));
	scan = systable_beginscan(catalog, IndexRelidIndexId, true, SnapshotSelf, 1, &key);
	row = systable_getnext(scan);
	if (row != NULL && !((Form_pg_index) GETSTRUCT(row))->indisready)
		table_id = ((Form_pg_index) GETSTRUCT(row))->indrelid;
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return table_id;
}

void
BfGuardNewIndex(Relation relation)
{
	Oid method = relation->rd_rel->relam;
	Oid table_id;

	if (relation->rd_rel->relkind != RELKIND_INDEX ||
		!(BfIsMethod(method, BF_METHOD_LIVE) || BfIsMethod(method, BF_METHOD_MAP)))
		return;
	table_id = TableOfUnreadyIndex(RelationGetRelid(relation));
	if (OidIsValid(table_id))
		CheckOriginals(table_id, method);
}
