/*
 * replacement.c
 *	  The bloommap that could stand in for an index: its columns, its command, and what it lacks.
 */
#include "map/advisor.h"

#include "access/stratnum.h"
#include "access/transam.h"
#include "catalog/pg_am.h"
#include "catalog/pg_collation.h"
#include "catalog/pg_opclass.h"
#include "catalog/pg_type.h"
#include "commands/defrem.h"
#include "commands/tablespace.h"
#include "nodes/nodeFuncs.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/ruleutils.h"
#include "utils/syscache.h"

#include "catalog/catalog.h"
#include "map/map.h"

#define LIKE_CLASS "text_like_ops"

/* The type and collation of what a column indexes.  GIN's own descriptor has those of its keys. */
static Oid
InputOf(Relation index, int column, Oid *collation)
{
	const int16 *attributes = index->rd_index->indkey.values;
	int expressions_before = 0;
	Node *expression;
	Oid type;
	int32 typmod;

	if (attributes[column] != 0)
	{
		get_atttypetypmodcoll(index->rd_index->indrelid, attributes[column], &type, &typmod,
							  collation);
		return type;
	}
	for (int i = 0; i < column; i++)
		expressions_before += attributes[i] == 0;
	expression = list_nth(RelationGetIndexExpressions(index), expressions_before);
	*collation = exprCollation(expression);
	return exprType(expression);
}

/* People index these types for ranges and sorting, and hardly ever look one value up. */
static bool
IsIndexedForOrder(Oid type)
{
	return type == DATEOID || type == TIMEOID || type == TIMETZOID || type == TIMESTAMPOID ||
		   type == TIMESTAMPTZOID || type == INTERVALOID || type == FLOAT4OID ||
		   type == FLOAT8OID || type == NUMERICOID;
}

/* pg_trgm has no fixed OIDs or schema.  Only a superuser can make an operator class. */
static bool
IsTrigramColumn(Relation index, int column)
{
	HeapTuple row;
	bool is_trigram;

	if (index->rd_rel->relam != GIN_AM_OID || index->rd_opcintype[column] != TEXTOID)
		return false;
	row = SearchSysCache1(CLAOID,
						  ObjectIdGetDatum(get_index_column_opclass(index->rd_id, column + 1)));
	if (!HeapTupleIsValid(row))
		elog(ERROR, "cache lookup failed for an operator class of index %u", index->rd_id);
	is_trigram = strcmp(NameStr(((Form_pg_opclass) GETSTRUCT(row))->opcname), "gin_trgm_ops") == 0;
	ReleaseSysCache(row);
	return is_trigram;
}

/*
 * Would the queries that use this column be served by a bloommap of that family?  Not if the
 * column has operators of its own, as those of citext, intarray and tsvector do.
 */
static bool
HasSameOperators(Relation index, int column, Oid map_family)
{
	const Oid family = index->rd_opfamily[column];
	const Oid type = index->rd_opcintype[column];

	if (index->rd_rel->relam == GIN_AM_OID && family < FirstNormalObjectId)
		return type == ANYARRAYOID || type == JSONBOID;

	/* The classes of btree_gin number their operators as a B-tree's do. */
	return op_in_opfamily(get_opfamily_member(family, type, type,
											  index->rd_rel->relam == HASH_AM_OID
												  ? HTEqualStrategyNumber
												  : BTEqualStrategyNumber),
						  map_family);
}

/* Returns the operator class for one column of the bloommap, or InvalidOid if none will do. */
static Oid
ChooseClass(BfMapReplacement *map, int column, Oid type, Oid our_schema)
{
	Relation index = map->index;
	Oid method = get_index_am_oid(BfMethodName(BF_METHOD_MAP), false);
	Oid class;

	map->named_classes[column] = InvalidOid;
	if (IsTrigramColumn(index, column))
	{
		map->named_classes[column] =
			GetSysCacheOid3(CLAAMNAMENSP, Anum_pg_opclass_oid, ObjectIdGetDatum(method),
							CStringGetDatum(LIKE_CLASS), ObjectIdGetDatum(our_schema));
		return map->named_classes[column];
	}
	if (index->rd_rel->relam == BTREE_AM_OID && IsIndexedForOrder(index->rd_opcintype[column]))
		return InvalidOid;
	class = GetDefaultOpClass(type, method);
	if (!OidIsValid(class) || !HasSameOperators(index, column, get_opclass_family(class)))
		return InvalidOid;
	return class;
}

/*
 * Returns false if no bloommap can stand in for the index.  This folds the constants in the
 * index's expressions, so the caller must have become the table's owner.
 */
