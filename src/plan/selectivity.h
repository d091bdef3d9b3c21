/*
 * selectivity.h
 *	  Estimates the share of rows that pass a filter.
 */
#ifndef BF_PLAN_SELECTIVITY_H
#define BF_PLAN_SELECTIVITY_H

#include "compat.h"

#include "nodes/pathnodes.h"

/* A filter pays when most keys are absent, so expect few to pass.  It equals contjoinsel(). */
#define BF_UNKNOWN_SELECTIVITY 0.001

/* For a call of any function with these arguments; "relid" is as for examine_variable(). */
extern Selectivity BfProbeSelectivity(PlannerInfo *root, Oid function, List *arguments, int relid);

#endif
