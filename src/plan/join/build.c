/*
 * build.c
 *	  Runs a Bloom Build, which passes rows on to a Hash and keeps the hashes of their keys.
 */
#include "plan/join/join.h"

#include "executor/hashjoin.h"
#include "miscadmin.h"
#include "nodes/nodeFuncs.h"
#include "utils/memutils.h"

#include "plan/scan/scan.h"
#include "plan/join/key_set.h"

/* The server sums these two counters over parallel workers, and has no use for them here. */
#define FILTERS_BUILT(instrument) ((instrument)->nfiltered2)
#define FILTER_BYTES(instrument) ((instrument)->ntuples2)

struct BfJoinBuild
{
	CustomScanState base;
	const HashJoinState *join; /* NULL unless connected */
	BfJoinKey key;
	BfKeySet keys;
	bool finished;
	BfSharedKeys *shared; /* NULL unless other processes see some of the rows */
};

uint64 bf_builds_begun;

/* The node only passes rows on until BfConnectBuilds() has told it its join. */
static void
Begin(CustomScanState *node, EState *estate, int eflags)
{
	PlanState *state = &node->ss.ps;

	outerPlanState(state) = ExecInitNode(outerPlan(state->plan), estate, eflags);

	/* We return the input's own slots, and the Hash is compiled for their kind. */
	state->resultops = ExecGetResultSlotOps(outerPlanState(state), &state->resultopsfixed);
	state->resultopsset = true;
	bf_builds_begun++;
}

static void
ForgetKeys(BfJoinBuild *build)
{
	if (build->join)
		BfResetKeySet(&build->keys);
	build->finished = false;
}

/*
 * Returns the input's next row, and notes its key.  At the end a parallel process publishes
 * its keys.
 */
static TupleTableSlot *
Next(CustomScanState *node)
{
	BfJoinBuild *build = (BfJoinBuild *) node;
	ExprContext *context = node->ss.ps.ps_ExprContext;
	TupleTableSlot *row = ExecProcNode(outerPlanState(node));
	uint64 hash;

	if (build->join == NULL)
		return row;
	if (TupIsNull(row))
	{
		/* No process reads an outer row before all that took part have come past here. */
		if (build->shared)
			BfPublishKeys(&build->keys, build->shared, node->ss.ps.state->es_query_dsa);
		return NULL;
	}

	build->keys.rows++;
	if (!build->keys.overflowed)
	{
		ResetExprContext(context);
		context->ecxt_outertuple = row;
		if (BfHashRow(&build->key, context, &hash))
			BfAddKey(&build->keys, hash);
	}
	return row;
}

/* ExecReScanHash() gets here only when the hash table is to be built again. */
static void
Rescan(CustomScanState *node)
{
	ForgetKeys((BfJoinBuild *) node);
	if (outerPlanState(node)->chgParam == NULL)
		ExecReScan(outerPlanState(node));
}

static void
End(CustomScanState *node)
{
	ExecEndNode(outerPlanState(node));
}

static Size
EstimateShared(CustomScanState *node, ParallelContext *parallel)
{
	return sizeof(BfSharedKeys);
}

/* Called only if the Hash is parallel-aware, so that each process sees some of the rows. */
static void
InitShared(CustomScanState *node, ParallelContext *parallel, void *shared)
{
	BfJoinBuild *build = (BfJoinBuild *) node;

	/* Without a segment there are no workers, and no area to publish in. */
	BfInitSharedKeys(shared);
	build->shared = parallel->seg ? shared : NULL;
	ForgetKeys(build);
}

/* For a rescan of the Gather above, while no worker runs. */
static void
ResetShared(CustomScanState *node, ParallelContext *parallel, void *shared)
{
	BfResetSharedKeys(shared, node->ss.ps.state->es_query_dsa);

	/* If the workers hash all rows before the leader joins them, Rescan() is never called. */
	ForgetKeys((BfJoinBuild *) node);
}

static void
AttachShared(CustomScanState *node, shm_toc *toc, void *shared)
{
	((BfJoinBuild *) node)->shared = shared;
}

/* The segment goes away after ExecShutdownNode(), which a LIMIT can cause early. */
static void
DetachShared(CustomScanState *node)
{
	((BfJoinBuild *) node)->shared = NULL;
}

/* The size is an average over the filters that were built, in all processes and rescans. */
static void
Explain(CustomScanState *node, List *ancestors, ExplainState *explain)
{
	const Instrumentation *instrument = node->ss.ps.instrument;
	Plan *plan = node->ss.ps.plan;

	ExplainPropertyText("Bloom Key",
						BfDeparseKey(((CustomScan *) plan)->custom_exprs, plan, ancestors, explain),
						explain);
	if (explain->analyze && instrument && instrument->nloops > 0)
		ExplainPropertyFloat("Bloom Filter Size", "kB",
							 FILTER_BYTES(instrument) / Max(FILTERS_BUILT(instrument), 1) / 1024, 0,
							 explain);
}

