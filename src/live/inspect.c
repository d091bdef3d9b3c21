/*
 * inspect.c
 *	  bf_index_info() and bf_index_snapshot(), which read a whole index, and its row of
 *	  bf_stat_indexes, from a sample.
 */
#include "live/live.h"

#include <math.h>

#include "access/relation.h"
#include "funcapi.h"
#include "utils/inval.h"
#include "utils/snapmgr.h"

#include "catalog/catalog.h"
#include "core/estimate.h"
#include "core/format.h"
#include "value/value.h"

#define SAMPLED_PAGES 3 /* of each layer; one has thousands of keys */
#define MANY_LAYERS 4
#define MANY_STALE_KEYS 1000 /* and more than there are live ones */

/* NULL after damage was reported below ERROR. */
static BfDirectory *
CopyCheckedDirectory(Relation index, int elevel)
{
	BfDirectory *directory = BfCopyDirectory(index, &bf_live_kind, elevel);
	BfEncoder keys;

	BfInitIndexEncoder(&keys, index, CurrentMemoryContext);
	return directory != NULL && BfCheckKeyType(index, directory, &keys, elevel) ? directory : NULL;
}

/* Gives the index's shape and counts of bits.  Returns false after damage below ERROR. */
static bool
Survey(Relation index, BfFilter *filter, BlockNumber most_pages, int elevel)
{
	BfDirectory *directory = CopyCheckedDirectory(index, elevel);

	if (directory != NULL && RelationGetNumberOfBlocks(index) < directory->prepared_pages)
	{
		BfReportDamage(index, elevel, "It is shorter than its metapage says.");
		return false;
	}
	for (; directory != NULL;
		 directory = BfRereadDirectory(index, &bf_live_kind, directory, elevel))
	{
		BfPageState state;

		BfShapeOfIndex(directory, filter);
		state = BfReadContents(index, directory, filter, most_pages, elevel);
		if (state != BF_PAGE_REUSED)
			return state == BF_PAGE_CURRENT;
	}
	return false;
}

BF_FUNCTION(bf_index_info);
Datum
bf_index_info(PG_FUNCTION_ARGS)
{
	Relation index = BfNextLeaf(fcinfo, BF_METHOD_LIVE);
	FuncCallContext *calls = SRF_PERCALL_SETUP();
	BfFilter filter;
	Datum values[1 + BF_INFO_COLUMNS];
	bool nulls[1 + BF_INFO_COLUMNS] = {false};

	if (index == NULL)
		SRF_RETURN_DONE(calls);

	Survey(index, &filter, MaxBlockNumber, ERROR);
	values[0] = ObjectIdGetDatum(RelationGetRelid(index));
	BfDescribe(&filter, (uint64) RelationGetNumberOfBlocks(index) * BLCKSZ, values + 1, nulls + 1);
	relation_close(index, NoLock);
	SRF_RETURN_NEXT(calls, HeapTupleGetDatum(heap_form_tuple(calls->tuple_desc, values, nulls)));
}

/* The server sets indcheckxmin if a build has left out the old version of a HOT update. */
static bool
HasKeysFor(Snapshot snapshot, Relation index, const BfDirectory *directory)
{
	if (index->rd_index->indcheckxmin && IsolationUsesXactSnapshot() &&
		!BfSeesCommit(snapshot, index->rd_indextuple))
		return false;
	return BfBuildCovers(index, snapshot) && BfRenewalsCover(directory, snapshot);
}

/* Returns false if a renewal has overtaken it. */
static bool
CopyContents(Relation index, const BfDirectory *directory, BfFilter *filter)
{
	/* A value cannot say "maybe" to everything, as bf_index_contains() does. */
	if (ActiveSnapshotSet() && !HasKeysFor(GetActiveSnapshot(), index, directory))
		ereport(
			ERROR, errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
			errmsg("a snapshot of index \"%s\" would lack keys", RelationGetRelationName(index)),
			errdetail("Its build or a VACUUM may have left out rows that this transaction sees."),
			errhint("Try again in a new transaction."));

	BfShapeOfIndex(directory, filter);
	if (BfSpareBytes(filter) < 0)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("index \"%s\" is too large for a bloomfilter value",
					   RelationGetRelationName(index)),
				errdetail("It needs %llu bytes, and a value holds at most 480 MiB.",
						  (unsigned long long) BfStoredSize(filter)));
	BfAllocate(filter);
	return BfReadContents(index, directory, filter, MaxBlockNumber, ERROR) == BF_PAGE_CURRENT;
}

BF_FUNCTION(bf_index_snapshot);
Datum
bf_index_snapshot(PG_FUNCTION_ARGS)
{
	Relation index;
	BfDirectory *directory;
	BfFilter filter;
	const char *elsewhere;

	AcceptInvalidationMessages();
	index = BfOpenIndexAsUser(PG_GETARG_OID(0), BF_METHOD_LIVE);
	if (index->rd_rel->relkind == RELKIND_PARTITIONED_INDEX)
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("cannot take a snapshot of partitioned index \"%s\"",
					   RelationGetRelationName(index)),
				errhint("Take one of each partition's index; bf_index_info lists them."));

	elsewhere = BfRowsElsewhere(index, NIL);
	if (elsewhere)
		ereport(
			ERROR, errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
			errmsg("a snapshot of index \"%s\" would lack keys", RelationGetRelationName(index)),
			errdetail_internal("%s", elsewhere), errhint("Build the filter with bf_agg."));

	directory = CopyCheckedDirectory(index, ERROR);
	while (!CopyContents(index, directory, &filter))
		directory = BfRereadDirectory(index, &bf_live_kind, directory, ERROR);
	relation_close(index, NoLock);

	/* An index keeps no count of its keys, but a value needs one to know when to grow. */
	for (int i = 0; i < filter.layer_count; i++)
	{
		BfLayer *layer = &filter.layers[i];

		layer->keys =
			(uint64) fmin(ceil(BfEstimateKeys(filter.kind, layer)), (double) layer->capacity);
	}
	PG_RETURN_DATUM(BfToDatum(&filter));
}

/* A BfExaminer. */
static const char *
Examine(Relation index, BfIndexStat *stat)
{
	BfFilter filter;

	if (!Survey(index, &filter, SAMPLED_PAGES, DEBUG1))
		return BF_DAMAGE_REASON;
	for (int i = 0; i < filter.layer_count; i++)
		stat->keys += BfEstimateKeys(filter.kind, &filter.layers[i]);
	stat->layers = filter.layer_count;
	stat->fpr = BfEstimateRate(&filter);
	stat->known = true;
	stat->vacuum_helps = BfCanRenew(index);

	if (stat->keys - stat->live_rows > Max(stat->live_rows, MANY_STALE_KEYS))
		return psprintf("It holds about %.0f keys for %.0f rows, so most are stale", stat->keys,
						stat->live_rows);
	if (stat->layers >= MANY_LAYERS)
		return psprintf("It has %d layers, and a probe reads a page of each", stat->layers);
	return NULL;
}

BF_FUNCTION(bloomfilter_index_stat);
Datum
bloomfilter_index_stat(PG_FUNCTION_ARGS)
{
	return BfIndexStatRow(fcinfo, BF_METHOD_LIVE, Examine);
}
