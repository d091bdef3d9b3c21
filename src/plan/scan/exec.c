/*
 * exec.c
 *	  Runs a Bloom Scan: a sequential scan that tests a page's rows before it fetches them.
 *
 * Without its tests it is a Seq Scan, and whenever a test stands aside it runs as one.
 */
#include "plan/scan/scan.h"

#include "access/tableam.h"
#include "miscadmin.h"
#include "optimizer/clauses.h"

#include "plan/scan/explain.h"
#include "plan/join/probe.h"
#include "plan/scan/value_probe.h"

/* The server sums these counters over parallel workers. */
#define REMOVED_BY_CONDITIONS(instrument) ((instrument)->nfiltered1)
#define REMOVED_BY_FILTERS(instrument) ((instrument)->nfiltered2)

/* One bf_contains() condition, or a run of others. */
typedef struct Step
{
	List *clauses;
	ExprState *condition;
	BfValueTest *test; /* NULL for the others */
} Step;

typedef struct BloomScanState
{
	CustomScanState base;
	List *steps;
	List *value_tests;
	List *page_join_tests;
	List *row_join_tests;

	bool tested;  /* "rows" are those to return from the rest of the scan's page */
	bool waiting; /* they were tested before some join's filter was there */
	int next;     /* in "rows" */
	BfRows rows;
} BloomScanState;

static void
CountRemoved(const BloomScanState *state, int rows)
{
	if (state->base.ss.ps.instrument)
		REMOVED_BY_FILTERS(state->base.ss.ps.instrument) += rows;
}

/* The server has made a slot and a projection without asking what kind the table needs. */
static void
UseTableSlot(ScanState *scan, EState *estate)
{
	const TupleTableSlotOps *kind = table_slot_callbacks(scan->ss_currentRelation);

	if (scan->ss_ScanTupleSlot->tts_ops == kind)
		return;
	ExecInitScanTupleSlot(estate, scan, RelationGetDescr(scan->ss_currentRelation), kind);
	scan->ps.subPlan = NIL;
	ExecAssignScanProjectionInfo(scan);
}

static void
BeginSteps(BloomScanState *state, const List *clauses, bool may_test)
{
	Step *step = NULL;
	ListCell *cell;

	foreach (cell, clauses)
	{
		BfValueTest *test = may_test ? BfBeginValueTest(lfirst(cell)) : NULL;

		if (test)
			state->value_tests = lappend(state->value_tests, test);
		if (step == NULL || step->test || test)
		{
			step = palloc0(sizeof(Step));
			step->test = test;
			state->steps = lappend(state->steps, step);
		}
		step->clauses = lappend(step->clauses, lfirst(cell));

		/* A subquery could be volatile, so no later test may keep rows from it. */
		may_test = may_test && !contain_subplans(lfirst(cell));
	}
	foreach (cell, state->steps)
	{
		step = lfirst(cell);
		step->condition = ExecInitQual(step->clauses, &state->base.ss.ps);
	}
}

static void
Begin(CustomScanState *node, EState *estate, int eflags)
{
	BloomScanState *state = (BloomScanState *) node;
	const CustomScan *plan = (const CustomScan *) node->ss.ps.plan;
	const List *clauses = linitial(plan->custom_exprs);
	bool by_page = BfScansByPage(node->ss.ss_currentRelation, estate->es_snapshot);

	/* A recheck inherits the parameters, and so the filters, but joins newer rows than theirs. */
	bool rechecks = estate->es_epq_active != NULL;

	UseTableSlot(&node->ss, estate);
	BeginSteps(state, clauses, bf_enable_scan && by_page && !rechecks);
	for (int nth = 0; nth < list_length(plan->custom_private) && !rechecks; nth++)
	{
		BfJoinTest *test =
			BfBeginJoinTest(&node->ss, list_nth(plan->custom_exprs, 1 + nth),
							list_nth(plan->custom_private, nth), by_page, clauses != NIL);
		List **tests = test->columns ? &state->page_join_tests : &state->row_join_tests;

		*tests = lappend(*tests, test);
	}
}

/* Tests the scan's current row and the rest of its page.  Returns whether the former passed. */
static pg_noinline bool
TestPage(BloomScanState *state)
{
	BfRows *rows = &state->rows;
	int current = BfListRows(rows, state->base.ss.ss_currentScanDesc);
	bool passed;
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	ResetExprContext(state->base.ss.ps.ps_ExprContext);
	foreach (cell, state->value_tests)
		BfValueTestPage(lfirst(cell), rows);

	state->waiting = false;
	foreach (cell, state->page_join_tests)
	{
		BfJoinTest *test = lfirst(cell);

		BfJoinTestPage(test, &state->base.ss, rows);
		state->waiting |= test->waiting;
	}

	passed = rows->count > 0 && rows->places[0] == current;
	state->next = passed;
	state->tested = true;
	CountRemoved(state, !passed);
	return passed;
}

