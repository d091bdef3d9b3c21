/*
 * key_set.h
 *	  The hashes of a join's inner keys, from the first row to the finished filter.
 */
#ifndef BF_PLAN_JOIN_KEY_SET_H
#define BF_PLAN_JOIN_KEY_SET_H

#include "compat.h"

#include "storage/spin.h"
#include "utils/dsa.h"

#include "core/filter.h"

typedef struct BfKeySet
{
	MemoryContext context;
	size_t budget;   /* bytes for the list, and as many for the filter */
	uint64 rows;     /* the caller counts them, also those with a NULL key */
	bool overflowed; /* too many keys: there will be no filter */

	uint64 *hashes; /* those that are not yet in the filter */
	size_t count;
	size_t room;
	BfFilter filter; /* has no layers until the list is full or finished */
} BfKeySet;

/* What the processes of a Parallel Hash have published. */
typedef struct BfSharedKeys
{
	slock_t mutex;
	dsa_pointer parts;
	uint64 rows;
	bool overflowed;
} BfSharedKeys;

extern void BfResetKeySet(BfKeySet *set);
extern void BfMakeRoomForKey(BfKeySet *set);
extern void BfFinishKeySet(BfKeySet *set);
extern void BfInitSharedKeys(BfSharedKeys *shared);
extern void BfResetSharedKeys(BfSharedKeys *shared, dsa_area *area);
extern void BfPublishKeys(BfKeySet *set, BfSharedKeys *shared, dsa_area *area);
extern void BfGatherKeys(BfKeySet *set, const BfSharedKeys *shared, dsa_area *area);

/* Inline, as it runs for each inner row. */
static inline void
BfAddKey(BfKeySet *set, uint64 hash)
{
	if (unlikely(set->count == set->room))
		BfMakeRoomForKey(set);
	set->hashes[set->count++] = hash;
}

#endif
