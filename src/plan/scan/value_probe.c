/*
 * value_probe.c
 *	  Answers a bf_contains() condition for a page's rows together.
 *
 * A page is tested before the other conditions, and ahead of a LIMIT, so the test
 * must raise no error that the clause would not have.  Hence the filter is not even
 * worked out until the clause itself has accepted it and one key, and keys that
 * could still raise an error are left to the clause.
 */
#include "plan/scan/value_probe.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/memutils.h"

#include "value/value.h"

/* A scan that has come this far is taken to go on for so many times as long, or to its end. */
#define LOOKAHEAD 8

BfValueTest *
BfBeginValueTest(Expr *clause)
{
	BfCondition condition;
	BfValueTest *test;

	if (!BfMatchCondition(clause, &condition) || contain_var_clause((Node *) condition.filter))
		return NULL;
	test = palloc0(sizeof(BfValueTest));
	test->condition = condition;
	test->column = BfColumnOf(condition.key);
	return test;
}

static void
SetUp(BfValueTest *test, ScanState *scan)
{
	MemoryContext home = scan->ps.state->es_query_cxt;
	MemoryContext caller = MemoryContextSwitchTo(home);

	test->expression = ExecInitExpr(test->condition.filter, &scan->ps);
	test->context = AllocSetContextCreate(home, "bloomfilter scan", ALLOCSET_SMALL_SIZES);
	BfInitEncoder(&test->encoder, BfSourceOf(exprType((Node *) test->condition.key)), home);
	MemoryContextSwitchTo(caller);
}

void
BfOpenValueTest(BfValueTest *test, ScanState *scan)
{
	ExprContext *context = scan->ps.ps_ExprContext;
	MemoryContext caller;
	bool is_null;

	if (slot_attisnull(context->ecxt_scantuple, test->column))
		return;
	if (test->expression == NULL)
		SetUp(test, scan);

	caller = MemoryContextSwitchTo(test->context);
	test->value = ExecEvalExpr(test->expression, context, &is_null);
	test->filter = NULL;
	test->rows_met = 0;
	if (!is_null && !VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(test->value)))
		test->filter = BfFromDatum(test->value, palloc(sizeof(BfFilter)));
	test->state = is_null ? BF_VALUE_UNSUITED : BF_VALUE_OPEN;
	MemoryContextSwitchTo(caller);
}

void
BfCloseValueTest(BfValueTest *test)
{
	if (test->context)
		MemoryContextReset(test->context);
	test->state = BF_VALUE_CLOSED;
	test->answered = false;
}

/* NULL while a stored filter is better read in slices, which the clause does. */
static const BfFilter *
FilterFor(BfValueTest *test, const BfRows *rows)
{
	const BfFilter *stored;
	double probes;
	bool loaded;

	if (test->filter)
		return test->filter;
	test->rows_met += rows->count;
	probes = Min(LOOKAHEAD * test->rows_met, BfRowsInTable(rows));
	stored = BfOpenStored(test->value, (size_t) probes, &test->site, &loaded);
	return loaded ? stored : NULL;
}

/* Text for a filter of another class is parsed, and need not be a valid literal. */
static bool
ParsesKeys(const BfEncoder *encoder, const BfFilter *filter)
{
	return BfIsLiteral(encoder->source) && filter->key_type.key_class != BF_CLASS_NONE &&
		   filter->key_type.key_class != BfClassOf(encoder->source);
}

static bool
IsString(BfSource source)
{
	return source == BF_SOURCE_TEXT || source == BF_SOURCE_NAME || source == BF_SOURCE_BPCHAR ||
		   source == BF_SOURCE_CITEXT;
}

/* Sets *hash if that is all there is to probe, else *answer.  False if the key is an error. */
static pg_noinline bool
HashOtherKey(BfEncoder *encoder, const BfFilter *filter, Datum key, BfHash *hash, uint8 *answer)
{
	BfReadings readings;

	/* It has one reading, but perhaps no UTF-8 form. */
	if (IsString(encoder->source))
		return BfHashKey(encoder, key, &filter->key_type, filter->kind->hash, hash) == BF_KEY_OK;

	BfHashReadings(encoder, key, &filter->key_type, filter->kind->hash, &readings);
	if (readings.count == 1)
	{
		*hash = readings.hashes[0];
		return true;
	}
	*answer = readings.countless ? BF_ANSWER_MAYBE : BF_ANSWER_ABSENT;
	for (int i = 0; i < readings.count; i++)
		if (BfContains(filter, readings.hashes[i]))
			*answer = BF_ANSWER_MAYBE;
	return true;
}

static bool
TestRows(BfValueTest *test, const BfFilter *filter, BfRows *rows)
{
	const uint8 by_probe = BF_ANSWER_COUNT;
	const BfHashFunction function = filter->kind->hash;
	const int count = rows->count;
	Datum keys[BF_PAGE_ROWS];
	bool nulls[BF_PAGE_ROWS];
	BfHash hashes[BF_PAGE_ROWS];
	uint8 answers[BF_PAGE_ROWS];
	bool keep[BF_PAGE_ROWS];

	BfReadColumn(rows, test->column, keys, nulls);
	memset(answers, by_probe, count);
	for (int i = 0; i < count; i++)
	{
		if (likely(!nulls[i] && BfHashCommonKey(&test->encoder, keys[i], &filter->key_type,
												function, &hashes[i])))
			continue;
		hashes[i] = (BfHash){0, 0};
		if (nulls[i])
			answers[i] = BF_ANSWER_NULL;
		else if (!HashOtherKey(&test->encoder, filter, keys[i], &hashes[i], &answers[i]))
			return false;
	}

	BfContainsBatch(filter, hashes, count, keep);
	for (int i = 0; i < count; i++)
	{
		StaticAssertStmt(BF_ANSWER_ABSENT == false && BF_ANSWER_MAYBE == true,
						 "a probe's result is its answer");
		keep[i] = test->condition.passes[answers[i] == by_probe ? keep[i] : answers[i]];
	}
	BfKeepRows(rows, keep);
	test->rest.useful += count - rows->count;
	return true;
}

void
BfValueTestPage(BfValueTest *test, BfRows *rows)
{
	const BfFilter *filter = test->state == BF_VALUE_OPEN ? FilterFor(test, rows) : NULL;

	test->answered = false;
	if (filter == NULL)
		return;
	if (ParsesKeys(&test->encoder, filter))
		test->state = BF_VALUE_UNSUITED;
	else if (BfIsAwake(&test->rest, rows->count))
		test->answered = TestRows(test, filter, rows);
}
