/*
 * plan.c
 *	  Puts a Bloom Prescreen above the scans of a finished plan.
 *
 * A pre-screen offered as one more path would take part in the planner's
 * choices, and hide from it what kind of scan lies beneath: that can cost it a
 * parameterised Append, for one.  So we wait until a query level's paths are
 * final and wrap the scans in them, at the same costs.  The plan is then the one
 * that the query would get without the filter.
 *
 * planner_hook would be later still, but misses a connection's first query:
 * this library is loaded only when that query opens the index.
 */
#include "prescreen/prescreen.h"

#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"
#include "optimizer/planner.h"

static create_upper_paths_hook_type previous_upper_paths_hook;

static bool
ScansBackward(const Path *scan, Plan *plan)
{
	/* The server looks the index up, and a hypothetical one is not in the catalog. */
	if (IsA(scan, IndexPath) && ((const IndexPath *) scan)->indexinfo->hypothetical)
		return false;
	return ExecSupportsBackwardScan(plan);
}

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

	/* A partitionwise join may have rewritten the clauses of a parameterised scan since. */
	if (path->path.param_info)
		plan->custom_private = BfMatchFilters(root, scan, clauses, &plan->custom_exprs);
	else
	{
		plan->custom_private = linitial(path->custom_private);
		plan->custom_exprs = lsecond(path->custom_private);
	}
	return &plan->scan.plan;
}

static const CustomPathMethods path_methods = {.CustomName = BF_PRESCREEN_NAME,
											   .PlanCustomPath = PlanPrescreen};

/* The count of skipped scans would tell about keys in rows that the user may not see. */
static bool
HidesRows(PlannerInfo *root, Index table)
{
	ListCell *cell;

	/* A partition's policies are those of the ancestor that the query names. */
	while (root->simple_rte_array[table]->securityQuals == NIL && root->append_rel_array &&
		   root->append_rel_array[table])
		table = root->append_rel_array[table]->parent_relid;
	if (root->simple_rte_array[table]->securityQuals != NIL)
		return true;

	for (root = root->parent_root; root; root = root->parent_root)
		foreach (cell, root->parse->rtable)
			if (lfirst_node(RangeTblEntry, cell)->security_barrier)
				return true;
	return false;
}

/*
 * The node's own expressions will be matched against what the scan returns, and
 * replaced where equal.  That is right only if the scan returns nothing volatile,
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

static Path *
WrapScan(PlannerInfo *root, Path *scan)
{
	RelOptInfo *table = scan->parent;
	List *clauses = table->baserestrictinfo;
	List *values = NIL;
	List *checks;
	CustomPath *path;

	/* Above it we would work out again the expressions that the index stores. */
	if (scan->pathtype == T_IndexOnlyScan && ((IndexPath *) scan)->indexinfo->indexprs != NIL)
		return scan;

	if (scan->param_info)
		clauses = list_concat_copy(clauses, scan->param_info->ppi_clauses);
	checks = BfMatchFilters(root, scan, clauses, &values);
	if (checks == NIL || HidesRows(root, table->relid) || !ReturnsOwnColumns(root, scan))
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

/* Where a path with one input keeps it; NULL for paths that we do not look into. */
static Path **
OnlyInput(Path *path)
{
#define INPUT_OF(type)                                                                             \
	case T_##type:                                                                                 \
		return &((type *) path)->subpath

	switch (nodeTag(path))
	{
		INPUT_OF(AggPath);
		INPUT_OF(GatherMergePath);
		INPUT_OF(GatherPath);
		INPUT_OF(GroupingSetsPath);
		INPUT_OF(GroupPath);
		INPUT_OF(LimitPath);
		INPUT_OF(LockRowsPath);
		INPUT_OF(MaterialPath);
		INPUT_OF(MemoizePath);
		INPUT_OF(ModifyTablePath);
		INPUT_OF(ProjectionPath);
		INPUT_OF(ProjectSetPath);
		INPUT_OF(SortPath);
		INPUT_OF(UniquePath);
		INPUT_OF(UpperUniquePath);
		INPUT_OF(WindowAggPath);
		case T_IncrementalSortPath:
			return &((SortPath *) path)->subpath;
		default:
			return NULL;
	}
}

static Path *WrapScansIn(PlannerInfo *root, Path *path);

static void
WrapScansInEach(PlannerInfo *root, List *paths)
{
	ListCell *cell;

	foreach (cell, paths)
		lfirst(cell) = WrapScansIn(root, lfirst(cell));
}

/* Changes the tree in place.  A subquery has had its own turn. */
static Path *
WrapScansIn(PlannerInfo *root, Path *path)
{
	Path **input = OnlyInput(path);
	ListCell *cell;

	check_stack_depth();
	if (input)
	{
		*input = WrapScansIn(root, *input);
		return path;
	}

	switch (path->pathtype)
	{
		case T_SeqScan:
		case T_IndexScan:
		case T_IndexOnlyScan:
		case T_BitmapHeapScan:
			return WrapScan(root, path);
		case T_NestLoop:
		case T_MergeJoin:
		case T_HashJoin:
			((JoinPath *) path)->outerjoinpath =
				WrapScansIn(root, ((JoinPath *) path)->outerjoinpath);
			((JoinPath *) path)->innerjoinpath =
				WrapScansIn(root, ((JoinPath *) path)->innerjoinpath);
			break;
		case T_Append:
			WrapScansInEach(root, castNode(AppendPath, path)->subpaths);
			break;
		case T_MergeAppend:
			WrapScansInEach(root, castNode(MergeAppendPath, path)->subpaths);
			break;
		default:
			if (IsA(path, MinMaxAggPath))
				foreach (cell, castNode(MinMaxAggPath, path)->mmaggregates)
				{
					MinMaxAggInfo *aggregate = lfirst_node(MinMaxAggInfo, cell);

					aggregate->path = WrapScansIn(aggregate->subroot, aggregate->path);
				}
			break;
	}
	return path;
}

static bool
UsesFilteredTable(const PlannerInfo *root)
{
	for (int i = 1; i < root->simple_rel_array_size; i++)
		if (root->simple_rel_array[i] && BfHasFilter(root->simple_rel_array[i]))
			return true;
	return false;
}

static void
AddPrescreens(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
			  void *extra)
{
	if (previous_upper_paths_hook)
		previous_upper_paths_hook(root, stage, input, output, extra);
	if (stage != UPPERREL_FINAL || !bf_enable_prescreen || !UsesFilteredTable(root))
		return;
	WrapScansInEach(root, output->pathlist);
	WrapScansInEach(root, output->partial_pathlist);
}

void
BfHookPrescreenPlanning(void)
{
	previous_upper_paths_hook = create_upper_paths_hook;
	create_upper_paths_hook = AddPrescreens;
}
