/*
 * plan_scan.c
 *	  Turns the sequential scans that ask a filter into Bloom Scans.
 *
 * As the pre-screen does, and for its reasons, we wait until a query level's paths
 * are final and keep their costs: the plan is the one that the query gets anyway.
 */
#include "scan/scan.h"

#include "optimizer/optimizer.h"
#include "optimizer/restrictinfo.h"

#include "planner/paths.h"
#include "prescreen/prescreen.h"
#include "scan/condition.h"

static Plan *
PlanScan(PlannerInfo *root, RelOptInfo *table, CustomPath *path, List *target_list, List *clauses,
		 List *child_plans)
{
	CustomScan *plan = makeNode(CustomScan);

	plan->scan.plan.targetlist = target_list;
	plan->scan.scanrelid = table->relid;
	plan->flags = path->flags;
	plan->methods = &bf_scan_methods;
	plan->custom_exprs = list_make1(extract_actual_clauses(clauses, false));
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = BF_SCAN_NAME,
											   .PlanCustomPath = PlanScan};

static bool
AsksFilter(const RelOptInfo *table)
{
	BfCondition condition;
	ListCell *cell;

	foreach (cell, table->baserestrictinfo)
		if (BfMatchCondition(lfirst_node(RestrictInfo, cell)->clause, &condition))
			return true;
	return false;
}

static Path *
ReplaceScan(PlannerInfo *root, Path *scan)
{
	CustomPath *path;

	if (IsA(scan, CustomPath))
	{
		path = (CustomPath *) scan;
		if (strcmp(path->methods->CustomName, BF_PRESCREEN_NAME) == 0)
			linitial(path->custom_paths) = ReplaceScan(root, linitial(path->custom_paths));
		return scan;
	}
	if (scan->pathtype != T_SeqScan || scan->param_info || !AsksFilter(scan->parent) ||
		contain_volatile_functions((Node *) scan->parent->baserestrictinfo) ||
		BfHidesRows(root, scan->parent->relid))
		return scan;

	path = makeNode(CustomPath);
	path->path = *scan;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->flags = CUSTOMPATH_SUPPORT_PROJECTION | CUSTOMPATH_SUPPORT_BACKWARD_SCAN;
	path->methods = &path_methods;
	return &path->path;
}

void
BfPlanFilteredScans(PlannerInfo *root, RelOptInfo *final)
{
	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		if (root->simple_rel_array[i] && AsksFilter(root->simple_rel_array[i]))
		{
			BfReplaceScans(root, final, ReplaceScan);
			return;
		}
	}
}
