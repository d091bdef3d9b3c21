/*
 * match.c
 *	  Finds the conditions of a scan that a filter can rule out.
 *
 * Only conditions that every row of the scan must meet are considered, and only
 * "column = value" and "column = ANY (values)" among those.
 */
#include "plan/prescreen/prescreen.h"

#include "access/amapi.h"
#include "access/stratnum.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"
#include "utils/typcache.h"

#include "catalog/catalog.h"
#include "key/key.h"

/* A probe takes about as long as one unit of a small scan's cost.  A few are always worth it. */
#define FEW_KEYS 8

typedef struct ColumnMatch
{
	const RestrictInfo *condition;
	Node *value;
	BfSource source;
	bool is_array;
} ColumnMatch;

/* A hypothetical index, such as HypoPG makes, has no pages to probe. */
static bool
IsLiveFilter(const IndexOptInfo *index)
{
	return BfIsMethod(index->relam, BF_METHOD_LIVE) && !index->hypothetical;
}

bool
BfHasLiveFilter(const RelOptInfo *table)
{
	ListCell *cell;

	foreach (cell, table->indexlist)
		if (IsLiveFilter(lfirst(cell)))
			return true;
	return false;
}

static bool
FunctionCannotFail(const FuncExpr *call)
{
	/* Not marked leakproof, but what an expression index on text nearly always is. */
	if (call->funcid == F_LOWER_TEXT || call->funcid == F_UPPER_TEXT)
		return OidIsValid(call->inputcollid);
	return get_func_leakproof(call->funcid);
}

/* A scan that meets no row evaluates nothing, so we may evaluate only what raises no error. */
static bool
MayFail(Node *node, void *context)
{
	if (node == NULL)
		return false;
	switch (nodeTag(node))
	{
		case T_Const:
		case T_Param:
		case T_Var:
		case T_List:
		case T_RelabelType:
		case T_ArrayCoerceExpr:
		case T_CaseTestExpr:
			break;
		case T_ArrayExpr:
			if (castNode(ArrayExpr, node)->multidims)
				return true;
			break;
		case T_FuncExpr:
			if (!FunctionCannotFail(castNode(FuncExpr, node)))
				return true;
			break;
		default:
			return true;
	}
	return expression_tree_walker(node, MayFail, context);
}

/* An index scan evaluates its keys before it reads anything, so their errors are not ours. */
static bool
IsIndexCondition(const Path *scan, const RestrictInfo *condition)
{
	ListCell *cell;

	if (IsA(scan, BitmapHeapPath))
		scan = ((const BitmapHeapPath *) scan)->bitmapqual;
	if (!IsA(scan, IndexPath))
		return false;
	foreach (cell, ((const IndexPath *) scan)->indexclauses)
		if (equal(lfirst_node(IndexClause, cell)->rinfo->clause, condition->clause))
			return true;
	return false;
}

/*
 * Can the value be had before the scan starts, with no error or effect that the query would
 * lack?
 */
static bool
CanEvaluateFirst(PlannerInfo *root, const Path *scan, const RestrictInfo *condition, Node *value)
{
	if (IsA(value, Const) || IsA(value, Param))
		return true;
	if (bms_is_member((int) scan->parent->relid, pull_varnos(root, value)) ||
		contain_volatile_functions(value) || contain_subplans(value))
		return false;
	return !MayFail(value, NULL) || IsIndexCondition(scan, condition);
}

/*
 * The value's source, if the operator is the equality that the column's class
 * was made for.  Checking both of its inputs rules out, say, a citext column
 * compared as text, or a date with a timestamp.
 */
static BfSource
SourceForEquality(Oid opno, Oid collation, bool value_on_left, BfKeyClass column_class)
{
	Oid left;
	Oid right;

	op_input_types(opno, &left, &right);
	if (column_class == BF_CLASS_ROW || BfClassOf(BfSourceOf(left)) != column_class ||
		BfClassOf(BfSourceOf(right)) != column_class)
		return BF_SOURCE_UNSUPPORTED;
	if (get_op_opfamily_strategy(opno,
								 lookup_type_cache(left, TYPECACHE_BTREE_OPFAMILY)->btree_opf) !=
		BTEqualStrategyNumber)
		return BF_SOURCE_UNSUPPORTED;
	if (OidIsValid(collation) ? !get_collation_isdeterministic(collation)
							  : type_is_collatable(left))
		return BF_SOURCE_UNSUPPORTED;
	return BfSourceOf(value_on_left ? left : right);
}

