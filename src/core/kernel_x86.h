/*
 * kernel_x86.h
 *	  What both x86 kernels do in AVX2, because wider registers are no faster at it.
 */
#include "core/ribbon.h"
#include "core/split_block.h"

/* Of 32 bits, in a register. */
#define LANES 8

KERNEL_TARGET static inline __m256i
Load(const void *from)
{
	return _mm256_loadu_si256((const __m256i *) from);
}

/* BfCellInBlock() for nth = first, first + 1 ... */
KERNEL_TARGET static inline __m256i
EightCells(uint64_t hash, int first, int block_shift)
{
	__m256i halves = _mm256_set1_epi64x((long long) hash);
	__m256i low =
		_mm256_mullo_epi32(_mm256_shuffle_epi32(halves, 0x00), Load(bf_low_salts + first));
	__m256i high =
		_mm256_mullo_epi32(_mm256_shuffle_epi32(halves, 0x55), Load(bf_high_salts + first));

	return _mm256_srl_epi32(_mm256_add_epi32(low, high), _mm_cvtsi32_si128(32 - block_shift));
}

/* For a block of any width.  Returns how many of the bits were clear. */
KERNEL_TARGET static inline __attribute__((always_inline)) uint32_t
AddBitByBit(uint8_t *block, uint64_t hash, int hashes, int block_shift)
{
	uint32_t cells[BF_MAX_BLOCK_HASHES];
	uint32_t fresh = 0;

	for (int first = 0; first < hashes; first += LANES)
		_mm256_storeu_si256((__m256i *) (cells + first), EightCells(hash, first, block_shift));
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

/* Shifts each cell's bit into the sign of its lane, from where one instruction collects them. */
KERNEL_TARGET static inline bool
ProbeInAvx2(const uint8_t *block, uint64_t hash, int hashes, int block_shift)
{
	for (int first = 0;; first += LANES)
	{
		__m256i cells = EightCells(hash, first, block_shift);
		__m256i to_sign = _mm256_andnot_si256(cells, _mm256_set1_epi32(31));
		__m256i signs = _mm256_sllv_epi32(WordsOf(block, cells, block_shift), to_sign);
		uint32_t clear = (uint32_t) _mm256_movemask_ps(_mm256_castsi256_ps(signs)) ^ 0xff;

		if (hashes - first <= LANES)
			return _bzhi_u32(clear, (uint32_t) (hashes - first)) == 0;
		if (clear != 0)
			return false;
	}
}

/* A key's bit in each of the eight words of a Parquet block. */
KERNEL_TARGET static inline __m256i
SplitBits(uint32_t hash)
{
	__m256i salts = _mm256_loadu_si256((const __m256i *) bf_split_salts);
	__m256i mixed = _mm256_mullo_epi32(_mm256_set1_epi32((int) hash), salts);

	return _mm256_sllv_epi32(_mm256_set1_epi32(1), _mm256_srli_epi32(mixed, 27));
}

/* Returns how many of the bits were clear. */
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

/* Spreads 64 picks over four words, each shifted by its lane of "by", which may be negative. */
KERNEL_TARGET static inline __m256i
Spread(uint64_t picks, __m256i by)
{
	__m256i word = _mm256_set1_epi64x((long long) picks);

	/* Of the two shifts, the negative one gives zero. */
	return _mm256_or_si256(_mm256_sllv_epi64(word, by),
						   _mm256_srlv_epi64(word, _mm256_sub_epi64(_mm256_setzero_si256(), by)));
}

/* The picked slots of two columns, the second group's folded onto the first's. */
KERNEL_TARGET static inline __m256i
PickTwo(const uint8_t *words, uint32_t second, __m256i picks)
{
	return _mm256_xor_si256(_mm256_and_si256(_mm256_loadu_si256((const __m256i *) words),
											 _mm256_permute2x128_si256(picks, picks, 0x00)),
							_mm256_and_si256(_mm256_loadu_si256((const __m256i *) (words + second)),
											 _mm256_permute2x128_si256(picks, picks, 0x11)));
}

/* The same for four columns, each folded to 64 bits. */
KERNEL_TARGET static inline __m256
PickFour(const uint8_t *words, uint32_t second, __m256i picks)
{
	__m256i a = PickTwo(words, second, picks);
	__m256i b = PickTwo(words + 32, second, picks);

	return _mm256_castsi256_ps(
		_mm256_xor_si256(_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)));
}

/* Do eight columns, from "first" on, give their bits of the fingerprint? */
KERNEL_TARGET static inline __attribute__((always_inline)) bool
EightHold(const BfQuery *query, const uint8_t *words, __m256i picks, int first)
{
	/* Folding leaves the columns in this order. */
	__m256i columns =
		_mm256_add_epi32(_mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7), _mm256_set1_epi32(first));
	__m256 a = PickFour(words + (size_t) first * BF_RIBBON_WORD_BYTES, query->second, picks);
	__m256 b = PickFour(words + (size_t) (first + 4) * BF_RIBBON_WORD_BYTES, query->second, picks);
	__m256i sums = _mm256_castps_si256(
		_mm256_xor_ps(_mm256_shuffle_ps(a, b, 0x88), _mm256_shuffle_ps(a, b, 0xdd)));
	__m256i expected = _mm256_sllv_epi32(_mm256_set1_epi32((int) query->equation.fingerprint),
										 _mm256_sub_epi32(_mm256_set1_epi32(31), columns));
	__m256i in_use = _mm256_cmpgt_epi32(_mm256_set1_epi32(query->columns), columns);

	/* Each lane's parity ends up as its sign. */
#pragma GCC unroll 5
	for (int by = 16; by > 0; by /= 2)
		sums = _mm256_xor_si256(sums, _mm256_slli_epi32(sums, by));
	return _mm256_testz_ps(_mm256_castsi256_ps(_mm256_xor_si256(sums, expected)),
						   _mm256_castsi256_ps(in_use));
}

/* BfQueryHolds(), eight columns at a time. */
KERNEL_TARGET static inline __attribute__((always_inline)) bool
RibbonHolds(const BfQuery *query, const uint8_t *words)
{
	const BfEquation *equation = &query->equation;
	__m256i slot = _mm256_set1_epi64x(equation->start % BF_RIBBON_WIDTH);
	__m256i picks = _mm256_or_si256(
		Spread(equation->low, _mm256_sub_epi64(slot, _mm256_setr_epi64x(0, 64, 128, 192))),
		Spread(equation->high, _mm256_sub_epi64(slot, _mm256_setr_epi64x(-64, 0, 64, 128))));
	bool holds = EightHold(query, words, picks, 0);

	for (int first = 8; first < query->columns && holds; first += 8)
		holds = EightHold(query, words, picks, first);
	return holds;
}
