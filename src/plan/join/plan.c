/*
 * plan.c
 *	  Gives the hash joins of a finished plan their filters.
 *
 * This runs after set_plan_references(), so a filter cannot change the choice of plan, and
 * Vars name the columns of a node's inputs.
 */
#include "plan/join/join.h"

#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

/* Scans that cost less than this many rows cannot repay the set-up. */
#define MIN_OUTER_ROWS 2000

/* For each so many instructions that an inner key takes to hash, we ask for one more outer row. */
#define HASH_COST_PER_OUTER_ROW 100.0

/* The key expressions of one side of a join, and their description: see join.h. */
typedef struct Side
{
	List *keys;
	List *description;
	int hash_cost; /* kept for the inner side only */
} Side;

static void
AddColumn(Side *side, Expr *key, Oid function, Oid collation, bool needs_function)
{
	side->keys = lappend(side->keys, key);
	side->description =
		list_concat(side->description,
					list_make4_oid(exprType((Node *) key), function, collation, needs_function));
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
	if (!op_strict(equality) || !BfKeyIsCheap(inner_key) ||
		!get_op_hash_functions(equality, &outer_function, &inner_function))
		return false;
	BfInitEqualityHash(&outer_hash, exprType((Node *) outer_key), outer_function, collation,
					   CurrentMemoryContext);
	BfInitEqualityHash(&inner_hash, exprType((Node *) inner_key), inner_function, collation,
					   CurrentMemoryContext);
	needs_function = !BfEqualityHashesAgree(&outer_hash, &inner_hash);
	AddColumn(outer, outer_key, outer_function, collation, needs_function);
	AddColumn(inner, inner_key, inner_function, collation, needs_function);
	inner->hash_cost += BfHashCost(&inner_hash, exprType((Node *) inner_key));
	return true;
}

/* Collecting an inner key with a fast hash costs about as much as scanning an outer row. */
static bool
IsWorthFiltering(HashJoin *join, List *keys, bool whole, int hash_cost)
{
	double rows = innerPlan(join)->plan_rows * (1 + hash_cost / HASH_COST_PER_OUTER_ROW);

	return BfCostOfScansReached(join, keys, whole) >= Max(MIN_OUTER_ROWS, rows) * cpu_tuple_cost;
}

/* Tries a filter on the whole key.  On failure the two sides hold nothing of use. */
static bool
ChooseAllKeys(HashJoin *join, Side *outer, Side *inner)
{
	if (!IsWorthFiltering(join, join->hashkeys, true, 0))
		return false;
	for (int nth = 0; nth < list_length(join->hashkeys); nth++)
		if (!AddPair(join, nth, outer, inner))
			return false;
	return IsWorthFiltering(join, join->hashkeys, true, inner->hash_cost);
}

/*
 * Tries a filter on part of the key, for outer keys that come from several tables.  The join
 * evaluates no key after a row's first NULL, and we cannot tell where that is without the
 * other keys.  So we take only keys that cannot raise an error.
 */
static bool
ChooseSomeKeys(HashJoin *join, Side *outer, Side *inner)
{
	const List *inner_keys = castNode(Hash, innerPlan(join))->hashkeys;

	*outer = *inner = (Side){0};
	if (list_length(inner_keys) == 1)
		return false;
	for (int nth = 0; nth < list_length(inner_keys); nth++)
		if (BfKeyCannotFail(list_nth(inner_keys, nth)) &&
			IsWorthFiltering(join, list_make1(list_nth(join->hashkeys, nth)), false, 0))
			AddPair(join, nth, outer, inner);
	return outer->keys != NIL && IsWorthFiltering(join, outer->keys, false, inner->hash_cost);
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

/* Puts a Bloom Build between a Hash and its input. */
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
	build->custom_private = inner->description;
	build->methods = &bf_build_methods;
	outerPlan(hash) = plan;
}

/* Only in these may we drop such a row early.  A type that a later server adds is left alone. */
static bool
IgnoresUnmatchedOuterRows(JoinType type)
{
	return type == JOIN_INNER || type == JOIN_SEMI || type == JOIN_RIGHT || IsRightSemiOrAnti(type);
}

/* Gives one join its filter, if that is safe and some scan below is large enough to gain. */
static void
AddFilter(HashJoin *join, PlannedStmt *statement, PlannerGlobal *global)
{
	Side outer = {0};
	Side inner = {0};
	Oid param_id = list_length(statement->paramExecTypes);
	bool whole;

	if (!IgnoresUnmatchedOuterRows(join->join.jointype))
		return;
	whole = ChooseAllKeys(join, &outer, &inner);
	if (!whole && !ChooseSomeKeys(join, &outer, &inner))
		return;

	statement->paramExecTypes = lappend_oid(statement->paramExecTypes, INTERNALOID);
	inner.description = lcons_oid(param_id, inner.description);
	AddBuild(innerPlan(join), &inner, global);
	BfPushFilter(join, outer.keys, whole, lcons_oid(param_id, outer.description));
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
