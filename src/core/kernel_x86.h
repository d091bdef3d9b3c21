/*
 * kernel_x86.h
 *	  What both x86 kernels share: batches of adds, and in AVX2 Parquet's blocks and the static
 *	  kind's columns.
 *
 * The including file defines LANES, Lanes, Line, EveryLane(), Cells(), WithCell(), SetBits() and
 * Sum() for its width of register.
 */
#include "core/ribbon.h"
#include "core/split_block.h"

/*
 * In a batch a key's cells are worked out when its line is prefetched.  They then come back from
 * memory already in every lane, and nothing waits for the multiplications.
 */
#define KERNEL_HAS_LINE_BATCH

KERNEL_TARGET static void
AddToCacheLines(BfLayer *layer, const BfHash *hashes, size_t count)
{
	const BfLayer local = *layer;
	Lanes fresh = {0};
	union
	{
		Lanes all;
		int each[LANES];
	} cells[BF_AHEAD];
	uint8_t *lines[BF_AHEAD];

	for (size_t i = 0; i < count + BF_AHEAD; i++)
	{
		size_t slot = i % BF_AHEAD;

		if (i >= BF_AHEAD)
		{
			Line bits = {0};

#pragma GCC unroll 16
			for (int nth = 0; nth < LANES; nth++)
			{
				bits = WithCell(bits, EveryLane(cells[slot].each[nth]));
				if (nth + 1 == local.hashes)
					break;
			}
			fresh += SetBits(lines[slot], bits);
		}
		if (i < count)
		{
			lines[slot] = local.data + (size_t) BfBlockOf(&local, hashes[i].first) * sizeof(Line);
			BfPrefetchLine(&local, lines[slot]);
			cells[slot].all = Cells(hashes[i].first, 0, BF_NARROWEST_BLOCK_SHIFT);
		}
	}
	layer->set += Sum(fresh);
}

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
