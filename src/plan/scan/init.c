/*
 * init.c
 *	  What this feature does when the library is loaded: its settings and its hooks.
 */
#include "plan/scan/init.h"

#include "plan/scan/scan.h"

#include "executor/executor.h"
#include "optimizer/paths.h"
#include "optimizer/planner.h"

#include "plan/join/build.h"

/* What the query levels of one statement have shown. */
typedef struct Planning
{
	PlannerGlobal *global; /* NULL until the top level is planned */
	bool in_doubt;
} Planning;

bool bf_enable_scan = true;
bool bf_enable_join_filter = false;

/* NULL unless the statement being planned may get join filters. */
static Planning *current_planning;

static set_rel_pathlist_hook_type previous_table_paths_hook;
static create_upper_paths_hook_type previous_upper_paths_hook;
static planner_hook_type previous_planner;
static ExecutorStart_hook_type previous_executor_start;

static void
AddTablePaths(PlannerInfo *root, RelOptInfo *table, Index index, RangeTblEntry *entry)
{
	/* First, so that a hook that replaces or forbids a table's scans has the last word. */
	if (bf_enable_scan)
		BfOfferScansForJoins(root, table, entry);
	if (previous_table_paths_hook)
		previous_table_paths_hook(root, table, index, entry);
}

static void
FinishLevel(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
			void *extra)
{
	if (previous_upper_paths_hook)
		previous_upper_paths_hook(root, stage, input, output, extra);
	if (stage != UPPERREL_FINAL)
		return;

	if (bf_enable_scan)
		BfPlanFilteredScans(root, output);
	if (current_planning && !current_planning->in_doubt)
	{
		current_planning->in_doubt = BfRulesOutJoinFilters(root);
		if (root->parent_root == NULL)
			current_planning->global = root->glob;
	}
}

static PlannedStmt *
PlanStatement(Query *query, const char *text, int options, ParamListInfo parameters)
{
	Planning *outer_planning = current_planning;
	Planning planning = {NULL, false};
	PlannedStmt *statement;

	/* Planning can call a function that plans statements of its own. */
	current_planning = bf_enable_join_filter ? &planning : NULL;
	PG_TRY();
	{
		statement = (previous_planner ? previous_planner : standard_planner)(query, text, options,
																			 parameters);
	}
	PG_FINALLY();
	{
		current_planning = outer_planning;
	}
	PG_END_TRY();

	/* Another hook may return a plan that is not the one whose levels we saw. */
	if (planning.global && !planning.in_doubt && planning.global->finalrtable == statement->rtable)
		BfPlanJoinFilters(statement, planning.global);
	return statement;
}

static void
StartExecutor(QueryDesc *query, int eflags)
{
	uint64 builds_before = bf_builds_begun;

	(previous_executor_start ? previous_executor_start : standard_ExecutorStart)(query, eflags);
	if (bf_builds_begun != builds_before && bf_enable_join_filter)
		BfConnectBuilds(query->planstate);
}

void
BfInitScan(void)
{
	/* The library can be loaded in the middle of a parallel query, and must keep an earlier SET. */
	const int flags = GUC_EXPLAIN | GUC_ALLOW_IN_PARALLEL;

	DefineCustomBoolVariable("bloomfilter.enable_scan",
							 "Lets a sequential scan test a page's keys against a filter together.",
							 NULL, &bf_enable_scan, true, PGC_USERSET, flags, NULL, NULL, NULL);
	DefineCustomBoolVariable(
		"bloomfilter.enable_join_filter",
		"Lets hash joins drop outer rows early, with a filter of the inner keys.", NULL,
		&bf_enable_join_filter, false, PGC_USERSET, flags, NULL, NULL, NULL);
	RegisterCustomScanMethods(&bf_scan_methods);
	RegisterCustomScanMethods(&bf_build_methods);

	previous_table_paths_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = AddTablePaths;
	previous_upper_paths_hook = create_upper_paths_hook;
	create_upper_paths_hook = FinishLevel;
	previous_planner = planner_hook;
	planner_hook = PlanStatement;
	previous_executor_start = ExecutorStart_hook;
	ExecutorStart_hook = StartExecutor;
}
