/*
 * plan.c
 *	  Turns the sequential scans that probe a filter value into filtered scans.
 *
 * We wait until a query level's paths are final and keep their costs, so the plan is the
 * one that the query gets anyway.  prescreen/plan.c gives the reasons.
 */
#include "plan/scan/scan.h"

#include "catalog/pg_class.h"
#include "optimizer/optimizer.h"
#include "optimizer/pathnode.h"
#include "optimizer/restrictinfo.h"

#include "plan/paths.h"

/* The conditions go into custom_exprs and not into the plan's qual: see the README. */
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

/* Is the key a column of this table, and the filter the same for all of its rows? */
static bool
ProbesFilter(PlannerInfo *root, const RelOptInfo *table, const RestrictInfo *clause)
{
	BfCondition condition;

	return BfMatchCondition(clause->clause, &condition) &&
		   bms_overlap(pull_varnos(root, (Node *) condition.key), table->relids) &&
		   !bms_overlap(pull_varnos(root, (Node *) condition.filter), table->relids);
}

static bool
AnyProbesFilter(PlannerInfo *root, const RelOptInfo *table, const List *clauses)
{
	ListCell *cell;

	foreach (cell, clauses)
		if (ProbesFilter(root, table, lfirst_node(RestrictInfo, cell)))
			return true;
	return false;
}

/* A volatile condition must see every row that it would see in a Seq Scan. */
static bool
CanBeFiltered(PlannerInfo *root, const Path *scan)
{
	List *clauses = scan->parent->baserestrictinfo;

	if (scan->param_info)
		clauses = list_concat_copy(clauses, scan->param_info->ppi_clauses);
	return AnyProbesFilter(root, scan->parent, clauses) &&
		   !contain_volatile_functions((Node *) clauses) && !BfHidesRows(root, scan->parent->relid);
}

/* Returns a filtered scan in place of a sequential one, also below a prescreen. */
static Path *
ReplaceScan(PlannerInfo *root, Path *scan)
{
	CustomPath *path;

	/* A parameterised prescreen will look at its scan again. */
	if (IsA(scan, CustomPath))
	{
		path = (CustomPath *) scan;
		if (strcmp(path->methods->CustomName, BF_PRESCREEN_NAME) == 0 && !scan->param_info)
			linitial(path->custom_paths) = ReplaceScan(root, linitial(path->custom_paths));
		return scan;
	}
	if (scan->pathtype != T_SeqScan || !CanBeFiltered(root, scan))
		return scan;

	path = makeNode(CustomPath);
	path->path = *scan;
	path->path.type = T_CustomPath;
	path->path.pathtype = T_CustomScan;
	path->flags = CUSTOMPATH_SUPPORT_PROJECTION | CUSTOMPATH_SUPPORT_BACKWARD_SCAN;
	path->methods = &path_methods;
	return &path->path;
}

/* For the final paths of each query level.  Most levels probe no filter, and are not searched. */
void
BfPlanFilteredScans(PlannerInfo *root, RelOptInfo *final)
{
	for (int i = 1; i < root->simple_rel_array_size; i++)
	{
		const RelOptInfo *table = root->simple_rel_array[i];

		if (table && (AnyProbesFilter(root, table, table->baserestrictinfo) ||
					  AnyProbesFilter(root, table, table->joininfo)))
		{
			BfReplaceScans(root, final, ReplaceScan);
			return;
		}
	}
}

/* Would the server call create_seqscan_path() for it? */
static bool
HasSequentialScan(const RelOptInfo *table, const RangeTblEntry *entry)
{
	return entry->rtekind == RTE_RELATION && !entry->inh && entry->tablesample == NULL &&
		   (entry->relkind == RELKIND_RELATION || entry->relkind == RELKIND_MATVIEW) &&
		   !IS_DUMMY_REL((RelOptInfo *) table);
}

/*
 * In "filters JOIN t ON f @> k" the filter is the same for one scan of t, if that is
 * the inner side of a nested loop.  The server never hands a sequential scan a join's
 * condition, having nothing to gain, so we offer it such a path.
 */
void
BfOfferScansForJoins(PlannerInfo *root, RelOptInfo *table, const RangeTblEntry *entry)
{
	ListCell *cell;

	foreach (cell, table->joininfo)
	{
		RestrictInfo *clause = lfirst_node(RestrictInfo, cell);
		Relids others;
		Path *scan;

		if (!ProbesFilter(root, table, clause) || !HasSequentialScan(table, entry) ||
			!join_clause_is_movable_to(clause, table))
			continue;
		others = bms_union(clause->required_relids, table->lateral_relids);
		scan = create_seqscan_path(root, table, bms_del_member(others, (int) table->relid), 0);

		/* A row that the filter drops is never fetched. */
		scan->total_cost -= cpu_tuple_cost * Max(table->tuples - scan->rows, 0);
		if (CanBeFiltered(root, scan))
			add_path(table, scan);
	}
}
