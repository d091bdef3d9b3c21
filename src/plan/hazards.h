/*
 * hazards.h
 *	  Where moving a filter out of an expression would change a query, or its plan for the worse.
 */
#ifndef BF_PLAN_HAZARDS_H
#define BF_PLAN_HAZARDS_H

#include "compat.h"

#include "nodes/pathnodes.h"

extern bool BfReadsRows(const Query *query);

/*
 * Is this a query proper, before its paths are made, in which a call can be run
 * more than once?  An index's expression is not, nor one that PL/pgSQL must find simple.
 */
extern bool BfIsRepeatingQuery(const PlannerInfo *root);

/* For a call in such a query, which may or may not name a column. */
extern bool BfMayAddInitPlan(const PlannerInfo *root, bool names_column);

/*
 * Could a call of the function be in a branch of CASE or COALESCE?  Gather runs
 * InitPlans before it starts workers, whether or not a row takes that branch.
 */
extern bool BfMayBeGuarded(Query *query, Oid function);

/*
 * Does an index of the query's tables name a constant of this type?  The query's
 * own must then stay constants, to be matched with it.
 */
extern bool BfIndexHasConstant(const Query *query, Oid type);

#endif
