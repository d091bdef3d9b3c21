/*
 * once.h
 *	  Has a plan hold and compute a filter once, however many rows, scans and workers use it.
 */
#ifndef BF_PLAN_ONCE_H
#define BF_PLAN_ONCE_H

#include "compat.h"

#include "nodes/pathnodes.h"

/* An equivalent of a call to one of our functions, or NULL if it is best left alone. */
extern Node *BfComputeOnce(PlannerInfo *root, const FuncExpr *call);

/* Likewise for the one argument of a call, which need not be kept: the result is never NULL. */
extern Node *BfComputeArgumentOnce(PlannerInfo *root, const FuncExpr *call);

/* The value that an argument is likely to have, if the planner can know; else NULL. */
extern const Const *BfValueAtPlanning(PlannerInfo *root, Node *argument);

#endif
