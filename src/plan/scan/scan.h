/*
 * scan.h
 *	  The Bloom Scan and Bloom Build nodes: what the planner hands to the executor.
 *
 * A Bloom Scan stands in for a Seq Scan.  The first item of its custom_exprs is
 * the list of the scan's conditions, in order.  Each further item is the list of
 * key expressions for one join filter, and has a "join key" in custom_private.
 *
 * A Bloom Build lies between a Hash and its input, which is its lefttree.  Its
 * custom_exprs are the inner key expressions, and its custom_private is a join key.
 */
#ifndef BF_PLAN_SCAN_SCAN_H
#define BF_PLAN_SCAN_SCAN_H

#include "compat.h"

#include "nodes/extensible.h"
#include "nodes/pathnodes.h"

#include "plan/plan.h"

#define BF_SCAN_NAME "Bloom Scan"
#define BF_BUILD_NAME "Bloom Build"

/* A join key is a list of OIDs: the PARAM_EXEC slot where the nodes meet, then these for each
 * column. */
enum BfKeyColumnItem
{
	BF_COLUMN_TYPE,
	BF_COLUMN_HASH_FUNCTION,
	BF_COLUMN_COLLATION,
	BF_COLUMN_NEEDS_FUNCTION, /* only by their functions do the two sides hash alike */
	BF_COLUMN_ITEMS
};

static inline int
BfMeetingPlace(const List *join_key)
{
	return (int) linitial_oid(join_key);
}

/* The number of the table's column that an expression reads as it is, or 0. */
static inline AttrNumber
BfColumnOf(const Expr *expression)
{
	while (IsA(expression, RelabelType))
		expression = ((const RelabelType *) expression)->arg;
	return IsA(expression, Var) ? Max(((const Var *) expression)->varattno, 0) : 0;
}

/* plan_join.c */
extern void BfPlanJoinFilters(PlannedStmt *statement, PlannerGlobal *global);

/* doubt.c */
extern bool BfRulesOutJoinFilters(PlannerInfo *root);

/* exec.c */
extern const CustomScanMethods bf_scan_methods;

#endif
