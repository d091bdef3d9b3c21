/*
 * value_probe.c
 *	  Answers a bf_contains() condition for a page's rows together.
 *
 * A page is probed before the other conditions run and ahead of a LIMIT, so we must raise
 * no error that the condition would not have.  Hence we do not evaluate the filter until
 * the condition itself has run on one key.  A page with a key that could still raise an
 * error is left to the condition.
 */
#include "plan/scan/scan.h"

#include "executor/executor.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/memutils.h"

/* A scan that has come this far is taken to go on for so many times as long, or to its end. */
#define LOOKAHEAD 8

/* Probing a row with its page costs about this share of running the condition on it. */
#define MIN_USEFUL_SHARE 0.25

/* NULL if the clause is no such condition. */
BfValueProbe *
BfBeginValueProbe(Expr *clause)
{
	BfCondition condition;
	BfValueProbe *probe;

	if (!BfMatchCondition(clause, &condition) || contain_var_clause((Node *) condition.filter))
		return NULL;
	probe = palloc0(sizeof(BfValueProbe));
	probe->condition = condition;
	probe->column = BfColumnOf(condition.key);
	BfInitBackoff(&probe->backoff, MIN_USEFUL_SHARE);
	return probe;
}

/* Waits for the first row, since a scan of an empty or pruned partition never needs this. */
static void
SetUp(BfValueProbe *probe, ScanState *scan)
{
	MemoryContext home = scan->ps.state->es_query_cxt;
	MemoryContext caller = MemoryContextSwitchTo(home);

	probe->expression = ExecInitExpr(probe->condition.filter, &scan->ps);
	probe->context = AllocSetContextCreate(home, "bloomfilter scan", ALLOCSET_SMALL_SIZES);
	BfInitEncoder(&probe->encoder, BfSourceOf(exprType((Node *) probe->condition.key)), home);
	MemoryContextSwitchTo(caller);
}

/*
 * Evaluates the filter.  Call it while closed, just after the condition itself has run on the
 * scan's current row.  A NULL key proves nothing, as bf_contains() is strict.
 */
void
BfOpenValueProbe(BfValueProbe *probe, ScanState *scan)
{
	ExprContext *context = scan->ps.ps_ExprContext;
	MemoryContext caller;
	bool is_null;

	if (slot_attisnull(context->ecxt_scantuple, probe->column))
		return;
	if (probe->expression == NULL)
		SetUp(probe, scan);

	caller = MemoryContextSwitchTo(probe->context);
	probe->value = ExecEvalExpr(probe->expression, context, &is_null);
	probe->filter = NULL;
	probe->rows_seen = 0;
	if (!is_null && !VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(probe->value)))
		probe->filter = BfFromDatum(probe->value, palloc(sizeof(BfFilter)));
	probe->state = is_null ? BF_VALUE_UNSUITED : BF_VALUE_OPEN;
	MemoryContextSwitchTo(caller);
}

/* Frees the filter, which may be another one in the next scan. */
void
BfCloseValueProbe(BfValueProbe *probe)
{
	if (probe->context)
		MemoryContextReset(probe->context);
	probe->state = BF_VALUE_CLOSED;
	probe->answered = false;
}

/*
 * NULL while so few rows have come that a stored filter is better read in slices, which the
 * condition itself does.
 */
static const BfFilter *
FilterFor(BfValueProbe *probe, const BfPageRows *rows)
{
	const BfFilter *stored;
	double probes;
	bool loaded;

	if (probe->filter)
		return probe->filter;
	probe->rows_seen += rows->count;
	probes = Min(LOOKAHEAD * probe->rows_seen, BfRowsInTable(rows));
	stored = BfOpenStored(probe->value, (size_t) probes, &probe->site, &loaded);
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

/*
 * Sets *hash if the key has one hash to probe, else *answer.  Returns false if the condition
 * would raise an error for it.
 */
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

/* Hashes integer keys without a call for each.  Returns false for keys of any other type. */
static bool
HashIntegers(BfSource source, const BfFilter *filter, const Datum *keys, int count, BfHash *hashes)
{
	int64 integers[BF_PAGE_ROWS];

	/* The Datum of a NULL is 0, which must not be taken for a pointer. */
	if (filter->key_type.key_class != BF_CLASS_EXACT_NUMBER || !FLOAT8PASSBYVAL ||
		(source != BF_SOURCE_INT8 && source != BF_SOURCE_INT4) || count <= 0)
		return false;
	for (int i = 0; i < count; i++)
		integers[i] = source == BF_SOURCE_INT8 ? DatumGetInt64(keys[i]) : DatumGetInt32(keys[i]);
	BfHashIntegers(filter->kind->hash, integers, count, hashes);
	return true;
}

/* Drops the rows for which the condition is not true, or returns false and drops none. */
static bool
TestRows(BfValueProbe *probe, const BfFilter *filter, BfPageRows *rows)
{
	const uint8 by_probe = BF_ANSWER_COUNT;
	const BfHashFunction function = filter->kind->hash;
	const BfCondition condition = probe->condition;
	const int count = rows->count;
	Datum keys[BF_PAGE_ROWS];
	bool nulls[BF_PAGE_ROWS];
	BfHash hashes[BF_PAGE_ROWS];
	uint8 answers[BF_PAGE_ROWS];
	bool keep[BF_PAGE_ROWS];

	/* The compiler vectorises the loops over flags only if it reads them as bytes. */
	BfReadColumn(rows, probe->column, keys, nulls);
	for (int i = 0; i < count; i++)
		answers[i] = ((const uint8 *) nulls)[i] ? BF_ANSWER_NULL : by_probe;
	if (!HashIntegers(probe->encoder.source, filter, keys, count, hashes))
		for (int i = 0; i < count; i++)
		{
			if (likely(!nulls[i] && BfHashCommonKey(&probe->encoder, keys[i], &filter->key_type,
													function, &hashes[i])))
				continue;
			hashes[i] = (BfHash){0, 0};
			if (!nulls[i] &&
				!HashOtherKey(&probe->encoder, filter, keys[i], &hashes[i], &answers[i]))
				return false;
		}

	BfContainsBatch(filter, hashes, count, keep);
	for (int i = 0; i < count; i++)
	{
		uint8 found = ((const uint8 *) keep)[i] ? BF_ANSWER_MAYBE : BF_ANSWER_ABSENT;
		uint8 answer = answers[i] == by_probe ? found : answers[i];

		keep[i] = ((answer == BF_ANSWER_MAYBE) & condition.passes[BF_ANSWER_MAYBE]) |
				  ((answer == BF_ANSWER_ABSENT) & condition.passes[BF_ANSWER_ABSENT]) |
				  ((answer == BF_ANSWER_NULL) & condition.passes[BF_ANSWER_NULL]);
	}
	BfKeepRows(rows, keep);
	probe->backoff.useful += count - rows->count;
	return true;
}

/* Either drops the rows that fail and sets "answered", or drops none. */
void
BfProbeValueForPage(BfValueProbe *probe, BfPageRows *rows)
{
	const BfFilter *filter = probe->state == BF_VALUE_OPEN ? FilterFor(probe, rows) : NULL;

	probe->answered = false;
	if (filter == NULL)
		return;
	if (ParsesKeys(&probe->encoder, filter))
		probe->state = BF_VALUE_UNSUITED;
	else if (BfShouldProbe(&probe->backoff, rows->count))
		probe->answered = TestRows(probe, filter, rows);
}
