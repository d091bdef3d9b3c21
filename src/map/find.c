/*
 * find.c
 *	  Finds all offsets of a key in one page, by ANDing shifted copies of its bits.
 *
 * This is most of what a look-up costs for each segment of the table.
 */
#include "map/shift.h"

#include "core/bytes.h"
#include "core/kernel.h"

/* Bytes of each copy that are ANDed at a time, in vector registers. */
#define NARROW_CHUNK 64
#define WIDE_CHUNK 256

/*
 * Defines a function that ANDs one chunk of each shifted copy into "result", and returns false if
 * nothing is left.  It stops after "early" copies if those leave nothing, as they mostly do.  The
 * seam is the page's last chunk followed by its first, for a copy that wraps round.
 */
#define DEFINE_INTERSECT(name, chunk, width, early)                                                \
	static inline bool name(const uint8 *bits, const uint8 *seam, const BfMapPattern *pattern,     \
							uint32 start, uint8 *result)                                           \
	{                                                                                              \
		typedef uint64 Vector __attribute__((vector_size(width), aligned(1), may_alias));          \
		Vector left[(chunk) / (width)];                                                            \
                                                                                                   \
		UNROLLED for (size_t v = 0; v < lengthof(left); v++) left[v] = ~(Vector){0};               \
		for (uint32 i = 0; i < pattern->hashes; i++)                                               \
		{                                                                                          \
			const uint32 byte = BfMapWrap(pattern->bytes[i] + start);                              \
			const uint32 last = BF_MAP_BYTES - (chunk);                                            \
			const Vector *from =                                                                   \
				(const Vector *) (byte > last ? seam + (byte - last) : bits + byte);               \
			Vector any = {0};                                                                      \
			uint64 word = 0;                                                                       \
                                                                                                   \
			UNROLLED for (size_t v = 0; v < lengthof(left); v++) left[v] &= from[v];               \
			if (i != (early) -1 && i != pattern->hashes - 1)                                       \
				continue;                                                                          \
			UNROLLED for (size_t v = 0; v < lengthof(left); v++) any |= left[v];                   \
			UNROLLED for (size_t w = 0; w < (width) / sizeof(word); w++) word |= any[w];           \
			if (word == 0)                                                                         \
				return false;                                                                      \
		}                                                                                          \
		UNROLLED for (size_t v = 0; v < lengthof(left); v++)((Vector *) result)[v] = left[v];      \
		return true;                                                                               \
	}

/* Only then do the vectors stay in registers. */
#define UNROLLED _Pragma("GCC unroll 8")

DEFINE_INTERSECT(IntersectNarrow, NARROW_CHUNK, 16, 9)

#ifdef BF_HAVE_X86_KERNELS
__attribute__((target("avx2"))) DEFINE_INTERSECT(IntersectWide, WIDE_CHUNK, 32, 11)
#define HasWideVectors() (bf_kernel != &bf_kernel_scalar)
#else
#define IntersectWide IntersectNarrow
#define HasWideVectors() false
#endif

	/* BfMapFind() for a range that the page has.  A constant "chunk" makes a version of its own. */
	static pg_attribute_always_inline uint32
	FindByChunks(const uint8 *bits, const BfMapPattern *pattern, uint32 low, uint32 end,
				 const BfMapOffsets *among, BfMapOffsets *found, const uint32 chunk)
{
	uint8 seam[2 * WIDE_CHUNK];
	uint32 count = 0;

	memcpy(seam, bits + BF_MAP_BYTES - chunk, chunk);
	memcpy(seam + chunk, bits, chunk);
	for (uint32 start = low / 8; 8 * start < end + pattern->rotation; start += chunk)
	{
		uint8 left[WIDE_CHUNK];

		if (chunk == WIDE_CHUNK ? !IntersectWide(bits, seam, pattern, start, left)
								: !IntersectNarrow(bits, seam, pattern, start, left))
			continue;
		for (uint32 at = 0; at < chunk; at += 8)
			for (uint64 word = BfLoad64(left + at); word != 0; word &= word - 1)
			{
				uint32 offset = 8 * (start + at) + __builtin_ctzll(word) - pattern->rotation;
				uint64 bit = UINT64CONST(1) << (offset % 64);

				if (offset < low || offset >= end || (among && !(among->words[offset / 64] & bit)))
					continue;
				if (found)
					found->words[offset / 64] |= bit;
				count++;
			}
	}
	return count;
}

uint32
BfMapFind(Page page, const BfMapPattern *pattern, uint32 low, uint32 end, const BfMapOffsets *among,
		  BfMapOffsets *found)
{
	low = Max(low, BfMapStateOf(page)->low);
	end = Min(Min(end, BF_MAP_SEGMENT), BfMapStateOf(page)->end);
	if (end >= low + 8 * WIDE_CHUNK && HasWideVectors())
		return FindByChunks(BfPageBits(page), pattern, low, end, among, found, WIDE_CHUNK);
	return FindByChunks(BfPageBits(page), pattern, low, end, among, found, NARROW_CHUNK);
}
