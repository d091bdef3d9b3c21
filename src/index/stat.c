/*
 * stat.c
 *	  A live filter's row of bf_stat_indexes, from a sample of its pages.
 */
#include "compat.h"

#include <math.h>

#include "access/relation.h"
#include "funcapi.h"
#include "utils/builtins.h"

#include "core/estimate.h"
#include "index/contents.h"
#include "index/keys.h"
#include "store/access.h"
#include "store/rebuild.h"
#include "store/watch.h"

#define SAMPLED_PAGES 3 /* of each layer; one has thousands of keys */
#define MANY_LAYERS 4
#define MANY_STALE_KEYS 1000 /* and more than there are live ones */

enum StatColumn
{
	LAYERS,
	ESTIMATED_KEYS,
	CURRENT_FPR,
	ADVICE,
	COLUMNS
};

/* Damage goes into the advice, so that one bad index does not hide the others. */
static bool
Sample(Relation index, BfFilter *filter)
{
	BfEncoder keys;
	const BfIndexMeta *current;
	BfIndexMeta meta;

	BfInitIndexEncoder(&keys, index, CurrentMemoryContext);
	current = RelationGetNumberOfBlocks(index) > 0 ? BfReadMetaFor(index, &keys, DEBUG1) : NULL;
	if (current == NULL)
		return false;
	meta = *current;
	if (RelationGetNumberOfBlocks(index) < meta.prepared_pages)
		return false;

	BfShapeOfIndex(&meta, filter);
	for (int i = 0; i < meta.layer_count; i++)
		if (!BfReadLayer(index, &meta.layers[i], &filter->layers[i],
						 (BfLayerPages(&meta.layers[i]) - 1) / SAMPLED_PAGES + 1, DEBUG1))
			return false;
	return true;
}

/* Returns the reason to rebuild it, if there is one. */
static const char *
Examine(Relation index, Datum *values, bool *nulls)
{
	BfFilter filter;
	double keys = 0;
	double rows = (double) BfLiveRows(index);

	if (!index->rd_index->indisvalid)
		return "It is not valid, unless a concurrent build is under way";
	if (!Sample(index, &filter))
		return "It is damaged, or its key type has changed";

	for (int i = 0; i < filter.layer_count; i++)
		keys += BfEstimateKeys(filter.kind, &filter.layers[i]);
	values[LAYERS] = Int32GetDatum(filter.layer_count);
	values[ESTIMATED_KEYS] = Int64GetDatum((int64) rint(keys));
	values[CURRENT_FPR] = Float8GetDatum(BfEstimateRate(&filter));
	nulls[LAYERS] = nulls[ESTIMATED_KEYS] = nulls[CURRENT_FPR] = false;

	if (keys - rows > Max(rows, MANY_STALE_KEYS))
		return psprintf("It holds about %.0f keys for %.0f rows, so most are stale", keys, rows);
	if (filter.layer_count >= MANY_LAYERS)
		return psprintf("It has %d layers, and a probe reads a page of each", filter.layer_count);
	return NULL;
}

BF_FUNCTION(bloomfilter_index_stat);
Datum
bloomfilter_index_stat(PG_FUNCTION_ARGS)
{
	Relation index = BfOpenToWatch(PG_GETARG_OID(0));
	Datum values[COLUMNS] = {0};
	bool nulls[COLUMNS] = {true, true, true, true};
	const char *reason;
	TupleDesc descriptor;

	if (index == NULL)
		PG_RETURN_NULL();
	if (index->rd_rel->relkind != RELKIND_INDEX || !BfIsOfMethod(index, BF_INDEX_METHOD))
	{
		relation_close(index, AccessShareLock);
		PG_RETURN_NULL();
	}

	reason = Examine(index, values, nulls);
	nulls[ADVICE] = reason == NULL;
	if (reason)
		values[ADVICE] =
			CStringGetTextDatum(psprintf("%s: run %s;", reason, BfRebuildCommand(index)));
	relation_close(index, AccessShareLock);

	get_call_result_type(fcinfo, NULL, &descriptor);
	PG_RETURN_DATUM(HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(descriptor), values, nulls)));
}
