/*
 * doubt.c
 *	  What makes a whole statement go without join filters.
 *
 * A row that is dropped early is not seen by the nodes between its scan and its
 * join, nor does it drive their inner sides and subplans.  That must change nothing
 * but the time.  Rather than work out which nodes those are, we ask it of all.
 */
#include "plan/scan/scan.h"

#include "optimizer/optimizer.h"

static bool
IsDoubtful(const RangeTblEntry *entry)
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

/* For one query level.  Its subqueries and SubPlans are levels of their own. */
bool
BfRulesOutJoinFilters(PlannerInfo *root)
{
	const Query *query = root->parse;
	ListCell *cell;

	foreach (cell, query->rtable)
		if (IsDoubtful(lfirst_node(RangeTblEntry, cell)))
			return true;
	if (contain_volatile_functions((Node *) query->jointree))
		return true;

	/* The rest happens after a level's joins, and so at the top level after all joins. */
	if (root->parent_root == NULL)
		return false;
	return query->rowMarks != NIL || contain_volatile_functions((Node *) query->targetList) ||
		   contain_volatile_functions(query->havingQual) ||
		   contain_volatile_functions((Node *) query->windowClause) ||
		   contain_volatile_functions(query->limitCount) ||
		   contain_volatile_functions(query->limitOffset);
}
