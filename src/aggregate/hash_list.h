/*
 * hash_list.h
 *	  The hashes that a static filter will be built from.
 */
#ifndef BF_AGGREGATE_HASH_LIST_H
#define BF_AGGREGATE_HASH_LIST_H

#include "compat.h"

#include "core/filter.h"

/* Start with all zeros.  It allocates in the current memory context. */
typedef struct BfHashList
{
	uint64_t *hashes;
	size_t count;
	size_t room;
	size_t distinct; /* so many at the start are sorted, and differ */
} BfHashList;

/* Takes at most BF_BATCH. */
extern void BfHashListAppend(BfHashList *list, const BfHash *hashes, size_t count);

/* Makes all of it sorted and distinct. */
extern void BfHashListCompact(BfHashList *list);

/* The list must be compact, and not empty. */
extern void BfBuildStatic(BfFilter *filter, const BfHashList *list, double fpr);

#endif
