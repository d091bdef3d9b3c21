/*
 * stored.h
 *	  Probes filters that are stored out of line, without reading all of one each time.
 */
#ifndef BF_STORED_H
#define BF_STORED_H

#include "compat.h"

#include "storage/proc.h"

#include "core/filter.h"

typedef struct BfStored
{
	varatt_external pointer;
	MemoryContext data_context; /* NULL unless the filter is loaded */
	uint64 rent;                /* spent on slices since "renting_since", in bytes */
	uint64 renting_since;
	uint64 last_used;
	BfFilter filter;
} BfStored;

/* The stored filters that one call site has met. */
typedef struct BfStoredCache
{
	MemoryContext home;
	LocalTransactionId transaction;
	BfStored *latest;
	uint64 clock;
	size_t loaded_bytes;
	int count;
	int room;
	Oid *value_ids; /* of the entries, side by side for a quick search */
	BfStored **entries;
} BfStoredCache;

extern void BfInitStoredCache(BfStoredCache *cache, MemoryContext home);

/* Finds a value that is about to get this many probes, and loads it if that pays by now. */
extern BfStored *BfOpenStored(BfStoredCache *cache, Datum value, size_t probes);

/* For a filter that is not loaded. */
extern bool BfProbeSlices(BfStored *stored, Datum value, BfHash hash);

static inline bool
BfIsLoaded(const BfStored *stored)
{
	return stored->data_context != NULL;
}

/* The filter if this is the value last used and it is loaded, else NULL. */
static inline const BfFilter *
BfLatestStored(const BfStoredCache *cache, Datum value)
{
	const BfStored *latest = cache->latest;

	if (latest && BfIsLoaded(latest) && cache->transaction == MyLocalTransactionId() &&
		memcmp(VARDATA_EXTERNAL(DatumGetPointer(value)), &latest->pointer,
			   sizeof(latest->pointer)) == 0)
		return &latest->filter;
	return NULL;
}

#endif
