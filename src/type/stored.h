/*
 * stored.h
 *	  Probes filters that are stored out of line, without reading all of one each time.
 */
#ifndef BF_STORED_H
#define BF_STORED_H

#include "compat.h"

#include "core/filter.h"

#define BF_MAX_STORED 1024

typedef struct BfStored
{
	varatt_external pointer;
	MemoryContext data_context; /* NULL unless the filter is loaded */
	uint64 rent;                /* spent on slices since "renting_since", in bytes */
	uint64 renting_since;
	uint64 last_used;
	BfFilter filter;
} BfStored;

/* The stored filters that this transaction has met. */
typedef struct BfStoredCache
{
	MemoryContext context; /* NULL until it meets one */
	MemoryContextCallback on_free;
	uint64 clock;
	size_t loaded_bytes;
	int count;
	Oid value_ids[BF_MAX_STORED]; /* of the entries, side by side for a quick search */
	BfStored *entries[BF_MAX_STORED];
} BfStoredCache;

extern BfStoredCache bf_stored_cache;

/*
 * Finds a value that is about to get this many probes, and loads it if that pays
 * by now.  The result is good until the next call.  Sets *slot for BfLoadedFilter().
 */
extern BfStored *BfOpenStored(Datum value, size_t probes, int *slot);

/* For a filter that is not loaded. */
extern bool BfProbeSlices(BfStored *stored, Datum value, BfHash hash);

static inline bool
BfIsLoaded(const BfStored *stored)
{
	return stored->data_context != NULL;
}

/* The filter if the value is in this slot and loaded, else NULL. */
static inline const BfFilter *
BfLoadedFilter(Datum value, int slot)
{
	BfStored *stored = bf_stored_cache.entries[slot];

	if (slot >= bf_stored_cache.count || !BfIsLoaded(stored) ||
		memcmp(VARDATA_EXTERNAL(DatumGetPointer(value)), &stored->pointer,
			   sizeof(stored->pointer)) != 0)
		return NULL;
	stored->last_used = bf_stored_cache.clock;
	return &stored->filter;
}

#endif
