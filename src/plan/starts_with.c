/*
 * starts_with.c
 *	  Lets a bloommap with text_like_ops serve starts_with().
 *
 * The planner matches a function call with an index only through the function's support function,
 * and match_pattern_prefix() knows only the server's own operator families.  But starts_with() is
 * the function of the operator ^@, so we write the call as that and have the paths made again.
 */
#include "plan/plan.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/paths.h"
#include "optimizer/restrictinfo.h"
#include "utils/fmgroids.h"
#include "utils/lsyscache.h"

#include "catalog/catalog.h"

/* The operator ^@, which has no macro before PostgreSQL 15. */
#define PREFIX_OPERATOR 3877

/* Whether the expression is a column of a bloommap whose operator class has ^@. */
static bool
HasPrefixIndex(const RelOptInfo *table, Node *expression)
{
	ListCell *cell;

	foreach (cell, table->indexlist)
	{
		IndexOptInfo *index = lfirst(cell);

		for (int i = 0; i < index->nkeycolumns; i++)
			if (BfIsMethod(index->relam, BF_METHOD_MAP) &&
				op_in_opfamily(PREFIX_OPERATOR, index->opfamily[i]) &&
				match_index_to_operand(expression, i, index))
				return true;
	}
	return false;
}

/* Rewrites a condition in place, with those under its ANDs and ORs.  True if it changed any. */
static bool
Rewrite(PlannerInfo *root, const RelOptInfo *table, Node *node)
{
	RestrictInfo *condition = (RestrictInfo *) node;
	const FuncExpr *call;
	OpExpr *operation;
	bool changed = false;
	ListCell *cell;

	if (IsA(node, BoolExpr))
	{
		foreach (cell, ((BoolExpr *) node)->args)
			changed |= Rewrite(root, table, lfirst(cell));
		return changed;
	}

	/* In "orclause" each arm has a RestrictInfo of its own, and those are matched with indexes. */
	if (restriction_is_or_clause(castNode(RestrictInfo, node)))
		return Rewrite(root, table, (Node *) condition->orclause);

	call = (const FuncExpr *) condition->clause;
	if (!IsA(call, FuncExpr) || call->funcid != F_STARTS_WITH ||
		!HasPrefixIndex(table, linitial(call->args)))
		return false;
	operation = (OpExpr *) make_opclause(PREFIX_OPERATOR, BOOLOID, false, linitial(call->args),
										 lsecond(call->args), InvalidOid, call->inputcollid);
	operation->opfuncid = F_STARTS_WITH;
	condition->clause = (Expr *) operation;
	condition->left_relids = pull_varnos(root, linitial(call->args));
	condition->right_relids = pull_varnos(root, lsecond(call->args));

	/* Before PostgreSQL 15 only the operator has an estimator, so drop the cached guess. */
	condition->norm_selec = condition->outer_selec = -1;
	return true;
}

/* For set_rel_pathlist_hook, which runs just after the server has made the table's paths. */
void
BfOfferPrefixScans(PlannerInfo *root, RelOptInfo *table, const RangeTblEntry *entry)
{
	bool changed = false;
	ListCell *cell;

	if (table->indexlist == NIL || entry->inh || entry->tablesample != NULL || IS_DUMMY_REL(table))
		return;
	foreach (cell, table->baserestrictinfo)
		changed |= Rewrite(root, table, lfirst(cell));
	foreach (cell, table->joininfo)
		changed |= Rewrite(root, table, lfirst(cell));
	if (changed)
		create_index_paths(root, table);
}
