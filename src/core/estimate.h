/*
 * estimate.h
 *	  False-positive rates and numbers of keys, from a filter's shape or its bits.
 */
#ifndef BF_CORE_ESTIMATE_H
#define BF_CORE_ESTIMATE_H

#include "core/filter.h"

/* block_rate.c: the false-positive rate of a blocked layer, and the shape that meets a given rate */

typedef struct BfBlockDesign
{
	int block_shift;
	int hashes;
	double keys_per_block; /* the highest mean load that keeps the rate */
} BfBlockDesign;

extern double BfBlockRate(int block_shift, int hashes, double keys_per_block);
extern BfBlockDesign BfDesignBlock(double fpr);
extern double BfTextbookBits(double keys, double fpr);

/* estimate.c: what the number of set cells says about a filter.  None of this reads its data */

extern double BfExpectedFill(const BfKind *kind, const BfLayer *layer, double keys);
extern double BfEstimateKeys(const BfKind *kind, const BfLayer *layer);
extern double BfEstimateRate(const BfFilter *filter);

/* Is a fixed-size filter so far past its capacity that its user should be told? */
extern bool BfIsOverfull(const BfFilter *filter);

/* The same, but only if it was not with set_before cells set.  Cheap enough for every add. */
extern bool BfBecameOverfull(BfFilter *filter, uint64_t set_before);

#endif
