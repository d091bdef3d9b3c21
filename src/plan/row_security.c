/*
 * row_security.c
 *	  Keeps a partial bloommap from showing hidden rows to a function in its predicate.
 *
 * A scan evaluates the predicate itself, before the executor applies any policy.  The server's
 * own functions are harmless there: they have no side effects, and cannot fail for a row that
 * they accepted when it was inserted.  Any other could tell its caller what it was given.
 */
#include "plan/plan.h"

#include "access/transam.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "catalog/catalog.h"

static bool
MayLeak(Oid function, void *unused)
{
	return function >= FirstNormalObjectId && !get_func_leakproof(function);
}

static bool
CallsWhatMayLeak(Node *node, void *unused)
{
	return node != NULL && (check_functions_in_node(node, MayLeak, NULL) ||
							expression_tree_walker(node, CallsWhatMayLeak, NULL));
}

/* A partition has no policies of its own, so this goes by whether any table of the query has. */
void
BfHideLeakyIndexes(const PlannerInfo *root, RelOptInfo *table)
{
	ListCell *cell;

	if (root->qual_security_level == 0)
		return;
	foreach (cell, table->indexlist)
	{
		const IndexOptInfo *index = lfirst(cell);

		if (CallsWhatMayLeak((Node *) index->indpred, NULL) &&
			BfIsMethod(index->relam, BF_METHOD_MAP))
			table->indexlist = foreach_delete_current(table->indexlist, cell);
	}
}
