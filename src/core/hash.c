/*
 * hash.c
 *	  XXH3 and XXH64 from xxHash, and MurmurHash3 x64 128 as Guava uses it.  All unseeded.
 */
#include "core/hash.h"

#include "core/bytes.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#if XXH_VERSION_NUMBER < 800
#error "xxHash 0.8 or later is required: XXH3 gave other results before"
#endif

#define MURMUR_C1 UINT64_C(0x87c37b91114253d5)
#define MURMUR_C2 UINT64_C(0x4cf5ad432745937f)

/* Apart, so that the case of eight bytes needs no frame on the stack. */
__attribute__((flatten, noinline)) static BfHash
HashAnyLength(const uint8_t *key, size_t length)
{
	return (BfHash){XXH3_64bits(key, length), 0};
}

/* Integers are the commonest keys, and with a constant length XXH3 is a dozen instructions. */
__attribute__((flatten)) BfHash
BfHashXxh3(const uint8_t *key, size_t length)
{
	if (length == sizeof(uint64_t))
		return (BfHash){XXH3_64bits(key, sizeof(uint64_t)), 0};
	return HashAnyLength(key, length);
}

__attribute__((flatten)) BfHash
BfHashXxh64(const uint8_t *key, size_t length)
{
	if (length == sizeof(uint64_t))
		return (BfHash){XXH64(key, sizeof(uint64_t), 0), 0};
	return (BfHash){XXH64(key, length, 0), 0};
}

uint64_t
BfChecksum(const void *bytes, size_t length)
{
	return BfHashXxh3(bytes, length).first;
}

static inline uint64_t
RotateLeft(uint64_t value, int by)
{
	return (value << by) | (value >> (64 - by));
}

/* How MurmurHash3 mixes the first word of each 16 bytes, and below the second. */
static inline uint64_t
ScrambleFirst(uint64_t word)
{
	return RotateLeft(word * MURMUR_C1, 31) * MURMUR_C2;
}

static inline uint64_t
ScrambleSecond(uint64_t word)
{
	return RotateLeft(word * MURMUR_C2, 33) * MURMUR_C1;
}

/* MurmurHash3's finaliser. */
static inline uint64_t
Avalanche(uint64_t value)
{
	value = (value ^ (value >> 33)) * UINT64_C(0xff51afd7ed558ccd);
	value = (value ^ (value >> 33)) * UINT64_C(0xc4ceb9fe1a85ec53);
	return value ^ (value >> 33);
}

/* Up to 8 bytes as a zero-padded word. */
static inline uint64_t
LoadPartialWord(const uint8_t *bytes, size_t length)
{
	uint64_t word = 0;

	if (length >= 8)
		return BfLoad64(bytes);
	for (size_t i = 0; i < length; i++)
		word |= (uint64_t) bytes[i] << (8 * i);
	return word;
}

BfHash
BfHashMurmur3(const uint8_t *key, size_t length)
{
	uint64_t first = 0;
	uint64_t second = 0;
	size_t left = length;

	for (; left >= 16; left -= 16, key += 16)
	{
		first = (RotateLeft(first ^ ScrambleFirst(BfLoad64(key)), 27) + second) * 5 + 0x52dce729;
		second =
			(RotateLeft(second ^ ScrambleSecond(BfLoad64(key + 8)), 31) + first) * 5 + 0x38495ab5;
	}
	first ^= ScrambleFirst(LoadPartialWord(key, left)) ^ length;
	if (left > 8)
		second ^= ScrambleSecond(LoadPartialWord(key + 8, left - 8));
	second ^= length;

	first += second;
	second = Avalanche(second + first);
	first = Avalanche(first) + second;
	return (BfHash){first, second + first};
}

/* Meant to be inlined with a constant function. */
static inline void
HashEach(BfHashFunction function, const int64_t *keys, size_t count, BfHash *hashes)
{
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
	{
		uint8_t bytes[sizeof(int64_t)];

		BfStore64(bytes, (uint64_t) keys[i]);
		hashes[i] = function(bytes, sizeof(bytes));
	}
}

#ifdef __x86_64__
/* XXH3 of eight bytes, as in xxHash's specification.  The library's form is not vectorised. */
static inline BfHash
Xxh3OfWord(const uint8_t *key, size_t length)
{
	const uint64_t multiplier = UINT64_C(0x9fb21c651e98df25);
	uint64_t value = RotateLeft(BfLoad64(key), 32) ^ UINT64_C(0xc73ab174c5ecd5a2);

	value = (value ^ RotateLeft(value, 49) ^ RotateLeft(value, 24)) * multiplier;
	value = (value ^ ((value >> 35) + length)) * multiplier;
	return (BfHash){value ^ (value >> 28), 0};
}

/* Both are mostly multiplications, which the compiler can do here for eight keys at once. */
__attribute__((flatten, target("avx512f,avx512dq"))) static void
HashEachInAvx512(BfHashFunction function, const int64_t *keys, size_t count, BfHash *hashes)
{
	if (function == BfHashXxh3)
		HashEach(Xxh3OfWord, keys, count, hashes);
	else
		HashEach(BfHashXxh64, keys, count, hashes);
}
#endif

__attribute__((flatten)) void
BfHashIntegers(BfHashFunction function, const int64_t *keys, size_t count, BfHash *hashes)
{
#ifdef __x86_64__
	/* VPOPCNTDQ rules out the early CPUs that slow their clock for AVX-512. */
	if (function != BfHashMurmur3 && __builtin_cpu_supports("avx512dq") &&
		__builtin_cpu_supports("avx512vpopcntdq"))
	{
		HashEachInAvx512(function, keys, count, hashes);
		return;
	}
#endif

	/* Where the function is a constant, it is inlined. */
	if (function == BfHashXxh3)
		HashEach(BfHashXxh3, keys, count, hashes);
	else if (function == BfHashXxh64)
		HashEach(BfHashXxh64, keys, count, hashes);
	else
		HashEach(function, keys, count, hashes);
}
