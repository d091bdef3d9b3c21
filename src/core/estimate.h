/*
 * estimate.h
 *	  False-positive rates and numbers of keys, from a filter's shape or its bits.
 */
#ifndef BF_CORE_ESTIMATE_H
#define BF_CORE_ESTIMATE_H

#include "core/filter.h"

/* block_rate.c: the rate of a blocked layer, and the shape that meets a given rate */

typedef struct BfBlockDesign
{
	int block_shift;
	int hashes;
	double keys_per_block; /* the highest mean load that keeps the rate */
} BfBlockDesign;

/* The rate of a layer whose blocks hold so many keys on average.  It can take a millisecond. */
extern double BfBlockRate(int block_shift, int hashes, double keys_per_block);

/* The result is stored in filters, so it must never change. */
extern BfBlockDesign BfDesignBlock(double fpr);

/* -n ln p / (ln 2)^2 */
extern double BfTextbookBits(double keys, double fpr);

/* estimate.c: what the number of set cells says about a filter, without reading its data */

/* The share of cells that so many distinct keys are expected to set. */
extern double BfExpectedFill(const BfKind *kind, const BfLayer *layer, double keys);

/* Its inverse, at the layer's fill.  For a static layer the number is exact. */
extern double BfEstimateKeys(const BfKind *kind, const BfLayer *layer);

/* The chance that an absent key passes some layer. */
extern double BfEstimateRate(const BfFilter *filter);

/* Is a fixed-size filter so far past its capacity that its user should be told? */
extern bool BfIsOverfull(const BfFilter *filter);

/* The same, but only if it was not with set_before cells set.  Cheap enough for every add. */
extern bool BfBecameOverfull(BfFilter *filter, uint64_t set_before);

#endif
