/*
 * bytes.h
 *	  Little-endian integers at any alignment, on any host.
 *
 * Compilers reduce each of these to one load or store.
 */
#ifndef BF_BYTES_H
#define BF_BYTES_H

#include <stdint.h>
#include <string.h>

#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
#define BF_LITTLE32(x) __builtin_bswap32(x)
#define BF_LITTLE64(x) __builtin_bswap64(x)
#else
#define BF_LITTLE32(x) (x)
#define BF_LITTLE64(x) (x)
#endif

static inline uint32_t
BfLoad32(const uint8_t *from)
{
	uint32_t value;

	memcpy(&value, from, sizeof(value));
	return BF_LITTLE32(value);
}

static inline uint64_t
BfLoad64(const uint8_t *from)
{
	uint64_t value;

	memcpy(&value, from, sizeof(value));
	return BF_LITTLE64(value);
}

static inline void
BfStore32(uint8_t *to, uint32_t value)
{
	value = BF_LITTLE32(value);
	memcpy(to, &value, sizeof(value));
}

static inline void
BfStore64(uint8_t *to, uint64_t value)
{
	value = BF_LITTLE64(value);
	memcpy(to, &value, sizeof(value));
}

static inline uint64_t
BfDoubleToBits(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static inline double
BfBitsToDouble(uint64_t bits)
{
	double value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

#endif
