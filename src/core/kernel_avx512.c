/*
 * kernel_avx512.c
 *	  A whole cache line in one register, for the operations where that is faster than AVX2.
 */
#include "core/bytes.h"
#include "core/kernel.h"

#ifdef BF_HAVE_X86_KERNELS

#include <immintrin.h>

#define KERNEL bf_kernel_avx512
#define KERNEL_NAME "avx512"
#define KERNEL_TARGET __attribute__((target("avx512f,avx512bw,avx512vpopcntdq,bmi2,popcnt")))
#define WIDE_LANES 16

static bool
Supported(void)
{
	/* VPOPCNTDQ also rules out the early CPUs that slow their clock for AVX-512. */
	return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vpopcntdq") &&
		   bf_kernel_avx2.supported();
}

#include "core/kernel_x86.h"

/* BfCellInBlock() for nth = first, first + 1 ... */
KERNEL_TARGET static inline __m512i
SixteenCells(uint64_t hash, int first, int block_shift)
{
	__m512i low =
		_mm512_mullo_epi32(_mm512_set1_epi32((int) hash), _mm512_loadu_si512(bf_low_salts + first));
	__m512i high = _mm512_mullo_epi32(_mm512_set1_epi32((int) (hash >> 32)),
									  _mm512_loadu_si512(bf_high_salts + first));

	return _mm512_srl_epi32(_mm512_add_epi32(low, high), _mm_cvtsi32_si128(32 - block_shift));
}

/* Takes a cell in every lane.  A shift outside 0..31 gives zero, so it reaches its own only. */
KERNEL_TARGET static inline __m512i
WithCell(__m512i bits, __m512i cell)
{
	const __m512i starts = _mm512_setr_epi32(0, 32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352,
											 384, 416, 448, 480);

	return _mm512_or_si512(bits,
						   _mm512_sllv_epi32(_mm512_set1_epi32(1), _mm512_xor_si512(cell, starts)));
}

/* Returns how many of the bits were clear, as eight numbers to be summed. */
KERNEL_TARGET static inline __m512i
SetBits(uint8_t *line, __m512i bits)
{
	__m512i before = _mm512_loadu_si512(line);

	_mm512_storeu_si512(line, _mm512_or_si512(before, bits));
	return _mm512_popcnt_epi64(_mm512_andnot_si512(before, bits));
}

/* Sets the first "hashes" of the cells, and returns how many were clear. */
KERNEL_TARGET static inline uint32_t
AddToCacheLine(uint8_t *line, __m512i cells, int hashes)
{
	__m512i bits = _mm512_setzero_si512();
	__m128i counts;

	__builtin_prefetch(line);
	for (int nth = 0; nth < hashes; nth++)
		bits = WithCell(bits, _mm512_permutexvar_epi32(_mm512_set1_epi32(nth), cells));

	/* The eight counts as bytes, which one instruction sums. */
	counts = _mm512_cvtepi64_epi8(SetBits(line, bits));
	return (uint32_t) _mm_cvtsi128_si32(_mm_sad_epu8(counts, _mm_setzero_si128()));
}

KERNEL_TARGET static inline uint32_t
AddToBlock(uint8_t *block, uint64_t hash, int hashes, int block_shift)
{
	if (block_shift == BF_NARROWEST_BLOCK_SHIFT && hashes <= BF_LINE_HASHES)
		return AddToCacheLine(block, SixteenCells(hash, 0, BF_NARROWEST_BLOCK_SHIFT), hashes);
	return AddBitByBit(block, hash, hashes, block_shift);
}

/* For each lane, the 32-bit word that holds its cell, in a block of two cache lines or of four. */
KERNEL_TARGET static inline __m512i
WordsOfLines(const uint8_t *block, __m512i cells, bool four)
{
	__m512i word = _mm512_srli_epi32(cells, 5);
	__m512i low =
		_mm512_permutex2var_epi32(_mm512_loadu_si512(block), word, _mm512_loadu_si512(block + 64));

	if (!four)
		return low;
	return _mm512_mask_blend_epi32(_mm512_test_epi32_mask(word, _mm512_set1_epi32(2 * WIDE_LANES)),
								   low,
								   _mm512_permutex2var_epi32(_mm512_loadu_si512(block + 128), word,
															 _mm512_loadu_si512(block + 192)));
}

