/*
 * hash_set.h
 *	  The distinct hashes that a self-sizing aggregate has seen, and how often.
 */
#ifndef BF_AGGREGATE_HASH_SET_H
#define BF_AGGREGATE_HASH_SET_H

#include "compat.h"

#include "core/hash.h"

/* Start with all zeros but "wide".  It allocates in the current memory context. */
typedef struct BfHashSet
{
	bool wide; /* keep BfHash.second */
	int shift; /* from a hash to its home slot */
	size_t slots;
	size_t distinct;
	uint8 *counts; /* 0 for an empty slot; stops at BF_MAX_COUNT */
	uint64 *firsts;
	uint64 *seconds;
} BfHashSet;

/* Call this before inserting another set's hashes: they come in order, and would pile up. */
extern void BfHashSetReserve(BfHashSet *set, size_t more);

/* "times" may be NULL, for once each. */
extern void BfHashSetInsert(BfHashSet *set, const BfHash *hashes, const uint8 *times, size_t count);

/* Fetches up to BF_BATCH entries from *position on, which starts at 0.  Returns 0 at the end. */
extern size_t BfHashSetNext(const BfHashSet *set, size_t *position, BfHash *hashes, uint8 *times);

#endif
