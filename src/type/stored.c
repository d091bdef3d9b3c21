/*
 * stored.c
 *	  Probes filters that are stored out of line, without reading all of one each time.
 *
 * A probe needs the header and one block of each layer, which can be fetched as
 * TOAST slices.  That is renting; loading the whole value is buying.  We rent
 * until the rent paid equals the price, and so never spend more than about
 * twice what the better choice would have cost.
 *
 * A stored value never changes: an update writes a new one, with a new TOAST
 * pointer.  So the pointer identifies the contents and nothing goes stale.  Its
 * ID could be used again once the value is vacuumed away and the OID counter has
 * wrapped, so we trust it within one transaction only.
 *
 * All call sites share the cache.  A query has one for each partition, and must
 * not load a copy for each.
 */
#include "type/stored.h"

#include "access/detoast.h"
#include "utils/memutils.h"

#include "core/format.h"
#include "type/datum.h"
#include "store/memory.h"

/* Fetching a slice takes as long as loading this many bytes. */
#define SLICE_COST 2048

/* Cells no further apart than this come in one slice.  It covers any block. */
#define MAX_SLICE_BYTES 4096

/* One filter may be loaded even if it is larger. */
#define MAX_LOADED_BYTES ((size_t) 128 << 20)

BfStoredCache bf_stored_cache;

static void
ForgetAll(void *argument)
{
	BfStoredCache *cache = argument;

	cache->context = NULL;
	cache->count = 0;
	cache->loaded_bytes = 0;
}

static void
StartCache(BfStoredCache *cache)
{
	cache->context = AllocSetContextCreate(TopTransactionContext, "bloomfilter stored values",
										   ALLOCSET_DEFAULT_SIZES);
	cache->on_free = (MemoryContextCallback){.func = ForgetAll, .arg = cache};
	MemoryContextRegisterResetCallback(cache->context, &cache->on_free);
}

static void
Unload(BfStoredCache *cache, BfStored *stored)
{
	if (!BfIsLoaded(stored))
		return;
	MemoryContextDelete(stored->data_context);
	stored->data_context = NULL;
	stored->rent = 0;
	stored->renting_since = cache->clock;
	cache->loaded_bytes -= stored->pointer.va_rawsize;
}

static void
Forget(BfStoredCache *cache, int slot)
{
	Unload(cache, cache->entries[slot]);
	pfree(cache->entries[slot]);
	cache->count--;
	cache->entries[slot] = cache->entries[cache->count];
	cache->value_ids[slot] = cache->value_ids[cache->count];
}

static int
LeastRecentlyUsed(const BfStoredCache *cache, bool loaded_only)
{
	int oldest = -1;

	for (int slot = 0; slot < cache->count; slot++)
		if ((!loaded_only || BfIsLoaded(cache->entries[slot])) &&
			(oldest < 0 || cache->entries[slot]->last_used < cache->entries[oldest]->last_used))
			oldest = slot;
	return oldest;
}

static int
FindOrEnter(BfStoredCache *cache, Datum value)
{
	varatt_external pointer;
	BfStored *stored;

	VARATT_EXTERNAL_GET_POINTER(pointer, DatumGetPointer(value));
	for (int slot = 0; slot < cache->count; slot++)
		if (cache->value_ids[slot] == pointer.va_valueid &&
			memcmp(&cache->entries[slot]->pointer, &pointer, sizeof(pointer)) == 0)
			return slot;

	if (cache->context == NULL)
		StartCache(cache);
	if (cache->count == BF_MAX_STORED)
		Forget(cache, LeastRecentlyUsed(cache, false));
	stored = MemoryContextAlloc(cache->context, sizeof(BfStored));
	stored->pointer = pointer;
	stored->data_context = NULL;
	stored->rent = 0;
	stored->renting_since = cache->clock;
	BfHeaderFromDatum(value, &stored->filter);
	cache->value_ids[cache->count] = pointer.va_valueid;
	cache->entries[cache->count] = stored;
	return cache->count++;
}

/*
 * Evicts only filters that were idle while this one paid its rent.  When more
 * filters take turns than fit, some thus stay loaded, where plain LRU would load
 * each just before evicting it.
 */
