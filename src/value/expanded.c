/*
 * expanded.c
 *	  Filters in memory that take a key in constant time, and yet are values.
 *
 * In "v := bf_add(v, key)" PL/pgSQL passes v read-only, and frees it only once
 * the result is assigned.  So for a moment both values must exist, and copying
 * would cost the size of the filter.  Instead both are versions of one store.
 * The store's filter is that of its newest version; an undo log of overwritten
 * bytes leads back to the older ones.
 *
 *	- When the oldest version is freed, as is usual, nothing needs doing.
 *	- When the newest is freed, after an error for instance, it is undone.
 *	- When an older version is read, it moves to a store of its own.
 *
 * Only the last layer's data and counts are logged.  Any other change, such as
 * growth, starts a new store.  So does a log that would outgrow the filter,
 * which bounds memory and keeps the amortised cost constant.
 *
 * Versions have unrelated lifetimes, so a store belongs to none of them: it
 * hangs from TopMemoryContext until its last version's context goes.
 */
#include "value/expanded.h"

#include "lib/ilist.h"
#include "utils/expandeddatum.h"
#include "utils/memutils.h"

#include "core/estimate.h"
#include "core/format.h"
#include "value/value.h"

/* Enough for any one key, so that even a tiny filter is shared. */
#define MIN_LOG_ENTRIES 256

typedef struct UndoEntry
{
	uint32 offset;
	uint8 byte;
} UndoEntry;

typedef struct Store
{
	MemoryContext context;
	dlist_head versions; /* oldest first */
	UndoEntry *log;
	size_t log_length;
	size_t log_room;
	BfFilter filter;
} Store;

struct BfVersion
{
	ExpandedObjectHeader header;
	MemoryContextCallback on_free;
	Store *store;
	dlist_node link;
	uint64 serial;
	uint64 set_at_start; /* of the first layer, for the overfill warning */

	/* The store as it was when a newer version took over. */
	size_t log_length;
	uint64 set;
	uint64 keys;
};

static Size FlatSize(ExpandedObjectHeader *header);
static void Flatten(ExpandedObjectHeader *header, void *result, Size size);

static const ExpandedObjectMethods methods = {FlatSize, Flatten};
static uint64 last_serial;

/* The version that the store's filter now equals. */
static BfVersion *
Newest(Store *store)
{
	return dlist_tail_element(BfVersion, link, &store->versions);
}

static bool
HasOneVersion(Store *store)
{
	return !dlist_has_prev(&store->versions, &Newest(store)->link);
}

/* Takes the store's filter, or a copy of it, back to an older version. */
static void
Undo(BfFilter *filter, const Store *store, const BfVersion *version)
{
	BfLayer *layer = BfLastLayer(filter);

	for (size_t i = store->log_length; i > version->log_length; i--)
		layer->data[store->log[i - 1].offset] = store->log[i - 1].byte;
	layer->set = version->set;
	layer->keys = version->keys;
}

/* Runs during error cleanup too, so it must not fail. */
static void
LeaveStore(void *argument)
{
	BfVersion *version = argument;
	Store *store = version->store;
	bool was_newest;

	if (store == NULL)
		return;
	was_newest = Newest(store) == version;
	dlist_delete(&version->link);
	version->store = NULL;

	if (dlist_is_empty(&store->versions))
	{
		MemoryContextDelete(store->context);
		return;
	}
	if (was_newest)
	{
		Undo(&store->filter, store, Newest(store));
		store->log_length = Newest(store)->log_length;
	}
	if (HasOneVersion(store))
		store->log_length = 0;
}

/* A copy of the filter, which an error frees until JoinStore() is called. */
static Store *
NewStore(const BfFilter *filter)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "bloomfilter store", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Store *store = palloc(sizeof(Store));

	store->context = context;
	dlist_init(&store->versions);
	store->log_length = 0;
	store->log_room = MIN_LOG_ENTRIES;
	store->log = palloc(store->log_room * sizeof(UndoEntry));
	BfCopy(&store->filter, filter);
	MemoryContextSwitchTo(caller);
	return store;
}

/* Makes the version the newest, and notes how to get back to the one before it. */
static void
JoinStore(BfVersion *version, Store *store)
{
	if (dlist_is_empty(&store->versions))
		MemoryContextSetParent(store->context, TopMemoryContext);
	else
	{
		BfVersion *previous = Newest(store);

		previous->log_length = store->log_length;
		previous->set = BfLastLayer(&store->filter)->set;
		previous->keys = BfLastLayer(&store->filter)->keys;
	}
	dlist_push_tail(&store->versions, &version->link);
	version->store = store;
}

/* Copies the filter, as the version has it, to a store that it shares with no other. */
static void
MoveToOwnStore(BfVersion *version)
{
	Store *own = NewStore(&version->store->filter);

	if (Newest(version->store) != version)
		Undo(&own->filter, version->store, version);
	LeaveStore(version);
	JoinStore(version, own);
}

