/*
 * equality.h
 *	  A 64-bit hash of any type that has a hash operator class, the same for equal values.
 *
 * Unlike the encoder's it is not portable, so it is for indexes and joins and never
 * for a value.  bloommap indexes store it: no result here may ever change.
 *
 * The server folds a 64-bit integer to 32 bits before it hashes it, so two numbers
 * packed into a bigint collide by the thousand.  Hence we hash such types ourselves,
 * and the commonest strings too because that is faster.
 */
#ifndef BF_EQUALITY_H
#define BF_EQUALITY_H

#include "compat.h"

typedef enum BfHashWay
{
	BF_HASH_INT2,
	BF_HASH_INT4,
	BF_HASH_INT8,
	BF_HASH_VARLENA,
	BF_HASH_NAME,
	BF_HASH_UUID,
	BF_HASH_BY_FUNCTION /* the caller may switch to this at any time before the first hash */
} BfHashWay;

typedef struct BfEqualityHash
{
	BfHashWay way;
	Oid collation;
	FmgrInfo function;
} BfEqualityHash;

/* "function" is the type's standard or extended hash function, from an operator class. */
extern void BfInitEqualityHash(BfEqualityHash *hash, Oid type, Oid function, Oid collation,
							   MemoryContext home);

/*
 * For the two sides of a cross-type equality.  An extension can add a type of its
 * own to a built-in family, and then the sides agree only by their functions.
 */
extern bool BfEqualityHashesAgree(const BfEqualityHash *a, const BfEqualityHash *b);

/* May leave garbage in the current memory context. */
extern uint64 BfHashOtherForEquality(BfEqualityHash *hash, Datum value);

/* The finaliser of SplitMix64: a bijection in which every bit moves every other. */
static inline uint64
BfMix64(uint64 value)
{
	value += UINT64CONST(0x9e3779b97f4a7c15);
	value = (value ^ (value >> 30)) * UINT64CONST(0xbf58476d1ce4e5b9);
	value = (value ^ (value >> 27)) * UINT64CONST(0x94d049bb133111eb);
	return value ^ (value >> 31);
}

static inline uint64
BfHashForEquality(BfEqualityHash *hash, Datum value)
{
	if (hash->way == BF_HASH_INT8)
		return BfMix64(DatumGetInt64(value));
	if (hash->way == BF_HASH_INT4)
		return BfMix64(DatumGetInt32(value));
	return BfHashOtherForEquality(hash, value);
}

#endif
