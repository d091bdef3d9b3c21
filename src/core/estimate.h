/*
 * estimate.h
 *	  What the number of set cells says about a filter.  None of this reads its data.
 */
#ifndef BF_ESTIMATE_H
#define BF_ESTIMATE_H

#include "core/filter.h"

extern double BfExpectedFill(const BfKind *kind, const BfLayer *layer, double keys);
extern double BfEstimateKeys(const BfKind *kind, const BfLayer *layer);
extern double BfEstimateRate(const BfFilter *filter);

/* Is a fixed-size filter so far past its capacity that its user should be told? */
extern bool BfIsOverfull(const BfFilter *filter);

/* The same, but only if it was not with set_before cells set.  Cheap enough for every add. */
extern bool BfBecameOverfull(BfFilter *filter, uint64_t set_before);

#endif
