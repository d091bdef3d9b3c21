/*
 * guava.c
 *	  The bytes of Guava's BloomFilter.writeTo(), to and from the classic kind.
 *
 * They are a strategy byte, the number of hashes, a 32-bit count of words and
 * the 64-bit words, all big-endian.
 */
#include "core/format.h"

#include "core/bytes.h"

#define HEADER_BYTES 6
#define STRATEGY_MURMUR128_MITZ_32 0
#define STRATEGY_MURMUR128_MITZ_64 1

/* Guava's words are big-endian and ours little-endian, so this serves both ways. */
static void
CopySwappingWords(uint8_t *to, const uint8_t *from, size_t words)
{
	for (size_t i = 0; i < words; i++)
		BfStore64(to + 8 * i, __builtin_bswap64(BfLoad64(from + 8 * i)));
}

const char *
BfGuavaReadHeader(BfFilter *filter, const uint8_t *bytes, size_t length)
{
	uint64_t words;

	if (length < HEADER_BYTES)
		return "the length is less than a header's 6 bytes";
	if (bytes[0] == STRATEGY_MURMUR128_MITZ_32)
		return "strategy 0 (MURMUR128_MITZ_32) is obsolete and not supported";
	if (bytes[0] != STRATEGY_MURMUR128_MITZ_64)
		return "the strategy is unknown";
	if (bytes[1] == 0)
		return "the number of hashes is zero";

	words = __builtin_bswap32(BfLoad32(bytes + 2));
	if (words == 0)
		return "the number of words is zero";
	if (length != HEADER_BYTES + 8 * words)
		return "the length does not match the number of words in the header";
	if (!BfPlanClassic(filter, words, bytes[1]))
		return "the filter would be larger than 480 MiB";
	return NULL;
}

void
BfGuavaReadData(BfFilter *filter, const uint8_t *bytes)
{
	BfLayer *layer = &filter->layers[0];

	CopySwappingWords(layer->data, bytes + HEADER_BYTES, layer->blocks);
	layer->set = BfCountBits(layer->data, BfLayerBytes(filter->kind, layer));
}

size_t
BfGuavaSize(const BfFilter *filter)
{
	return HEADER_BYTES + BfLayerBytes(filter->kind, &filter->layers[0]);
}

void
BfGuavaWrite(const BfFilter *filter, uint8_t *bytes)
{
	const BfLayer *layer = &filter->layers[0];

	bytes[0] = STRATEGY_MURMUR128_MITZ_64;
	bytes[1] = layer->hashes;
	BfStore32(bytes + 2, __builtin_bswap32(layer->blocks));
	CopySwappingWords(bytes + HEADER_BYTES, layer->data, layer->blocks);
}
