/*
 * plan.c
 *	  Puts a Bloom Prescreen above the scans of a finished plan.
 *
 * A prescreen offered as one more path would take part in the planner's
 * choices, and hide from it what kind of scan lies beneath: that can cost it a
 * parameterised Append, for one.  So we wait until a query level's paths are
 * final and wrap the scans in them, at the same costs.  The plan is then the one
 * that the query would get without the filter.
 *
 * planner_hook would be later still, but misses a connection's first query:
 * this library is loaded only when that query opens the index.
 */
#include "plan/prescreen/prescreen.h"

#include "executor/executor.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/planner.h"

/* ExecSupportsBackwardScan() does not look at a CustomScan's child, so we ask for it. */
static bool
ScansBackward(const Path *scan, Plan *plan)
{
	/* The server looks the index up, and a hypothetical one is not in the catalog. */
	if (IsA(scan, IndexPath) && ((const IndexPath *) scan)->indexinfo->hypothetical)
		return false;
	return ExecSupportsBackwardScan(plan);
}

/*
 * create_scan_plan() gives an index-only scan all its columns to save it a projection, but not
 * under a CustomScan.  This is that target list.
 */
static List *
UnprojectedColumns(const IndexOptInfo *index)
{
	for (int i = 0; i < index->ncolumns; i++)
		if (!index->canreturn[i])
			return NIL;
	return copyObject(index->indextlist);
}

/* The child has been planned with all the conditions, so this node needs none. */
static Plan *
PlanPrescreen(PlannerInfo *root, RelOptInfo *table, CustomPath *path, List *target_list,
			  List *clauses, List *child_plans)
{
	CustomScan *plan = makeNode(CustomScan);
	const Path *scan = linitial(path->custom_paths);
	Plan *child = linitial(child_plans);

	/* One-time conditions get a Result above us too, and must not run twice. */
	if (IsA(child, Result))
	{
		child->lefttree->targetlist = child->targetlist;
		child = child->lefttree;
	}

	plan->scan.plan.targetlist = target_list;
	plan->scan.scanrelid = table->relid;
	plan->flags = path->flags | (ScansBackward(scan, child) ? CUSTOMPATH_SUPPORT_BACKWARD_SCAN : 0);
	plan->methods = &bf_prescreen_methods;
	plan->custom_plans = list_make1(child);
	plan->custom_scan_tlist = copyObject(child->targetlist);
	if (child->targetlist == NIL && IsA(child, IndexOnlyScan))
		child->targetlist = UnprojectedColumns(((const IndexPath *) scan)->indexinfo);

	/* A partitionwise join may have rewritten the clauses of a parameterised scan since. */
	if (path->path.param_info)
		plan->custom_private = BfMatchLiveFilters(root, scan, clauses, &plan->custom_exprs);
	else
	{
		plan->custom_private = linitial(path->custom_private);
		plan->custom_exprs = lsecond(path->custom_private);
	}
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = BF_PRESCREEN_NAME,
											   .PlanCustomPath = PlanPrescreen};

/*
 * set_customscan_references() replaces the node's expressions by equal ones that the
 * scan returns.  That is right only if the scan returns nothing volatile,
 * and nothing that could be mistaken for a value that we must work out first.
 */
static bool
ReturnsOwnColumns(PlannerInfo *root, const Path *scan)
{
	ListCell *cell;

	foreach (cell, scan->pathtarget->exprs)
	{
		Node *expression = lfirst(cell);

		if (IsA(expression, Const))
			continue;
		if (IsA(expression, Var)
				? castNode(Var, expression)->varno != scan->parent->relid
				: !bms_equal(pull_varnos(root, expression), scan->parent->relids) ||
					  contain_volatile_functions(expression) || contain_subplans(expression))
			return false;
	}
	return true;
}

/* Returns the scan under a prescreen, or as it is if no live filter can rule it out. */
static Path *
WrapScan(PlannerInfo *root, Path *scan)
{
	RelOptInfo *table = scan->parent;
	List *clauses = table->baserestrictinfo;
	List *values = NIL;
	List *checks;
	CustomPath *path;

	if (scan->pathtype != T_SeqScan && scan->pathtype != T_IndexScan &&
		scan->pathtype != T_IndexOnlyScan && scan->pathtype != T_BitmapHeapScan)
		return scan;

	/* Above it we would work out again the expressions that the index stores. */
	if (scan->pathtype == T_IndexOnlyScan && ((IndexPath *) scan)->indexinfo->indexprs != NIL)
		return scan;

	if (scan->param_info)
		clauses = list_concat_copy(clauses, scan->param_info->ppi_clauses);
	checks = BfMatchLiveFilters(root, scan, clauses, &values);
	if (checks == NIL || BfHidesRows(root, table->relid) || !ReturnsOwnColumns(root, scan))
		return scan;

	path = makeNode(CustomPath);
	path->path = *scan;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->path.parallel_aware = false;
	path->flags = CUSTOMPATH_SUPPORT_PROJECTION |
				  (ExecSupportsMarkRestore(scan) ? CUSTOMPATH_SUPPORT_MARK_RESTORE : 0);
	path->custom_paths = list_make1(scan);
	path->custom_private = list_make2(checks, values);
	path->methods = &path_methods;
	return &path->path;
}

static bool
UsesFilteredTable(const PlannerInfo *root)
{
	for (int i = 1; i < root->simple_rel_array_size; i++)
		if (root->simple_rel_array[i] && BfHasLiveFilter(root->simple_rel_array[i]))
			return true;
	return false;
}

/* For the final paths of each query level.  Most have no live filter, and are not searched. */
void
BfPlanPrescreens(PlannerInfo *root, RelOptInfo *final)
{
	if (UsesFilteredTable(root))
		BfReplaceScans(root, final, WrapScan);
}