static bool
MakeRoomForData(BfStoredCache *cache, const BfStored *stored)
{
	while (cache->loaded_bytes > 0 &&
		   cache->loaded_bytes + stored->pointer.va_rawsize > MAX_LOADED_BYTES)
	{
		BfStored *victim = cache->entries[LeastRecentlyUsed(cache, true)];

		if (victim->last_used >= stored->renting_since)
			return false;
		Unload(cache, victim);
	}
	return true;
}

static void
Load(BfStoredCache *cache, BfStored *stored, Datum value)
{
	MemoryContext context = AllocSetContextCreate(CurrentMemoryContext, "bloomfilter stored value",
												  ALLOCSET_SMALL_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	struct varlena *flat = PG_DETOAST_DATUM(value);
	BfFilter unaligned;

	BfCopy(&stored->filter, BfFromDatum(PointerGetDatum(flat), &unaligned));
	pfree(flat);
	MemoryContextSwitchTo(caller);

	/* Only now, so that an error above frees it. */
	MemoryContextSetParent(context, cache->context);
	stored->data_context = context;
	cache->loaded_bytes += stored->pointer.va_rawsize;
}

BfStored *
BfOpenStored(Datum value, size_t probes, int *slot)
{
	BfStoredCache *cache = &bf_stored_cache;
	BfStored *stored;

	cache->clock++;
	*slot = FindOrEnter(cache, value);
	stored = cache->entries[*slot];
	stored->last_used = cache->clock;

	/* A slice of a compressed value costs as much as all that precedes it. */
	if (!BfIsLoaded(stored) &&
		(stored->rent + probes * SLICE_COST >= (uint64) stored->pointer.va_rawsize ||
		 VARATT_EXTERNAL_IS_COMPRESSED(stored->pointer)))
	{
		if (MakeRoomForData(cache, stored))
			Load(cache, stored, value);
		stored->rent = 0;
		stored->renting_since = cache->clock;
	}
	return stored;
}

/* Tests cells that lie within one slice of the layer that starts at "start". */
static bool
CellsAreSet(BfStored *stored, Datum value, uint64 start, const uint64 *cells, int count, uint64 low,
			uint64 high)
{
	const BfKind *kind = stored->filter.kind;
	struct varlena *slice =
		PG_DETOAST_DATUM_SLICE(value, (int32) (start + low), (int32) (high - low + 1));
	bool all_set = true;

	for (int i = 0; i < count; i++)
		all_set &=
			(VARDATA(slice)[BfCellOffset(kind, cells[i]) - low] & BfCellMask(kind, cells[i])) != 0;
	pfree(slice);
	stored->rent += SLICE_COST;
	return all_set;
}

static bool
ProbeLayerSlices(BfStored *stored, Datum value, const BfLayer *layer, uint64 start, BfHash hash)
{
	const BfKind *kind = stored->filter.kind;
	uint64 cells[BF_MAX_HASHES];
	int next;

	kind->locate(layer, hash, cells);
	for (int first = 0; first < layer->hashes; first = next)
	{
		uint64 low = BfCellOffset(kind, cells[first]);
		uint64 high = low;

		for (next = first + 1; next < layer->hashes; next++)
		{
			uint64 offset = BfCellOffset(kind, cells[next]);

			if (Max(high, offset) - Min(low, offset) >= MAX_SLICE_BYTES)
				break;
			low = Min(low, offset);
			high = Max(high, offset);
		}
		if (!CellsAreSet(stored, value, start, cells + first, next - first, low, high))
			return false;
	}
	return true;
}

bool
BfProbeSlices(BfStored *stored, Datum value, BfHash hash)
{
	const BfFilter *filter = &stored->filter;
	uint64 start = BfHeaderSize(filter);

	for (int i = 0; i < filter->layer_count; i++)
	{
		if (ProbeLayerSlices(stored, value, &filter->layers[i], start, hash))
			return true;
		start += BfLayerBytes(filter->kind, &filter->layers[i]);
	}
	return false;
}
