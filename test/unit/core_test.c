/*
 * core_test.c
 *	  Unit and property tests of the core, in TAP, with every kernel that this CPU can run.
 *
 * Run from the top of the source tree.
 */
#include <math.h>

#include "core/estimate.h"
#include "tap.h"

#define ROUNDS 60
#define MAX_KEYS 3000

/* Several vectors of every width, and a remainder. */
#define INTEGER_BATCH 63

/* Spread evenly over the exponents, so that every block width comes up. */
static double
RandomRate(void)
{
	return fmax(BF_MIN_FPR, BF_MAX_FPR * pow(10, -(double) Random(1000) / 110));
}

static bool
CellIsSet(const BfFilter *filter, const BfLayer *layer, uint64_t cell)
{
	return (layer->data[BfCellOffset(filter->kind, cell)] & BfCellMask(filter->kind, cell)) != 0;
}

/* The answer from locate(), which no kernel takes part in. */
static bool
ContainsByCells(const BfFilter *filter, BfHash hash)
{
	for (int i = 0; i < filter->layer_count; i++)
	{
		const BfLayer *layer = &filter->layers[i];
		uint64_t cells[BF_MAX_HASHES];
		int set = 0;

		filter->kind->locate(layer, hash, cells);
		for (int nth = 0; nth < layer->hashes; nth++)
			set += CellIsSet(filter, layer, cells[nth]);
		if (set == layer->hashes)
			return true;
	}
	return false;
}

/* Overfills some filters, so that absent keys get both answers. */
static bool
ProbesAgree(const BfKind *kind)
{
	static BfHash hashes[2 * MAX_KEYS];
	static bool found[2 * MAX_KEYS];
	uint64_t keys = 1 + Random(MAX_KEYS);
	double fpr = RandomRate();
	BfFilter filter;
	BfFilter parsed;
	uint8_t *bytes;
	bool holds;

	Fill(&filter, kind, 1 + Random(keys), fpr, 0, keys);
	bytes = Serialize(&filter);
	holds = BfValidate(&parsed, bytes, BfStoredSize(&filter)) == NULL;

	for (uint64_t key = 0; key < 2 * keys; key++)
		hashes[key] = HashOf(&filter, key);
	BfContainsBatch(&filter, hashes, 2 * keys, found);
	for (uint64_t key = 0; holds && key < 2 * keys; key++)
		holds = (found[key] || key >= keys) && found[key] == BfContains(&parsed, hashes[key]) &&
				found[key] == ContainsByRanges(&filter, hashes[key]) &&
				(!kind->locate || found[key] == ContainsByCells(&filter, hashes[key]));
	free(bytes);
	Destroy(&filter);
	return holds;
}

/* One batch by this kernel, against two halves added singly by the scalar one and then united. */
static bool
BytesAgree(const BfKind *kind)
{
	static BfHash hashes[MAX_KEYS];
	const BfKernel *kernel = bf_kernel;
	uint64_t keys = 1 + Random(MAX_KEYS);
	uint64_t split = Random(keys);
	double fpr = RandomRate();
	BfFilter whole;
	BfFilter parts[2];
	bool holds;

	Create(&whole, kind, keys, fpr);
	Create(&parts[0], kind, keys, fpr);
	Create(&parts[1], kind, keys, fpr);
	for (uint64_t key = 0; key < keys; key++)
		hashes[key] = HashOf(&whole, key);
	kind->add(&whole, hashes, keys);

	bf_kernel = &bf_kernel_scalar;
	AddRange(&parts[0], split, keys - split);
	AddRange(&parts[1], 0, split);
	bf_kernel = kernel;
	BfCombine(&parts[0], &parts[1], kind->unite);
	holds = SameBytes(&whole, &parts[0]);
	if (kind->intersect)
	{
		BfCombine(&whole, &parts[1], kind->intersect);
		holds &= SameBytes(&whole, &parts[1]);
	}
	Destroy(&whole);
	Destroy(&parts[0]);
	Destroy(&parts[1]);
	return holds;
}

