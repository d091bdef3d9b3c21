/*
 * exec.c
 *	  Runs a filtered scan, which probes filters for a whole page before it fetches any row.
 *
 * The node has all of the scan's conditions.  Whenever no filter can be probed by page, it
 * runs them row by row as a Seq Scan would.
 */
#include "plan/scan/scan.h"

#include "access/tableam.h"
#include "miscadmin.h"
#include "optimizer/clauses.h"

/* The server sums these counters over parallel workers. */
#define REMOVED_BY_CONDITIONS(instrument) ((instrument)->nfiltered1)
#define REMOVED_BY_FILTERS(instrument) ((instrument)->nfiltered2)

/* One bf_contains() condition, or a run of others. */
typedef struct Step
{
	List *clauses;
	ExprState *condition;
	BfValueProbe *probe; /* NULL for the others */
} Step;

typedef struct BloomScanState
{
	CustomScanState base;
	List *steps;
	List *value_probes;
	List *page_join_probes;
	List *row_join_probes;

	bool tested;  /* "rows" lists what is left to return from the scan's page */
	bool waiting; /* they were tested before some join's filter was there */
	int next;     /* in "rows" */
	BfPageRows rows;
} BloomScanState;

static void
CountRemoved(const BloomScanState *state, int rows)
{
	if (state->base.ss.ps.instrument)
		REMOVED_BY_FILTERS(state->base.ss.ps.instrument) += rows;
}

/*
 * ExecInitCustomScan() has made a slot and a projection, perhaps for another kind of slot than
 * the table needs.  If so we make both again.
 */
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

/* Groups the conditions into steps, in the order that the planner gave them. */
static void
BeginSteps(BloomScanState *state, const List *clauses, bool may_probe)
{
	Step *step = NULL;
	ListCell *cell;

	foreach (cell, clauses)
	{
		BfValueProbe *probe = may_probe ? BfBeginValueProbe(lfirst(cell)) : NULL;

		if (probe)
			state->value_probes = lappend(state->value_probes, probe);
		if (step == NULL || step->probe || probe)
		{
			step = palloc0(sizeof(Step));
			step->probe = probe;
			state->steps = lappend(state->steps, step);
		}
		step->clauses = lappend(step->clauses, lfirst(cell));

		/* A subquery could be volatile, so no later filter may keep rows from it. */
		may_probe = may_probe && !contain_subplans(lfirst(cell));
	}
	foreach (cell, state->steps)
	{
		step = lfirst(cell);
		step->condition = ExecInitQual(step->clauses, &state->base.ss.ps);
	}
}

/* The table scan itself begins at the first row, or when a parallel plan is set up. */
static void
Begin(CustomScanState *node, EState *estate, int eflags)
{
	BloomScanState *state = (BloomScanState *) node;
	const CustomScan *plan = (const CustomScan *) node->ss.ps.plan;
	const List *clauses = linitial(plan->custom_exprs);
	bool by_page = BfScansByPage(node->ss.ss_currentRelation, estate->es_snapshot);

	/* EvalPlanQual inherits the join filters, but joins newer rows than they were built of. */
	bool rechecks = estate->es_epq_active != NULL;

	UseTableSlot(&node->ss, estate);
	BeginSteps(state, clauses, bf_enable_scan && by_page && !rechecks);
	for (int nth = 0; nth < list_length(plan->custom_private) && !rechecks; nth++)
	{
		BfJoinProbe *probe =
			BfBeginJoinProbe(&node->ss, list_nth(plan->custom_exprs, 1 + nth),
							 list_nth(plan->custom_private, nth), by_page, clauses != NIL);
		List **probes = probe->columns ? &state->page_join_probes : &state->row_join_probes;

		*probes = lappend(*probes, probe);
	}
}

/*
 * Probes the filters for the scan's current row and the rest of its page.  Returns whether the
 * current row passed.
 */
