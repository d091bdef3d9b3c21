/*
 * estimate.c
 *	  What the number of set cells says about a filter.
 */
#include "core/estimate.h"

#include <math.h>

/* Standard deviations by which luck may raise the fill of a filter within its capacity. */
#define LUCK 7

#define REMEMBERED_SHAPES 8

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

	if (kind->add == NULL)
		return (double) layer->keys;
	return layer->set == 0 ? 0 : log1p(-fill) / log1p(-kind->hit_chance(layer));
}

/* The rate with as many keys as the set cells suggest. */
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
 * The most cells that "capacity" keys could have set.  In a tiny filter that can
 * be enough to double the estimated rate, and is no fault of the user's.
 */
static uint64_t
SetAtCapacity(const BfFilter *filter)
{
	const BfLayer *layer = &filter->layers[0];
	double capacity = (double) filter->capacity;
	double cells = (double) BfLayerCells(layer);
	double deviation = sqrt(cells) * 0.32; /* the greatest at any fill */

	if (filter->fpr == 0 || filter->kind->grows || filter->kind->add == NULL)
		return UINT64_MAX;
	return (uint64_t) fmin(capacity * layer->hashes,
						   cells * BfExpectedFill(filter->kind, layer, capacity) +
							   LUCK * deviation);
}

/* Would the first layer deserve the warning if so many of its cells were set? */
static bool
RateIsTooHigh(const BfFilter *filter, uint64_t set)
{
	BfLayer layer = filter->layers[0];

	layer.set = set < BfLayerCells(&layer) ? set : BfLayerCells(&layer);
	return LayerRate(filter->kind, &layer) > fmin(2 * filter->fpr, (1 + filter->fpr) / 2);
}

/* A rate takes up to a millisecond to work out, so each thread keeps its recent verdicts. */
typedef struct Verdicts
{
	const BfKind *kind;
	double fpr;
	BfLayer shape;
	int questions;
	uint64_t fine; /* counts of set cells known to be within the limit, and past it */
	uint64_t too_high;
} Verdicts;

/* Finds those on the filter's shape and rate, or starts anew in place of the oldest. */
static Verdicts *
VerdictsOn(const BfFilter *filter)
{
	static _Thread_local Verdicts recent[REMEMBERED_SHAPES];
	static _Thread_local int oldest;
	Verdicts *verdicts;

	for (verdicts = recent; verdicts < recent + REMEMBERED_SHAPES; verdicts++)
		if (verdicts->kind == filter->kind && verdicts->fpr == filter->fpr &&
			BfSameLayerShape(&verdicts->shape, &filter->layers[0]))
			return verdicts;
	verdicts = &recent[oldest];
	oldest = (oldest + 1) % REMEMBERED_SHAPES;
	*verdicts = (Verdicts){.kind = filter->kind,
						   .fpr = filter->fpr,
						   .shape = filter->layers[0],
						   .too_high = UINT64_MAX};
	return verdicts;
}

/* RateIsTooHigh(), with allowance for luck, and mostly from remembered verdicts. */
static bool
OverfullAt(const BfFilter *filter, uint64_t set)
{
	Verdicts *verdicts;
	uint64_t ahead;

	if (set <= SetAtCapacity(filter))
		return false;

	/* Once a shape has come up often, look ahead to spare the adds that will follow. */
	verdicts = VerdictsOn(filter);
	ahead = verdicts->questions > 4 ? BfLayerCells(&filter->layers[0]) / 16 : 0;
	while (set > verdicts->fine && set < verdicts->too_high)
	{
		verdicts->questions++;
		if (set + ahead >= verdicts->too_high)
			ahead /= 4;
		else if (RateIsTooHigh(filter, set + ahead))
			verdicts->too_high = set + ahead;
		else
			verdicts->fine = set + ahead;
	}
	return set > verdicts->fine;
}

bool
BfIsOverfull(const BfFilter *filter)
{
	return filter->layer_count > 0 && OverfullAt(filter, filter->layers[0].set);
}

bool
BfBecameOverfull(BfFilter *filter, uint64_t set_before)
{
	uint64_t set = filter->layers[0].set;

	if (set <= set_before || set <= filter->known_fine)
		return false;
	filter->known_fine = SetAtCapacity(filter);
	return OverfullAt(filter, set) && !OverfullAt(filter, set_before);
}
