/*
 * support.h
 *	  What the programs that test the core share.  They need no PostgreSQL.
 */
#ifndef BF_SUPPORT_H
#define BF_SUPPORT_H

#include <stdio.h>
#include <stdlib.h>

#include "core/bytes.h"
#include "core/filter.h"
#include "core/format.h"
#include "core/kernel.h"
#include "core/ribbon.h"

static inline void *
Allocate(size_t length)
{
	void *memory = calloc(length > 0 ? length : 1, 1);

	if (memory == NULL)
		abort();
	return memory;
}

static inline uint8_t *
AllocateData(size_t length)
{
	return Allocate(length);
}

static inline void
GiveData(const BfKind *kind, BfLayer *layer)
{
	layer->data = Allocate(BfLayerBytes(kind, layer));
}

/* An empty filter of exact numbers. */
static inline void
Create(BfFilter *filter, const BfKind *kind, uint64_t capacity, double fpr)
{
	if (!BfPlanFilter(filter, kind, capacity, fpr))
		abort();
	BfSetKeyClass(&filter->key_type, BF_CLASS_EXACT_NUMBER);
	GiveData(kind, &filter->layers[0]);
}

static inline void
Destroy(BfFilter *filter)
{
	for (int i = 0; i < filter->layer_count; i++)
		free(filter->layers[i].data);
}

static inline BfHash
HashOf(const BfFilter *filter, uint64_t key)
{
	uint8_t bytes[sizeof(key)];

	BfStore64(bytes, key);
	return filter->kind->hash(bytes, sizeof(bytes));
}

static inline void
AddHash(BfFilter *filter, BfHash hash)
{
	if (!BfAddAndGrow(filter, &hash, 1, AllocateData))
		abort();
}

static inline void
AddRange(BfFilter *filter, uint64_t first, uint64_t count)
{
	for (uint64_t key = first; key < first + count; key++)
		AddHash(filter, HashOf(filter, key));
}

/* How many of the hashes each shard of a static filter has.  The caller frees it. */
static inline uint32_t *
CountByShard(const uint64_t *hashes, size_t count)
{
	uint32_t shards = BfShards(count);
	uint32_t *keys = memset(Allocate(shards * sizeof(uint32_t)), 0, shards * sizeof(uint32_t));

	for (size_t i = 0; i < count; i++)
		keys[BfShardOf(hashes[i], shards)]++;
	return keys;
}

/* Fills a planned static filter.  False if a shard has no solution. */
static inline bool
SolveStatic(BfFilter *filter, const uint64_t *hashes, const uint32_t *keys, size_t scratch_bytes)
{
	size_t count = filter->layers[0].keys;
	uint32_t shards = BfShards(count);
	uint64_t *ordered = Allocate(count * sizeof(uint64_t));
	size_t *next = Allocate(shards * sizeof(size_t));
	void *scratch = Allocate(scratch_bytes);
	bool solved = true;

	for (uint32_t shard = 0; shard < shards; shard++)
		next[shard] = shard == 0 ? 0 : next[shard - 1] + keys[shard - 1];
	for (size_t i = 0; i < count; i++)
		ordered[next[BfShardOf(hashes[i], shards)]++] = hashes[i];
	for (uint32_t shard = 0; shard < shards && solved; shard++)
		solved =
			BfSolveShard(filter, shard, ordered + next[shard] - keys[shard], keys[shard], scratch);
	free(scratch);
	free(next);
	free(ordered);
	return solved;
}

/* A static filter of distinct exact numbers.  False, with nothing to destroy, if they defeat it. */
static inline bool
BuildStatic(BfFilter *filter, const uint64_t *hashes, size_t count, double fpr)
{
	uint32_t *keys = CountByShard(hashes, count);
	size_t scratch_bytes;
	bool solved = false;

	if (BfPlanStatic(filter, keys, count, fpr, &scratch_bytes) == BF_STATIC_PLANNED)
	{
		BfSetKeyClass(&filter->key_type, BF_CLASS_EXACT_NUMBER);
		GiveData(filter->kind, &filter->layers[0]);
		solved = SolveStatic(filter, hashes, keys, scratch_bytes);
		if (!solved)
			Destroy(filter);
	}
	free(keys);
	return solved;
}

/* A filter of any kind that holds the keys first, first + 1 ... */
static inline void
Fill(BfFilter *filter, const BfKind *kind, uint64_t capacity, double fpr, uint64_t first,
	 size_t count)
{
	uint64_t *hashes;

	if (kind->add)
	{
		Create(filter, kind, capacity, fpr);
		AddRange(filter, first, count);
		return;
	}
	hashes = Allocate(count * sizeof(uint64_t));
	filter->kind = kind;
	for (size_t i = 0; i < count; i++)
		hashes[i] = HashOf(filter, first + i).first;
	if (!BuildStatic(filter, hashes, count, fpr))
		abort();
	free(hashes);
}

/* Fetches into memory of just that length, so that a sanitizer sees a read outside the range. */
typedef struct Fetcher
{
	const uint8_t *data;
	uint8_t *range;
} Fetcher;

static inline const uint8_t *
FetchRange(void *source, uint64_t offset, size_t length)
{
	Fetcher *fetcher = source;

	free(fetcher->range);
	fetcher->range = memcpy(Allocate(length), fetcher->data + offset, length);
	return fetcher->range;
}

static inline bool
ContainsByRanges(const BfFilter *filter, BfHash hash)
{
	bool found = false;

	for (int i = 0; i < filter->layer_count; i++)
	{
		BfLayer shape = filter->layers[i];
		Fetcher fetcher = {shape.data, NULL};

		shape.data = NULL;
		found |= filter->kind->probe_ranges(&shape, hash, FetchRange, &fetcher);
		free(fetcher.range);
	}
	return found;
}

static inline uint8_t *
Serialize(const BfFilter *filter)
{
	uint8_t *bytes = Allocate(BfStoredSize(filter));

	BfWrite(filter, bytes);
	return bytes;
}

static inline void
MendChecksum(uint8_t *bytes, size_t length)
{
	if (length >= BF_CHECKSUM_BYTES)
		BfStore64(bytes + length - BF_CHECKSUM_BYTES,
				  BfChecksum(bytes, length - BF_CHECKSUM_BYTES));
}

#endif
