/*
 * row_security.c
 *	  Keeps a partial bloommap from showing hidden data to a function in its predicate.
 *
 * A scan evaluates the predicate itself, before the executor applies any policy.  The server's
 * own functions are harmless there: they have no side effects, and cannot fail for a row that
 * they accepted when it was inserted.  Any other could tell its caller what it was given.
 */
#include "plan/plan.h"

#include "access/transam.h"
#include "catalog/pg_proc_d.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/acl.h"
#include "utils/lsyscache.h"

#include "catalog/catalog.h"
#include "plan/paths.h"

static bool
MayLeak(Oid function, void *unused)
{
	return function >= FirstNormalObjectId && !get_func_leakproof(function);
}

/* A domain's constraints can call anything. */
static bool
CallsWhatMayLeak(Node *node, void *unused)
{
	return node != NULL &&
		   (IsA(node, CoerceToDomain) || check_functions_in_node(node, MayLeak, NULL) ||
			expression_tree_walker(node, CallsWhatMayLeak, NULL));
}

static bool
IsForbidden(Oid function, void *unused)
{
	return !MayExecute(function, GetUserId());
}

static bool
CallsWhatIsForbidden(Node *node, void *unused)
{
	return node != NULL && (check_functions_in_node(node, IsForbidden, NULL) ||
							expression_tree_walker(node, CallsWhatIsForbidden, NULL));
}

/*
 * predicate_implied_by() proves one of several alternatives and leaves the others out.  Any other
 * call in a predicate is in the query too, whose own privileges then cover it.
 */
static bool
HasAlternatives(Node *node, void *unused)
{
	return node != NULL && (is_orclause(node) || IsA(node, ArrayExpr) ||
							expression_tree_walker(node, HasAlternatives, NULL));
}

static bool
MayEvaluate(PlannerInfo *root, const RelOptInfo *table, Node *predicate)
{
	if (BfHidesRows(root, table->relid))
		return false;
	if (!HasAlternatives(predicate, NULL))
		return true;
	root->glob->dependsOnRole = true;
	return !CallsWhatIsForbidden(predicate, NULL) &&
		   pg_class_aclcheck(root->simple_rte_array[table->relid]->relid, GetUserId(),
							 ACL_SELECT) == ACLCHECK_OK;
}

void
BfHideLeakyIndexes(PlannerInfo *root, RelOptInfo *table)
{
	ListCell *cell;

	foreach (cell, table->indexlist)
	{
		const IndexOptInfo *index = lfirst(cell);

		if (CallsWhatMayLeak((Node *) index->indpred, NULL) &&
			BfIsMethod(index->relam, BF_METHOD_MAP) &&
			!MayEvaluate(root, table, (Node *) index->indpred))
			table->indexlist = foreach_delete_current(table->indexlist, cell);
	}
}
