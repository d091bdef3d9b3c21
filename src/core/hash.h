/*
 * hash.h
 *	  The hash functions that stored filters depend on.  None may ever change.
 */
#ifndef BF_HASH_H
#define BF_HASH_H

#include <stddef.h>
#include <stdint.h>

/* All that a filter needs to know of a key.  Only MurmurHash3 fills "second". */
typedef struct BfHash
{
	uint64_t first;
	uint64_t second;
} BfHash;

typedef BfHash (*BfHashFunction)(const uint8_t *key, size_t length);

extern BfHash BfHashXxh3(const uint8_t *key, size_t length);
extern BfHash BfHashMurmur3(const uint8_t *key, size_t length);
extern BfHash BfHashXxh64(const uint8_t *key, size_t length);

/* What ends a stored filter: XXH3 again. */
extern uint64_t BfChecksum(const void *bytes, size_t length);

/* One of the three hash functions for each of many whole numbers of 8 bytes, without a call for
 * each. */
extern void BfHashIntegers(BfHashFunction function, const int64_t *keys, size_t count,
						   BfHash *hashes);

#endif
