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

static inline void *
Allocate(size_t length)
{
	void *memory = calloc(length > 0 ? length : 1, 1);

	if (memory == NULL)
		abort();
	return memory;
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
	if (BfRoom(filter) == 0)
	{
		BfLayer layer;

		if (BfContains(filter, hash))
			return;
		if (!BfPlanNextLayer(filter, &layer))
			abort();
		GiveData(filter->kind, &layer);
		filter->layers[filter->layer_count++] = layer;
	}
	filter->kind->add(filter, &hash, 1);
}

static inline void
AddRange(BfFilter *filter, uint64_t first, uint64_t count)
{
	for (uint64_t key = first; key < first + count; key++)
		AddHash(filter, HashOf(filter, key));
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
