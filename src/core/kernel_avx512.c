/*
 * kernel_avx512.c
 *	  A whole cache line in one register.
 */
#include "core/bytes.h"
#include "core/kernel.h"

#ifdef BF_HAVE_X86_KERNELS

#include <immintrin.h>

#define KERNEL bf_kernel_avx512
#define KERNEL_NAME "avx512"
#define KERNEL_TARGET __attribute__((target("avx512f,avx512vpopcntdq,bmi2,popcnt")))
#define LANES 16

static bool
Supported(void)
{
	/* VPOPCNTDQ also rules out the early CPUs that slow their clock for AVX-512. */
	return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vpopcntdq") &&
		   bf_kernel_avx2.supported();
}

/* BfCellInBlock() for nth = first, first + 1 ... */
KERNEL_TARGET static inline __m512i
Cells(uint64_t hash, int first, int block_shift)
{
	__m512i low =
		_mm512_mullo_epi32(_mm512_set1_epi32((int) hash), _mm512_loadu_si512(bf_low_salts + first));
	__m512i high = _mm512_mullo_epi32(_mm512_set1_epi32((int) (hash >> 32)),
									  _mm512_loadu_si512(bf_high_salts + first));

	return _mm512_srl_epi32(_mm512_add_epi32(low, high), _mm_cvtsi32_si128(32 - block_shift));
}

typedef __m512i Lanes;
typedef __m512i Line;

#define EveryLane _mm512_set1_epi32

/* Takes a cell in every lane.  A shift outside 0..31 gives zero, so it reaches its own only. */
KERNEL_TARGET static inline Line
WithCell(Line bits, __m512i cell)
{
	const __m512i starts = _mm512_setr_epi32(0, 32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352,
											 384, 416, 448, 480);

	return _mm512_or_si512(bits, _mm512_sllv_epi32(EveryLane(1), _mm512_sub_epi32(cell, starts)));
}

/* Returns how many of the bits were clear, as eight numbers to be summed. */
KERNEL_TARGET static inline __m512i
SetBits(uint8_t *line, Line bits)
{
	__m512i before = _mm512_loadu_si512(line);

	_mm512_storeu_si512(line, _mm512_or_si512(before, bits));
	return _mm512_popcnt_epi64(_mm512_andnot_si512(before, bits));
}

#define Sum _mm512_reduce_add_epi64

KERNEL_TARGET static inline uint32_t
AddToCacheLine(uint8_t *line, __m512i cells, int hashes)
{
	Line bits = _mm512_setzero_si512();
	__m128i counts;

	__builtin_prefetch(line);
	for (int nth = 0; nth < hashes; nth++)
		bits = WithCell(bits, _mm512_permutexvar_epi32(EveryLane(nth), cells));

	/* The eight counts as bytes, which one instruction sums. */
	counts = _mm512_cvtepi64_epi8(SetBits(line, bits));
	return (uint32_t) _mm_cvtsi128_si32(_mm_sad_epu8(counts, _mm_setzero_si128()));
}

KERNEL_TARGET static inline uint32_t
AddToBlock(uint8_t *block, uint64_t hash, int hashes, int block_shift)
{
	uint32_t cells[BF_MAX_BLOCK_HASHES];
	uint32_t fresh = 0;

	if (block_shift == BF_NARROWEST_BLOCK_SHIFT && hashes <= LANES)
		return AddToCacheLine(block, Cells(hash, 0, BF_NARROWEST_BLOCK_SHIFT), hashes);
	for (int first = 0; first < hashes; first += LANES)
		_mm512_storeu_si512(cells + first, Cells(hash, first, block_shift));
	for (int nth = 0; nth < hashes; nth++)
		fresh += BfSetBit(block, cells[nth]);
	return fresh;
}

/* For each lane in use, the 32-bit word of the block that holds its cell. */
KERNEL_TARGET static inline __m512i
WordsOf(const uint8_t *block, __m512i cells, __mmask16 in_use, int block_shift)
{
	__m512i word = _mm512_srli_epi32(cells, 5);
	__m512i low;

	if (block_shift == BF_NARROWEST_BLOCK_SHIFT)
		return _mm512_permutexvar_epi32(word, _mm512_loadu_si512(block));
	if (block_shift > BF_NARROWEST_BLOCK_SHIFT + 2)
		return _mm512_mask_i32gather_epi32(word, in_use, word, block, 4);

	/* Up to four cache lines, shuffling still beats a gather. */
	low =
		_mm512_permutex2var_epi32(_mm512_loadu_si512(block), word, _mm512_loadu_si512(block + 64));
	if (block_shift == BF_NARROWEST_BLOCK_SHIFT + 1)
		return low;
	return _mm512_mask_blend_epi32(_mm512_test_epi32_mask(word, _mm512_set1_epi32(2 * LANES)), low,
								   _mm512_permutex2var_epi32(_mm512_loadu_si512(block + 128), word,
															 _mm512_loadu_si512(block + 192)));
}

KERNEL_TARGET static inline bool
ProbeBlock(const uint8_t *block, uint64_t hash, int hashes, int block_shift)
{
	for (int first = 0;; first += LANES)
	{
		__mmask16 in_use = (__mmask16) _bzhi_u32(UINT16_MAX, (uint32_t) (hashes - first));
		__m512i cells = Cells(hash, first, block_shift);
		__m512i bits = _mm512_rolv_epi32(_mm512_set1_epi32(1), cells);
		__mmask16 clear =
			_mm512_mask_testn_epi32_mask(in_use, WordsOf(block, cells, in_use, block_shift), bits);

		if (hashes - first <= LANES || clear != 0)
			return clear == 0;
	}
}

#include "core/kernel_x86.h"
#include "core/kernel_template.h"

#endif
