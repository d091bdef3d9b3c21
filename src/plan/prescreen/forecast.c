/*
 * forecast.c
 *	  Withholds JIT and parallel workers where only skipped scans called for them.
 *
 * The server decides on both from the plan's cost, which takes every scan to run, and
 * either takes a hundred times as long as a skipped scan.  So before such a plan starts we
 * ask its filters, and decide again from the cost that is left.  A wrong forecast costs
 * only time, since the nodes ask again for themselves.
 */
#include "plan/prescreen/prescreen.h"

#include "access/parallel.h"
#include "executor/executor.h"
#include "jit/jit.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "parser/parsetree.h"

typedef struct Forecast
{
	const QueryDesc *query;
	ExprContext *context;   /* of an EState of its own, made when first needed */
	double *subplan_shares; /* by plan_id - 1 */
	List *idle_gathers;     /* of Plan */
} Forecast;

/* ExecGather() and ExecGatherMerge() are static, so we take their addresses from a node. */
static ExecProcNodeMtd run_gather;
static ExecProcNodeMtd run_gather_merge;

/* Asks a prescreen's filters before its node exists.  Takes the locks in the node's order. */
static bool
WillBeSkipped(Forecast *forecast, const CustomScan *plan)
{
	const QueryDesc *query = forecast->query;
	MemoryContext caller;
	BfChecks *checks;
	bool absent;

	if (forecast->context == NULL)
	{
		EState *estate = CreateExecutorState();

		estate->es_snapshot = query->snapshot;
		estate->es_param_list_info = query->params;
		forecast->context = CreateExprContext(estate);
	}
	caller = MemoryContextSwitchTo(forecast->context->ecxt_per_query_memory);
	BfCloseIndexes(BfOpenIndexesOf(
		linitial(plan->custom_plans),
		rt_fetch(plan->scan.scanrelid, query->plannedstmt->rtable)->rellockmode, NIL));
	checks = BfBeginChecks(plan->custom_private,
						   BfBeginValues(plan->custom_exprs, forecast->context), forecast->context);
	absent = BfRunChecks(checks, BF_FOR_FORECAST) == BF_ABSENT;
	BfEndChecks(checks);
	MemoryContextSwitchTo(caller);
	return absent;
}

/* The inputs of a node other than lefttree, righttree and SubqueryScan.subplan. */
static List *
BranchesOf(const Plan *plan)
{
	if (IsA(plan, Append))
		return ((const Append *) plan)->appendplans;
	if (IsA(plan, MergeAppend))
		return ((const MergeAppend *) plan)->mergeplans;
	return IsA(plan, CustomScan) ? ((const CustomScan *) plan)->custom_plans : NIL;
}

typedef struct Costs
{
	Cost planned;
	Cost left;
} Costs;

static double ShareLeft(Forecast *forecast, Plan *plan);

/* Adds an input's cost, as planned and as left after the skipped scans.  It may be NULL. */
static void
AddInput(Forecast *forecast, Plan *input, Costs *costs)
{
	if (input == NULL)
		return;
	costs->planned += input->total_cost;
	costs->left += input->total_cost * ShareLeft(forecast, input);
}

static double
ShareOf(Costs costs)
{
	return costs.planned > 0 ? costs.left / costs.planned : 1;
}

/* How much of a plan's cost is left, taking a node's own work to shrink with that of its inputs. */
static double
ShareLeft(Forecast *forecast, Plan *plan)
{
	Costs inputs = {0};
	Costs whole = {0};
	Cost own;
	ListCell *cell;

	check_stack_depth();
	if (IsA(plan, CustomScan) && ((CustomScan *) plan)->methods == &bf_prescreen_methods &&
		WillBeSkipped(forecast, (CustomScan *) plan))
		return 0;

	AddInput(forecast, plan->lefttree, &inputs);
	AddInput(forecast, plan->righttree, &inputs);
	if (IsA(plan, SubqueryScan))
		AddInput(forecast, ((SubqueryScan *) plan)->subplan, &inputs);
	foreach (cell, BranchesOf(plan))
		AddInput(forecast, lfirst(cell), &inputs);

	if ((IsA(plan, Gather) || IsA(plan, GatherMerge)) && inputs.left < inputs.planned &&
		inputs.left <= parallel_setup_cost)
		forecast->idle_gathers = lappend(forecast->idle_gathers, plan);

	foreach (cell, plan->initPlan)
	{
		const SubPlan *subplan = lfirst_node(SubPlan, cell);
		Cost cost = subplan->startup_cost + subplan->per_call_cost;

		whole.planned += cost;
		whole.left += cost * forecast->subplan_shares[subplan->plan_id - 1];
	}
	own = Max(plan->total_cost - whole.planned, 0);
	whole.planned += own;
	whole.left += own * ShareOf(inputs);
	return ShareOf(whole);
}