static pg_noinline bool
FilterHasArrived(const BloomScanState *state)
{
	ListCell *cell;

	foreach (cell, state->page_join_tests)
	{
		const BfJoinTest *test = lfirst(cell);

		if (test->waiting && BfBuildIsDone(test->build))
			return true;
	}
	return false;
}

/* The next row that no page test drops. */
static inline bool
FetchTested(BloomScanState *state, TableScanDesc scan, TupleTableSlot *slot)
{
	if (unlikely(state->waiting) && FilterHasArrived(state))
		state->tested = false;
	do
	{
		if (likely(state->tested))
		{
			if (likely(state->next < state->rows.count))
			{
				CountRemoved(state, BfFetchRow(&state->rows, state->next++, slot));
				return true;
			}
			CountRemoved(state, BfSkipRestOfPage(&state->rows));
			state->tested = false;
		}
		if (!table_scan_getnextslot(scan, ForwardScanDirection, slot))
			return false;
	} while (!TestPage(state));
	return true;
}

static bool
FetchUntested(BloomScanState *state, TableScanDesc scan, TupleTableSlot *slot)
{
	ListCell *cell;

	state->tested = false;
	foreach (cell, state->value_tests)
		((BfValueTest *) lfirst(cell))->answered = false;
	return table_scan_getnextslot(scan, state->base.ss.ps.state->es_direction, slot);
}

static pg_noinline bool
RunFilterClause(BloomScanState *state, const Step *step)
{
	bool passed = ExecQual(step->condition, state->base.ss.ps.ps_ExprContext);

	if (step->test->state == BF_VALUE_CLOSED)
	{
		BfOpenValueTest(step->test, &state->base.ss);
		if (step->test->state == BF_VALUE_OPEN)
			state->tested = false;
	}
	CountRemoved(state, !passed);
	return passed;
}

static pg_attribute_always_inline bool
Passes(BloomScanState *state, TupleTableSlot *slot)
{
	ScanState *scan = &state->base.ss;
	ListCell *cell;

	scan->ps.ps_ExprContext->ecxt_scantuple = slot;
	foreach (cell, state->steps)
	{
		const Step *step = lfirst(cell);

		if (step->test == NULL)
		{
			if (ExecQual(step->condition, scan->ps.ps_ExprContext))
				continue;
			InstrCountFiltered1(scan, 1);
			return false;
		}
		if (step->test->answered)
			step->test->rest.useful++;
		else if (!RunFilterClause(state, step))
			return false;
	}
	foreach (cell, state->row_join_tests)
	{
		if (!BfJoinTestRow(lfirst(cell), scan))
		{
			CountRemoved(state, 1);
			return false;
		}
	}
	return true;
}

static void
CloseValueTests(BloomScanState *state)
{
	ListCell *cell;

	foreach (cell, state->value_tests)
		BfCloseValueTest(lfirst(cell));
}

static pg_attribute_always_inline TupleTableSlot *
NextRow(ScanState *scan)
{
	BloomScanState *state = (BloomScanState *) scan;
	const EState *estate = scan->ps.state;
	TupleTableSlot *slot = scan->ss_ScanTupleSlot;
	bool tests_pages = (state->value_tests != NIL || state->page_join_tests != NIL) &&
					   ScanDirectionIsForward(estate->es_direction);

	if (unlikely(scan->ss_currentScanDesc == NULL))
		scan->ss_currentScanDesc =
			table_beginscan(scan->ss_currentRelation, estate->es_snapshot, 0, NULL);

	while (tests_pages ? FetchTested(state, scan->ss_currentScanDesc, slot)
					   : FetchUntested(state, scan->ss_currentScanDesc, slot))
	{
		ResetExprContext(scan->ps.ps_ExprContext);
		if (Passes(state, slot))
			return slot;
		CHECK_FOR_INTERRUPTS();
	}

	/* Now, so that of many partitions only one holds a filter at a time. */
	CloseValueTests(state);
	return NULL;
}

static TupleTableSlot *
NextForRecheck(ScanState *scan)
{
	return NextRow(scan);
}

