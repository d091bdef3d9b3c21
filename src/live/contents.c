/*
 * contents.c
 *	  Reads a whole index as a scalable filter.
 */
#include "live/live.h"

void
BfShapeOfIndex(const BfIndexMeta *meta, BfFilter *filter)
{
	BfInitFilter(filter, &bf_scalable, meta->capacity, meta->fpr);
	BfKeyTypeOfIndex(meta, &filter->key_type);
	filter->layer_count = meta->layer_count;
	for (int i = 0; i < meta->layer_count; i++)
		filter->layers[i] = BfShapeOf(&meta->layers[i]);
}

bool
BfReadContents(Relation index, const BfIndexMeta *meta, BfFilter *filter, int elevel)
{
	for (int i = 0; i < meta->layer_count; i++)
		if (!BfReadLayer(index, &meta->layers[i], &filter->layers[i], 1, elevel))
			return false;
	return true;
}
