/*
 * query.h
 *	  Looks at each query before the planner folds its constants.
 */
#ifndef BF_PLAN_QUERY_H
#define BF_PLAN_QUERY_H

#include "compat.h"

#include "nodes/parsenodes.h"

/* Checks the collations of all keys, as is done for every query once the library is loaded. */
extern void BfCheckKeys(Query *query);

#endif
