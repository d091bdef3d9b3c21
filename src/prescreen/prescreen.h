/*
 * prescreen.h
 *	  The Bloom Prescreen node: what the planner hands to the executor.
 *
 * The node is a CustomScan with the real scan as its only child.  Its
 * custom_private has one integer list for each filter to ask, laid out as
 * below, and custom_exprs has the values for their columns, filter after filter.
 */
#ifndef BF_PRESCREEN_H
#define BF_PRESCREEN_H

#include "compat.h"

#include "nodes/extensible.h"
#include "nodes/pathnodes.h"

#define BF_PRESCREEN_NAME "Bloom Prescreen"

enum BfCheckItem
{
	BF_CHECK_INDEX,        /* its OID */
	BF_CHECK_COLUMNS,      /* how many */
	BF_CHECK_ARRAY_COLUMN, /* the one whose value is an array of keys, or -1 */
	BF_CHECK_SOURCES       /* a BfSource for each column; then the PARAM_EXEC IDs that values use */
};

extern bool bf_enable_prescreen;

/* plan.c */
extern void BfInitPrescreen(void);

/* match.c */
extern bool BfHasFilter(const RelOptInfo *table);

/* The checks that these RestrictInfos of a scan allow.  Appends their values to *values. */
extern List *BfMatchFilters(PlannerInfo *root, const Path *scan, List *clauses, List **values);

/* exec.c */
extern const CustomScanMethods bf_prescreen_methods;

#endif