static bool
QuietWithinCapacity(const BfKind *kind)
{
	uint64_t capacity = 1 + Random(1 + Random(200));
	double fpr = RandomRate();
	BfFilter filter;
	bool holds;

	Fill(&filter, kind, capacity, fpr, Random(FIRST_ABSENT), capacity);
	holds = !BfIsOverfull(&filter);
	Destroy(&filter);
	return holds;
}

static void
CheckProperty(const char *claim, bool (*property)(const BfKind *), const BfKind *kind)
{
	char subject[64];
	bool holds = true;

	seed = 0;
	for (int round = 0; round < ROUNDS; round++)
		holds &= property(kind);
	snprintf(subject, sizeof(subject), "%s, %s", bf_kernel->name, kind->name);
	Report(subject, claim, holds);
}

static size_t
FromHex(const char *hex, uint8_t *bytes)
{
	size_t length = strlen(hex) / 2;

	for (size_t i = 0; i < length; i++)
		bytes[i] = (uint8_t) strtoul((char[]){hex[2 * i], hex[2 * i + 1], '\0'}, NULL, 16);
	return length;
}

/* Each golden value must read, hold its key, and come out the same when built again. */
static bool
GoldenValuesHold(void)
{
	static char line[1 << 16];
	static uint8_t stored[sizeof(line) / 2];
	FILE *file = fopen("test/data/golden.tsv", "r");
	bool holds = file != NULL && fgets(line, sizeof(line), file) != NULL;
	int rows = 0;

	for (; holds && fgets(line, sizeof(line), file); rows++)
	{
		uint8_t key[256];
		size_t key_length = FromHex(strtok(line, "\t"), key);
		size_t length = FromHex(strtok(NULL, "\t"), stored);
		BfFilter golden;
		BfFilter rebuilt;

		holds = BfValidate(&golden, stored, length) == NULL &&
				BfContains(&golden, golden.kind->hash(key, key_length));
		if (!holds || golden.capacity == 0 || golden.layer_count > 1)
			continue;
		if (golden.kind->add)
		{
			Create(&rebuilt, golden.kind, golden.capacity, golden.fpr);
			AddHash(&rebuilt, golden.kind->hash(key, key_length));
		}
		else if (golden.capacity > 1)
			Fill(&rebuilt, golden.kind, 0, golden.fpr, 1, golden.capacity);
		else if (!BuildStatic(&rebuilt, &(uint64_t){golden.kind->hash(key, key_length).first}, 1,
							  golden.fpr))
			abort();
		rebuilt.key_type = golden.key_type;
		holds = SameBytes(&golden, &rebuilt);
		Destroy(&rebuilt);
	}
	if (file)
		fclose(file);
	return holds && rows > 0;
}

static void
TestKernel(void)
{
	for (int id = 1; id < BF_KIND_COUNT; id++)
	{
		CheckProperty("every way to probe agrees and finds the keys", ProbesAgree, bf_kinds[id]);
		if (bf_kinds[id]->unite)
			CheckProperty("bytes depend on the keys alone", BytesAgree, bf_kinds[id]);
	}
	Report(bf_kernel->name, "golden values", GoldenValuesHold());
}

