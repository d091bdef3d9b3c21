/*
 * stored.c
 *	  Probes filters that are stored out of line, without reading all of one each time.
 *
 * A probe needs the header and a few bytes of each layer, which can be fetched as
 * TOAST slices.  A cache remembers the header, and loads the whole value once the
 * slices have cost as much as that will.  So we never spend more than about twice
 * what the better of the two ways would have cost.
 *
 * All call sites share the cache: a query has one for each partition, and must not
 * keep a copy for each.  Its limit is that of a hash table.  A filter is evicted only
 * for one whose slices have cost a whole load while the first lay idle.  When more
 * filters take turns than fit, some thus stay, where plain LRU would load each just
 * before evicting it.
 *
 * A site that has spent a whole load on one filter, asking for no other meanwhile,
 * gets it even past the limit.  That filter is an operand of the query, which would
 * be in memory anyway had the query computed it.
 *
 * A stored value never changes: an update writes a new one, with a new TOAST pointer.
 * But a pointer's ID can be used again once the value is vacuumed away and the OID
 * counter has wrapped, so the cache lasts for one transaction only.
 */
#include "value/value.h"

#include "access/detoast.h"
#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/format.h"

/* Fetching a slice takes as long as loading this many bytes. */
#define SLICE_COST 2048

/* A value is loaded in pieces that stay in the CPU's cache, and so is never in memory twice. */
#define LOAD_STEP (96 * 1024)

typedef struct Slot
{
	uint64 id; /* the OIDs of the TOAST table and of the value */
	char status;
	BfStoredFilter *stored;
} Slot;

#define SH_PREFIX slots
#define SH_ELEMENT_TYPE Slot
#define SH_KEY_TYPE uint64
#define SH_KEY id
#define SH_HASH_KEY(table, key) murmurhash32((uint32) ((key) ^ ((key) >> 32)))
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

static struct
{
	MemoryContext context; /* NULL until the transaction meets a stored filter */
	MemoryContextCallback on_free;
	slots_hash *slots;
	dlist_head loaded; /* the next candidate for eviction first */
	size_t header_bytes;
	size_t loaded_bytes;
} cache;

uint64 bf_cache_clock;
uint64 bf_cache_generation;

/* Runs when the transaction's memory is freed. */
static void
EndCache(void *argument)
{
	cache.context = NULL;
	bf_cache_generation++;
}

/* With small blocks, each loaded filter gets one of its own, which pfree() returns. */
static void
StartCache(void)
{
	MemoryContext context =
		AllocSetContextCreate(TopTransactionContext, "bloomfilter cache", ALLOCSET_SMALL_SIZES);

	cache.slots = slots_create(context, 2, NULL);
	dlist_init(&cache.loaded);
	cache.header_bytes = cache.loaded_bytes = 0;
	cache.on_free.func = EndCache;
	MemoryContextRegisterResetCallback(context, &cache.on_free);
	cache.context = context;
}

static void
ResetCost(BfSliceCost *cost)
{
	*cost = (BfSliceCost){.bytes = 0, .since = bf_cache_clock};
}

/* The memory that a filter takes while it is not loaded. */
static size_t
HeaderBytes(BfStoredFilter *stored)
{
	return GetMemoryChunkSpace(stored) + 2 * sizeof(Slot);
}

/* Forgets every filter that is not loaded. */
static void
ForgetHeaders(void)
{
	slots_iterator iterator;
	Slot *slot;

	bf_cache_generation++;
	slots_start_iterate(cache.slots, &iterator);
	while ((slot = slots_iterate(cache.slots, &iterator)) != NULL)
	{
		if (slot->stored->memory)
			continue;
		cache.header_bytes -= HeaderBytes(slot->stored);
		pfree(slot->stored);
		slots_delete_item(cache.slots, slot);
	}
}

/* Finds a value in the cache, or reads its header and adds it. */
static BfStoredFilter *
FindOrAdd(Datum value)
{
	varatt_external pointer;
	BfStoredFilter *stored;
	BfFilter header;
	size_t length;
	uint64 id;
	Slot *slot;
	bool found;

	VARATT_EXTERNAL_GET_POINTER(pointer, DatumGetPointer(value));
	id = (uint64) pointer.va_toastrelid << 32 | pointer.va_valueid;
	if (cache.context == NULL)
		StartCache();
	slot = slots_lookup(cache.slots, id);
	if (slot)
		return slot->stored;

	if (cache.header_bytes > get_hash_memory_limit() / 2)
		ForgetHeaders();
	StaticAssertStmt(offsetof(BfFilter, layers) + sizeof(header.layers) == sizeof(header),
					 "a filter must end with its layers");
	BfHeaderFromDatum(value, &header);
	length = offsetof(BfFilter, layers) + header.layer_count * sizeof(BfLayer);
	stored = MemoryContextAllocZero(cache.context, offsetof(BfStoredFilter, filter) + length);
	stored->pointer = pointer;
	memcpy(&stored->filter, &header, length);
	ResetCost(&stored->cost);
	slots_insert(cache.slots, id, &found)->stored = stored;
	cache.header_bytes += HeaderBytes(stored);
	return stored;
}

