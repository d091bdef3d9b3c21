/*
 * exec.c
 *	  Runs a Bloom Prescreen: asks the filters, then either its child or nothing.
 *
 * Setting a scan up costs more than one descent of a B-tree, so the child is set
 * up only on the first "maybe", unless something will walk the tree of nodes.
 */
#include "plan/prescreen/prescreen.h"

#include "access/parallel.h"
#include "access/relscan.h"
#include "commands/explain.h"
#include "executor/executor.h"
#include "jit/jit.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

/* The server sums these two counters over parallel workers, and has no use for them here. */
#define SCANS_CHECKED(instrument) ((instrument)->ntuples2)
#define SCANS_SKIPPED(instrument) ((instrument)->nfiltered2)

typedef enum Phase
{
	UNDECIDED,
	SCANNING,
	SKIPPED
} Phase;

typedef struct PrescreenState
{
	CustomScanState base;
	Phase phase;
	PlanState *child;
	bool child_needs_rescan;
	TupleTableSlot *to_project; /* NULL if the child's rows are ours as they are */
	BfValues *values;           /* these two are NULL if the scan is to run in any case */
	BfChecks *checks;

	/* For a child that is set up late. */
	int eflags;
	Oid user;
	List *open_indexes;
} PrescreenState;

static CustomScan *
PlanOf(const PrescreenState *state)
{
	return (CustomScan *) state->base.ss.ps.plan;
}

/* Runs ExecInitNode() on the scan.  Without "may_compile" its expressions are kept from JIT. */
static void
SetUpChild(PrescreenState *state, bool may_compile)
{
	EState *estate = state->base.ss.ps.state;
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
	const int jit_flags = estate->es_jit_flags;

	if (!may_compile)
		estate->es_jit_flags = PGJIT_NONE;
	state->child = ExecInitNode(linitial(PlanOf(state)->custom_plans), estate, state->eflags);
	estate->es_jit_flags = jit_flags;

	state->base.custom_ps = list_make1(state->child);
	if (state->values)
		BfShareValues(state->values, state->child);

	/* WHERE CURRENT OF can name any portal, and looks for the row in our scan slot. */
	state->base.ss.ss_ScanTupleSlot = ((ScanState *) state->child)->ss_ScanTupleSlot;
	MemoryContextSwitchTo(caller);
}

/* Sets the scan up at the first "maybe", with the same outcome as at the start of the query. */
static void
SetUpChildLate(PrescreenState *state)
{
	Oid fetcher;
	int restrictions;

	/* The right to call the scan's functions is that of whoever opened the cursor. */
	GetUserIdAndSecContext(&fetcher, &restrictions);
	SetUserIdAndSecContext(state->user, restrictions | SECURITY_LOCAL_USERID_CHANGE);

	/* Its code would be a module of its own, which only a long scan repays. */
	SetUpChild(state, PlanOf(state)->scan.plan.total_cost > jit_above_cost);
	SetUserIdAndSecContext(fetcher, restrictions);

	/* Its SubPlans are shared with other partitions, and may have run with old parameters. */
	if (state->child_needs_rescan)
		UpdateChangedParamSet(state->child, state->child->plan->allParam);
}

/* The nodes above compile their expressions for the kind of slot that we declare. */
static void
DeclareResult(PrescreenState *state)
{
	PlanState *node = &state->base.ss.ps;

	node->resultopsset = true;
	node->resultopsfixed = false;
	if (state->child)
		node->resultops = ExecGetResultSlotOps(state->child, &node->resultopsfixed);
}

/* Asks the filters this early only to choose which scans JIT compiles. */
static void
Begin(CustomScanState *node, EState *estate, int eflags)
{
	PrescreenState *state = (PrescreenState *) node;
	CustomScan *plan = PlanOf(state);
	ExprContext *context = node->ss.ps.ps_ExprContext;
	BfVerdict verdict = BF_NOT_ASKED;

	state->eflags = eflags;
	state->user = GetUserId();
	if (node->ss.ps.ps_ProjInfo)
		state->to_project = node->ss.ss_ScanTupleSlot;

	/* EvalPlanQual sees a row version newer than the snapshot, and than our metapage. */
	if (bf_enable_prescreen && !estate->es_epq_active && !(eflags & EXEC_FLAG_EXPLAIN_ONLY))
	{
		state->open_indexes =
			BfOpenIndexesOf(linitial(plan->custom_plans),
							exec_rt_fetch(plan->scan.scanrelid, estate)->rellockmode, NIL);
		state->values = BfBeginValues(plan->custom_exprs, context);
		state->checks = BfBeginChecks(plan->custom_private, state->values, context);

		/* The scans that will run are then compiled together, and the others not at all. */
		if (estate->es_jit_flags != PGJIT_NONE)
			verdict = BfRunChecks(state->checks, BF_AT_START);
	}

	/* EXPLAIN and parallel query expect every node to exist from the start. */
	if (state->checks == NULL || verdict == BF_MAYBE || estate->es_instrument ||
		estate->es_plannedstmt->parallelModeNeeded || IsParallelWorker())
		SetUpChild(state, verdict != BF_ABSENT);
	if (state->to_project == NULL)
		DeclareResult(state);
}

