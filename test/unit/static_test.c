/*
 * static_test.c
 *	  The static kind: its size, its rate, and hashes that were chosen to defeat its build.
 */
#include <math.h>

#include "core/ribbon.h"
#include "tap.h"

#define MANY 100000

static uint64_t hashes[MANY];

static bool
HasAll(const BfFilter *filter, size_t count)
{
	bool holds = true;

	for (size_t i = 0; i < count; i++)
		holds &= BfContains(filter, (BfHash){hashes[i], 0});
	return holds;
}

static bool
RateHolds(const BfFilter *filter, int probes)
{
	double expected = filter->fpr * probes;
	double hits = 0;

	for (int key = 0; key < probes; key++)
		hits += BfContains(filter, HashOf(filter, FIRST_ABSENT + key));
	return hits <= expected + 4 * sqrt(expected) + 1;
}

/* Where the header and the rounding of shards weigh most.  Planning is enough to know the size. */
static void
TestSize(void)
{
	bool small = true;
	bool within_rate = true;

	for (size_t count = 10000; count < 40000; count += 61)
	{
		uint32_t *keys;

		for (size_t i = 0; i < count; i++)
			hashes[i] = Random(UINT64_MAX);
		keys = CountByShard(hashes, count);
		for (int step = 32; step <= 288; step++)
		{
			double fpr = fmax(BF_MIN_FPR, pow(10, -step / 32.0));
			size_t scratch_bytes;
			BfFilter filter;

			small &= BfPlanStatic(&filter, keys, count, fpr, &scratch_bytes) == BF_STATIC_PLANNED &&
					 8.0 * (double) BfStoredSize(&filter) <= 1.10 * -log2(fpr) * (double) count;
			within_rate &= bf_static.rate(&filter.layers[0], (double) count) <= fpr;
		}
		free(keys);
	}
	Report("static", "from 10,000 keys the size is within 10% of the least possible", small);
	Report("static", "the stated rate is within fpr", within_rate);
}

static void
TestRates(void)
{
	static const size_t counts[] = {1, 64, 65, 5000, 16383, 16384, MANY};
	static const double rates[] = {0.5, 0.3, 0.1, 0.0625, 0.01, 1e-4, 1e-9};
	bool complete = true;
	bool within_rate = true;

	for (size_t i = 0; i < sizeof(counts) / sizeof(counts[0]); i++)
	{
		for (size_t j = 0; j < sizeof(rates) / sizeof(rates[0]); j++)
		{
			BfFilter filter;

			for (size_t key = 0; key < counts[i]; key++)
				hashes[key] = Random(UINT64_MAX);
			if (!BuildStatic(&filter, hashes, counts[i], rates[j]))
				abort();
			complete &= HasAll(&filter, counts[i]);
			within_rate &= RateHolds(&filter, 300000);
			Destroy(&filter);
		}
	}
	Report("static", "every key is found", complete);
	Report("static", "the rate holds", within_rate);
}

/* All in one of three shards.  Absent keys meet the two empty ones just as often. */
static bool
LopsidedHolds(uint64_t top_bits)
{
	const size_t count = (size_t) 3 * BF_SHARD_KEYS;
	BfFilter filter;
	bool holds;

	for (size_t i = 0; i < count; i++)
		hashes[i] = top_bits | Random(UINT64_MAX) >> 2;
	if (!BuildStatic(&filter, hashes, count, 0.1))
		return false;
	holds = HasAll(&filter, count) && RateHolds(&filter, 300000);
	Destroy(&filter);
	return holds;
}

/* For each of the first seeds, more equations start in the first slots than they can hold. */
static bool
BuildsDespite(uint32_t seeds, uint32_t *chosen)
{
	const size_t each = 160;
	const size_t count = BF_SEEDS * each;
	uint32_t groups = (uint32_t) BfGroupsForKeys(count);
	BfFilter filter;
	bool holds;

	for (size_t i = 0; i < count; i++)
	{
		uint32_t target = (uint32_t) (i / each);

		hashes[i] = Random(UINT64_MAX);
		while (target < seeds && BfEquationOf(hashes[i], target, groups).start >= 16)
			hashes[i]++;
	}
	if (!BuildStatic(&filter, hashes, count, 0.01))
		return false;
	*chosen = BfLoad32(filter.layers[0].data) % BF_SEEDS;
	holds = HasAll(&filter, count);
	Destroy(&filter);
	return holds;
}

static void
TestHostileHashes(void)
{
	BfFilter filter;
	uint32_t chosen = 0;

	Report("static", "a lopsided filter keeps its keys and its rate",
		   LopsidedHolds(0) && LopsidedHolds(UINT64_C(3) << 62));
	for (size_t i = 0; i < MANY; i++)
		hashes[i] = i;
	Report("static", "a crowded shard is refused", !BuildStatic(&filter, hashes, MANY, 0.01));
	Report("static", "seeds that fail are passed over", BuildsDespite(5, &chosen) && chosen >= 5);
	Report("static", "it gives up when every seed fails", !BuildsDespite(BF_SEEDS, &chosen));
}

/* A stored value's data is not checked again, so a probe must survive any directory. */
static void
TestDamagedDirectory(void)
{
	BfFilter filter;
	BfLayer *layer = &filter.layers[0];
	bool refused = true;
	bool agree = true;

	Fill(&filter, &bf_static, 0, 0.01, 0, (size_t) 2 * BF_SHARD_KEYS);
	for (int round = 0; round < 300; round++)
	{
		uint8_t *entry = layer->data + (size_t) (round % 3) * BF_ENTRY_BYTES;
		uint32_t before = BfLoad32(entry);

		BfStore32(entry, (uint32_t) (200 + Random(UINT64_C(1) << Random(26))) << BF_SEED_BITS);
		refused &= !bf_static.data_is_valid(layer);
		for (uint64_t key = 0; key < 100; key++)
			agree &= BfContains(&filter, HashOf(&filter, key)) ==
					 ContainsByRanges(&filter, HashOf(&filter, key));
		BfStore32(entry, before);
	}
	Report("static", "a damaged directory is refused, and can be probed",
		   refused && agree && bf_static.data_is_valid(layer));
	Destroy(&filter);
}

int
main(void)
{
	BfKernelInit();
	TestSize();
	TestRates();
	TestHostileHashes();
	TestDamagedDirectory();
	return Finish();
}
