/*
 * key_set.c
 *	  The hashes of a join's inner keys, from the first row to the finished filter.
 *
 * The planner's estimate can be far off, so hashes wait in a list and the filter is
 * made at its exact size.  If the list outgrows half of the hash table's memory
 * limit, they go into the largest filter that fits the other half instead.  If that
 * fills up too, there is no filter.
 */
#include "plan/join/key_set.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "value/value.h"

#define RATE 0.01
#define BITS_PER_KEY 10 /* at that rate, rounded up */

/* A filter for fewer keys would be no faster, so they may as well get a better rate. */
#define MIN_CAPACITY 2048

/* At capacity half of the bits are set.  With this share the rate has tripled. */
#define MAX_FILL 0.6

#define MAX_BUDGET ((size_t) 256 << 20)

/* One process's keys: hashes, and after them the bits of the largest filter if it came to that. */
typedef struct Part
{
	dsa_pointer next;
	size_t count;
	size_t filter_bytes;
	uint64 hashes[FLEXIBLE_ARRAY_MEMBER];
} Part;

/* Makes it empty.  The first time, "context" must be set and the other fields zero. */
void
BfResetKeySet(BfKeySet *set)
{
	MemoryContextReset(set->context);
	set->budget = Min(get_hash_memory_limit() / 2, MAX_BUDGET);
	set->rows = 0;
	set->overflowed = false;
	set->hashes = NULL;
	set->count = set->room = 0;
	set->filter.layer_count = 0;
}

static size_t
FilterBytes(const BfKeySet *set)
{
	return set->filter.layer_count > 0 ? BfLayerBytes(&bf_blocked, &set->filter.layers[0]) : 0;
}

/* An empty filter for so many keys, or the largest that the budget allows. */
static void
MakeFilter(BfKeySet *set, uint64 keys)
{
	uint64 capacity = Min(Max(keys, MIN_CAPACITY), (uint64) set->budget * 8 / BITS_PER_KEY);
	MemoryContext caller = MemoryContextSwitchTo(set->context);

	if (!BfPlanFilter(&set->filter, &bf_blocked, capacity, RATE))
		elog(ERROR, "could not plan a join filter for %llu keys", (unsigned long long) capacity);
	BfAllocate(&set->filter);
	MemoryContextSwitchTo(caller);
}

/* Gives up on a filter that is too full to drop rows.  Duplicate keys do not count. */
static void
CheckFill(BfKeySet *set)
{
	const BfLayer *layer = &set->filter.layers[0];

	set->overflowed |= (double) layer->set > MAX_FILL * (double) BfLayerCells(layer);
}

static void
AddToFilter(BfKeySet *set, const uint64 *hashes, size_t count)
{
	BfHash batch[BF_BATCH];

	for (size_t first = 0; first < count && !set->overflowed; first += BF_BATCH)
	{
		size_t length = Min(count - first, BF_BATCH);

		for (size_t i = 0; i < length; i++)
			batch[i] = (BfHash){hashes[first + i], 0};
		BfAddHashes(&set->filter, batch, length);
		CheckFill(set);
	}
}

/* Moves the listed hashes into the filter, which is made now if there is none yet. */
static void
EmptyList(BfKeySet *set, uint64 expected_keys)
{
	if (set->filter.layer_count == 0)
		MakeFilter(set, expected_keys);
	AddToFilter(set, set->hashes, set->count);
	set->count = 0;
}

/* Doubles the full list, or empties it into the filter once it has reached the budget. */
void
BfMakeRoomForKey(BfKeySet *set)
{
	size_t room = Min(Max(2 * set->room, BF_BATCH), set->budget / sizeof(uint64));

	if (room == set->room)
	{
		EmptyList(set, UINT64_MAX);
		return;
	}
	set->hashes = set->hashes ? repalloc(set->hashes, room * sizeof(uint64))
							  : MemoryContextAlloc(set->context, room * sizeof(uint64));
	set->room = room;
}

/* Puts every key into the filter, unless the set has overflowed, and frees the rest. */
void
BfFinishKeySet(BfKeySet *set)
{
	if (!set->overflowed)
		EmptyList(set, set->count);
	if (set->hashes)
		pfree(set->hashes);
	set->hashes = NULL;
	set->count = set->room = 0;
	if (set->overflowed)
	{
		MemoryContextReset(set->context);
		set->filter.layer_count = 0;
	}
}

void
BfInitSharedKeys(BfSharedKeys *shared)
{
	*shared = (BfSharedKeys){.parts = InvalidDsaPointer};
	SpinLockInit(&shared->mutex);
}

/* Frees what was published.  No worker may be running. */
void
BfResetSharedKeys(BfSharedKeys *shared, dsa_area *area)
{
	while (DsaPointerIsValid(shared->parts))
	{
		dsa_pointer place = shared->parts;

		shared->parts = ((Part *) dsa_get_address(area, place))->next;
		dsa_free(area, place);
	}
	BfInitSharedKeys(shared);
}

/*
 * Moves this process's keys to shared memory.  If they do not fit there, the join goes without
 * a filter.
 */
void
BfPublishKeys(BfKeySet *set, BfSharedKeys *shared, dsa_area *area)
{
	size_t list_bytes = set->count * sizeof(uint64);
	size_t size = offsetof(Part, hashes) + list_bytes + FilterBytes(set);
	dsa_pointer place =
		set->overflowed ? InvalidDsaPointer : dsa_allocate_extended(area, size, DSA_ALLOC_NO_OOM);
	Part *part = dsa_get_address(area, place);

	if (part)
	{
		part->count = set->count;
		part->filter_bytes = FilterBytes(set);
		if (list_bytes > 0)
			memcpy(part->hashes, set->hashes, list_bytes);
		if (part->filter_bytes > 0)
			memcpy(part->hashes + part->count, set->filter.layers[0].data, part->filter_bytes);
	}

	SpinLockAcquire(&shared->mutex);
	shared->rows += set->rows;
	if (part)
	{
		part->next = shared->parts;
		shared->parts = place;
	}
	else
		shared->overflowed = true;
	SpinLockRelease(&shared->mutex);
	BfResetKeySet(set);
}

/* Adds one process's keys.  Filters of the same size have the same shape, and can be united. */
static void
AddPart(BfKeySet *set, Part *part)
{
	if (part->filter_bytes == FilterBytes(set))
	{
		BfFilter other = set->filter;

		other.layers[0].data = (uint8 *) (part->hashes + part->count);
		BfCombine(&set->filter, &other, bf_blocked.unite);
		CheckFill(set);
	}
	else if (part->filter_bytes > 0)
		set->overflowed = true; /* that process had another work_mem */
	AddToFilter(set, part->hashes, part->count);
}

/*
 * Fills an empty set.  It needs no lock: all processes have published before any of them
 * passes the join's build barrier.
 */
void
BfGatherKeys(BfKeySet *set, const BfSharedKeys *shared, dsa_area *area)
{
	uint64 keys = 0;
	bool any_filter = false;
	Part *part;

	set->rows = shared->rows;
	set->overflowed = shared->overflowed;
	if (set->overflowed)
		return;

	for (part = dsa_get_address(area, shared->parts); part;
		 part = dsa_get_address(area, part->next))
	{
		keys += part->count;
		any_filter |= part->filter_bytes > 0;
	}
	MakeFilter(set, any_filter ? UINT64_MAX : keys);
	for (part = dsa_get_address(area, shared->parts); part;
		 part = dsa_get_address(area, part->next))
		AddPart(set, part);
}
