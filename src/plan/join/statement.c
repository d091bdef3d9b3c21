/*
 * statement.c
 *	  Follows the planning of a statement, to learn whether it may get join filters.
 */
#include "plan/scan/scan.h"

/* NULL unless the statement being planned may get join filters. */
static BfJoinPlanning *current_planning;

void
BfBeginJoinPlanning(BfJoinPlanning *planning)
{
	*planning = (BfJoinPlanning){.outer = current_planning};
	current_planning = bf_enable_join_filter ? planning : NULL;
}

/* For each query level, once its paths are final. */
void
BfNoteLevelForJoins(PlannerInfo *root)
{
	if (current_planning == NULL || current_planning->in_doubt)
		return;
	current_planning->in_doubt = BfRulesOutJoinFilters(root);
	if (root->parent_root == NULL)
		current_planning->global = root->glob;
}

/* Must be called after an error too. */
void
BfEndJoinPlanning(const BfJoinPlanning *planning)
{
	current_planning = planning->outer;
}

void
BfAddJoinFilters(const BfJoinPlanning *planning, PlannedStmt *statement)
{
	/* Another hook may return a plan that is not the one whose levels we saw. */
	if (planning->global && !planning->in_doubt &&
		planning->global->finalrtable == statement->rtable)
		BfPlanJoinFilters(statement, planning->global);
}