static bool
Recheck(ScanState *scan, TupleTableSlot *slot)
{
	return Passes((BloomScanState *) scan, slot);
}

static TupleTableSlot *
Next(CustomScanState *node)
{
	ProjectionInfo *projection = node->ss.ps.ps_ProjInfo;
	TupleTableSlot *slot;

	if (unlikely(node->ss.ps.state->es_epq_active != NULL))
		return ExecScan(&node->ss, NextForRecheck, Recheck);
	slot = NextRow(&node->ss);
	return slot && projection ? ExecProject(projection) : slot;
}

static void
Rescan(CustomScanState *node)
{
	BloomScanState *state = (BloomScanState *) node;

	/* The filters may be others now. */
	state->tested = false;
	CloseValueTests(state);

	if (node->ss.ss_currentScanDesc)
		table_rescan(node->ss.ss_currentScanDesc, NULL);
	ExecScanReScan(&node->ss);
}

static void
End(CustomScanState *node)
{
	if (node->ss.ss_currentScanDesc)
		table_endscan(node->ss.ss_currentScanDesc);
}

static Size
EstimateShared(CustomScanState *node, ParallelContext *parallel)
{
	return table_parallelscan_estimate(node->ss.ss_currentRelation, node->ss.ps.state->es_snapshot);
}

static void
AttachShared(CustomScanState *node, shm_toc *toc, void *shared)
{
	((BloomScanState *) node)->tested = false;
	node->ss.ss_currentScanDesc = table_beginscan_parallel(node->ss.ss_currentRelation, shared);
}

static void
InitShared(CustomScanState *node, ParallelContext *parallel, void *shared)
{
	table_parallelscan_initialize(node->ss.ss_currentRelation, shared,
								  node->ss.ps.state->es_snapshot);
	AttachShared(node, NULL, shared);
}

static void
ResetShared(CustomScanState *node, ParallelContext *parallel, void *shared)
{
	table_parallelscan_reinitialize(node->ss.ss_currentRelation, shared);
}

static void
Explain(CustomScanState *node, List *ancestors, ExplainState *explain)
{
	const Instrumentation *instrument = explain->analyze ? node->ss.ps.instrument : NULL;
	Plan *plan = node->ss.ps.plan;
	List *conditions = NIL;
	List *filters = NIL;
	List *keys = NIL;
	ListCell *cell;

	foreach (cell, ((BloomScanState *) node)->steps)
	{
		const Step *step = lfirst(cell);
		List **clauses = step->test ? &filters : &conditions;

		*clauses = list_concat(*clauses, step->clauses);
	}
	for_each_from(cell, ((CustomScan *) plan)->custom_exprs, 1) keys =
		lappend(keys, BfDeparseKey(lfirst(cell), plan, ancestors, explain));

	/* As the server's own counts, ours are averages over the loops. */
	BfExplainConditions("Filter", conditions, plan, ancestors, explain);
	if (instrument && instrument->nloops > 0 && conditions != NIL)
		ExplainPropertyFloat("Rows Removed by Filter", NULL,
							 REMOVED_BY_CONDITIONS(instrument) / instrument->nloops, 0, explain);
	BfExplainConditions("Bloom Filter", filters, plan, ancestors, explain);
	if (keys != NIL)
		ExplainPropertyList("Bloom Join Keys", keys, explain);
	if (instrument && instrument->nloops > 0)
		ExplainPropertyFloat("Rows Removed by Bloom Filter", NULL,
							 REMOVED_BY_FILTERS(instrument) / instrument->nloops, 0, explain);
}

static const CustomExecMethods exec_methods = {
	.CustomName = BF_SCAN_NAME,
	.BeginCustomScan = Begin,
	.ExecCustomScan = Next,
	.EndCustomScan = End,
	.ReScanCustomScan = Rescan,
	.EstimateDSMCustomScan = EstimateShared,
	.InitializeDSMCustomScan = InitShared,
	.ReInitializeDSMCustomScan = ResetShared,
	.InitializeWorkerCustomScan = AttachShared,
	.ExplainCustomScan = Explain,
};

static Node *
CreateState(CustomScan *plan)
{
	BloomScanState *state = (BloomScanState *) newNode(sizeof(BloomScanState), T_CustomScanState);

	state->base.methods = &exec_methods;
	BfAskForSlot(&state->base, &TTSOpsBufferHeapTuple);
	return (Node *) state;
}

const CustomScanMethods bf_scan_methods = {.CustomName = BF_SCAN_NAME,
										   .CreateCustomScanState = CreateState};