/* Frees the data, and keeps the header. */
static void
Evict(BfStoredFilter *stored)
{
	dlist_delete(&stored->link);
	cache.loaded_bytes -= GetMemoryChunkSpace(stored->memory);
	pfree(stored->memory);
	stored->memory = NULL;
	ResetCost(&stored->cost);
}

/* A slice of a compressed value is unpacked with all that precedes it. */
static uint64
CostOfSlice(varatt_external pointer)
{
	return SLICE_COST + (VARATT_EXTERNAL_IS_COMPRESSED(pointer) ? pointer.va_rawsize / 2 : 0);
}

/* Should the site's filter be loaded, rather than probed so often in slices?  If so, makes room. */
static bool
ShouldLoad(BfCacheSite *site, size_t probes)
{
	BfStoredFilter *stored = site->stored;
	uint64 size = stored->pointer.va_rawsize;
	uint64 ahead = probes * CostOfSlice(stored->pointer);
	bool is_operand = site->cost.bytes + ahead >= size;
	BfSliceCost cost = is_operand ? site->cost : stored->cost;
	dlist_mutable_iter iterator;

	if (cost.bytes + ahead < size)
		return false;
	ResetCost(&stored->cost);
	if (is_operand)
		ResetCost(&site->cost);

	dlist_foreach_modify(iterator, &cache.loaded)
	{
		BfStoredFilter *other = dlist_container(BfStoredFilter, link, iterator.cur);

		if (cache.header_bytes + cache.loaded_bytes + size <= get_hash_memory_limit())
			break;
		if (other->last_used < cost.since)
			Evict(other);
		else if (!is_operand)
		{
			dlist_move_tail(&cache.loaded, &other->link);
			return false;
		}
	}
	return true;
}

/* Reads the whole value, to where its data begins on a cache line. */
static void
Load(BfStoredFilter *stored, Datum value)
{
	int32 size = stored->pointer.va_rawsize - VARHDRSZ;
	int32 step = VARATT_EXTERNAL_IS_COMPRESSED(stored->pointer) ? size : LOAD_STEP;
	size_t header_size = BfHeaderSize(&stored->filter);
	char *memory = MemoryContextAlloc(cache.context, BF_CACHE_LINE + size);
	char *bytes = (char *) TYPEALIGN(BF_CACHE_LINE, memory + header_size) - header_size;

	BfAdviseHugePages(bytes, size);
	PG_TRY();
	{
		for (int32 at = 0; at < size; at += step)
		{
			int32 length = Min(step, size - at);
			struct varlena *slice = PG_DETOAST_DATUM_SLICE(value, at, length);

			memcpy(bytes + at, VARDATA(slice), length);
			pfree(slice);
			CHECK_FOR_INTERRUPTS();
		}
	}
	PG_CATCH();
	{
		/* The cache outlives a subtransaction. */
		pfree(memory);
		PG_RE_THROW();
	}
	PG_END_TRY();

	BfAttachData(&stored->filter, (const uint8 *) bytes);
	stored->memory = memory;
	dlist_push_tail(&cache.loaded, &stored->link);
	cache.loaded_bytes += GetMemoryChunkSpace(memory);
}

const BfFilter *
BfOpenStored(Datum value, size_t probes, BfCacheSite *site, bool *loaded)
{
	BfStoredFilter *stored = FindOrAdd(value);

	stored->last_used = ++bf_cache_clock;
	if (site->stored != stored || site->generation != bf_cache_generation)
		ResetCost(&site->cost);
	site->stored = stored;
	site->generation = bf_cache_generation;

	if (stored->memory == NULL && ShouldLoad(site, probes))
		Load(stored, value);
	*loaded = stored->memory != NULL;
	return &stored->filter;
}

/* The source of a kind's probe_ranges(). */
typedef struct Slicer
{
	BfCacheSite *site;
	Datum value;
	uint64 layer_start;    /* where the layer's data begins in the value */
	struct varlena *slice; /* the last one fetched */
} Slicer;

/* A BfFetch.  It charges the slice to the filter and to the site. */
static const uint8 *
FetchSlice(void *source, uint64_t offset, size_t length)
{
	Slicer *slicer = source;
	BfStoredFilter *stored = slicer->site->stored;

	stored->cost.bytes += CostOfSlice(stored->pointer);
	slicer->site->cost.bytes += CostOfSlice(stored->pointer);
	if (slicer->slice)
		pfree(slicer->slice);
	slicer->slice = PG_DETOAST_DATUM_SLICE(slicer->value, (int32) (slicer->layer_start + offset),
										   (int32) length);
	return (const uint8 *) VARDATA(slicer->slice);
}

bool
BfProbeSlices(BfCacheSite *site, Datum value, BfHash hash)
{
	const BfFilter *filter = &site->stored->filter;
	Slicer slicer = {site, value, BfStoredSize(filter) - BF_CHECKSUM_BYTES, NULL};
	bool found = false;

	/* The last layer is the largest, and so the likeliest. */
	for (int i = filter->layer_count - 1; i >= 0 && !found; i--)
	{
		slicer.layer_start -= BfLayerBytes(filter->kind, &filter->layers[i]);
		found = filter->kind->probe_ranges(&filter->layers[i], hash, FetchSlice, &slicer);
	}
	if (slicer.slice)
		pfree(slicer.slice);
	return found;
}
