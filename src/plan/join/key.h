/*
 * key.h
 *	  The hash of a row's join key, which is the same on both sides of the join.
 */
#ifndef BF_PLAN_JOIN_KEY_H
#define BF_PLAN_JOIN_KEY_H

#include "plan/scan/scan.h"

#include "executor/executor.h"

#include "key/key.h"

typedef struct BfJoinKey
{
	int count;
	BfEqualityHash *hashes;
	List *values; /* of ExprState; only for BfHashRow() */
} BfJoinKey;

extern void BfInitJoinKey(BfJoinKey *key, const List *join_key);

/* The hash of the columns so far, given that of those before the nth. */
static inline uint64
BfHashColumn(const BfJoinKey *key, int nth, uint64 before, Datum value)
{
	uint64 hash = BfHashForEquality(&key->hashes[nth], value);

	return nth == 0 ? hash : hash + BfMix64(before);
}

/* False for a NULL, which matches nothing.  As in the join, no column after it is worked out. */
extern bool BfHashRow(const BfJoinKey *key, ExprContext *context, uint64 *hash);

#endif
