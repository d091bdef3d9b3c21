/*
 * kernels.c
 *	  Times the core against other libraries: 8-byte keys at 1%, hashing included.
 *
 * Takes the number of keys and of rounds.  Prints "keys,name,operation,round,nanoseconds per key"
 * lines.  Past a million keys it times only the blocked kind and the peer.
 */
#include <bloom.h>
#include <dlfcn.h>
#include <time.h>

#include "../../unit/support.h"
#include "peer.h"

#define BATCH 256
#define FPR 0.01

/* Handles all the keys, and returns how many were reported present. */
typedef size_t (*Operation)(const int64_t *keys);

static size_t count;
static int64_t *present;
static int64_t *absent;
static int round_number;

static BfFilter filter;
static struct bloom libbloom;
static const PeerFilter *peer;
static void *peers_filter;

static size_t
BatchAt(size_t done)
{
	return count - done < BATCH ? count - done : BATCH;
}

static size_t
AddBatches(const int64_t *keys)
{
	BfHash hashes[BATCH];

	for (size_t done = 0; done < count; done += BATCH)
	{
		BfHashIntegers(filter.kind->hash, keys + done, BatchAt(done), hashes);
		filter.kind->add(&filter, hashes, BatchAt(done));
	}
	return 0;
}

static size_t
AddSingly(const int64_t *keys)
{
	for (size_t i = 0; i < count; i++)
	{
		BfHash hash = filter.kind->hash((const uint8_t *) &keys[i], sizeof(int64_t));

		filter.kind->add(&filter, &hash, 1);
	}
	return 0;
}

/* The calls that an index makes for a row. */
static size_t
AddSinglyToBlocks(const int64_t *keys)
{
	for (size_t i = 0; i < count; i++)
		bf_kernel->add(&filter.layers[0],
					   BfHashXxh3((const uint8_t *) &keys[i], sizeof(int64_t)).first);
	return 0;
}

static size_t
ProbeBatches(const int64_t *keys)
{
	BfHash hashes[BATCH];
	bool found[BATCH] = {false};
	size_t hits = 0;

	for (size_t done = 0; done < count; done += BATCH)
	{
		size_t batch = BatchAt(done);

		BfHashIntegers(filter.kind->hash, keys + done, batch, hashes);
		BfContainsBatch(&filter, hashes, batch, found);
		for (const bool *hit = found; (hit = memchr(hit, true, found + batch - hit)) != NULL; hit++)
			hits++;
	}
	return hits;
}

static size_t
ProbeSingly(const int64_t *keys)
{
	size_t hits = 0;

	for (size_t i = 0; i < count; i++)
		hits += BfContains(&filter, filter.kind->hash((const uint8_t *) &keys[i], sizeof(int64_t)));
	return hits;
}

static size_t
BuildRibbon(const int64_t *keys)
{
	uint64_t *hashes = Allocate(count * sizeof(uint64_t));

	for (size_t i = 0; i < count; i++)
		hashes[i] = BfHashXxh3((const uint8_t *) &keys[i], sizeof(int64_t)).first;
	if (!BuildStatic(&filter, hashes, count, FPR))
		abort();
	free(hashes);
	return 0;
}

static size_t
AddToLibbloom(const int64_t *keys)
{
	for (size_t i = 0; i < count; i++)
		bloom_add(&libbloom, &keys[i], sizeof(int64_t));
	return 0;
}

static size_t
ProbeLibbloom(const int64_t *keys)
{
	size_t hits = 0;

	for (size_t i = 0; i < count; i++)
		hits += bloom_check(&libbloom, &keys[i], sizeof(int64_t));
	return hits;
}

static size_t
AddEachToPeer(const int64_t *keys)
{
	peer->add_each(peers_filter, keys, count);
	return 0;
}

static size_t
AddAllToPeer(const int64_t *keys)
{
	peer->add_all(peers_filter, keys, count);
	return 0;
}

static size_t
ProbePeer(const int64_t *keys)
{
	return peer->probe_each(peers_filter, keys, count);
}

static double
Nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double) now.tv_sec * 1e9 + (double) now.tv_nsec;
}

static void
Report(const char *name, const char *label, Operation operation, const int64_t *keys)
{
	double start = Nanoseconds();
	size_t hits = operation(keys);
	double elapsed = Nanoseconds() - start;

	/* A parquet filter is a power of two in size, and so below its rate. */
	if (keys == absent && (hits < count / 5000 || hits > count / 50))
	{
		fprintf(stderr, "%s is not at 1%%: %zu hits\n", name, hits);
		exit(1);
	}
	printf("%zu,%s,%s,%d,%.2f\n", count, name, label, round_number, elapsed / (double) count);
}

static void
ReportProbes(const char *name)
{
	Report(name, "batch probe", ProbeBatches, absent);
	Report(name, "single probe", ProbeSingly, absent);
	Destroy(&filter);
}

static void
ReportKind(const char *name, const BfKind *kind)
{
	BfLayer *layer = &filter.layers[0];

	BfPlanFilter(&filter, kind, count, FPR);
	layer->data = aligned_alloc(64, (BfLayerBytes(kind, layer) + 63) / 64 * 64);
	memset(layer->data, 0, BfLayerBytes(kind, layer));
	Report(name, "single add", kind == &bf_blocked ? AddSinglyToBlocks : AddSingly, present);
	memset(layer->data, 0, BfLayerBytes(kind, layer));
	layer->set = 0;
	Report(name, "batch add", AddBatches, present);
	ReportProbes(name);
}

static void
ReportPeer(void)
{
	peers_filter = peer->create(count);
	Report(peer->name, "batch add", AddAllToPeer, present);
	peer->destroy(peers_filter);
	peers_filter = peer->create(count);
	Report(peer->name, "single add", AddEachToPeer, present);
	Report(peer->name, "single probe", ProbePeer, absent);
	peer->destroy(peers_filter);
}

static void
ReportTheRest(void)
{
	ReportKind("parquet", &bf_parquet);
	Report("static", "build", BuildRibbon, present);
	ReportProbes("static");
	ReportKind("classic", &bf_classic);

	bloom_init(&libbloom, (int) count, FPR);
	bloom_reset(&libbloom);
	Report("libbloom", "single add", AddToLibbloom, present);
	Report("libbloom", "single probe", ProbeLibbloom, absent);
	bloom_free(&libbloom);

	for (const BfKernel *const *kernel = bf_kernels; *kernel; kernel++)
	{
		bf_kernel = *kernel;
		if (bf_kernel->supported())
			ReportKind(bf_kernel->name, &bf_blocked);
	}
}

static void
LoadPeer(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);

	peer = library ? dlsym(library, "peer_filter") : NULL;
	if (peer == NULL)
	{
		fprintf(stderr, "BENCH_PEER_FILTER: %s\n", dlerror());
		exit(1);
	}
}

int
main(int argc, char **argv)
{
	const char *peer_path = getenv("BENCH_PEER_FILTER");

	if (argc != 3)
		return 2;
	if (peer_path && *peer_path)
		LoadPeer(peer_path);
	count = strtoul(argv[1], NULL, 10);
	present = Allocate(2 * count * sizeof(int64_t));
	absent = present + count;
	for (size_t i = 0; i < 2 * count; i++)
		present[i] = (int64_t) BfChecksum(&i, sizeof(i));

	for (round_number = 0; round_number < strtol(argv[2], NULL, 10); round_number++)
	{
		BfKernelInit();
		ReportKind("blocked", &bf_blocked);
		if (peer)
			ReportPeer();
		if (count <= 1000000)
			ReportTheRest();
	}
	free(present);
	return 0;
}
