/*
 * counting.c
 *	  The blocked shape with a 4-bit counter in place of each bit.
 *
 * A full counter has lost count, so it stays full: lowering it could reach zero
 * while some key still needs it.
 */
#include "core/bytes.h"
#include "core/filter.h"

#define FULL BF_MAX_COUNT
#define PREFETCH_DISTANCE 8

/* A block has half as many bytes as cells. */
static inline uint8_t *
BlockFor(const BfLayer *layer, BfHash hash)
{
	return layer->data + ((size_t) BfBlockOf(layer, hash.first) << (layer->block_shift - 1));
}

static inline uint32_t
Counter(const uint8_t *block, uint32_t cell)
{
	return (block[cell / 2] >> (cell % 2 * 4)) & FULL;
}

/* What adds one to a cell's counter, within its byte. */
static inline uint32_t
Unit(uint32_t cell)
{
	return 1U << (cell % 2 * 4);
}

static bool
Probe(const BfLayer *layer, BfHash hash)
{
	const uint8_t *block = BlockFor(layer, hash);
	bool all_set = true;

	/* One counter is a coin toss to the branch predictor, so decide after every eighth. */
	for (int nth = 0; nth < layer->hashes; nth++)
	{
		all_set &= Counter(block, BfCellInBlock(hash.first, nth, layer->block_shift)) != 0;
		if (nth % 8 == 7 && !all_set)
			break;
	}
	return all_set;
}

static void
ProbeBatch(const BfLayer *layer, const BfHash *hashes, size_t count, bool *found)
{
	for (size_t i = 0; i < count; i++)
		found[i] |= Probe(layer, hashes[i]);
}

static bool
ProbeRanges(const BfLayer *layer, BfHash hash, BfFetch fetch, void *source)
{
	BfLayer part = BfFetchBlock(layer, BfBlockOf(layer, hash.first),
								(size_t) 1 << (layer->block_shift - 1), fetch, source);

	return Probe(&part, hash);
}

static void
Add(BfFilter *filter, const BfHash *hashes, size_t count)
{
	BfLayer layer = filter->layers[0];

	for (size_t i = 0; i < count; i++)
	{
		uint8_t *block = BlockFor(&layer, hashes[i]);
		uint64_t hash = hashes[i].first;

		/* All of a narrow block; wider ones would fetch more than the key uses. */
		if (i + PREFETCH_DISTANCE < count)
			for (int line = 0; line < 256; line += 64)
				__builtin_prefetch(BlockFor(&layer, hashes[i + PREFETCH_DISTANCE]) + line);

		for (int nth = 0; nth < layer.hashes; nth++)
		{
			uint32_t cell = BfCellInBlock(hash, nth, layer.block_shift);
			uint32_t counter = Counter(block, cell);

			layer.set += counter == 0;
			if (counter != FULL)
				block[cell / 2] += Unit(cell);
		}
	}
	filter->layers[0].set = layer.set;
}

/* A key that tests absent was never added, so its counters belong to other keys. */
static void
Remove(BfLayer *layer, BfHash hash)
{
	uint8_t *block = BlockFor(layer, hash);

	if (!Probe(layer, hash))
		return;
	for (int nth = 0; nth < layer->hashes; nth++)
	{
		uint32_t cell = BfCellInBlock(hash.first, nth, layer->block_shift);
		uint32_t counter = Counter(block, cell);

		/* Zero is possible if a key that was never added names one cell twice. */
		if (counter == 0 || counter == FULL)
			continue;
		block[cell / 2] -= Unit(cell);
		layer->set -= counter == 1;
	}
}

/* The number of counters that are not zero. */
static uint64_t
CountSet(const uint8_t *data, size_t length)
{
	const uint64_t lowest_bits = UINT64_C(0x1111111111111111);
	const uint64_t low_halves = UINT64_C(0x0f0f0f0f0f0f0f0f);
	uint64_t count = 0;

	for (size_t i = 0; i < length; i += 8)
	{
		uint64_t word = BfLoad64(data + i);

		/* One flag for each counter, then the flags summed into the top byte. */
		word |= word >> 2;
		word = (word | (word >> 1)) & lowest_bits;
		count += (((word + (word >> 4)) & low_halves) * UINT64_C(0x0101010101010101)) >> 56;
	}
	return count;
}

/* Adds the counters, up to FULL. */
static void
Unite(uint8_t *into, const uint8_t *other, size_t length)
{
	for (size_t i = 0; i < length; i++)
	{
		uint8_t low = (into[i] & FULL) + (other[i] & FULL);
		uint8_t high = (into[i] >> 4) + (other[i] >> 4);

		into[i] = (uint8_t) ((low < FULL ? low : FULL) | (high < FULL ? high : FULL) << 4);
	}
}

const BfKind bf_counting = {
	.name = "counting",
	.id = 3,
	.cell_bits = 4,
	.classes = BF_COMMON_CLASSES,
	.hash = BfHashXxh3,
	.plan = BfBlockedPlan,
	.shape_is_valid = BfBlockedShapeIsValid,
	.hit_chance = BfBlockedHitChance,
	.rate = BfBlockedRate,
	.locate = BfBlockedLocate,
	.probe = Probe,
	.probe_batch = ProbeBatch,
	.probe_ranges = ProbeRanges,
	.add = Add,
	.count_set = CountSet,
	.remove = Remove,
	.unite = Unite,
};