static pg_noinline bool
TestPage(BloomScanState *state)
{
	BfPageRows *rows = &state->rows;
	int current = BfListRows(rows, state->base.ss.ss_currentScanDesc);
	bool passed;
	ListCell *cell;

	CHECK_FOR_INTERRUPTS();
	ResetExprContext(state->base.ss.ps.ps_ExprContext);
	foreach (cell, state->value_probes)
		BfProbeValueForPage(lfirst(cell), rows);

	state->waiting = false;
	foreach (cell, state->page_join_probes)
	{
		BfJoinProbe *probe = lfirst(cell);

		BfProbeJoinForPage(probe, &state->base.ss, rows);
		state->waiting |= probe->waiting;
	}

	passed = rows->count > 0 && rows->places[0] == current;
	state->next = passed;
	state->tested = true;
	CountRemoved(state, !passed);
	return passed;
}

/*
 * A join may fetch one outer row before it builds its hash table.  The rest of that page is
 * probed once the filter is there.
 */
static pg_noinline bool
FilterHasArrived(const BloomScanState *state)
{
	ListCell *cell;

	foreach (cell, state->page_join_probes)
	{
		const BfJoinProbe *probe = lfirst(cell);

		if (probe->waiting && BfBuildIsDone(probe->build))
			return true;
	}
	return false;
}

/* Fetches the next row that no filter has dropped.  Only for a forward scan. */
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

/* Fetches the next row in either direction, and leaves every condition to be run on it. */
static bool
FetchUntested(BloomScanState *state, TableScanDesc scan, TupleTableSlot *slot)
{
	ListCell *cell;

	state->tested = false;
	foreach (cell, state->value_probes)
		((BfValueProbe *) lfirst(cell))->answered = false;
	return table_scan_getnextslot(scan, state->base.ss.ps.state->es_direction, slot);
}

/* Runs bf_contains() itself on one row.  Once that has raised no error, pages can be probed. */
static pg_noinline bool
RunFilterClause(BloomScanState *state, const Step *step)
{
	bool passed = ExecQual(step->condition, state->base.ss.ps.ps_ExprContext);

	if (step->probe->state == BF_VALUE_CLOSED)
	{
		BfOpenValueProbe(step->probe, &state->base.ss);
		if (step->probe->state == BF_VALUE_OPEN)
			state->tested = false;
	}
	CountRemoved(state, !passed);
	return passed;
}

/*
 * Runs the conditions that the page's probes have not answered, then the row-by-row join
 * filters.
 */
static pg_attribute_always_inline bool
Passes(BloomScanState *state, TupleTableSlot *slot)
{
	ScanState *scan = &state->base.ss;
	ListCell *cell;

	scan->ps.ps_ExprContext->ecxt_scantuple = slot;
	foreach (cell, state->steps)
	{
		const Step *step = lfirst(cell);

		if (step->probe == NULL)
		{
			if (ExecQual(step->condition, scan->ps.ps_ExprContext))
				continue;
			InstrCountFiltered1(scan, 1);
			return false;
		}
		if (step->probe->answered)
			step->probe->backoff.useful++;
		else if (!RunFilterClause(state, step))
			return false;
	}
	foreach (cell, state->row_join_probes)
	{
		if (!BfProbeJoinForRow(lfirst(cell), scan))
		{
			CountRemoved(state, 1);
			return false;
		}
	}
	return true;
}

static void
CloseValueProbes(BloomScanState *state)
{
	ListCell *cell;

	foreach (cell, state->value_probes)
		BfCloseValueProbe(lfirst(cell));
}

/* The next row that meets all conditions, before projection, or NULL. */
static pg_attribute_always_inline TupleTableSlot *
NextRow(ScanState *scan)
{
	BloomScanState *state = (BloomScanState *) scan;
	const EState *estate = scan->ps.state;
	TupleTableSlot *slot = scan->ss_ScanTupleSlot;
	bool tests_pages = (state->value_probes != NIL || state->page_join_probes != NIL) &&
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
	CloseValueProbes(state);
	return NULL;
}

/* With Recheck(), the callbacks that ExecScan() needs for EvalPlanQual. */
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

/* We go through ExecScan() only for EvalPlanQual, since it costs time for each row. */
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
	CloseValueProbes(state);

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

/* The shared state is that of a Parallel Seq Scan. */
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

/* Shows the conditions that can be probed by page apart from the others. */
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
		List **clauses = step->probe ? &filters : &conditions;

		*clauses = list_concat(*clauses, step->clauses);
	}
	foreach (cell, list_copy_tail(((CustomScan *) plan)->custom_exprs, 1))
		keys = lappend(keys, BfDeparseKey(lfirst(cell), plan, ancestors, explain));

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
