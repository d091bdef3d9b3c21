/*
 * kernel_avx2.c
 *	  Eight of a key's bits at a time.
 */
#include "core/bytes.h"
#include "core/kernel.h"

#ifdef BF_HAVE_X86_KERNELS

#include <immintrin.h>

#define KERNEL bf_kernel_avx2
#define KERNEL_NAME "avx2"
#define KERNEL_TARGET __attribute__((target("avx2,bmi2,popcnt")))

static bool
Supported(void)
{
	/* The compiler's check includes whether the operating system saves the registers. */
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
		   __builtin_cpu_supports("popcnt");
}

#include "core/kernel_x86.h"

/* For each byte, how many of its bits are set. */
KERNEL_TARGET static inline __m256i
BitsInBytes(__m256i bytes)
{
	const __m256i counts = _mm256_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4, 0, 1, 1,
											2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4);
	const __m256i nibble = _mm256_set1_epi8(0x0f);

	return _mm256_add_epi8(
		_mm256_shuffle_epi8(counts, _mm256_and_si256(bytes, nibble)),
		_mm256_shuffle_epi8(counts, _mm256_and_si256(_mm256_srli_epi16(bytes, 4), nibble)));
}

/* A cache line's bits. */
typedef struct Line
{
	__m256i low;
	__m256i high;
} Line;

/* Takes a cell in every lane.  A shift outside 0..31 gives zero, so it reaches its own only. */
KERNEL_TARGET static inline Line
WithCell(Line bits, __m256i cell)
{
	const __m256i one = _mm256_set1_epi32(1);
	const __m256i low_starts = _mm256_setr_epi32(0, 32, 64, 96, 128, 160, 192, 224);
	const __m256i high_starts = _mm256_setr_epi32(256, 288, 320, 352, 384, 416, 448, 480);

	return (Line){
		_mm256_or_si256(bits.low, _mm256_sllv_epi32(one, _mm256_sub_epi32(cell, low_starts))),
		_mm256_or_si256(bits.high, _mm256_sllv_epi32(one, _mm256_sub_epi32(cell, high_starts)))};
}

/* Returns how many of the bits were clear, as four numbers to be summed. */
KERNEL_TARGET static inline __m256i
SetBits(uint8_t *line, Line bits)
{
	Line before = {Load(line), Load(line + 32)};

	_mm256_storeu_si256((__m256i *) line, _mm256_or_si256(before.low, bits.low));
	_mm256_storeu_si256((__m256i *) (line + 32), _mm256_or_si256(before.high, bits.high));
	return _mm256_sad_epu8(
		_mm256_add_epi8(BitsInBytes(_mm256_andnot_si256(before.low, bits.low)),
						BitsInBytes(_mm256_andnot_si256(before.high, bits.high))),
		_mm256_setzero_si256());
}

/* Of four 64-bit lanes. */
KERNEL_TARGET static inline uint64_t
Sum(__m256i four)
{
	__m128i two = _mm_add_epi64(_mm256_castsi256_si128(four), _mm256_extracti128_si256(four, 1));

	return (uint64_t) _mm_cvtsi128_si64(_mm_add_epi64(two, _mm_unpackhi_epi64(two, two)));
}

/* Sets the first "hashes" of the cells, and returns how many were clear. */
KERNEL_TARGET static inline uint32_t
AddToCacheLine(uint8_t *line, __m256i cells, int hashes)
{
	/* A shuffle within each half of a register is much faster than one across them. */
	__m256i first_four = _mm256_permute2x128_si256(cells, cells, 0x00);
	__m256i last_four = _mm256_permute2x128_si256(cells, cells, 0x11);
	Line bits = {_mm256_setzero_si256(), _mm256_setzero_si256()};

	__builtin_prefetch(line);
	bits = WithCell(bits, _mm256_shuffle_epi32(first_four, 0x00));
	if (hashes > 1)
		bits = WithCell(bits, _mm256_shuffle_epi32(first_four, 0x55));
	if (hashes > 2)
		bits = WithCell(bits, _mm256_shuffle_epi32(first_four, 0xaa));
	if (hashes > 3)
		bits = WithCell(bits, _mm256_shuffle_epi32(first_four, 0xff));
	if (hashes > 4)
		bits = WithCell(bits, _mm256_shuffle_epi32(last_four, 0x00));
	if (hashes > 5)
		bits = WithCell(bits, _mm256_shuffle_epi32(last_four, 0x55));
	if (hashes > 6)
		bits = WithCell(bits, _mm256_shuffle_epi32(last_four, 0xaa));
	if (hashes > 7)
		bits = WithCell(bits, _mm256_shuffle_epi32(last_four, 0xff));
	return (uint32_t) Sum(SetBits(line, bits));
}

KERNEL_TARGET static inline __attribute__((always_inline)) uint32_t
AddToBlock(uint8_t *block, uint64_t hash, int hashes, int block_shift)
{
	if (block_shift == BF_NARROWEST_BLOCK_SHIFT && hashes <= BF_LINE_HASHES)
		return AddToCacheLine(block, EightCells(hash, 0, BF_NARROWEST_BLOCK_SHIFT), hashes);
	return AddBitByBit(block, hash, hashes, block_shift);
}

#define KERNEL_ADDS_TO_CACHE_LINES

/*
 * In a batch a key's cells are worked out when its line is prefetched.  They then come back from
 * memory already in every lane, and nothing waits for the multiplications.
 */
KERNEL_TARGET static void
AddToCacheLines(BfLayer *layer, const BfHash *hashes, size_t count)
{
	const BfLayer local = *layer;
	__m256i fresh = {0};
	union
	{
		__m256i all;
		int each[BF_LINE_HASHES];
	} cells[BF_AHEAD];
	uint8_t *lines[BF_AHEAD];

	for (size_t i = 0; i < count + BF_AHEAD; i++)
	{
		size_t slot = i % BF_AHEAD;

		if (i >= BF_AHEAD)
		{
			Line bits = {0};

#pragma GCC unroll 16
			for (int nth = 0; nth < BF_LINE_HASHES; nth++)
			{
				bits = WithCell(bits, _mm256_set1_epi32(cells[slot].each[nth]));
				if (nth + 1 == local.hashes)
					break;
			}
			fresh += SetBits(lines[slot], bits);
		}
		if (i < count)
		{
			lines[slot] = local.data + (size_t) BfBlockOf(&local, hashes[i].first) * sizeof(Line);
			BfPrefetchLine(&local, lines[slot]);
			cells[slot].all = EightCells(hashes[i].first, 0, BF_NARROWEST_BLOCK_SHIFT);
		}
	}
	layer->set += Sum(fresh);
}

#define ProbeBlock ProbeInAvx2

#include "core/kernel_template.h"

#endif
