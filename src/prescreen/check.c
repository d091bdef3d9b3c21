/*
 * check.c
 *	  Asks one filter whether a scan can find anything.
 *
 * The query would run without the filter, so trouble with the filter must not
 * fail it: we never wait for its lock, and damage is only a warning, short
 * of a page that the server itself cannot read.
 */
#include "prescreen/check.h"

#include "access/relation.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "pgstat.h"
#include "storage/lmgr.h"
#include "utils/array.h"
#include "utils/inval.h"
#include "utils/memutils.h"

#include "core/format.h"
#include "index/contents.h"
#include "index/lookup.h"
#include "prescreen/prescreen.h"
#include "store/memory.h"

/* Copying a page costs about as much as this many visits to it. */
#define COPY_COST 16

/*
 * Before one descent of a B-tree, a filter that always says "maybe" only adds to
 * the cost.  After a long streak of those it is asked just often enough to notice
 * an absent key.
 */
#define SHORT_SCAN_PAGES 3
#define LONG_STREAK 64
#define ASKED_IN_A_STREAK 32 /* one in this many */

typedef struct Streak
{
	Oid index;
	uint32 length;
} Streak;

static Streak streaks[64];

struct BfCheck
{
	PlanState *node;
	List *description;
	const ListCell *expressions;
	Oid index_id;
	Streak *streak; /* NULL if the filter is always worth asking */
	bool unusable;

	/* The rest is set up when the filter is first asked. */
	Relation index;
	BfFilter *copy; /* of the index, once it has been probed often */
	uint64 probes;
	bool meta_is_read;
	int columns;
	int array_column;
	BfEncoder encoder;
	ExprState *values[FLEXIBLE_ARRAY_MEMBER];
};

/*
 * Takes the locks that setting the scan up would.  Waiting for them later, with
 * a filter locked, would deadlock with a REINDEX TABLE that has passed them.
 */
static void
LockIndexesOf(const Plan *plan, LOCKMODE mode)
{
	List *branches = NIL;
	ListCell *cell;

	if (IsA(plan, IndexScan))
		LockRelationOid(((const IndexScan *) plan)->indexid, mode);
	else if (IsA(plan, IndexOnlyScan))
		LockRelationOid(((const IndexOnlyScan *) plan)->indexid, mode);
	else if (IsA(plan, BitmapIndexScan))
		LockRelationOid(((const BitmapIndexScan *) plan)->indexid, mode);
	else if (IsA(plan, BitmapHeapScan))
		LockIndexesOf(plan->lefttree, mode);
	else if (IsA(plan, BitmapAnd))
		branches = ((const BitmapAnd *) plan)->bitmapplans;
	else if (IsA(plan, BitmapOr))
		branches = ((const BitmapOr *) plan)->bitmapplans;
	foreach (cell, branches)
		LockIndexesOf(lfirst(cell), mode);
}

static Relation
OpenIfCovering(Oid index_id, Snapshot snapshot)
{
	Relation index;

	if (!ConditionalLockRelationOid(index_id, AccessShareLock))
		return NULL;

	/* Replay does not wait for us before it retires an index, as the primary would. */
	if (snapshot->takenDuringRecovery)
		AcceptInvalidationMessages();

	index = try_relation_open(index_id, NoLock);
	if (index == NULL || BfIndexCovers(index, snapshot))
		return index;
	relation_close(index, NoLock);
	return NULL;
}

BfCheck *
BfBeginCheck(PlanState *node, List *description, const ListCell *values)
{
	int columns = list_nth_int(description, BF_CHECK_COLUMNS);
	BfCheck *check = palloc(offsetof(BfCheck, values) + columns * sizeof(ExprState *));
	const Plan *scan = linitial(((CustomScan *) node->plan)->custom_plans);

	memset(check, 0, offsetof(BfCheck, encoder));
	check->node = node;
	check->description = description;
	check->expressions = values;
	check->index_id = (Oid) list_nth_int(description, BF_CHECK_INDEX);
	check->columns = columns;
	check->array_column = list_nth_int(description, BF_CHECK_ARRAY_COLUMN);

	/* What EXPLAIN counts should not depend on earlier queries. */
	if (!IsA(scan, SeqScan) && scan->total_cost < SHORT_SCAN_PAGES * random_page_cost &&
		!node->state->es_instrument)
		check->streak = &streaks[check->index_id % lengthof(streaks)];
	return check;
}

static void
SetUp(BfCheck *check)
{
	const CustomScan *plan = (const CustomScan *) check->node->plan;
	EState *estate = check->node->state;
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
	BfSource sources[INDEX_MAX_KEYS];

	for (int i = 0; i < check->columns; i++)
	{
		sources[i] = list_nth_int(check->description, BF_CHECK_SOURCES + i);
		check->values[i] = ExecInitExpr(lfirst(check->expressions + i), check->node);
	}
	BfInitEncoder(&check->encoder, check->columns == 1 ? sources[0] : BF_SOURCE_ROW,
				  CurrentMemoryContext);
	if (check->columns > 1)
		BfSetFields(&check->encoder, sources, check->columns);

	LockIndexesOf(linitial(plan->custom_plans),
				  exec_rt_fetch(plan->scan.scanrelid, estate)->rellockmode);
	check->index = OpenIfCovering(check->index_id, estate->es_snapshot);
	check->unusable = check->index == NULL;
	MemoryContextSwitchTo(caller);
}

