/*
 * prescreen.h
 *	  The Bloom Prescreen node: what the planner hands to the executor.
 *
 * The node is a CustomScan with the real scan as its only child.  Its custom_exprs
 * has each value that a filter is asked about, once.  Its custom_private has an
 * integer list for each filter, laid out as below.
 */
#ifndef BF_PLAN_PRESCREEN_PRESCREEN_H
#define BF_PLAN_PRESCREEN_PRESCREEN_H

#include "compat.h"

#include "nodes/extensible.h"
#include "nodes/pathnodes.h"

#include "plan/paths.h"
#include "plan/plan.h"

/* When a filter's values can be had, and when they change. */
typedef enum BfTiming
{
	BF_VALUES_EARLY,         /* harmlessly, before the query runs; never */
	BF_VALUES_BY_PARAMETERS, /* before the scan; with the PARAM_EXECs that are listed */
	BF_VALUES_BY_OUTER_ROW   /* before the scan; with each rescan by a nested loop */
} BfTiming;

enum BfCheckItem
{
	BF_CHECK_INDEX,        /* its OID */
	BF_CHECK_COLUMNS,      /* how many */
	BF_CHECK_ARRAY_COLUMN, /* the one whose value is an array of keys, or -1 */
	BF_CHECK_MOST_KEYS,    /* in an array that is worth probing for each rescan */
	BF_CHECK_TIMING,       /* a BfTiming */
	BF_CHECK_HEADER
};

/* Then for each column a BfSource and a position in custom_exprs, and then PARAM_EXEC IDs. */
#define BF_CHECK_SOURCE(column) (BF_CHECK_HEADER + 2 * (column))
#define BF_CHECK_VALUE(column) (BF_CHECK_SOURCE(column) + 1)
#define BF_CHECK_PARAMETERS(columns) BF_CHECK_SOURCE(columns)

/* match.c */
extern bool BfHasFilter(const RelOptInfo *table);

/* The checks that these RestrictInfos of a scan allow.  Adds their values to *values. */
extern List *BfMatchFilters(PlannerInfo *root, const Path *scan, List *clauses, List **values);

#endif
