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
#define LANES 8

static bool
Supported(void)
{
	/* The compiler's check includes whether the operating system saves the registers. */
	return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
		   __builtin_cpu_supports("popcnt");
}

KERNEL_TARGET static inline __m256i
Load(const void *from)
{
	return _mm256_loadu_si256((const __m256i *) from);
}

/* BfCellInBlock() for nth = first, first + 1 ... */
KERNEL_TARGET static inline __m256i
Cells(uint64_t hash, int first, int block_shift)
{
	__m256i low = _mm256_mullo_epi32(_mm256_set1_epi32((int) hash), Load(bf_low_salts + first));
	__m256i high =
		_mm256_mullo_epi32(_mm256_set1_epi32((int) (hash >> 32)), Load(bf_high_salts + first));

	return _mm256_srl_epi32(_mm256_add_epi32(low, high), _mm_cvtsi32_si128(32 - block_shift));
}

KERNEL_TARGET static inline uint32_t
AddToBlock(uint8_t *block, uint64_t hash, int hashes, int block_shift)
{
	uint32_t cells[BF_MAX_BLOCK_HASHES];
	uint32_t fresh = 0;

	for (int first = 0; first < hashes; first += LANES)
		_mm256_storeu_si256((__m256i *) (cells + first), Cells(hash, first, block_shift));
	for (int nth = 0; nth < hashes; nth++)
		fresh += BfSetBit(block, cells[nth]);
	return fresh;
}

/* For each lane, the 32-bit word of the block that holds its cell. */
KERNEL_TARGET static inline __m256i
WordsOf(const uint8_t *block, __m256i cells, int block_shift)
{
	__m256i word = _mm256_srli_epi32(cells, 5);

	if (block_shift != BF_NARROWEST_BLOCK_SHIFT)
		return _mm256_i32gather_epi32((const int *) block, word, 4);

	/* Two registers hold a cache line, and shuffling them beats a gather. */
	return _mm256_blendv_epi8(_mm256_permutevar8x32_epi32(Load(block), word),
							  _mm256_permutevar8x32_epi32(Load(block + 32), word),
							  _mm256_cmpgt_epi32(word, _mm256_set1_epi32(LANES - 1)));
}

KERNEL_TARGET static inline bool
ProbeBlock(const uint8_t *block, uint64_t hash, int hashes, int block_shift)
{
	for (int first = 0;; first += LANES)
	{
		__m256i cells = Cells(hash, first, block_shift);
		__m256i to_sign = _mm256_andnot_si256(cells, _mm256_set1_epi32(31));
		__m256i signs = _mm256_sllv_epi32(WordsOf(block, cells, block_shift), to_sign);
		uint32_t clear = (uint32_t) _mm256_movemask_ps(_mm256_castsi256_ps(signs)) ^ 0xff;

		if (hashes - first <= LANES)
			return _bzhi_u32(clear, (uint32_t) (hashes - first)) == 0;
		if (clear != 0)
			return false;
	}
}

#include "core/kernel_split_avx2.h"
#include "core/kernel_template.h"

#endif
