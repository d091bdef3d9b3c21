/*
 * other_hook.c
 *	  Another extension that uses the pre-screen's planner hook, and says when it is called.
 */
#include "postgres.h"

#include "fmgr.h"
#include "optimizer/planner.h"

PG_MODULE_MAGIC;

void _PG_init(void);

static create_upper_paths_hook_type previous_hook;

static void
Announce(PlannerInfo *root, UpperRelationKind stage, RelOptInfo *input, RelOptInfo *output,
		 void *extra)
{
	if (previous_hook)
		previous_hook(root, stage, input, output, extra);
	if (stage == UPPERREL_FINAL)
		elog(NOTICE, "the other hook ran");
}

void
_PG_init(void)
{
	previous_hook = create_upper_paths_hook;
	create_upper_paths_hook = Announce;
}