/* Counts this scan into the streak, which an "absent" will end. */
static bool
IsWorthAsking(const BfCheck *check)
{
	Streak *streak = check->streak;

	if (streak == NULL)
		return true;
	if (streak->index != check->index_id)
		*streak = (Streak){.index = check->index_id};
	streak->length++;
	return streak->length < LONG_STREAK || streak->length % ASKED_IN_A_STREAK == 0;
}

/* Running an InitPlan that the scan might never need could raise its error. */
static bool
NeedsInitPlan(const BfCheck *check, const ExprContext *context)
{
	for (int i = BF_CHECK_SOURCES + check->columns; i < list_length(check->description); i++)
		if (context->ecxt_param_exec_vals[list_nth_int(check->description, i)].execPlan != NULL)
			return true;
	return false;
}

/* A query's copies and the rest of its memory stay within the limit of one hash table. */
static void
CopyIfItFits(BfCheck *check, const BfIndexMeta *meta)
{
	MemoryContext caller = MemoryContextSwitchTo(check->encoder.home);
	BfFilter *copy = palloc(sizeof(BfFilter));

	BfShapeOfIndex(meta, copy);
	if (BfSpareBytes(copy) >= 0 &&
		MemoryContextMemAllocated(CurrentMemoryContext, false) + BfStoredSize(copy) <=
			get_hash_memory_limit())
	{
		BfAllocate(copy);
		check->unusable = !BfReadContents(check->index, meta, copy, WARNING);
		check->copy = copy;
	}
	MemoryContextSwitchTo(caller);
}

/*
 * An execution has one snapshot, so whatever it reads from the index at any time
 * has the keys of all its rows.  And an older metapage is enough for a "maybe".
 */
static bool
IndexMayContain(BfCheck *check, uint64 hash)
{
	const BfIndexMeta *meta = check->index->rd_amcache;
	uint64 probed_version = meta ? meta->header.checksum : 0;

	if (meta &&
		BfLayersMayContain(check->index, meta->layers, meta->layer_count, hash, &check->unusable))
		return true;
	if (meta == NULL || !check->meta_is_read)
	{
		meta = BfReadMetaFor(check->index, &check->encoder, WARNING);
		check->meta_is_read = true;
		check->unusable = meta == NULL;
		if (check->unusable || (meta->header.checksum != probed_version &&
								BfLayersMayContain(check->index, meta->layers, meta->layer_count,
												   hash, &check->unusable)))
			return true;
	}

	if (check->probes++ == (uint64) COPY_COST * meta->prepared_pages)
		CopyIfItFits(check, meta);
	return false;
}

static bool
MayContain(BfCheck *check, const Datum *values, const bool *nulls)
{
	BfEncoder *encoder = &check->encoder;
	BfHash hash;
	BfKeyStatus status =
		check->columns > 1 ? BfHashFields(encoder, values, nulls, &encoder->type, BfHashXxh3, &hash)
						   : BfHashKey(encoder, values[0], &encoder->type, BfHashXxh3, &hash);

	if (status != BF_KEY_OK || check->unusable)
		return true;
	pgstat_count_index_scan(check->index);
	return check->copy ? BfContains(check->copy, hash) : IndexMayContain(check, hash.first);
}

static bool
MayContainAny(BfCheck *check, Datum *values, bool *nulls)
{
	int column = check->array_column;
	ArrayIterator elements = array_create_iterator(DatumGetArrayTypeP(values[column]), 0, NULL);

	while (array_iterate(elements, &values[column], &nulls[column]))
	{
		CHECK_FOR_INTERRUPTS();
		if (!nulls[column] && MayContain(check, values, nulls))
			return true;
	}
	return false;
}

BfVerdict
BfRunCheck(BfCheck *check, ExprContext *context)
{
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];
	bool maybe = true;
	MemoryContext caller;
	int column = 0;

	if (check->unusable || NeedsInitPlan(check, context) || !IsWorthAsking(check))
		return BF_NOT_ASKED;
	if (check->index == NULL)
		SetUp(check);
	if (check->unusable)
		return BF_NOT_ASKED;

	caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	do
	{
		/* Nothing equals NULL. */
		values[column] = ExecEvalExpr(check->values[column], context, &nulls[column]);
		maybe = !nulls[column];
	} while (maybe && ++column < check->columns);

	if (maybe)
		maybe = check->array_column >= 0 ? MayContainAny(check, values, nulls)
										 : MayContain(check, values, nulls);
	MemoryContextSwitchTo(caller);
	if (!maybe && check->streak)
		check->streak->length = 0;
	return maybe ? BF_MAYBE : BF_ABSENT;
}

void
BfEndCheck(BfCheck *check)
{
	if (check->index)
		relation_close(check->index, NoLock);
}
