/*
 * paths.c
 *	  For the features that put a node of their own into a query level's final paths.
 */
#include "plan/paths.h"

#include "miscadmin.h"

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

static void ReplaceIn(PlannerInfo *root, Path **place, BfPathReplacer replace);

static void
ReplaceInEach(PlannerInfo *root, List *paths, BfPathReplacer replace)
{
	ListCell *cell;

	foreach (cell, paths)
		ReplaceIn(root, (Path **) &lfirst(cell), replace);
}

static void
ReplaceIn(PlannerInfo *root, Path **place, BfPathReplacer replace)
{
	Path *path = *place;
	Path **input = OnlyInput(path);
	ListCell *cell;

	check_stack_depth();
	if (input)
	{
		ReplaceIn(root, input, replace);
		return;
	}

	switch (nodeTag(path))
	{
		case T_NestPath:
		case T_MergePath:
		case T_HashPath:
			ReplaceIn(root, &((JoinPath *) path)->outerjoinpath, replace);
			ReplaceIn(root, &((JoinPath *) path)->innerjoinpath, replace);
			break;
		case T_AppendPath:
			ReplaceInEach(root, castNode(AppendPath, path)->subpaths, replace);
			break;
		case T_MergeAppendPath:
			ReplaceInEach(root, castNode(MergeAppendPath, path)->subpaths, replace);
			break;
		case T_MinMaxAggPath:
			foreach (cell, castNode(MinMaxAggPath, path)->mmaggregates)
			{
				MinMaxAggInfo *aggregate = lfirst_node(MinMaxAggInfo, cell);

				ReplaceIn(aggregate->subroot, &aggregate->path, replace);
			}
			break;
		default:
			*place = replace(root, path);
			break;
	}
}

void
BfReplaceScans(PlannerInfo *root, RelOptInfo *final, BfPathReplacer replace)
{
	ReplaceInEach(root, final->pathlist, replace);
	ReplaceInEach(root, final->partial_pathlist, replace);
}

bool
BfHidesRows(PlannerInfo *root, Index table)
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
