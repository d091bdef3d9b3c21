/*
 * kernels.c
 *	  Times the core against libbloom: a million 8-byte keys at 1%, hashing included.
 *
 * Prints "name,operation,round,nanoseconds per key" lines.
 */
#include <bloom.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "core/filter.h"
#include "core/kernel.h"

#define KEYS 1000000
#define BATCH 250
#define ROUNDS 31

/* Handles the keys first, first + 1 ... and returns how many were reported present. */
typedef long (*Operation)(uint64_t first);

static BfFilter filter;
static struct bloom other;
static int round_number;

static void
HashBatch(uint64_t first, BfHash *hashes)
{
	for (uint64_t key = first; key < first + BATCH; key++)
		*hashes++ = filter.kind->hash((const uint8_t *) &key, sizeof(key));
}

static long
AddBatches(uint64_t first)
{
	BfHash hashes[BATCH];

	for (uint64_t key = first; key < first + KEYS; key += BATCH)
	{
		HashBatch(key, hashes);
		filter.kind->add(&filter, hashes, BATCH);
	}
	return 0;
}

static long
ProbeBatches(uint64_t first)
{
	BfHash hashes[BATCH];
	bool found[BATCH];
	long hits = 0;

	for (uint64_t key = first; key < first + KEYS; key += BATCH)
	{
		HashBatch(key, hashes);
		BfContainsBatch(&filter, hashes, BATCH, found);
		for (int i = 0; i < BATCH; i++)
			hits += found[i];
	}
	return hits;
}

static long
ProbeSingly(uint64_t first)
{
	long hits = 0;

	for (uint64_t key = first; key < first + KEYS; key++)
		hits += BfContains(&filter, filter.kind->hash((const uint8_t *) &key, sizeof(key)));
	return hits;
}

static long
AddToLibbloom(uint64_t first)
{
	for (uint64_t key = first; key < first + KEYS; key++)
		bloom_add(&other, &key, sizeof(key));
	return 0;
}

static long
ProbeLibbloom(uint64_t first)
{
	long hits = 0;

	for (uint64_t key = first; key < first + KEYS; key++)
		hits += bloom_check(&other, &key, sizeof(key));
	return hits;
}

static void
ClearOurs(void)
{
	memset(filter.layers[0].data, 0, BfLayerBytes(filter.kind, &filter.layers[0]));
	filter.layers[0].set = 0;
}

static void
ClearLibbloom(void)
{
	bloom_reset(&other);
}

static double
Nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double) now.tv_sec * 1e9 + (double) now.tv_nsec;
}

/* An operation with a "clear" is an add; the others probe for keys that were not added. */
static void
Report(const char *name, const char *label, Operation operation, void (*clear)(void))
{
	double elapsed;
	long hits;

	if (clear)
		clear();
	elapsed = -Nanoseconds();
	hits = operation(clear ? 0 : KEYS);
	elapsed += Nanoseconds();
	if (!clear && (hits < KEYS / 200 || hits > KEYS / 50))
	{
		fprintf(stderr, "%s is not at 1%%: %ld hits\n", name, hits);
		exit(1);
	}
	printf("%s,%s,%d,%.2f\n", name, label, round_number, elapsed / KEYS);
}

static void
ReportKind(const char *name, const BfKind *kind)
{
	BfLayer *layer = &filter.layers[0];

	BfPlanFilter(&filter, kind, KEYS, 0.01);
	layer->data = aligned_alloc(64, (BfLayerBytes(kind, layer) + 63) / 64 * 64);
	Report(name, "add", AddBatches, ClearOurs);
	Report(name, "probe", ProbeBatches, NULL);
	Report(name, "single probe", ProbeSingly, NULL);
	free(layer->data);
}

int
main(void)
{
	bloom_init(&other, KEYS, 0.01);
	for (round_number = 0; round_number < ROUNDS; round_number++)
	{
		BfKernelInit();
		ReportKind("blocked", &bf_blocked);
		Report("libbloom", "add", AddToLibbloom, ClearLibbloom);
		Report("libbloom", "probe", ProbeLibbloom, NULL);
		ReportKind("classic", &bf_classic);
		for (const BfKernel *const *kernel = bf_kernels; *kernel; kernel++)
		{
			bf_kernel = *kernel;
			if (bf_kernel->supported())
				ReportKind(bf_kernel->name, &bf_blocked);
		}
	}
	bloom_free(&other);
	return 0;
}
