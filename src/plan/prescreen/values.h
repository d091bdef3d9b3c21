/*
 * values.h
 *	  Evaluates what the filters are asked about, at most once for each scan.
 */
#ifndef BF_PLAN_PRESCREEN_VALUES_H
#define BF_PLAN_PRESCREEN_VALUES_H

#include "compat.h"

#include "nodes/execnodes.h"

typedef struct BfValues BfValues;

/* Results lie in the context's per-tuple memory. */
extern BfValues *BfBeginValues(List *expressions, ExprContext *context);

extern Datum BfValueAt(BfValues *values, int position, bool *is_null);

/* For a new scan. */
extern void BfForgetValues(BfValues *values);

/* Has the index scans in this tree take our results, where they would work the same out again. */
extern void BfLendValues(BfValues *values, PlanState *scan);

#endif
