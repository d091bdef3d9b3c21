/*
 * hazards.c
 *	  Where moving a filter out of an expression would change a query, or its plan for the worse.
 */
#include "plan/hazards.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/relation.h"
#include "access/transam.h"
#include "catalog/pg_language.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "utils/relcache.h"
#include "utils/syscache.h"

bool
BfReadsRows(const Query *query)
{
	ListCell *cell;

	foreach (cell, query->rtable)
		if (lfirst_node(RangeTblEntry, cell)->rtekind != RTE_RESULT &&
			(query->commandType != CMD_INSERT ||
			 foreach_current_index(cell) + 1 != query->resultRelation))
			return true;
	return false;
}

bool
BfIsRepeatingQuery(const PlannerInfo *root)
{
	return root != NULL && root->parse != NULL && root->planner_cxt == CurrentMemoryContext &&
		   root->simple_rel_array == NULL &&
		   (root->parent_root != NULL || BfReadsRows(root->parse));
}

/*
 * InitPlans go to the top level.  While the planner pulls a subquery up to there,
 * it folds the subquery's FROM functions under a stand-in for the top level, whose
 * InitPlans are lost.  It notes lateral references only after all that, and a FROM
 * function that names a column is lateral.
 */
bool
BfMayAddInitPlan(const PlannerInfo *root, bool names_column)
{
	ListCell *cell;

	if (root->parent_root != NULL || root->hasLateralRTEs)
		return true;
	foreach (cell, root->parse->rtable)
	{
		const RangeTblEntry *entry = lfirst(cell);

		if (entry->rtekind == RTE_FUNCTION && (entry->lateral || !names_column))
			return false;
	}
	return true;
}

static bool
IsFunction(Oid function, void *wanted)
{
	return function == *(Oid *) wanted;
}

static bool
HasCall(Node *node, Oid *function)
{
	return node != NULL && (check_functions_in_node(node, IsFunction, function) ||
							expression_tree_walker(node, HasCall, function));
}

/* The planner may put its body, which we do not see, in its place. */
static bool
IsConditionInSql(Oid function, void *context)
{
	HeapTuple tuple;
	bool is;

	if (function < FirstNormalObjectId)
		return false;
	tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(function));
	if (!HeapTupleIsValid(tuple))
		return false;
	is = ((Form_pg_proc) GETSTRUCT(tuple))->prolang == SQLlanguageId &&
		 ((Form_pg_proc) GETSTRUCT(tuple))->prorettype == BOOLOID;
	ReleaseSysCache(tuple);
	return is;
}

static bool
HasGuard(Node *node, Oid *function)
{
	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, HasGuard, function,
								 QTW_IGNORE_RC_SUBQUERIES | QTW_IGNORE_JOINALIASES);
	if ((IsA(node, CaseExpr) || IsA(node, CoalesceExpr)) && HasCall(node, function))
		return true;
	return check_functions_in_node(node, IsConditionInSql, NULL) ||
		   expression_tree_walker(node, HasGuard, function);
}

bool
BfMayBeGuarded(Query *query, Oid function)
{
	return HasGuard((Node *) query, &function);
}

static bool
HasConstant(Node *node, Oid *type)
{
	if (node == NULL)
		return false;
	if (IsA(node, Const))
		return ((Const *) node)->consttype == *type;
	return expression_tree_walker(node, HasConstant, type);
}

bool
BfIndexHasConstant(const Query *query, Oid type)
{
	bool found = false;
	ListCell *cell;
	ListCell *index_cell;

	foreach (cell, query->rtable)
	{
		const RangeTblEntry *entry = lfirst(cell);
		Relation table;

		if (entry->rtekind != RTE_RELATION)
			continue;

		/* The planner is about to take the same locks. */
		table = relation_open(entry->relid, NoLock);
		foreach (index_cell, RelationGetIndexList(table))
		{
			Relation index = index_open(lfirst_oid(index_cell), entry->rellockmode);

			found |= HasConstant((Node *) RelationGetIndexPredicate(index), &type) ||
					 HasConstant((Node *) RelationGetIndexExpressions(index), &type);
			index_close(index, NoLock);
		}
		relation_close(table, NoLock);
	}
	return found;
}
