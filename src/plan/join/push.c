/*
 * push.c
 *	  Follows a join's outer keys down to the scans that their rows come from.
 *
 * We go only through nodes that pass each row on at once or drop it, and that rescan their
 * input whenever they are rescanned.  A node that stores rows (Hash, Sort, Materialize)
 * could keep them past a change of the filter, and one that counts them (Limit, Agg,
 * WindowAgg) would count wrongly.
 */
#include "plan/join/join.h"

#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "plan/paths.h"
#include "plan/scan/scan.h"

/* In calls of an operator.  A function in SQL or PL/pgSQL counts 100 unless declared otherwise. */
#define MAX_KEY_COST 10

typedef struct Push
{
	List *description; /* NIL to add up the cost and change nothing */
	Cost reached;
} Push;

/* Is it safe to evaluate for a row that the query would not have evaluated it for? */
bool
BfKeyCannotFail(const Expr *key)
{
	const FuncExpr *call = (const FuncExpr *) key;

	if (IsA(key, RelabelType))
		return BfKeyCannotFail(((const RelabelType *) key)->arg);

	/* A leakproof function raises no error about its argument.  Widening casts are such. */
	if (IsA(key, FuncExpr))
		return list_length(call->args) == 1 && get_func_leakproof(call->funcid) &&
			   BfKeyCannotFail(linitial(call->args));
	return IsA(key, Var) || IsA(key, Const);
}

/* Is it cheap enough to evaluate twice, once for the filter and once for the join? */
bool
BfKeyIsCheap(Expr *key)
{
	QualCost cost;

	if (IsA(key, Var))
		return true;
	if (contain_subplans((Node *) key))
		return false;
	cost_qual_eval_node(&cost, (Node *) key, NULL);
	return cost.per_tuple <= MAX_KEY_COST * cpu_operator_cost;
}

/* Does it need more than single columns of a node's outer input? */
static bool
NeedsOtherInput(Node *node, void *unused)
{
	if (node == NULL)
		return false;
	if (IsA(node, Var))
		return ((Var *) node)->varno == INNER_VAR || ((Var *) node)->varattno <= 0;
	return expression_tree_walker(node, NeedsOtherInput, NULL);
}

/* Puts the expression of the target list in place of each Var that names it. */
static Node *
ReplaceColumns(Node *node, void *target_list)
{
	if (node == NULL)
		return NULL;
	if (IsA(node, Var))
		return (Node *) copyObject(
			list_nth_node(TargetEntry, target_list, ((Var *) node)->varattno - 1)->expr);
	return expression_tree_mutator(node, ReplaceColumns, target_list);
}

/* From expressions over a node's output to expressions over its input. */
static List *
KeysInside(const Plan *plan, List *keys)
{
	return (List *) ReplaceColumns((Node *) keys, plan->targetlist);
}

static bool
IsCustomScan(const Plan *plan, const char *name)
{
	return IsA(plan, CustomScan) &&
		   strcmp(((const CustomScan *) plan)->methods->CustomName, name) == 0;
}

/* Takes a Seq Scan, or a Bloom Scan that has other filters already. */
static CustomScan *
AsBloomScan(Plan *plan)
{
	CustomScan *scan;

	if (IsA(plan, CustomScan))
		return (CustomScan *) plan;
	scan = makeNode(CustomScan);
	scan->scan = *(Scan *) plan;
	scan->scan.plan.type = T_CustomScan;
	scan->scan.plan.qual = NIL;
	scan->custom_exprs = list_make1(plan->qual);
	scan->custom_relids = bms_make_singleton((int) scan->scan.scanrelid);
	scan->methods = &bf_scan_methods;
	return scan;
}

/* Adds the filter to a scan, or only counts its cost.  The keys are over the table's columns. */
static void
PushIntoScan(Plan **place, List *keys, bool all_rows_arrive, Push *push)
{
	CustomScan *scan;
	ListCell *cell;

	foreach (cell, keys)
		if (!BfKeyIsCheap(lfirst(cell)) || !(all_rows_arrive || BfKeyCannotFail(lfirst(cell))))
			return;
	push->reached += (*place)->total_cost - (*place)->startup_cost;
	if (push->description == NIL)
		return;

	scan = AsBloomScan(*place);
	scan->custom_exprs = lappend(scan->custom_exprs, keys);
	scan->custom_private = lappend(scan->custom_private, list_copy(push->description));
	*place = &scan->scan.plan;
}

/* The input whose rows a node streams, if each of its own rows stems from one of them. */
static Plan **
StreamedInput(Plan *plan)
{
	JoinType type;

	switch (nodeTag(plan))
	{
		case T_HashJoin:
		case T_NestLoop:
			/* In the other types, to drop an outer row can make a row of NULLs. */
			type = ((Join *) plan)->jointype;
			return type == JOIN_INNER || type == JOIN_LEFT || type == JOIN_SEMI || type == JOIN_ANTI
					   ? &plan->lefttree
					   : NULL;
		case T_Result:
			return plan->lefttree ? &plan->lefttree : NULL;
		case T_SubqueryScan:
			return &((SubqueryScan *) plan)->subplan;
		default:
			return IsCustomScan(plan, BF_PRESCREEN_NAME)
					   ? (Plan **) &linitial(((CustomScan *) plan)->custom_plans)
					   : NULL;
	}
}

/*
 * "keys" are expressions over the node's output.  "all_rows_arrive" says that the join
 * evaluates them for every row that the node returns, so that we add no error by doing so.
 */
static void
PushInto(Plan **place, List *keys, bool all_rows_arrive, Push *push)
{
	Plan *plan = *place;
	Plan **input = StreamedInput(plan);
	ListCell *cell;

	check_stack_depth();
	if (IsA(plan, SeqScan) || IsCustomScan(plan, BF_SCAN_NAME))
		PushIntoScan(place, KeysInside(plan, keys), all_rows_arrive, push);
	else if (IsA(plan, Append))
	{
		foreach (cell, ((Append *) plan)->appendplans)
			PushInto((Plan **) &lfirst(cell), keys, all_rows_arrive, push);
	}
	else if (input)
	{
		bool drops_rows = IsA(plan, HashJoin) || IsA(plan, NestLoop) || plan->qual != NIL;

		keys = KeysInside(plan, keys);
		if (!NeedsOtherInput((Node *) keys, NULL))
			PushInto(input, keys, all_rows_arrive && !drops_rows, push);
	}
}

/*
 * The planner's cost of the scans that a filter on these keys would reach.  The keys are
 * expressions over the output of the join's outer plan, and "whole" says that they are all of
 * the join's.
 */
Cost
BfCostOfScansReached(HashJoin *join, List *keys, bool whole)
{
	Push push = {NIL, 0};

	PushInto(&outerPlan(join), keys, whole, &push);
	return push.reached;
}

/* Turns the scans that BfCostOfScansReached() counts into Bloom Scans that use the filter. */
void
BfPushFilter(HashJoin *join, List *keys, bool whole, List *description)
{
	Push push = {description, 0};

	PushInto(&outerPlan(join), keys, whole, &push);
}