/* The share of the whole statement's cost that is left.  Also lists the idle Gathers. */
static double
ShareOfQueryLeft(Forecast *forecast)
{
	const PlannedStmt *statement = forecast->query->plannedstmt;
	double share;
	ListCell *cell;

	/* A subplan comes after those that it uses. */
	forecast->subplan_shares = palloc0(list_length(statement->subplans) * sizeof(double));
	foreach (cell, statement->subplans)
		if (lfirst(cell))
			forecast->subplan_shares[foreach_current_index(cell)] =
				ShareLeft(forecast, lfirst(cell));
	share = ShareLeft(forecast, statement->planTree);

	pfree(forecast->subplan_shares);
	if (forecast->context)
		FreeExecutorState(forecast->context->ecxt_estate);
	return share;
}

/* Drops the flags that standard_planner() would not have set at this cost. */
static int
JitFlagsFor(Cost cost, int flags)
{
	if (cost <= jit_optimize_above_cost)
		flags &= ~PGJIT_OPT3;
	if (cost <= jit_inline_above_cost)
		flags &= ~PGJIT_INLINE;
	return cost <= jit_above_cost ? PGJIT_NONE : flags;
}

/* ExecGather() launches no workers outside parallel mode, and runs its input by itself. */
static TupleTableSlot *
GatherAlone(PlanState *node)
{
	EState *estate = node->state;
	bool parallel = estate->es_use_parallel_mode;
	TupleTableSlot *row;

	estate->es_use_parallel_mode = false;
	row = IsA(node, GatherState) ? run_gather(node) : run_gather_merge(node);
	estate->es_use_parallel_mode = parallel;
	return row;
}

/* Makes each idle Gather run through GatherAlone(). */
static bool
WithholdWorkers(PlanState *node, void *idle_gathers)
{
	/* A subplan can be reached twice. */
	if (list_member_ptr(idle_gathers, node->plan) && node->ExecProcNodeReal != GatherAlone)
	{
		*(IsA(node, GatherState) ? &run_gather : &run_gather_merge) = node->ExecProcNodeReal;
		ExecSetExecProcNode(node, GatherAlone);
	}
	return planstate_tree_walker(node, WithholdWorkers, idle_gathers);
}

/* Calls "start", which is the rest of ExecutorStart(), with or without a forecast. */
void
BfStartWithForecast(QueryDesc *query, int eflags, ExecutorStart_hook_type start)
{
	PlannedStmt *statement = query->plannedstmt;
	const int planned_flags = statement->jitFlags;
	Forecast forecast = {.query = query};
	double share;

	if ((planned_flags == PGJIT_NONE && !statement->parallelModeNeeded) || !bf_enable_prescreen ||
		(eflags & EXEC_FLAG_EXPLAIN_ONLY) || IsParallelWorker())
	{
		start(query, eflags);
		return;
	}
	share = ShareOfQueryLeft(&forecast);

	/* The executor takes its copy of the flags as it starts, and the plan may be a cached one. */
	if (share < 1)
		statement->jitFlags = JitFlagsFor(share * statement->planTree->total_cost, planned_flags);
	PG_TRY();
	{
		start(query, eflags);
	}
	PG_FINALLY();
	{
		statement->jitFlags = planned_flags;
	}
	PG_END_TRY();

	if (forecast.idle_gathers != NIL)
		WithholdWorkers(query->planstate, forecast.idle_gathers);
	list_free(forecast.idle_gathers);
}