static void
TestHashes(void)
{
	BfHash hello = BfHashMurmur3((const uint8_t *) "hello", 5);
	int64_t keys[INTEGER_BATCH] = {1, -7, INT64_MIN};
	bool same = true;

	Report("MurmurHash3", "known answer",
		   hello.first == UINT64_C(0xcbd8a7b341bd9b02) &&
			   hello.second == UINT64_C(0x5b1e906a48ae1d19));
	Report("XXH3", "known answer",
		   BfHashXxh3((const uint8_t *) "", 0).first == UINT64_C(0x2d06800538d394c2));
	Report("XXH64", "known answer",
		   BfHashXxh64((const uint8_t *) "\1\0\0\0\0\0\0", 8).first ==
			   UINT64_C(0x9f29cb17a2a49995));

	for (uint8_t nth = 0; nth < BF_MAX_BLOCK_HASHES; nth++)
	{
		uint64_t salt = BfHashXxh3(&nth, 1).first;

		same &= bf_low_salts[nth] == ((uint32_t) salt | 1) &&
				bf_high_salts[nth] == ((uint32_t) (salt >> 32) | 1);
	}
	Report("XXH3", "the salts are its hashes", same);

	same = true;
	for (int i = 3; i < INTEGER_BATCH; i++)
		keys[i] = (int64_t) Random(UINT64_MAX);
	for (int id = 1; id < BF_KIND_COUNT; id++)
	{
		BfFilter filter = {.kind = bf_kinds[id]};
		BfHash hashes[INTEGER_BATCH];

		BfHashIntegers(filter.kind->hash, keys, INTEGER_BATCH, hashes);
		for (int i = 0; i < INTEGER_BATCH; i++)
			same &= hashes[i].first == HashOf(&filter, (uint64_t) keys[i]).first &&
					hashes[i].second == HashOf(&filter, (uint64_t) keys[i]).second;
	}
	Report("every hash", "a batch of integers is hashed as each alone is", same);
}

static void
TestSizing(void)
{
	static const uint64_t capacities[] = {20000, 20011, 54321, 1000000, 80000000};
	bool small = true;
	bool within_rate = true;

	for (int step = 8; step <= 72; step++)
	{
		double fpr = fmax(BF_MIN_FPR, pow(10, -step / 8.0));

		for (size_t i = 0; i < sizeof(capacities) / sizeof(capacities[0]); i++)
		{
			double keys = (double) capacities[i];
			BfFilter filter;

			small &= BfPlanFilter(&filter, &bf_blocked, capacities[i], fpr) &&
					 8.0 * (double) BfStoredSize(&filter) <=
						 (step <= 48 ? 1.05 : 1.10) * BfTextbookBits(keys, fpr);
			within_rate &= bf_blocked.rate(&filter.layers[0], keys) <= fpr;
		}
	}
	Report("blocked", "size is within 5% of the textbook's, or 10% when tight", small);
	Report("blocked", "planned rate is within fpr", within_rate);
}

/* The next double is not remembered, and too close to have another design. */
static bool
KnownDesignIsRight(void)
{
	BfBlockDesign known = BfDesignBlock(0.01);
	BfBlockDesign computed = BfDesignBlock(nextafter(0.01, 1));

	return known.block_shift == computed.block_shift && known.hashes == computed.hashes &&
		   known.keys_per_block == computed.keys_per_block;
}

/* The mean over many filters, as one tiny filter may be unlucky. */
static bool
MeanRateHolds(const BfKind *kind, uint64_t capacity, double fpr)
{
	const int filters = 1000;
	const int probes = 1000;
	double expected = fpr * filters * probes;
	double hits = 0;

	for (uint64_t i = 0; i < (uint64_t) filters; i++)
	{
		BfFilter filter;

		Fill(&filter, kind, capacity, fpr, i * capacity, capacity);
		for (int key = 0; key < probes; key++)
			hits += BfContains(&filter, HashOf(&filter, FIRST_ABSENT + i * probes + key));
		Destroy(&filter);
	}
	return hits <= expected + 4 * sqrt(expected);
}

static void
TestTinyFilters(const BfKind *kind)
{
	Report(kind->name, "tiny filters keep their rate",
		   MeanRateHolds(kind, 1, 0.5) && MeanRateHolds(kind, 50, 0.01) &&
			   MeanRateHolds(kind, 353, 0.5) && MeanRateHolds(kind, 1000, 0.001));
}

