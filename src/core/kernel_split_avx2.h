/*
 * kernel_split_avx2.h
 *	  Parquet's block in one register, for both x86 kernels.
 */
#include "core/split_block.h"

KERNEL_TARGET static inline __m256i
SplitBits(uint32_t hash)
{
	__m256i salts = _mm256_loadu_si256((const __m256i *) bf_split_salts);
	__m256i mixed = _mm256_mullo_epi32(_mm256_set1_epi32((int) hash), salts);

	return _mm256_sllv_epi32(_mm256_set1_epi32(1), _mm256_srli_epi32(mixed, 27));
}

KERNEL_TARGET static inline uint32_t
AddToSplitBlock(uint8_t *block, uint32_t hash)
{
	__m256i before = _mm256_loadu_si256((const __m256i *) block);
	__m256i after = _mm256_or_si256(before, SplitBits(hash));
	int unchanged = _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(before, after)));

	_mm256_storeu_si256((__m256i *) block, after);
	return BF_SPLIT_WORDS - (uint32_t) __builtin_popcount((uint32_t) unchanged);
}

KERNEL_TARGET static inline bool
ProbeSplitBlock(const uint8_t *block, uint32_t hash)
{
	return _mm256_testc_si256(_mm256_loadu_si256((const __m256i *) block), SplitBits(hash));
}
