/*
 * cache.c
 *	  Keeps, for one transaction and within work_mem, values that are costly to get again.
 *
 * Doing without a value is renting; keeping it is buying.  We rent until the rent
 * paid equals the price, and so never spend more than about twice what the better
 * choice would have cost.
 *
 * All sites share the cache: a query has one for each partition, and must not keep
 * a copy for each.  Its limit is that of a hash table.  A value is evicted only for
 * one that paid its whole price while the first lay idle.  When more values take
 * turns than fit, some thus stay, where plain LRU would load each just before
 * evicting it.
 *
 * A site that paid the whole price by itself, asking for nothing else meanwhile,
 * gets its value even past the limit.  That value is an operand of the query, which
 * would be in memory anyway had the query computed it.
 *
 * Keys hold TOAST pointers.  Their IDs can be used again once a value is vacuumed
 * away and the OID counter has wrapped, so we trust them within one transaction only.
 */
#include "value/value.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#define CACHE_LINE 64

/* Only the end of a part is hashed: that is where a filter has its checksum. */
#define DIGESTED_BYTES 64

/* It outlives its entry, and even the transaction, while it is borrowed. */
struct BfKeptValue
{
	int holders;
	size_t size;
	char *bytes;
};

typedef struct Slot
{
	uint32 digest;
	char status;
	BfCacheEntry *entry;
} Slot;

#define SH_PREFIX slots
#define SH_ELEMENT_TYPE Slot
#define SH_KEY_TYPE uint32
#define SH_KEY digest
#define SH_HASH_KEY(table, key) (key)
#define SH_EQUAL(table, a, b) ((a) == (b))
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

static struct
{
	MemoryContext context; /* NULL until the transaction meets a value */
	MemoryContextCallback on_free;
	slots_hash *slots;
	dlist_head entries; /* both lists are clocks, with the hand at the head */
	dlist_head kept;
	BfKeptValue *unfinished;
	size_t entry_bytes;
	size_t kept_bytes;
} cache;

static MemoryContext values_context; /* exists while any value does */
static int value_count;

uint64 bf_cache_clock;
uint64 bf_cache_generation;

static void
Release(void *argument)
{
	BfKeptValue *value = argument;

	if (--value->holders > 0)
		return;
	pfree(value);
	if (--value_count == 0)
	{
		MemoryContextDelete(values_context);
		values_context = NULL;
	}
}

static void
StartRenting(BfRent *rent)
{
	*rent = (BfRent){.paid = 0, .since = bf_cache_clock};
}

static void
Evict(BfCacheEntry *entry)
{
	dlist_delete(&entry->kept_link);
	cache.kept_bytes -= entry->kept->size;
	Release(entry->kept);
	entry->kept = NULL;
	StartRenting(&entry->rent);
}

static void
DropUnfinished(void)
{
	if (cache.unfinished)
		Release(cache.unfinished);
	cache.unfinished = NULL;
}

static void
EndCache(void *argument)
{
	dlist_mutable_iter iterator;

	dlist_foreach_modify(iterator, &cache.kept)
		Evict(dlist_container(BfCacheEntry, kept_link, iterator.cur));
	DropUnfinished();
	cache.context = NULL;
	bf_cache_generation++;
}

static void
StartCache(void)
{
	MemoryContext context =
		AllocSetContextCreate(TopTransactionContext, "bloomfilter cache", ALLOCSET_SMALL_SIZES);

	cache.slots = slots_create(context, 2, NULL);
	dlist_init(&cache.entries);
	dlist_init(&cache.kept);
	cache.entry_bytes = 0;
	cache.on_free.func = EndCache;
	MemoryContextRegisterResetCallback(context, &cache.on_free);
	cache.context = context;
}

static size_t
EntrySize(BfCacheEntry *entry)
{
	return GetMemoryChunkSpace(entry) + 2 * sizeof(Slot);
}

static void
Forget(BfCacheEntry *entry)
{
	if (entry->kept)
		Evict(entry);
	slots_delete(cache.slots, entry->digest);
	dlist_delete(&entry->link);
	cache.entry_bytes -= EntrySize(entry);
	pfree(entry);
	bf_cache_generation++;
}

static uint32
Digest(const BfKeyPart *parts, int count)
{
	uint32 digest = 0;

	for (int i = 0; i < count; i++)
	{
		size_t length = Min(parts[i].length, DIGESTED_BYTES);

		digest = hash_combine(
			digest,
			hash_bytes((const uint8 *) parts[i].data + parts[i].length - length, (int) length));
	}
	return digest;
}

static bool
HasKey(const BfCacheEntry *entry, const BfKeyPart *parts, int count)
{
	size_t at = 0;

	for (int i = 0; i < count; at += parts[i++].length)
		if (at + parts[i].length > entry->key_length ||
			memcmp(entry->key + at, parts[i].data, parts[i].length) != 0)
			return false;
	return at == entry->key_length;
}

static BfCacheEntry *
Use(BfCacheSite *site, BfCacheEntry *entry)
{
	entry->last_used = ++bf_cache_clock;
	if (site->entry != entry)
		StartRenting(&site->rent);
	site->entry = entry;
	site->generation = bf_cache_generation;
	return entry;
}