/* It ends with layers that only claim to be full, as a long chain of real ones would take
 * gigabytes. */
static bool
GrowsUntilFull(void)
{
	static BfHash hashes[MAX_KEYS];
	BfFilter filter;
	BfHash absent;
	bool holds;

	Create(&filter, &bf_scalable, 1, 1e-6);
	for (uint64_t key = 0; key < MAX_KEYS; key++)
		hashes[key] = HashOf(&filter, key);
	holds = BfAddAndGrow(&filter, hashes, MAX_KEYS, AllocateData) && filter.layer_count > 3;
	for (int i = 0; i < filter.layer_count - 1; i++)
		holds &= filter.layers[i].keys == filter.layers[i].capacity;
	while (filter.layer_count < BF_MAX_LAYERS)
	{
		filter.layers[filter.layer_count++] = filter.layers[0];
		GiveData(filter.kind, BfLastLayer(&filter));
	}

	absent = HashOf(&filter, FIRST_ABSENT);
	holds &= BfAddAndGrow(&filter, hashes, MAX_KEYS, AllocateData) &&
			 !BfAddAndGrow(&filter, &absent, 1, AllocateData);
	for (uint64_t key = 0; key < MAX_KEYS; key++)
		holds &= BfContains(&filter, hashes[key]);
	Destroy(&filter);
	return holds;
}

static bool
ChainKeepsRate(double fpr)
{
	BfFilter filter;
	BfLayer layer;
	double rate = 0;

	BfInitFilter(&filter, &bf_scalable, 1, fpr);
	while (BfPlanNextLayer(&filter, &layer))
	{
		filter.layers[filter.layer_count++] = layer;
		rate += bf_scalable.rate(&layer, (double) layer.capacity);
	}
	return filter.layer_count > 14 && rate <= fpr && BfSpareBytes(&filter) >= 0;
}

/* More than 2^31 bits.  Cells are counted where they would go, which needs no memory. */
static bool
SpreadsEvenly(const BfKind *kind)
{
	const int keys = 100000;
	double tenths[10] = {0};
	BfFilter filter;
	const BfLayer *layer = &filter.layers[0];
	bool even = BfPlanFilter(&filter, kind, 300000000, 0.01);

	for (int key = 0; even && key < keys; key++)
	{
		uint64_t cells[BF_MAX_HASHES];

		kind->locate(layer, HashOf(&filter, key), cells);
		for (int nth = 0; nth < layer->hashes; nth++)
			tenths[cells[nth] * 10 / BfLayerCells(layer)] += 1.0 / layer->hashes / keys;
	}
	for (int i = 0; i < 10; i++)
		even &= tenths[i] > 0.09 && tenths[i] < 0.11;
	return even;
}

int
main(void)
{
	BfKernelInit();
	printf("# chosen kernel: %s\n", bf_kernel->name);
	TestHashes();
	Report("blocked", "the design known from the start is right", KnownDesignIsRight());
	TestSizing();
	TestTinyFilters(&bf_blocked);
	TestTinyFilters(&bf_parquet);
	TestTinyFilters(&bf_static);
	Report("scalable", "growth loses no key, and stops at the last layer", GrowsUntilFull());
	Report("scalable", "the longest chain keeps its rate",
		   ChainKeepsRate(0.5) && ChainKeepsRate(0.01) && ChainKeepsRate(1e-9));
	Report("blocked and classic", "all of a huge array is used",
		   SpreadsEvenly(&bf_blocked) && SpreadsEvenly(&bf_classic));
	for (int id = 1; id < BF_KIND_COUNT; id++)
		CheckProperty("not overfull within its capacity", QuietWithinCapacity, bf_kinds[id]);

	for (const BfKernel *const *kernel = bf_kernels; *kernel; kernel++)
	{
		bf_kernel = *kernel;
		if (bf_kernel->supported())
			TestKernel();
	}
	return Finish();
}