bool
BfMapPlanReplacement(BfMapReplacement *map, Relation index, Oid our_schema)
{
	/* The index as it would be with our classes, so that the build's own code can judge it. */
	RelationData model = *index;
	Oid families[INDEX_MAX_KEYS];
	Oid class_types[INDEX_MAX_KEYS];

	map->index = index;
	map->column_count = IndexRelationGetNumberOfKeyAttributes(index);
	model.rd_opfamily = families;
	model.rd_opcintype = class_types;
	model.rd_att = CreateTemplateTupleDesc(map->column_count);
	model.rd_options = NULL;
	for (int i = 0; i < map->column_count; i++)
	{
		Oid collation;
		Oid type = InputOf(index, i, &collation);
		Oid class = ChooseClass(map, i, type, our_schema);

		if (!OidIsValid(class) ||
			!get_opclass_opfamily_and_input_type(class, &families[i], &class_types[i]))
			return false;
		TupleDescInitEntry(model.rd_att, (AttrNumber) (i + 1), NULL, type, -1, 0);
		if (!BfMapInitColumn(&map->columns[i], &model, i, true))
			return false;
	}
	map->fpr = BfMapDefaultRate(&model);
	return true;
}

/* Appends a column or expression, with its collation and class where they are not the default. */
static void
AppendColumn(StringInfo command, const BfMapReplacement *map, int column)
{
	Relation index = map->index;
	Oid collation = index->rd_indcollation[column];
	Oid own_collation;

	appendStringInfoString(command, TextDatumGetCString(DirectFunctionCall3(
										pg_get_indexdef_ext, ObjectIdGetDatum(index->rd_id),
										Int32GetDatum(column + 1), BoolGetDatum(false))));
	InputOf(index, column, &own_collation);
	if (OidIsValid(collation) && collation != own_collation)
		appendStringInfo(command, " COLLATE %s", generate_collation_name(collation));
	if (OidIsValid(map->named_classes[column]))
		appendStringInfo(command, " %s", generate_opclass_name(map->named_classes[column]));
}

/* The predicate as it was written, and not as RelationGetIndexPredicate() simplifies it. */
static void
AppendPredicate(StringInfo command, Relation index)
{
	bool is_null;
	Datum predicate =
		SysCacheGetAttr(INDEXRELID, index->rd_indextuple, Anum_pg_index_indpred, &is_null);

	if (!is_null)
		appendStringInfo(command, " WHERE %s",
						 TextDatumGetCString(DirectFunctionCall2(
							 pg_get_expr, predicate, ObjectIdGetDatum(index->rd_index->indrelid))));
}

/*
 * The server qualifies only the names that search_path does not find, so that must be set to
 * the catalog alone.  The index gets no name: the server picks one that is free.
 */
char *
BfMapCreateCommand(const BfMapReplacement *map)
{
	Relation index = map->index;
	StringInfoData command;

	initStringInfo(&command);
	appendStringInfo(&command, "CREATE INDEX ON %s USING %s (",
					 BfQualifiedName(index->rd_index->indrelid), BfMethodName(BF_METHOD_MAP));
	for (int i = 0; i < map->column_count; i++)
	{
		if (i > 0)
			appendStringInfoString(&command, ", ");
		AppendColumn(&command, map, i);
	}
	appendStringInfoChar(&command, ')');
	if (OidIsValid(index->rd_rel->reltablespace))
		appendStringInfo(&command, " TABLESPACE %s",
						 quote_identifier(get_tablespace_name(index->rd_rel->reltablespace)));
	AppendPredicate(&command, index);
	return command.data;
}

/* A sentence on the queries that the index serves and the bloommap would not. */
char *
BfMapDescribeLosses(const BfMapReplacement *map)
{
	const Oid method = map->index->rd_rel->relam;
	bool has_kind[BF_MAP_TEXT + 1] = {false};
	List *losses = NIL;
	StringInfoData sentence;
	ListCell *cell;

	for (int i = 0; i < map->column_count; i++)
		has_kind[map->columns[i].kind] = true;
	if (method == BTREE_AM_OID)
		losses = list_make2("order and ranges", "index-only scans");
	if (method == GIN_AM_OID && has_kind[BF_MAP_SCALAR])
		losses = lappend(losses, "ranges");
	if (method == GIN_AM_OID && has_kind[BF_MAP_DOCUMENT])
		losses = lappend(losses, "the operators @? and @@");
	if (has_kind[BF_MAP_TEXT])
		losses = list_concat(losses, list_make3("short patterns (under 8 literal bytes in a row)",
												"similarity", "regular expressions"));
	if (losses == NIL)
		return pstrdup("It would serve the same queries.");

	initStringInfo(&sentence);
	appendStringInfo(&sentence, "It would not serve %s", (char *) linitial(losses));
	foreach (cell, list_copy_tail(losses, 1))
		appendStringInfo(&sentence, ", %s%s", lfirst(cell) == llast(losses) ? "or " : "",
						 (char *) lfirst(cell));
	appendStringInfoChar(&sentence, '.');
	return sentence.data;
}