/* Wide registers win only where shuffling them replaces a gather: at two cache lines, and four. */
KERNEL_TARGET static inline bool
ProbeBlock(const uint8_t *block, uint64_t hash, int hashes, int block_shift)
{
	__m512i cells;

	if (block_shift == BF_NARROWEST_BLOCK_SHIFT || block_shift > BF_NARROWEST_BLOCK_SHIFT + 2 ||
		hashes > WIDE_LANES)
		return ProbeInAvx2(block, hash, hashes, block_shift);
	cells = SixteenCells(hash, 0, block_shift);
	return _mm512_mask_testn_epi32_mask(
			   (__mmask16) _bzhi_u32(UINT16_MAX, (uint32_t) hashes),
			   WordsOfLines(block, cells, block_shift == BF_NARROWEST_BLOCK_SHIFT + 2),
			   _mm512_rolv_epi32(_mm512_set1_epi32(1), cells)) == 0;
}

/*
 * A key has at most eight cells in a block of one cache line, so in a batch a register takes two
 * keys.  Lanes past the layer's number of hashes repeat its first salt, and so need no mask.
 */
typedef struct PairSalts
{
	__m512i low;
	__m512i high;
} PairSalts;

KERNEL_TARGET static inline PairSalts
SaltsForPairs(int hashes)
{
	__m512i nth = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7);

	nth = _mm512_maskz_mov_epi32(_mm512_cmplt_epi32_mask(nth, _mm512_set1_epi32(hashes)), nth);
	return (PairSalts){_mm512_permutexvar_epi32(nth, _mm512_loadu_si512(bf_low_salts)),
					   _mm512_permutexvar_epi32(nth, _mm512_loadu_si512(bf_high_salts))};
}

/* The cells of two keys that follow each other: the first's in the lower eight lanes. */
KERNEL_TARGET static inline __m512i
CellsOfPair(const BfHash *pair, PairSalts salts)
{
	__m512i halves = _mm512_castsi256_si512(_mm256_loadu_si256((const __m256i *) pair));
	__m512i low = _mm512_setr_epi32(0, 0, 0, 0, 0, 0, 0, 0, 4, 4, 4, 4, 4, 4, 4, 4);
	__m512i high = _mm512_setr_epi32(1, 1, 1, 1, 1, 1, 1, 1, 5, 5, 5, 5, 5, 5, 5, 5);

	low = _mm512_mullo_epi32(_mm512_permutexvar_epi32(low, halves), salts.low);
	high = _mm512_mullo_epi32(_mm512_permutexvar_epi32(high, halves), salts.high);
	return _mm512_srli_epi32(_mm512_add_epi32(low, high), 32 - BF_NARROWEST_BLOCK_SHIFT);
}

/* What has been worked out for two keys while their lines are being fetched. */
typedef struct Pair
{
	union
	{
		__m512i all;
		int each[WIDE_LANES];
	} cells;
	uint8_t *lines[2];
} Pair;

#define PAIRS_AHEAD (BF_AHEAD / 2)

/* Starts fetching two keys' lines, and works out their cells. */
KERNEL_TARGET static inline __attribute__((always_inline)) void
PreparePair(Pair *pair, const BfLayer *layer, const BfHash *hashes, PairSalts salts)
{
	for (int i = 0; i < 2; i++)
	{
		pair->lines[i] = layer->data + (size_t) BfBlockOf(layer, hashes[i].first) * sizeof(__m512i);
		BfPrefetchLine(layer, pair->lines[i]);
	}
	pair->cells.all = CellsOfPair(hashes, salts);
}

/* Sets the first "cells" of each key's, and returns what SetBits() does. */
KERNEL_TARGET static inline __attribute__((always_inline)) __m512i
AddPair(const Pair *pair, int cells)
{
	__m512i fresh = _mm512_setzero_si512();

#pragma GCC unroll 2
	for (int i = 0; i < 2; i++)
	{
		__m512i bits = _mm512_setzero_si512();

		/* From memory, a cell reaches every lane at no cost. */
#pragma GCC unroll 8
		for (int nth = 0; nth < cells; nth++)
			bits = WithCell(bits, _mm512_set1_epi32(pair->cells.each[i * BF_LINE_HASHES + nth]));
		fresh = _mm512_add_epi64(fresh, SetBits(pair->lines[i], bits));
	}
	return fresh;
}

