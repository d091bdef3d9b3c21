/*
 * other_hook.c
 *	  Another extension that uses the same hooks as this one, and says when it is called.
 */
#include "postgres.h"

#include "executor/executor.h"
#include "fmgr.h"
#include "optimizer/paths.h"
#include "optimizer/planner.h"

PG_MODULE_MAGIC;

void _PG_init(void);

static set_rel_pathlist_hook_type previous_table_paths;
static create_upper_paths_hook_type previous_upper_paths;
static planner_hook_type previous_planner;
static ExecutorStart_hook_type previous_executor_start;

static void
AnnounceTablePaths(PlannerInfo *root, RelOptInfo *table, Index index, RangeTblEntry *entry)
{
	if (previous_table_paths)
		previous_table_paths(root, table, index, entry);
	elog(NOTICE, "the other set_rel_pathlist_hook ran");
}

static void
AnnounceUpperPaths(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input,
				   RelOptInfo *output, void *extra)
{
	if (previous_upper_paths)
		previous_upper_paths(root, stage, input, output, extra);
	if (stage == UPPERREL_FINAL)
		elog(NOTICE, "the other create_upper_paths_hook ran");
}

static PlannedStmt *
AnnouncePlanner(Query *query, const char *text, int options, ParamListInfo parameters)
{
	elog(NOTICE, "the other planner_hook ran");
	return (previous_planner ? previous_planner : standard_planner)(query, text, options,
																	parameters);
}

static void
AnnounceExecutorStart(QueryDesc *query, int eflags)
{
	elog(NOTICE, "the other ExecutorStart_hook ran");
	(previous_executor_start ? previous_executor_start : standard_ExecutorStart)(query, eflags);
}

void
_PG_init(void)
{
	previous_table_paths = set_rel_pathlist_hook;
	set_rel_pathlist_hook = AnnounceTablePaths;
	previous_upper_paths = create_upper_paths_hook;
	create_upper_paths_hook = AnnounceUpperPaths;
	previous_planner = planner_hook;
	planner_hook = AnnouncePlanner;
	previous_executor_start = ExecutorStart_hook;
	ExecutorStart_hook = AnnounceExecutorStart;
}
