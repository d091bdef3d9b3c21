/*
 * estimate.c
 *	  What the number of set cells says about a filter.
 */
#include "core/estimate.h"

#include <math.h>

/* Standard deviations by which luck may raise the fill of a filter within its capacity. */
#define LUCK 7

double
BfExpectedFill(const BfKind *kind, const BfLayer *layer, double keys)
{
	return -expm1(keys * log1p(-kind->hit_chance(layer)));
}

double
BfEstimateKeys(const BfKind *kind, const BfLayer *layer)
{
	double cells = (double) BfLayerCells(layer);

	/* A saturated layer could hold any number; count it as half a cell short. */
	double fill = fmin((double) layer->set, cells - 0.5) / cells;

	return layer->set == 0 ? 0 : log1p(-fill) / log1p(-kind->hit_chance(layer));
}

static double
LayerRate(const BfKind *kind, const BfLayer *layer)
{
	if (layer->set == BfLayerCells(layer))
		return 1;
	return kind->rate(layer, BfEstimateKeys(kind, layer));
}

double
BfEstimateRate(const BfFilter *filter)
{
	double rate = 0;

	for (int i = 0; i < filter->layer_count; i++)
		rate += (1 - rate) * LayerRate(filter->kind, &filter->layers[i]);
	return rate;
}

/*
 * Could "capacity" keys have set this many cells?  In a tiny filter that can be
 * enough to double the estimated rate, and is no fault of the user's.
 */
static bool
WithinCapacity(const BfFilter *filter, const BfLayer *layer)
{
	double capacity = (double) filter->capacity;
	double cells = (double) BfLayerCells(layer);
	double expected = cells * BfExpectedFill(filter->kind, layer, capacity);
	double deviation = sqrt(cells) * 0.32; /* the greatest at any fill */

	return (double) layer->set <= fmin(capacity * layer->hashes, expected + LUCK * deviation);
}

static bool
OverfullAt(const BfFilter *filter, uint64_t set)
{
	BfLayer layer;

	if (filter->fpr == 0 || filter->kind->grows)
		return false;
	layer = filter->layers[0];
	layer.set = set < BfLayerCells(&layer) ? set : BfLayerCells(&layer);
	return !WithinCapacity(filter, &layer) &&
		   LayerRate(filter->kind, &layer) > fmin(2 * filter->fpr, (1 + filter->fpr) / 2);
}

bool
BfIsOverfull(const BfFilter *filter)
{
	return filter->layer_count > 0 && OverfullAt(filter, filter->layers[0].set);
}

/* The rate is slow to work out, so remember each verdict, and look ahead to save some. */
static bool
OverfullAtRemembering(BfFilter *filter, uint64_t set)
{
	uint64_t ahead = BfLayerCells(&filter->layers[0]) / 16;

	while (set > filter->known_fine && set < filter->known_overfull)
	{
		if (set + ahead >= filter->known_overfull)
			ahead /= 4;
		else if (OverfullAt(filter, set + ahead))
			filter->known_overfull = set + ahead;
		else
			filter->known_fine = set + ahead;
	}
	return set > filter->known_fine;
}

bool
BfBecameOverfull(BfFilter *filter, uint64_t set_before)
{
	uint64_t set = filter->layers[0].set;

	return set > set_before && OverfullAtRemembering(filter, set) &&
		   !OverfullAtRemembering(filter, set_before);
}
