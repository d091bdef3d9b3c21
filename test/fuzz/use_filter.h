/*
 * use_filter.h
 *	  Does everything that can be done to a filter that a parser accepted.
 */
#ifndef BF_USE_FILTER_H
#define BF_USE_FILTER_H

#include <assert.h>

#include "../unit/support.h"
#include "core/estimate.h"

extern int LLVMFuzzerTestOneInput(const uint8_t *input, size_t length);

/* Its data must be writable. */
static void
UseFilter(BfFilter *filter)
{
	BfHash hash = HashOf(filter, BfStoredSize(filter));
	double rate = BfEstimateRate(filter);
	BfFilter copy;
	BfLayer next;
	uint8_t *bytes;
	bool found;

	assert(rate >= 0 && rate <= 1.000001);
	BfIsOverfull(filter);
	BfContainsBatch(filter, &hash, 1, &found);
	assert(found == BfContains(filter, hash) && found == ContainsByRanges(filter, hash));
	if (filter->kind->grows)
		BfPlanNextLayer(filter, &next);

	if (BfRoom(filter) > 0)
	{
		uint64_t set_before = filter->layers[0].set;

		if (filter->key_type.key_class == BF_CLASS_NONE)
			BfSetKeyClass(&filter->key_type, BF_CLASS_EXACT_NUMBER);
		if (filter->kind->remove)
			filter->kind->remove(&filter->layers[0], hash);
		filter->kind->add(filter, &hash, 1);
		assert(BfContains(filter, hash));
		BfBecameOverfull(filter, set_before);
	}

	bytes = Serialize(filter);
	assert(BfValidate(&copy, bytes, BfStoredSize(filter)) == NULL);
	if (filter->kind->unite)
		BfCombine(filter, &copy, filter->kind->unite);
	if (filter->kind->intersect)
		BfCombine(filter, &copy, filter->kind->intersect);
	assert(BfContains(filter, hash) == BfContains(&copy, hash));
	free(bytes);
}

#endif