static const CustomExecMethods exec_methods = {
	.CustomName = BF_BUILD_NAME,
	.BeginCustomScan = Begin,
	.ExecCustomScan = Next,
	.EndCustomScan = End,
	.ReScanCustomScan = Rescan,
	.EstimateDSMCustomScan = EstimateShared,
	.InitializeDSMCustomScan = InitShared,
	.ReInitializeDSMCustomScan = ResetShared,
	.InitializeWorkerCustomScan = AttachShared,
	.ShutdownCustomScan = DetachShared,
	.ExplainCustomScan = Explain,
};

static Node *
CreateState(CustomScan *plan)
{
	BfJoinBuild *build = (BfJoinBuild *) newNode(sizeof(BfJoinBuild), T_CustomScanState);

	build->base.methods = &exec_methods;
	return (Node *) build;
}

const CustomScanMethods bf_build_methods = {.CustomName = BF_BUILD_NAME,
											.CreateCustomScanState = CreateState};

/* Sets the node up to collect keys, and leaves its address in its PARAM_EXEC slot for the scans. */
static void
Connect(BfJoinBuild *build, const HashJoinState *join)
{
	PlanState *state = &build->base.ss.ps;
	const CustomScan *plan = (const CustomScan *) state->plan;
	MemoryContext caller = MemoryContextSwitchTo(state->state->es_query_cxt);

	build->join = join;
	BfInitJoinKey(&build->key, plan->custom_private);
	build->key.values = ExecInitExprList(plan->custom_exprs, state);
	build->keys.context = AllocSetContextCreate(CurrentMemoryContext, "bloomfilter join filter",
												ALLOCSET_DEFAULT_SIZES);
	ForgetKeys(build);
	state->state->es_param_exec_vals[BfJoinParamId(plan->custom_private)].value =
		PointerGetDatum(build);
	MemoryContextSwitchTo(caller);
}

static bool
ConnectIn(PlanState *state, void *unused)
{
	if (IsA(state, HashJoinState))
	{
		BfJoinBuild *build = (BfJoinBuild *) outerPlanState(innerPlanState(state));

		/* Several nodes can share a subplan. */
		if (IsA(build, CustomScanState) && build->base.methods == &exec_methods && !build->join)
			Connect(build, (HashJoinState *) state);
	}
	return planstate_tree_walker(state, ConnectIn, NULL);
}

/* A node cannot find its parent, so we walk the whole tree after ExecutorStart(). */
void
BfConnectBuilds(PlanState *top)
{
	ConnectIn(top, NULL);
}

/* NULL if the node was never connected, and so will have no filter. */
BfJoinBuild *
BfFindBuild(const EState *estate, int param_id)
{
	return (BfJoinBuild *) DatumGetPointer(estate->es_param_exec_vals[param_id].value);
}

/* Has the join hashed the inner rows that it will match the next outer row with? */
bool
BfBuildIsDone(const BfJoinBuild *build)
{
	/*
	 * A join may fetch one outer row before it builds its table.  After a rescan
	 * we then still have the old keys, since the inner side is rescanned lazily.
	 */
	return build->join->hj_HashTable != NULL;
}

/*
 * Makes the filter.  This waits for the first probe: the outer side may be empty, and until
 * then other processes may still be publishing their keys.
 */
static void
Finish(BfJoinBuild *build)
{
	BfKeySet *keys = &build->keys;
	Instrumentation *instrument = build->base.ss.ps.instrument;

	if (build->shared)
		BfGatherKeys(keys, build->shared, build->base.ss.ps.state->es_query_dsa);

	/* A process that was not connected has hashed rows that we know nothing of. */
	if ((double) keys->rows < build->join->hj_HashTable->totalTuples)
		keys->overflowed = true;

	BfFinishKeySet(keys);
	build->finished = true;
	if (instrument && !keys->overflowed)
	{
		FILTERS_BUILT(instrument)++;
		FILTER_BYTES(instrument) += (double) BfLayerBytes(&bf_blocked, &keys->filter.layers[0]);
	}
}

/* Once BfBuildIsDone(): the filter of the inner keys, or NULL if there are too many. */
const BfFilter *
BfJoinFilter(BfJoinBuild *build)
{
	Assert(BfBuildIsDone(build));
	if (!build->finished)
		Finish(build);
	return build->keys.overflowed ? NULL : &build->keys.filter;
}