/* Does the condition compare this column of the index with a value or an array of them? */
static bool
MatchCondition(PlannerInfo *root, const Path *scan, IndexOptInfo *index, int column,
			   const RestrictInfo *condition, ColumnMatch *match)
{
	Node *clause = (Node *) condition->clause;
	Oid opno;
	Oid collation;
	List *operands;
	bool value_on_left;

	match->condition = condition;
	match->is_array = IsA(clause, ScalarArrayOpExpr);
	if (match->is_array && castNode(ScalarArrayOpExpr, clause)->useOr)
	{
		opno = castNode(ScalarArrayOpExpr, clause)->opno;
		operands = castNode(ScalarArrayOpExpr, clause)->args;
	}
	else if (IsA(clause, OpExpr) && list_length(castNode(OpExpr, clause)->args) == 2)
	{
		opno = castNode(OpExpr, clause)->opno;
		operands = castNode(OpExpr, clause)->args;
	}
	else
		return false;
	collation = exprInputCollation(clause);

	value_on_left = !match_index_to_operand(linitial(operands), column, index);
	if (value_on_left &&
		(match->is_array || !match_index_to_operand(lsecond(operands), column, index)))
		return false;

	match->value = value_on_left ? linitial(operands) : lsecond(operands);
	match->source = SourceForEquality(
		opno, collation, value_on_left,
		BfClassOf(BfSourceOf(
			exprType((Node *) list_nth_node(TargetEntry, index->indextlist, column)->expr))));
	return match->source != BF_SOURCE_UNSUPPORTED &&
		   CanEvaluateFirst(root, scan, condition, match->value);
}

/* Prefers a single value to an array. */
static bool
MatchColumn(PlannerInfo *root, const Path *scan, IndexOptInfo *index, int column, List *clauses,
			ColumnMatch *best)
{
	bool found = false;
	ListCell *cell;

	foreach (cell, clauses)
	{
		ColumnMatch match;

		if (!MatchCondition(root, scan, index, column, lfirst_node(RestrictInfo, cell), &match))
			continue;
		*best = match;
		found = true;
		if (!match.is_array)
			break;
	}
	return found;
}

/* Appends the ID of each PARAM_EXEC to an integer list. */
static bool
CollectExecutorParameters(Node *node, void *ids)
{
	if (node == NULL)
		return false;
	if (IsA(node, Param) && castNode(Param, node)->paramkind == PARAM_EXEC)
		*(List **) ids = lappend_int(*(List **) ids, castNode(Param, node)->paramid);
	return expression_tree_walker(node, CollectExecutorParameters, ids);
}

/* An index scan pays for each key of its own array, but a scan that only tests one hardly does. */
static int
MostKeysWorthProbing(const Path *scan, const ColumnMatch *array)
{
	if (IsIndexCondition(scan, array->condition))
		return INT_MAX;
	return (int) Min(FEW_KEYS + scan->total_cost, INT_MAX);
}

/* Appends the value unless an equal one is there, so that two filters evaluate it once. */
static int
PositionOf(Node *value, List **values)
{
	ListCell *cell;

	foreach (cell, *values)
		if (equal(lfirst(cell), value))
			return foreach_current_index(cell);
	*values = lappend(*values, value);
	return list_length(*values) - 1;
}

static BfTiming
TimingOf(Node *values, const List *parameters)
{
	/* A nested loop's columns become parameters only after we have described the check. */
	if (contain_var_clause(values))
		return BF_VALUES_BY_OUTER_ROW;
	if (parameters != NIL || MayFail(values, NULL) || contain_mutable_functions(values))
		return BF_VALUES_BY_PARAMETERS;
	return BF_VALUES_EARLY;
}

/* The check for one live filter, or NIL.  Every column needs a value, and at most one an array. */
static List *
MatchFilter(PlannerInfo *root, const Path *scan, IndexOptInfo *index, List *clauses, List **values)
{
	ColumnMatch matches[INDEX_MAX_KEYS];
	int array_column = -1;
	List *own_values = NIL;
	List *parameters = NIL;
	List *check;

	for (int i = 0; i < index->ncolumns; i++)
	{
		if (!MatchColumn(root, scan, index, i, clauses, &matches[i]) ||
			(matches[i].is_array && array_column >= 0))
			return NIL;
		if (matches[i].is_array)
			array_column = i;
		own_values = lappend(own_values, matches[i].value);
	}
	CollectExecutorParameters((Node *) own_values, &parameters);

	check =
		list_make5_int((int) index->indexoid, index->ncolumns, array_column,
					   array_column < 0 ? 0 : MostKeysWorthProbing(scan, &matches[array_column]),
					   TimingOf((Node *) own_values, parameters));
	for (int i = 0; i < index->ncolumns; i++)
	{
		check = lappend_int(check, matches[i].source);
		check = lappend_int(check, PositionOf(matches[i].value, values));
	}
	return list_concat(check, parameters);
}

/* The checks that these RestrictInfos of a scan allow.  Adds their values to *values. */
List *
BfMatchLiveFilters(PlannerInfo *root, const Path *scan, List *clauses, List **values)
{
	List *checks = NIL;
	ListCell *cell;

	foreach (cell, scan->parent->indexlist)
	{
		IndexOptInfo *index = lfirst_node(IndexOptInfo, cell);
		List *check;

		if (!IsLiveFilter(index) || (index->indpred != NIL && !index->predOK))
			continue;
		check = MatchFilter(root, scan, index, clauses, values);
		if (check != NIL)
			checks = lappend(checks, check);
	}
	return checks;
}
