/*
 * memory.h
 *	  The core's filters in a process's own memory.
 *
 * Data is allocated in the current memory context and freed with it.
 */
#ifndef BF_MEMORY_H
#define BF_MEMORY_H

#include "compat.h"

#include "core/filter.h"

/* Keys hashed before any is added or probed, so that the kernel can prefetch. */
#define BF_BATCH 256

/* For a new, large array.  In small pages, most of its cost is page faults and TLB misses. */
extern void BfAdviseHugePages(void *memory, size_t length);

/* Gives each planned layer zeroed data. */
extern void BfAllocate(BfFilter *filter);

extern void BfCopy(BfFilter *copy, const BfFilter *original);

/* Grows the filter where its kind does.  At the size limit it raises an error. */
extern void BfAddHashes(BfFilter *filter, const BfHash *hashes, size_t count);

#endif
