/*
 * explain.h
 *	  Expressions as EXPLAIN prints them for the server's own nodes.
 */
#ifndef BF_PLAN_SCAN_EXPLAIN_H
#define BF_PLAN_SCAN_EXPLAIN_H

#include "compat.h"

#include "commands/explain.h"

/* "a", or "(a, b)". */
extern char *BfDeparseKey(List *columns, Plan *plan, List *ancestors, ExplainState *explain);

/* Prints nothing for an empty list. */
extern void BfExplainConditions(const char *label, List *clauses, Plan *plan, List *ancestors,
								ExplainState *explain);

#endif