/* Each pair is prepared PAIRS_AHEAD turns before it is added. */
KERNEL_TARGET static inline __attribute__((always_inline)) void
AddPairs(BfLayer *layer, const BfHash *hashes, size_t pairs, int cells)
{
	const BfLayer local = *layer;
	const PairSalts salts = SaltsForPairs(local.hashes);
	__m512i fresh = _mm512_setzero_si512();
	Pair ahead[PAIRS_AHEAD];
	size_t i;

	for (i = 0; i < PAIRS_AHEAD; i++)
		PreparePair(&ahead[i], &local, hashes + 2 * i, salts);
	for (; i < pairs + PAIRS_AHEAD; i++)
	{
		fresh = _mm512_add_epi64(fresh, AddPair(&ahead[i % PAIRS_AHEAD], cells));
		if (i < pairs)
			PreparePair(&ahead[i % PAIRS_AHEAD], &local, hashes + 2 * i, salts);
	}
	layer->set += (uint64_t) _mm512_reduce_add_epi64(fresh);
}

#define KERNEL_ADDS_TO_CACHE_LINES

KERNEL_TARGET static void
AddToCacheLines(BfLayer *layer, const BfHash *hashes, size_t count)
{
	/* The default rate has six hashes. */
	if (layer->hashes <= 6)
		AddPairs(layer, hashes, count / 2, 6);
	else
		AddPairs(layer, hashes, count / 2, BF_LINE_HASHES);
}

/* Returns a byte for each key, with a bit for each of its cells that is clear. */
KERNEL_TARGET static inline uint16_t
ProbePair(const Pair *pair)
{
	const __m512i second =
		_mm512_setr_epi32(0, 0, 0, 0, 0, 0, 0, 0, 16, 16, 16, 16, 16, 16, 16, 16);
	__m512i words =
		_mm512_permutex2var_epi32(_mm512_loadu_si512(pair->lines[0]),
								  _mm512_or_si512(_mm512_srli_epi32(pair->cells.all, 5), second),
								  _mm512_loadu_si512(pair->lines[1]));

	return _mm512_testn_epi32_mask(_mm512_rorv_epi32(words, pair->cells.all), _mm512_set1_epi32(1));
}

#define KERNEL_PROBES_CACHE_LINES

/* As in AddPairs().  The answers for PAIRS_AHEAD pairs are stored together. */
KERNEL_TARGET static void
ProbeCacheLines(const BfLayer *layer, const BfHash *hashes, size_t count, bool *found)
{
	const BfLayer local = *layer;
	const PairSalts salts = SaltsForPairs(local.hashes);
	const size_t pairs = count / 2;
	Pair ahead[PAIRS_AHEAD];

	for (size_t i = 0; i < PAIRS_AHEAD; i++)
		PreparePair(&ahead[i], &local, hashes + 2 * i, salts);
	for (size_t done = 0; done < pairs; done += PAIRS_AHEAD)
	{
		const size_t now = pairs - done < PAIRS_AHEAD ? pairs - done : PAIRS_AHEAD;
		uint16_t clear[PAIRS_AHEAD];
		__mmask64 hits;

		for (size_t i = 0; i < now; i++)
		{
			clear[i] = ProbePair(&ahead[i]);
			if (done + i + PAIRS_AHEAD < pairs)
				PreparePair(&ahead[i], &local, hashes + 2 * (done + i + PAIRS_AHEAD), salts);
		}
		hits = _bzhi_u64(UINT64_MAX, 2 * now);
		hits = _mm512_mask_cmpeq_epi8_mask(hits, _mm512_maskz_loadu_epi8(hits, clear),
										   _mm512_setzero_si512());
		_mm512_mask_storeu_epi8(found + 2 * done, hits, _mm512_set1_epi8(true));
	}
}

#include "core/kernel_template.h"

#endif
