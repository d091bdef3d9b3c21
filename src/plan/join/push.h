/*
 * push.h
 *	  Follows a join's outer keys down to the scans that their rows come from.
 */
#ifndef BF_PLAN_JOIN_PUSH_H
#define BF_PLAN_JOIN_PUSH_H

#include "plan/scan/scan.h"

/*
 * "keys" are expressions over the output of the join's outer plan.  "whole" says
 * that they are all of the join's, so that it works them out for each outer row.
 */

/* The planner's cost of the scans that a filter on these keys would reach. */
extern Cost BfCostOfScansReached(HashJoin *join, List *keys, bool whole);

/* Makes those scans Bloom Scans that use the filter. */
extern void BfPushFilter(HashJoin *join, List *keys, bool whole, List *join_key);

/* Can it be worked out for a row that the query would not have worked it out for? */
extern bool BfCannotFail(const Expr *key);

/* Is it worth working out twice? */
extern bool BfIsCheap(Expr *key);

#endif