BfCacheEntry *
BfFindEntry(BfCacheSite *site, const BfKeyPart *parts, int count)
{
	BfCacheEntry *last = BfSiteEntry(site);
	Slot *slot;

	if (last && HasKey(last, parts, count))
		return Use(site, last);
	slot = cache.context ? slots_lookup(cache.slots, Digest(parts, count)) : NULL;
	return slot && HasKey(slot->entry, parts, count) ? Use(site, slot->entry) : NULL;
}

size_t
BfLongestCacheKey(void)
{
	return Min(get_hash_memory_limit(), MaxAllocSize) / 4;
}

/* Entries get half of the memory at most. */
static void
MakeRoomForEntry(size_t size)
{
	while (!dlist_is_empty(&cache.entries) &&
		   cache.entry_bytes + size > get_hash_memory_limit() / 2)
	{
		BfCacheEntry *entry = dlist_head_element(BfCacheEntry, link, &cache.entries);

		if (entry->last_used <= entry->queued_at)
			Forget(entry);
		else
		{
			entry->queued_at = bf_cache_clock;
			dlist_move_tail(&cache.entries, &entry->link);
		}
	}
}

BfCacheEntry *
BfAddEntry(BfCacheSite *site, const BfKeyPart *parts, int count, const void *note,
		   size_t note_length)
{
	uint32 digest = Digest(parts, count);
	size_t note_offset = offsetof(BfCacheEntry, key);
	BfCacheEntry *entry;
	Slot *slot;
	bool found;

	for (int i = 0; i < count; i++)
		note_offset += parts[i].length;
	note_offset = MAXALIGN(note_offset);

	if (cache.context == NULL)
		StartCache();
	slot = slots_lookup(cache.slots, digest);
	if (slot)
		Forget(slot->entry);
	MakeRoomForEntry(note_offset + note_length);

	entry = MemoryContextAlloc(cache.context, note_offset + note_length);
	*entry = (BfCacheEntry){.digest = digest, .note = (char *) entry + note_offset};
	for (int i = 0; i < count; entry->key_length += parts[i++].length)
		memcpy(entry->key + entry->key_length, parts[i].data, parts[i].length);
	if (note)
		memcpy(entry->note, note, note_length);
	slots_insert(cache.slots, digest, &found)->entry = entry;
	dlist_push_tail(&cache.entries, &entry->link);
	cache.entry_bytes += EntrySize(entry);

	site->entry = NULL;
	Use(site, entry);
	StartRenting(&entry->rent);
	entry->queued_at = bf_cache_clock;
	return entry;
}

static bool
HasRoom(size_t size)
{
	return cache.kept_bytes == 0 ||
		   cache.entry_bytes + cache.kept_bytes + size <= get_hash_memory_limit();
}

bool
BfShouldKeep(BfCacheSite *site, uint64 due, uint64 price, size_t size)
{
	BfRent rent = site->entry->rent;
	bool is_operand = site->rent.paid + due >= price;
	dlist_mutable_iter iterator;

	if (is_operand)
	{
		rent = site->rent;
		StartRenting(&site->rent);
	}
	else if (rent.paid + due < price)
		return false;
	StartRenting(&site->entry->rent);

	dlist_foreach_modify(iterator, &cache.kept)
	{
		BfCacheEntry *other = dlist_container(BfCacheEntry, kept_link, iterator.cur);

		if (HasRoom(size))
			break;
		if (other->last_used < rent.since)
			Evict(other);
		else if (!is_operand)
		{
			dlist_move_tail(&cache.kept, &other->kept_link);
			return false;
		}
	}
	return true;
}

char *
BfStartKeeping(size_t size, size_t aligned)
{
	BfKeptValue *value;

	DropUnfinished();

	/* With small blocks, all but the least values get one of their own, which pfree() returns. */
	if (values_context == NULL)
		values_context = AllocSetContextCreate(TopMemoryContext, "bloomfilter cached values",
											   ALLOCSET_SMALL_SIZES);
	value = MemoryContextAllocHuge(values_context, sizeof(BfKeptValue) + CACHE_LINE + size);
	value_count++;
	value->holders = 1;
	value->size = GetMemoryChunkSpace(value);
	value->bytes = (char *) TYPEALIGN(CACHE_LINE, (char *) (value + 1) + aligned) - aligned;
	BfAdviseHugePages(value->bytes, size);
	cache.unfinished = value;
	return value->bytes;
}

void
BfFinishKeeping(BfCacheEntry *entry)
{
	entry->kept = cache.unfinished;
	cache.unfinished = NULL;
	dlist_push_tail(&cache.kept, &entry->kept_link);
	cache.kept_bytes += entry->kept->size;
}

const void *
BfBorrowKept(BfCacheEntry *entry)
{
	MemoryContextCallback *on_free = palloc(sizeof(MemoryContextCallback));

	*on_free = (MemoryContextCallback){.func = Release, .arg = entry->kept};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, on_free);
	entry->kept->holders++;
	return entry->kept->bytes;
}
