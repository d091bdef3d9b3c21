/*
 * statement.c
 *	  Follows the planning of a statement, to learn whether it may get join filters.
 *
 * A row that is dropped early is not seen by the nodes between its scan and its join, and
 * does not drive their inner sides and subplans.  That must change nothing but the time.
 * We do not work out which nodes those are: anything in the statement that could tell the
 * difference rules out all of its join filters.
 */
#include "plan/join/join.h"

#include "optimizer/optimizer.h"

/* NULL unless the statement being planned may get join filters. */
static BfJoinPlanning *current_planning;

/* Does this table, view or function hide rows from the user, or call a volatile function? */
static bool
IsUnsafeEntry(const RangeTblEntry *entry)
{
	/* What EXPLAIN counts would tell whether a hidden row has a given key. */
	if (entry->securityQuals != NIL || entry->security_barrier)
		return true;

	/* Citus keeps a number in the values_lists of other entries. */
	if (entry->rtekind == RTE_VALUES)
		return contain_volatile_functions((Node *) entry->values_lists);
	if (entry->rtekind == RTE_FUNCTION)
		return contain_volatile_functions((Node *) entry->functions);
	return contain_volatile_functions((Node *) entry->tablefunc) ||
		   contain_volatile_functions((Node *) entry->tablesample);
}

/* Looks at one query level only.  Its subqueries and SubPlans are levels of their own. */
static bool
RulesOutJoinFilters(PlannerInfo *root)
{
	const Query *query = root->parse;
	ListCell *cell;

	foreach (cell, query->rtable)
		if (IsUnsafeEntry(lfirst_node(RangeTblEntry, cell)))
			return true;
	if (contain_volatile_functions((Node *) query->jointree))
		return true;

	/* The other clauses run after their level's joins, so at the top level after all joins. */
	if (root->parent_root == NULL)
		return false;
	return query->rowMarks != NIL || contain_volatile_functions((Node *) query->targetList) ||
		   contain_volatile_functions(query->havingQual) ||
		   contain_volatile_functions((Node *) query->windowClause) ||
		   contain_volatile_functions(query->limitCount) ||
		   contain_volatile_functions(query->limitOffset);
}

/* From planner_hook.  "planning" must last until BfEndJoinPlanning(). */
void
BfBeginJoinPlanning(BfJoinPlanning *planning)
{
	*planning = (BfJoinPlanning){.outer = current_planning};
	current_planning = bf_enable_join_filter ? planning : NULL;
}

/*
 * For each query level, once its paths are final.  The top level comes last, and is our only
 * way to the PlannerGlobal.
 */
void
BfNoteLevelForJoins(PlannerInfo *root)
{
	if (current_planning == NULL || current_planning->unsafe)
		return;
	current_planning->unsafe = RulesOutJoinFilters(root);
	if (root->parent_root == NULL)
		current_planning->global = root->glob;
}

/* Must be called after an error too. */
void
BfEndJoinPlanning(const BfJoinPlanning *planning)
{
	current_planning = planning->outer;
}

/* Changes the finished plan in place, unless some level of the statement ruled that out. */
void
BfAddJoinFilters(const BfJoinPlanning *planning, PlannedStmt *statement)
{
	/* Another hook may return a plan that is not the one whose levels we saw. */
	if (planning->global && !planning->unsafe && planning->global->finalrtable == statement->rtable)
		BfPlanJoinFilters(statement, planning->global);
}
