/*
 * inspect.c
 *	  bf_index_info() and bf_index_snapshot(), which read a whole index.
 */
#include "compat.h"

#include <math.h>

#include "access/relation.h"
#include "funcapi.h"
#include "utils/inval.h"

#include "core/estimate.h"
#include "core/format.h"
#include "catalog/catalog.h"
#include "live/live.h"
#include "live/keys.h"
#include "value/value.h"

static void
ReadShape(Relation index, BfIndexMeta *meta, BfFilter *filter)
{
	BfEncoder encoder;

	BfInitIndexEncoder(&encoder, index, CurrentMemoryContext);
	*meta = *BfReadMetaFor(index, &encoder, ERROR);
	BfShapeOfIndex(meta, filter);
}

BF_FUNCTION(bf_index_info);
Datum
bf_index_info(PG_FUNCTION_ARGS)
{
	Relation index = BfNextLeaf(fcinfo, BF_METHOD_LIVE);
	FuncCallContext *calls = SRF_PERCALL_SETUP();
	BfIndexMeta meta;
	BfFilter filter;
	Datum values[1 + BF_INFO_COLUMNS];
	bool nulls[1 + BF_INFO_COLUMNS] = {false};

	if (index == NULL)
		SRF_RETURN_DONE(calls);

	ReadShape(index, &meta, &filter);
	BfReadContents(index, &meta, &filter, ERROR);
	values[0] = ObjectIdGetDatum(RelationGetRelid(index));
	BfDescribe(&filter, (uint64) RelationGetNumberOfBlocks(index) * BLCKSZ, values + 1, nulls + 1);
	relation_close(index, NoLock);
	SRF_RETURN_NEXT(calls, HeapTupleGetDatum(heap_form_tuple(calls->tuple_desc, values, nulls)));
}

BF_FUNCTION(bf_index_snapshot);
Datum
bf_index_snapshot(PG_FUNCTION_ARGS)
{
	Relation index;
	BfIndexMeta meta;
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

	ReadShape(index, &meta, &filter);
	if (BfSpareBytes(&filter) < 0)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("index \"%s\" is too large for a bloomfilter value",
					   RelationGetRelationName(index)),
				errdetail("It needs %llu bytes, and a value holds at most 480 MiB.",
						  (unsigned long long) BfStoredSize(&filter)));
	BfAllocate(&filter);
	BfReadContents(index, &meta, &filter, ERROR);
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
