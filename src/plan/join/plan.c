/*
 * plan.c
 *	  Gives the hash joins of a finished plan their filters.
 *
 * The plan has been chosen and its references are set, so a filter changes neither.
 */
#include "plan/scan/scan.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "key/key.h"
#include "plan/join/build.h"
#include "plan/join/push.h"

/* Scans that cost less than this many rows cannot repay the set-up. */
#define MIN_OUTER_ROWS 2000

/* One side of a filter. */
typedef struct Side
{
	List *keys;
	List *join_key;
} Side;

static void
AddColumn(Side *side, Expr *key, Oid function, Oid collation, bool needs_function)
{
	side->keys = lappend(side->keys, key);
	side->join_key = list_concat(side->join_key, list_make4_oid(exprType((Node *) key), function,
																collation, needs_function));
}

/* Adds the join's nth pair of keys, if the two sides can be hashed alike. */
static bool
AddPair(const HashJoin *join, int nth, Side *outer, Side *inner)
{
	Expr *outer_key = list_nth(join->hashkeys, nth);
	Expr *inner_key = list_nth(castNode(Hash, innerPlan(join))->hashkeys, nth);
	Oid equality = list_nth_oid(join->hashoperators, nth);
	Oid collation = list_nth_oid(join->hashcollations, nth);
	RegProcedure outer_function;
	RegProcedure inner_function;
	BfEqualityHash outer_hash;
	BfEqualityHash inner_hash;
	bool needs_function;

	/* An operator that is not strict could match NULLs. */
	if (!op_strict(equality) || !BfIsCheap(inner_key) ||
		!get_op_hash_functions(equality, &outer_function, &inner_function))
		return false;
	BfInitEqualityHash(&outer_hash, exprType((Node *) outer_key), outer_function, collation,
					   CurrentMemoryContext);
	BfInitEqualityHash(&inner_hash, exprType((Node *) inner_key), inner_function, collation,
					   CurrentMemoryContext);
	needs_function = !BfEqualityHashesAgree(&outer_hash, &inner_hash);
	AddColumn(outer, outer_key, outer_function, collation, needs_function);
	AddColumn(inner, inner_key, inner_function, collation, needs_function);
	return true;
}

/* To collect an inner key costs about as much as to scan an outer row. */
static bool
IsWorthFiltering(HashJoin *join, List *keys, bool whole)
{
	return BfCostOfScansReached(join, keys, whole) >=
		   Max(MIN_OUTER_ROWS, innerPlan(join)->plan_rows) * cpu_tuple_cost;
}

static bool
ChooseAllKeys(HashJoin *join, Side *outer, Side *inner)
{
	if (!IsWorthFiltering(join, join->hashkeys, true))
		return false;
	for (int nth = 0; nth < list_length(join->hashkeys); nth++)
		if (!AddPair(join, nth, outer, inner))
			return false;
	return true;
}

/*
 * For outer keys that come from several tables.  The join stops at a row's first
 * NULL key, so without all of them we cannot tell which it would have worked out.
 */
static bool
ChooseSomeKeys(HashJoin *join, Side *outer, Side *inner)
{
	const List *inner_keys = castNode(Hash, innerPlan(join))->hashkeys;

	*outer = *inner = (Side){NIL, NIL};
	if (list_length(inner_keys) == 1)
		return false;
	for (int nth = 0; nth < list_length(inner_keys); nth++)
		if (BfCannotFail(list_nth(inner_keys, nth)) &&
			IsWorthFiltering(join, list_make1(list_nth(join->hashkeys, nth)), false))
			AddPair(join, nth, outer, inner);
	return outer->keys != NIL && IsWorthFiltering(join, outer->keys, false);
}

/* A target list that hands on each column of the input, which it names by "varno". */
static List *
SameColumns(const Plan *input, int varno)
{
	List *columns = NIL;
	ListCell *cell;

	foreach (cell, input->targetlist)
	{
		TargetEntry *column = lfirst_node(TargetEntry, cell);

		columns = lappend(columns, makeTargetEntry((Expr *) makeVarFromTargetEntry(varno, column),
												   column->resno, NULL, false));
	}
	return columns;
}

static void
AddBuild(Plan *hash, const Side *inner, PlannerGlobal *global)
{
	Plan *input = outerPlan(hash);
	CustomScan *build = makeNode(CustomScan);
	Plan *plan = &build->scan.plan;

	/* The parameters that it depends on, and whether it is parallel, are those of the Hash. */
	*plan = *hash;
	plan->type = T_CustomScan;
	plan->plan_node_id = global->lastPlanNodeId++;
	plan->startup_cost = input->startup_cost;
	plan->initPlan = NIL;
	plan->targetlist = SameColumns(input, INDEX_VAR);
	build->custom_scan_tlist = SameColumns(input, OUTER_VAR);
	build->custom_exprs = copyObject(inner->keys);
	build->custom_private = inner->join_key;
	build->methods = &bf_build_methods;
	outerPlan(hash) = plan;
}

static void
AddFilter(HashJoin *join, PlannedStmt *statement, PlannerGlobal *global)
{
	JoinType type = join->join.jointype;
	Side outer = {NIL, NIL};
	Side inner = {NIL, NIL};
	Oid meeting_place = list_length(statement->paramExecTypes);
	bool whole;

	/* These return the outer rows that have no match. */
	if (type == JOIN_LEFT || type == JOIN_FULL || type == JOIN_ANTI)
		return;
	whole = ChooseAllKeys(join, &outer, &inner);
	if (!whole && !ChooseSomeKeys(join, &outer, &inner))
		return;

	statement->paramExecTypes = lappend_oid(statement->paramExecTypes, INTERNALOID);
	inner.join_key = lcons_oid(meeting_place, inner.join_key);
	AddBuild(innerPlan(join), &inner, global);
	BfPushFilter(join, outer.keys, whole, lcons_oid(meeting_place, outer.join_key));
}

/* Lower joins come first, and so do their filters.  Other extensions' nodes are not entered. */
static void
AddFiltersIn(Plan *plan, PlannedStmt *statement, PlannerGlobal *global)
{
	List *inputs = NIL;
	ListCell *cell;

	if (plan == NULL || IsA(plan, CustomScan) || IsA(plan, ForeignScan))
		return;
	check_stack_depth();

	if (IsA(plan, Append))
		inputs = ((Append *) plan)->appendplans;
	else if (IsA(plan, MergeAppend))
		inputs = ((MergeAppend *) plan)->mergeplans;
	else if (IsA(plan, SubqueryScan))
		AddFiltersIn(((SubqueryScan *) plan)->subplan, statement, global);
	foreach (cell, inputs)
		AddFiltersIn(lfirst(cell), statement, global);
	AddFiltersIn(outerPlan(plan), statement, global);
	AddFiltersIn(innerPlan(plan), statement, global);

	if (IsA(plan, HashJoin))
		AddFilter((HashJoin *) plan, statement, global);
}

void
BfPlanJoinFilters(PlannedStmt *statement, PlannerGlobal *global)
{
	ListCell *cell;

	AddFiltersIn(statement->planTree, statement, global);
	foreach (cell, statement->subplans)
		AddFiltersIn(lfirst(cell), statement, global);
}