/* Asks the filters before the first row of each scan, and on "maybe" gets the child ready. */
static pg_noinline Phase
Decide(PrescreenState *state)
{
	Instrumentation *instrument = state->base.ss.ps.instrument;
	BfVerdict verdict = state->checks ? BfRunChecks(state->checks, BF_BEFORE_SCAN) : BF_NOT_ASKED;

	if (instrument)
	{
		SCANS_CHECKED(instrument) += verdict != BF_NOT_ASKED;
		SCANS_SKIPPED(instrument) += verdict == BF_ABSENT;
	}
	if (verdict == BF_ABSENT)
		return SKIPPED;

	if (state->child == NULL)
		SetUpChildLate(state);
	if (state->child_needs_rescan)
		ExecReScan(state->child);
	state->child_needs_rescan = false;
	return SCANNING;
}

/* The projection was built for a virtual slot, whatever kind the child has. */
static pg_noinline TupleTableSlot *
Project(PrescreenState *state, TupleTableSlot *row)
{
	PlanState *node = &state->base.ss.ps;
	const int columns = list_length(PlanOf(state)->custom_scan_tlist);
	TupleTableSlot *slot = ExecClearTuple(state->to_project);

	slot_getsomeattrs(row, columns);
	for (int i = 0; i < columns; i++)
	{
		slot->tts_values[i] = row->tts_values[i];
		slot->tts_isnull[i] = row->tts_isnull[i];
	}
	ResetExprContext(node->ps_ExprContext);
	node->ps_ExprContext->ecxt_scantuple = ExecStoreVirtualTuple(slot);
	return ExecProject(node->ps_ProjInfo);
}

/*
 * WHERE CURRENT OF reads the row's place from our scan slot, and an index-only scan leaves it
 * unset.
 */
static void
NoteCurrentRow(const IndexOnlyScanState *scan)
{
	scan->ss.ss_ScanTupleSlot->tts_tableOid = RelationGetRelid(scan->ss.ss_currentRelation);
	scan->ss.ss_ScanTupleSlot->tts_tid = scan->ioss_ScanDesc->xs_heaptid;
}

/* Returns the child's own slot, unless the planner has given this node a projection. */
static TupleTableSlot *
Next(CustomScanState *node)
{
	PrescreenState *state = (PrescreenState *) node;
	TupleTableSlot *result = node->ss.ps.ps_ResultTupleSlot;
	TupleTableSlot *row;

	if (unlikely(state->phase == UNDECIDED))
		state->phase = Decide(state);
	if (state->phase == SKIPPED)
		return NULL;
	row = ExecProcNode(state->child);
	if (TupIsNull(row))
		return NULL;
	if (IsA(state->child, IndexOnlyScanState))
		NoteCurrentRow((IndexOnlyScanState *) state->child);
	if (state->to_project == NULL)
		return row;

	/* Rows without columns, as for count(*), are all the same. */
	if (node->ss.ps.plan->targetlist == NIL)
		return TTS_EMPTY(result) ? ExecStoreVirtualTuple(result) : result;
	return Project(state, row);
}

/* The child is rescanned only when a filter has said "maybe": see Decide(). */
static void
Rescan(CustomScanState *node)
{
	PrescreenState *state = (PrescreenState *) node;

	ExecClearTuple(node->ss.ss_ScanTupleSlot);
	state->phase = UNDECIDED;
	if (state->checks)
	{
		BfForgetValues(state->values);
		BfForgetVerdicts(state->checks, node->ss.ps.chgParam);
	}
	if (state->child && node->ss.ps.chgParam)
		UpdateChangedParamSet(state->child, node->ss.ps.chgParam);
	state->child_needs_rescan = true;
}

static void
End(CustomScanState *node)
{
	PrescreenState *state = (PrescreenState *) node;

	if (state->child)
		ExecEndNode(state->child);
	if (state->checks)
		BfEndChecks(state->checks);
	BfCloseIndexes(state->open_indexes);
}

/* A merge join marks only a row that it was given, so the child is running. */
static void
MarkPosition(CustomScanState *node)
{
	ExecMarkPos(((PrescreenState *) node)->child);
}

static void
RestorePosition(CustomScanState *node)
{
	ExecRestrPos(((PrescreenState *) node)->child);
}

/* The counts are totals over all loops and processes.  An index may have been dropped meanwhile. */
static void
Explain(CustomScanState *node, List *ancestors, ExplainState *explain)
{
	const Instrumentation *instrument = node->ss.ps.instrument;
	List *names = NIL;
	ListCell *cell;

	foreach (cell, PlanOf((PrescreenState *) node)->custom_private)
	{
		const char *name = get_rel_name((Oid) list_nth_int(lfirst(cell), BF_CHECK_INDEX));

		if (name)
			names = lappend(names, (char *) quote_identifier(name));
	}
	ExplainPropertyList("Bloom Index", names, explain);
	if (explain->analyze && instrument)
	{
		ExplainPropertyFloat("Scans Checked", NULL, SCANS_CHECKED(instrument), 0, explain);
		ExplainPropertyFloat("Scans Skipped", NULL, SCANS_SKIPPED(instrument), 0, explain);
	}
}

static const CustomExecMethods exec_methods = {
	.CustomName = BF_PRESCREEN_NAME,
	.BeginCustomScan = Begin,
	.ExecCustomScan = Next,
	.EndCustomScan = End,
	.ReScanCustomScan = Rescan,
	.MarkPosCustomScan = MarkPosition,
	.RestrPosCustomScan = RestorePosition,
	.ExplainCustomScan = Explain,
};

static Node *
CreateState(CustomScan *plan)
{
	PrescreenState *state = (PrescreenState *) newNode(sizeof(PrescreenState), T_CustomScanState);

	state->base.methods = &exec_methods;
	return (Node *) state;
}

const CustomScanMethods bf_prescreen_methods = {.CustomName = BF_PRESCREEN_NAME,
												.CreateCustomScanState = CreateState};
