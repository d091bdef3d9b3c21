/*
 * check.c
 *	  Asks one filter whether a scan can find anything.
 *
 * The query would run without the filter, so trouble with the filter must not
 * fail it: we never wait for its lock, and damage is only a warning, short
 * of a page that the server itself cannot read.
 */
#include "planner/check.h"

#include "access/relation.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "storage/lmgr.h"
#include "utils/array.h"
#include "utils/inval.h"
#include "utils/memutils.h"

#include "core/format.h"
#include "index/contents.h"
#include "index/lookup.h"
#include "planner/prescreen.h"
#include "type/filter_ops.h"

/* Copying a page costs about as much as this many visits to it. */
#define COPY_COST 16

struct BfCheck
{
	List *description;
	Relation index;
	BfFilter *copy; /* of the index, once it has been probed often */
	uint64 probes;
	bool meta_is_read;
	bool damaged;
	int columns;
	int array_column;
	BfEncoder encoder;
	ExprState *values[FLEXIBLE_ARRAY_MEMBER];
};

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
	Relation index =
		OpenIfCovering((Oid) list_nth_int(description, BF_CHECK_INDEX), node->state->es_snapshot);
	int columns = list_nth_int(description, BF_CHECK_COLUMNS);
	BfSource sources[INDEX_MAX_KEYS] = {BF_SOURCE_UNSUPPORTED};
	BfCheck *check;

	if (index == NULL)
		return NULL;

	check = palloc(offsetof(BfCheck, values) + columns * sizeof(ExprState *));
	check->description = description;
	check->index = index;
	check->copy = NULL;
	check->probes = 0;
	check->meta_is_read = false;
	check->damaged = false;
	check->columns = columns;
	check->array_column = list_nth_int(description, BF_CHECK_ARRAY_COLUMN);
	for (int i = 0; i < columns; i++)
	{
		sources[i] = list_nth_int(description, BF_CHECK_SOURCES + i);
		check->values[i] = ExecInitExpr(lfirst(values + i), node);
	}
	BfInitEncoder(&check->encoder, columns > 1 ? BF_SOURCE_ROW : sources[0], CurrentMemoryContext);
	if (columns > 1)
		BfSetFields(&check->encoder, sources, columns);
	return check;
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

/* A query's copies, and all else that it keeps beside them, stay within the limit of one hash
 * table. */
static void
CopyIfItFits(BfCheck *check, const BfMeta *meta)
{
	MemoryContext caller = MemoryContextSwitchTo(check->encoder.home);
	BfFilter *copy = palloc(sizeof(BfFilter));

	BfShapeOfIndex(meta, copy);
	if (BfSpareBytes(copy) >= 0 &&
		MemoryContextMemAllocated(CurrentMemoryContext, false) + BfStoredSize(copy) <=
			get_hash_memory_limit())
	{
		BfAllocate(copy);
		check->damaged = !BfReadContents(check->index, meta, copy, WARNING);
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
	const BfMeta *meta = check->index->rd_amcache;
	uint64 probed_version = meta ? meta->checksum : 0;

	if (meta && BfLayersMayContain(check->index, meta, meta->layer_count, hash, &check->damaged))
		return true;
	if (meta == NULL || !check->meta_is_read)
	{
		meta = BfReadMetaFor(check->index, &check->encoder, WARNING);
		check->meta_is_read = true;
		check->damaged = meta == NULL;
		if (check->damaged ||
			(meta->checksum != probed_version &&
			 BfLayersMayContain(check->index, meta, meta->layer_count, hash, &check->damaged)))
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

	if (status != BF_KEY_OK || check->damaged)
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

	if (check->damaged || NeedsInitPlan(check, context))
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
	return maybe ? BF_MAYBE : BF_ABSENT;
}

void
BfEndCheck(BfCheck *check)
{
	relation_close(check->index, NoLock);
}
