/*
 * paths.h
 *	  For the features that put a node of their own into a query level's final paths.
 */
#ifndef BF_PLAN_PATHS_H
#define BF_PLAN_PATHS_H

#include "compat.h"

#include "nodes/pathnodes.h"

/* Filters reach the scan below a node of this name. */
#define BF_PRESCREEN_NAME "Bloom Prescreen"

/* Returns the path itself, or one with the same rows, order and costs. */
typedef Path *(*BfPathReplacer)(PlannerInfo *root, Path *path);

/*
 * Offers it each path under the relation's that has no inputs we know of: scans of
 * every kind, and CustomPaths.  Paths share their inputs, so it can meet its own
 * results.  A subquery is not entered, since it has had its own turn.
 */
extern void BfReplaceScans(PlannerInfo *root, RelOptInfo *final, BfPathReplacer replace);

/* If so, what EXPLAIN counts would tell about keys in rows that the user may not see. */
extern bool BfHidesRows(PlannerInfo *root, Index table);

#endif
