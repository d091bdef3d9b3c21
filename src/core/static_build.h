/*
 * static_build.h
 *	  Builds a static filter from the hashes of all its keys.
 *
 * The hashes, at least one, are as BfSortDistinct() leaves them.
 */
#ifndef BF_STATIC_BUILD_H
#define BF_STATIC_BUILD_H

#include "core/filter.h"

typedef enum BfStaticPlan
{
	BF_STATIC_PLANNED,
	BF_STATIC_TOO_LARGE, /* past BF_MAX_BYTES */
	BF_STATIC_CROWDED    /* more hashes are alike than chance allows */
} BfStaticPlan;

/* Shapes the filter, and gives the bytes of scratch memory that solving it needs. */
extern BfStaticPlan BfPlanStatic(BfFilter *filter, const uint64_t *hashes, size_t count, double fpr,
								 size_t *scratch_bytes);

/*
 * Fills the layer, once the caller has given it zeroed data.  It calls "pause" often.  False if a
 * shard has no solution with any seed, which chance does not bring about either.
 */
extern bool BfSolveStatic(BfFilter *filter, const uint64_t *hashes, void *scratch,
						  void (*pause)(void));

#endif