/* The version's own filter.  That costs a copy unless it is the newest. */
static BfFilter *
FilterOf(BfVersion *version)
{
	if (unlikely(Newest(version->store) != version))
		MoveToOwnStore(version);
	return &version->store->filter;
}

static BfVersion *
VersionOf(Datum value)
{
	BfVersion *version = (BfVersion *) DatumGetEOHP(value);

	Assert(version->header.eoh_methods == &methods);
	return version;
}

const BfFilter *
BfExpandedFilter(Datum value)
{
	return FilterOf(VersionOf(value));
}

uint64
BfExpandedSerial(Datum value)
{
	return VersionOf(value)->serial;
}

/* With Flatten(), what the server calls to store or copy an expanded value. */
static Size
FlatSize(ExpandedObjectHeader *header)
{
	return VARHDRSZ + BfStoredSize(FilterOf((BfVersion *) header));
}

static void
Flatten(ExpandedObjectHeader *header, void *result, Size size)
{
	SET_VARSIZE(result, size);
	BfWrite(FilterOf((BfVersion *) header), (uint8 *) VARDATA(result));
}

/* Makes room to log this many changes, unless they call for a new store. */
static bool
ReserveLog(Store *store, size_t changes)
{
	BfFilter *filter = &store->filter;
	size_t needed;

	if (filter->layer_count == 0)
		return false;

	needed = store->log_length + changes * BfLastLayer(filter)->hashes;
	if (needed <= store->log_room)
		return true;
	if (needed * sizeof(UndoEntry) > BfLayerBytes(filter->kind, BfLastLayer(filter)) / 4)
		return false;
	store->log = repalloc(store->log, 2 * needed * sizeof(UndoEntry));
	store->log_room = 2 * needed;
	return true;
}

BfVersion *
BfNewVersion(Datum value, const BfFilter *current, size_t changes)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "bloomfilter value", ALLOCSET_SMALL_SIZES);
	BfVersion *version = MemoryContextAlloc(context, sizeof(BfVersion));
	Store *store =
		VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(value)) ? VersionOf(value)->store : NULL;

	EOH_init_header(&version->header, &methods, context);
	version->store = NULL;
	version->serial = ++last_serial;
	version->set_at_start = current->layer_count > 0 ? current->layers[0].set : 0;
	version->on_free.func = LeaveStore;
	version->on_free.arg = version;
	MemoryContextRegisterResetCallback(context, &version->on_free);

	JoinStore(version, store && ReserveLog(store, changes) ? store : NewStore(current));
	return version;
}

const BfFilter *
BfVersionFilter(const BfVersion *version)
{
	return &version->store->filter;
}

/* Notes the bytes that these keys are about to change, if an older version needs them. */
static void
LogCells(Store *store, const BfHash *hashes, size_t count)
{
	const BfKind *kind = store->filter.kind;
	const BfLayer *layer;
	uint64 cells[BF_MAX_HASHES];

	if (HasOneVersion(store))
		return;
	layer = BfLastLayer(&store->filter);
	for (size_t i = 0; i < count; i++)
	{
		UndoEntry *entries = store->log + store->log_length;

		kind->locate(layer, hashes[i], cells);
		for (int nth = 0; nth < layer->hashes; nth++)
		{
			uint32 offset = (uint32) BfCellOffset(kind, cells[nth]);

			entries[nth] = (UndoEntry){offset, layer->data[offset]};
		}
		store->log_length += layer->hashes;
	}
	Assert(store->log_length <= store->log_room);
}

/* Could adding these keys need a new layer?  The log cannot undo that. */
static bool
MayGrow(const BfFilter *filter, const BfHash *hashes, size_t count)
{
	size_t absent = 0;

	if (count <= BfRoom(filter))
		return false;
	for (size_t i = 0; i < count; i++)
		absent += !BfContains(filter, hashes[i]);
	return absent > BfRoom(filter);
}

void
BfVersionAdd(BfVersion *version, const BfKeyType *type, const BfHash *hashes, size_t count)
{
	Store *store = version->store;
	bool first_keys = store->filter.key_type.key_class == BF_CLASS_NONE;
	MemoryContext caller;

	if (!HasOneVersion(store) && (first_keys || MayGrow(&store->filter, hashes, count)))
		MoveToOwnStore(version);
	store = version->store;
	caller = MemoryContextSwitchTo(store->context);
	if (first_keys)
		store->filter.key_type = *type;
	LogCells(store, hashes, count);
	BfAddHashes(&store->filter, hashes, count);
	MemoryContextSwitchTo(caller);
}

void
BfVersionRemove(BfVersion *version, BfHash hash)
{
	BfFilter *filter = &version->store->filter;

	LogCells(version->store, &hash, 1);
	filter->kind->remove(BfLastLayer(filter), hash);
}

Datum
BfFinishVersion(BfVersion *version)
{
	BfFilter *filter = &version->store->filter;

	if (filter->layer_count > 0 && BfBecameOverfull(filter, version->set_at_start))
		BfWarnOverfull(filter);
	return EOHPGetRWDatum(&version->header);
}
