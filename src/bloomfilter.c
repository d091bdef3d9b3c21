/*
 * bloomfilter.c
 *	  What happens when the library is loaded: its settings and its hooks.
 *
 * Nothing preloads the library.  It can be loaded in the middle of any statement,
 * so the hooks must not assume that they saw that statement begin.
 */
#include "compat.h"

#include "catalog/objectaccess.h"
#include "executor/executor.h"
#include "nodes/extensible.h"
#include "optimizer/paths.h"
#include "optimizer/plancat.h"
#include "optimizer/planner.h"

#include "aggregate/aggregate.h"
#include "catalog/catalog.h"
#include "core/kernel.h"
#include "live/live.h"
#include "map/map.h"
#include "plan/plan.h"
#include "shared/shared.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void);

static planner_hook_type previous_planner;
static get_relation_info_hook_type previous_table_info_hook;
static set_rel_pathlist_hook_type previous_table_paths_hook;
static create_upper_paths_hook_type previous_upper_paths_hook;
static ExecutorStart_hook_type previous_executor_start;
static object_access_hook_type previous_object_access_hook;

/* The query is prepared first, and join filters go into the finished plan. */
static PlannedStmt *
PlanStatement(Query *query, const char *text, int options, ParamListInfo parameters)
{
	planner_hook_type plan = previous_planner ? previous_planner : standard_planner;
	BfJoinPlanning joins;
	PlannedStmt *volatile statement;

	BfPrepareQuery(query);
	BfBeginJoinPlanning(&joins);
	PG_TRY();
	{
		statement = plan(query, text, options, parameters);
	}
	PG_FINALLY();
	{
		BfEndJoinPlanning(&joins);
	}
	PG_END_TRY();
	BfAddJoinFilters(&joins, statement);
	return statement;
}

/* We go last, so as to see the indexes that other hooks have added. */
static void
ReviewIndexes(PlannerInfo *root, Oid table_id, bool is_parent, RelOptInfo *table)
{
	if (previous_table_info_hook)
		previous_table_info_hook(root, table_id, is_parent, table);
	BfHideLeakyIndexes(root, table);
}

/* We go first, so that a hook that replaces or forbids a table's scans has the last word. */
static void
AddTablePaths(PlannerInfo *root, RelOptInfo *table, Index index, RangeTblEntry *entry)
{
	BfOfferPrefixScans(root, table, entry);
	if (bf_enable_scan)
		BfOfferScansForJoins(root, table, entry);
	if (previous_table_paths_hook)
		previous_table_paths_hook(root, table, index, entry);
}

/*
 * Prescreens come before filtered scans.  A prescreen wraps only the server's own scans,
 * whereas a filtered scan can also replace the scan under a prescreen.
 */
static void
FinishQueryLevel(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
				 void *extra)
{
	if (previous_upper_paths_hook)
		previous_upper_paths_hook(root, stage, input, output, extra);
	if (stage != UPPERREL_FINAL)
		return;

	if (bf_enable_prescreen)
		BfPlanPrescreens(root, output);
	if (bf_enable_scan)
		BfPlanFilteredScans(root, output);
	BfNoteLevelForJoins(root);
}

/* Prescreens act before the executor's nodes are made, and join filters after. */
static void
StartExecutor(QueryDesc *query, int eflags)
{
	uint64 builds_before = bf_builds_begun;

	if (query->plannedstmt->parallelModeNeeded)
		BfExpectWorkerFiles();
	BfStartWithForecast(query, eflags,
						previous_executor_start ? previous_executor_start : standard_ExecutorStart);
	if (bf_builds_begun != builds_before && bf_enable_join_filter)
		BfConnectBuilds(query->planstate);
}

/* Each guard can only refuse the command, so their order does not matter. */
static void
GuardObjectAccess(ObjectAccessType access, Oid catalog, Oid object, int column, void *argument)
{
	if (previous_object_access_hook)
		previous_object_access_hook(access, catalog, object, column, argument);

	if (access == OAT_POST_CREATE && catalog == RelationRelationId && column == 0)
	{
		/* The new relation is in the relation cache, but not yet visible in the catalog. */
		Relation relation = RelationIdGetRelation(object);

		if (relation != NULL)
		{
			BfGuardNewIndex(relation);
			BfLiveCheckNewIndex(relation);
			RelationClose(relation);
		}
	}
	BfGuardSharedFilters(access, catalog, object, column, argument);
}

static void
DefineSwitch(const char *name, const char *description, bool *variable)
{
	/* The library can be loaded in the middle of a parallel query, and must keep an earlier SET. */
	DefineCustomBoolVariable(name, description, NULL, variable, *variable, PGC_USERSET,
							 GUC_EXPLAIN | GUC_ALLOW_IN_PARALLEL, NULL, NULL, NULL);
}

/* The server takes the same file under another name, or a newer one, for another library. */
static void
RefuseSecondCopy(void)
{
	if (GetCustomScanMethods(bf_prescreen_methods.CustomName, true) != NULL)
		ereport(ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
				errmsg("another copy of the bloomfilter library is already loaded"),
				errhint("Connect again, and load the library from one place only."));
}

/*
 * If this fails, internal_load_library() leaves the library in memory and calls it again at
 * the next try.  So everything that can fail comes before the first callback or hook.
 */
void
_PG_init(void)
{
	RefuseSecondCopy();
	BfKernelInit();
	BfRegisterPlanNodes();
	DefineSwitch("bloomfilter.enable_prescreen",
				 "Enables prescreens, which skip scans that a live filter rules out.",
				 &bf_enable_prescreen);
	DefineSwitch("bloomfilter.enable_scan",
				 "Enables filtered scans, which probe a filter value a page at a time.",
				 &bf_enable_scan);
	DefineSwitch("bloomfilter.enable_join_filter",
				 "Enables join filters, with which hash joins drop outer rows early.",
				 &bf_enable_join_filter);
	MarkGUCPrefixReserved("bloomfilter");
	BfInitMap();
	BfLiveDefineOptions();

	BfListenForMethodChanges();
	RegisterXactCallback(BfRemoveWorkerFiles, NULL);
	BfListenForChanges();
	RegisterXactCallback(BfRenewBeforeCommit, NULL);
	BfInitShared();

	previous_planner = planner_hook;
	planner_hook = PlanStatement;
	previous_table_info_hook = get_relation_info_hook;
	get_relation_info_hook = ReviewIndexes;
	previous_table_paths_hook = set_rel_pathlist_hook;
	set_rel_pathlist_hook = AddTablePaths;
	previous_upper_paths_hook = create_upper_paths_hook;
	create_upper_paths_hook = FinishQueryLevel;
	previous_executor_start = ExecutorStart_hook;
	ExecutorStart_hook = StartExecutor;
	previous_object_access_hook = object_access_hook;
	object_access_hook = GuardObjectAccess;
}
