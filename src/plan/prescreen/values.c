/*
 * values.c
 *	  Evaluates what the filters are asked about, at most once for each scan.
 */
#include "plan/prescreen/values.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"

typedef struct Memo
{
	ExprState *expression;
	bool is_known;
	bool is_null;
	Datum datum;
} Memo;

struct BfValues
{
	ExprContext *context;
	int count;
	Memo items[FLEXIBLE_ARRAY_MEMBER];
};

/* Stands in for the expression of an index scan's key. */
typedef struct Loan
{
	ExprState base;
	BfValues *values;
	int position;
	int16 length;
	bool by_value;
} Loan;

BfValues *
BfBeginValues(List *expressions, ExprContext *context)
{
	BfValues *values = palloc(offsetof(BfValues, items) + list_length(expressions) * sizeof(Memo));
	ListCell *cell;

	values->context = context;
	values->count = list_length(expressions);

	/* An expression without a parent node is never compiled. */
	foreach (cell, expressions)
		values->items[foreach_current_index(cell)] = (Memo){
			.expression = ExecInitExprWithParams(lfirst(cell), context->ecxt_param_list_info)};
	return values;
}

Datum
BfValueAt(BfValues *values, int position, bool *is_null)
{
	Memo *value = &values->items[position];

	if (!value->is_known)
		value->datum =
			ExecEvalExprSwitchContext(value->expression, values->context, &value->is_null);
	value->is_known = true;
	*is_null = value->is_null;
	return value->datum;
}

void
BfForgetValues(BfValues *values)
{
	for (int i = 0; i < values->count; i++)
		values->items[i].is_known = false;
	ResetExprContext(values->context);
}

/* A scan works its keys out before its first row, and needs them for longer than we keep ours. */
static Datum
EvaluateLoan(ExprState *expression, ExprContext *context, bool *is_null)
{
	Loan *loan = (Loan *) expression;
	Datum datum = BfValueAt(loan->values, loan->position, is_null);

	return *is_null ? datum : datumCopy(datum, loan->by_value, loan->length);
}

static void
Lend(BfValues *values, ExprState **key)
{
	Node *wanted = (Node *) (*key)->expr;

	if (IsA(wanted, Param))
		return;
	for (int i = 0; i < values->count; i++)
	{
		Node *ours = (Node *) values->items[i].expression->expr;
		Loan *loan;

		/* The scan has taken this off. */
		if (IsA(ours, RelabelType))
			ours = (Node *) castNode(RelabelType, ours)->arg;
		if (!equal(ours, wanted))
			continue;

		loan = (Loan *) newNode(sizeof(Loan), T_ExprState);
		loan->base.expr = (Expr *) wanted;
		loan->base.evalfunc = EvaluateLoan;
		loan->values = values;
		loan->position = i;
		get_typlenbyval(exprType(wanted), &loan->length, &loan->by_value);
		*key = &loan->base;
		return;
	}
}

static void
LendToEach(BfValues *values, IndexRuntimeKeyInfo *keys, int count)
{
	for (int i = 0; i < count; i++)
		Lend(values, &keys[i].key_expr);
}

void
BfLendValues(BfValues *values, PlanState *scan)
{
	if (IsA(scan, IndexScanState))
	{
		IndexScanState *index = (IndexScanState *) scan;

		LendToEach(values, index->iss_RuntimeKeys, index->iss_NumRuntimeKeys);
	}
	else if (IsA(scan, IndexOnlyScanState))
	{
		IndexOnlyScanState *index = (IndexOnlyScanState *) scan;

		LendToEach(values, index->ioss_RuntimeKeys, index->ioss_NumRuntimeKeys);
	}
	else if (IsA(scan, BitmapIndexScanState))
	{
		BitmapIndexScanState *index = (BitmapIndexScanState *) scan;

		LendToEach(values, index->biss_RuntimeKeys, index->biss_NumRuntimeKeys);
		for (int i = 0; i < index->biss_NumArrayKeys; i++)
			Lend(values, &index->biss_ArrayKeys[i].array_expr);
	}
	else if (IsA(scan, BitmapHeapScanState))
		BfLendValues(values, outerPlanState(scan));
	else if (IsA(scan, BitmapAndState))
		for (int i = 0; i < ((BitmapAndState *) scan)->nplans; i++)
			BfLendValues(values, ((BitmapAndState *) scan)->bitmapplans[i]);
}
