/*
 * values.c
 *	  Evaluates what the filters are asked about, at most once for each scan.
 */
#include "plan/prescreen/prescreen.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

typedef struct CachedValue
{
	ExprState *expression;
	bool is_known;
	bool is_null;
	Datum datum;
} CachedValue;

struct BfValues
{
	ExprContext *context;
	int count;
	CachedValue items[FLEXIBLE_ARRAY_MEMBER];
};

/* Stands in for the expression of an index scan's key. */
typedef struct SharedValue
{
	ExprState base;
	BfValues *values;
	int position;
	int16 length;
	bool by_value;
} SharedValue;

/* The results will lie in the context's per-tuple memory. */
BfValues *
BfBeginValues(List *expressions, ExprContext *context)
{
	BfValues *values =
		palloc(offsetof(BfValues, items) + list_length(expressions) * sizeof(CachedValue));
	ListCell *cell;

	values->context = context;
	values->count = list_length(expressions);

	/* An expression without a parent node is never compiled. */
	foreach (cell, expressions)
		values->items[foreach_current_index(cell)] = (CachedValue){
			.expression = ExecInitExprWithParams(lfirst(cell), context->ecxt_param_list_info)};
	return values;
}

/* Evaluates it at the first call since BfForgetValues(). */
Datum
BfValueAt(BfValues *values, int position, bool *is_null)
{
	CachedValue *value = &values->items[position];

	if (!value->is_known)
		value->datum =
			ExecEvalExprSwitchContext(value->expression, values->context, &value->is_null);
	value->is_known = true;
	*is_null = value->is_null;
	return value->datum;
}

/* For a new scan.  Frees the results. */
void
BfForgetValues(BfValues *values)
{
	for (int i = 0; i < values->count; i++)
		values->items[i].is_known = false;
	ResetExprContext(values->context);
}

/* Returns a copy, since an index scan needs its keys for longer than we keep our results. */
static Datum
EvaluateSharedValue(ExprState *expression, ExprContext *context, bool *is_null)
{
	SharedValue *shared = (SharedValue *) expression;
	Datum datum = BfValueAt(shared->values, shared->position, is_null);

	return *is_null ? datum : datumCopy(datum, shared->by_value, shared->length);
}

/* Replaces the expression of a run-time key if it is one of ours.  A Param is not worth it. */
static void
ShareWithKey(BfValues *values, ExprState **key)
{
	Node *wanted = (Node *) (*key)->expr;

	if (IsA(wanted, Param))
		return;
	for (int i = 0; i < values->count; i++)
	{
		Node *ours = (Node *) values->items[i].expression->expr;
		SharedValue *shared;

		/* ExecIndexBuildScanKeys() has taken this off. */
		if (IsA(ours, RelabelType))
			ours = (Node *) castNode(RelabelType, ours)->arg;
		if (!equal(ours, wanted))
			continue;

		shared = (SharedValue *) newNode(sizeof(SharedValue), T_ExprState);
		shared->base.expr = (Expr *) wanted;
		shared->base.evalfunc = EvaluateSharedValue;
		shared->values = values;
		shared->position = i;
		get_typlenbyval(exprType(wanted), &shared->length, &shared->by_value);
		*key = &shared->base;
		return;
	}
}

static void
ShareWithEach(BfValues *values, IndexRuntimeKeyInfo *keys, int count)
{
	for (int i = 0; i < count; i++)
		ShareWithKey(values, &keys[i].key_expr);
}

/*
 * Makes the index scans in this tree take our results where they would evaluate the same
 * expression.  A stable function is then called once for each scan, as without the prescreen.
 */
void
BfShareValues(BfValues *values, PlanState *scan)
{
	if (IsA(scan, IndexScanState))
	{
		IndexScanState *index = (IndexScanState *) scan;

		ShareWithEach(values, index->iss_RuntimeKeys, index->iss_NumRuntimeKeys);
	}
	else if (IsA(scan, IndexOnlyScanState))
	{
		IndexOnlyScanState *index = (IndexOnlyScanState *) scan;

		ShareWithEach(values, index->ioss_RuntimeKeys, index->ioss_NumRuntimeKeys);
	}
	else if (IsA(scan, BitmapIndexScanState))
	{
		BitmapIndexScanState *index = (BitmapIndexScanState *) scan;

		ShareWithEach(values, index->biss_RuntimeKeys, index->biss_NumRuntimeKeys);
		for (int i = 0; i < index->biss_NumArrayKeys; i++)
			ShareWithKey(values, &index->biss_ArrayKeys[i].array_expr);
	}
	else if (IsA(scan, BitmapHeapScanState))
		BfShareValues(values, outerPlanState(scan));
	else if (IsA(scan, BitmapAndState))
		for (int i = 0; i < ((BitmapAndState *) scan)->nplans; i++)
			BfShareValues(values, ((BitmapAndState *) scan)->bitmapplans[i]);
}
