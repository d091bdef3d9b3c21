/*
 * exec.c
 *	  Runs a Bloom Prescreen: asks the filters, then either its child or nothing.
 *
 * Setting a scan up costs more than one descent of a B-tree, so the child is set
 * up only on the first "maybe", unless something will walk the tree of nodes.
 */
#include "prescreen/prescreen.h"

#include "access/parallel.h"
#include "access/relscan.h"
#include "commands/explain.h"
#include "executor/executor.h"
#include "tcop/pquery.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/rel.h"

#include "prescreen/check.h"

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
	int eflags;
	List *checks; /* of BfCheck; empty if we stand aside */
	Phase phase;
	PlanState *child;
	bool child_needs_rescan;
} PrescreenState;

static CustomScan *
PlanOf(const PrescreenState *state)
{
	return (CustomScan *) state->base.ss.ps.plan;
}

static void
SetUpChild(PrescreenState *state)
{
	EState *estate = state->base.ss.ps.state;
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
	PlanState *child = ExecInitNode(linitial(PlanOf(state)->custom_plans), estate, state->eflags);

	state->child = child;
	state->base.custom_ps = list_make1(child);
	MemoryContextSwitchTo(caller);
}

static bool
StandsAside(const EState *estate, int eflags)
{
	bool opening_cursor = ActivePortal && ActivePortal->queryDesc == NULL &&
						  (ActivePortal->cursorOptions & CURSOR_OPT_FAST_PLAN);

	/* A recheck is of a row version newer than the snapshot, and than our metapage. */
	return !bf_enable_prescreen || opening_cursor || estate->es_epq_active != NULL ||
		   (eflags & (EXEC_FLAG_EXPLAIN_ONLY | EXEC_FLAG_BACKWARD | EXEC_FLAG_MARK));
}

static void
Begin(CustomScanState *node, EState *estate, int eflags)
{
	PrescreenState *state = (PrescreenState *) node;
	CustomScan *plan = PlanOf(state);

	state->eflags = eflags;
	if (!StandsAside(estate, eflags))
	{
		const ListCell *values = list_head(plan->custom_exprs);
		ListCell *cell;

		foreach (cell, plan->custom_private)
		{
			state->checks =
				lappend(state->checks, BfBeginCheck(&node->ss.ps, lfirst(cell), values));
			values += list_nth_int(lfirst(cell), BF_CHECK_COLUMNS);
		}
	}

	/* EXPLAIN and parallel query expect every node to exist from the start. */
	if (state->checks == NIL || estate->es_instrument ||
		estate->es_plannedstmt->parallelModeNeeded || IsParallelWorker())
		SetUpChild(state);
}

static Phase
Decide(PrescreenState *state)
{
	PlanState *node = &state->base.ss.ps;
	bool asked = false;
	bool absent = false;
	ListCell *cell;

	foreach (cell, state->checks)
	{
		BfVerdict verdict = BfRunCheck(lfirst(cell), node->ps_ExprContext);

		asked |= verdict != BF_NOT_ASKED;
		absent = verdict == BF_ABSENT;
		if (absent)
			break;
	}
	if (node->instrument)
	{
		SCANS_CHECKED(node->instrument) += asked;
		SCANS_SKIPPED(node->instrument) += absent;
	}
	if (absent)
		return SKIPPED;

	if (state->child == NULL)
	{
		SetUpChild(state);

		/* Its SubPlans are shared with other partitions, and may have run with old parameters. */
		if (state->child_needs_rescan)
			UpdateChangedParamSet(state->child, state->child->plan->allParam);
	}
	if (state->child_needs_rescan)
		ExecReScan(state->child);
	state->child_needs_rescan = false;
	return SCANNING;
}

/* WHERE CURRENT OF can name any portal, and looks for the row in our scan slot. */
static void
NoteCurrentRow(const PrescreenState *state, TupleTableSlot *slot)
{
	const ScanState *scan = (const ScanState *) state->child;

	slot->tts_tableOid = RelationGetRelid(scan->ss_currentRelation);
	slot->tts_tid = IsA(scan, IndexOnlyScanState)
						? ((const IndexOnlyScanState *) scan)->ioss_ScanDesc->xs_heaptid
						: scan->ss_ScanTupleSlot->tts_tid;
}

static TupleTableSlot *
Next(CustomScanState *node)
{
	PrescreenState *state = (PrescreenState *) node;
	ExprContext *context = node->ss.ps.ps_ExprContext;
	TupleTableSlot *slot = ExecClearTuple(node->ss.ss_ScanTupleSlot);
	TupleTableSlot *row;

	ResetExprContext(context);
	if (state->phase == UNDECIDED)
		state->phase = Decide(state);
	if (state->phase == SKIPPED)
		return NULL;
	row = ExecProcNode(state->child);
	if (TupIsNull(row))
		return NULL;

	/* The nodes above were compiled for our virtual slot, whatever kind the child has. */
	slot_getallattrs(row);
	for (int i = 0; i < row->tts_nvalid; i++)
	{
		slot->tts_values[i] = row->tts_values[i];
		slot->tts_isnull[i] = row->tts_isnull[i];
	}
	ExecStoreVirtualTuple(slot);
	NoteCurrentRow(state, slot);

	context->ecxt_scantuple = slot;
	return node->ss.ps.ps_ProjInfo ? ExecProject(node->ss.ps.ps_ProjInfo) : slot;
}

static void
Rescan(CustomScanState *node)
{
	PrescreenState *state = (PrescreenState *) node;

	ExecClearTuple(node->ss.ss_ScanTupleSlot);
	state->phase = UNDECIDED;
	if (state->child && node->ss.ps.chgParam)
		UpdateChangedParamSet(state->child, node->ss.ps.chgParam);
	state->child_needs_rescan = true;
}

static void
End(CustomScanState *node)
{
	PrescreenState *state = (PrescreenState *) node;
	ListCell *cell;

	if (state->child)
		ExecEndNode(state->child);
	foreach (cell, state->checks)
		BfEndCheck(lfirst(cell));
}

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
