/*
 * stat.c
 *	  A live filter's row of bf_stat_indexes, from a sample of its pages.
 */
#include "compat.h"

#include "core/estimate.h"
#include "live/live.h"
#include "live/keys.h"
#include "catalog/catalog.h"

#define SAMPLED_PAGES 3 /* of each layer; one has thousands of keys */
#define MANY_LAYERS 4
#define MANY_STALE_KEYS 1000 /* and more than there are live ones */

static bool
Sample(Relation index, BfFilter *filter)
{
	BfEncoder keys;
	const BfIndexMeta *current;
	BfIndexMeta meta;

	BfInitIndexEncoder(&keys, index, CurrentMemoryContext);
	current = BfReadMetaFor(index, &keys, DEBUG1);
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

static const char *
Examine(Relation index, BfIndexStat *stat)
{
	BfFilter filter;

	if (!Sample(index, &filter))
		return BF_DAMAGE_REASON;
	for (int i = 0; i < filter.layer_count; i++)
		stat->keys += BfEstimateKeys(filter.kind, &filter.layers[i]);
	stat->layers = filter.layer_count;
	stat->fpr = BfEstimateRate(&filter);
	stat->known = true;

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
