/*
 * condition.c
 *	  Recognises the conditions that ask one filter about a column.
 */
#include "plan/scan/scan.h"

#include "access/transam.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

/* The number of the table's column that an expression reads as it is, or 0. */
AttrNumber
BfColumnOf(const Expr *expression)
{
	while (IsA(expression, RelabelType))
		expression = ((const RelabelType *) expression)->arg;
	return IsA(expression, Var) ? Max(((const Var *) expression)->varattno, 0) : 0;
}

/* Is it bf_contains() or one of its operators, on a column that is not of a composite type? */
static bool
MatchCall(Oid function, List *arguments, BfCondition *condition)
{
	int filter = list_length(arguments) == 2 ? BfFilterArgument(function) : -1;
	BfSource source;

	if (filter < 0)
		return false;
	condition->filter = list_nth(arguments, filter);
	condition->key = list_nth(arguments, 1 - filter);
	if (BfColumnOf(condition->key) == 0 || contain_subplans((Node *) condition->filter) ||
		contain_volatile_functions((Node *) condition->filter))
		return false;
	source = BfSourceOf(exprType((Node *) condition->key));
	return source != BF_SOURCE_UNSUPPORTED && source != BF_SOURCE_ROW;
}

/* Given which values of the test's result pass, says which values of its argument do. */
static void
LookThroughTest(BoolTestType type, bool *passes)
{
	bool negated = type == IS_NOT_FALSE || type == IS_NOT_TRUE || type == IS_NOT_UNKNOWN;
	bool if_equal = passes[negated ? BF_ANSWER_ABSENT : BF_ANSWER_MAYBE];
	bool otherwise = passes[negated ? BF_ANSWER_MAYBE : BF_ANSWER_ABSENT];

	passes[BF_ANSWER_ABSENT] = type == IS_FALSE || type == IS_NOT_FALSE ? if_equal : otherwise;
	passes[BF_ANSWER_MAYBE] = type == IS_TRUE || type == IS_NOT_TRUE ? if_equal : otherwise;
	passes[BF_ANSWER_NULL] = type == IS_UNKNOWN || type == IS_NOT_UNKNOWN ? if_equal : otherwise;
}

/* Looks through NOT and IS [NOT] TRUE, FALSE or UNKNOWN, nested to any depth. */
bool
BfMatchCondition(Expr *clause, BfCondition *condition)
{
	bool *passes = condition->passes;

	passes[BF_ANSWER_ABSENT] = passes[BF_ANSWER_NULL] = false;
	passes[BF_ANSWER_MAYBE] = true;
	for (;;)
	{
		if (IsA(clause, FuncExpr))
			return MatchCall(((FuncExpr *) clause)->funcid, ((FuncExpr *) clause)->args, condition);
		if (IsA(clause, OpExpr))
			return MatchCall(((OpExpr *) clause)->opfuncid, ((OpExpr *) clause)->args, condition);

		if (IsA(clause, BooleanTest))
		{
			LookThroughTest(((BooleanTest *) clause)->booltesttype, passes);
			clause = ((BooleanTest *) clause)->arg;
		}
		else if (is_notclause(clause))
		{
			bool if_true = passes[BF_ANSWER_MAYBE];

			passes[BF_ANSWER_MAYBE] = passes[BF_ANSWER_ABSENT];
			passes[BF_ANSWER_ABSENT] = if_true;
			clause = get_notclausearg(clause);
		}
		else
			return false;
	}
}
