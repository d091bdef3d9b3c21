/*
 * insert.c
 *	  Adds one row's entries to an index.
 */
#include "map/am.h"

#include <math.h>

#include "miscadmin.h"
#include "storage/predicate.h"
#include "utils/memutils.h"

#include "map/keys.h"

/* One new entry in this many counts the other entries of its key. */
#define CROWD_SAMPLE 16

#define RECENT 256

/* It lasts for a statement. */
typedef struct Writer
{
	MemoryContext home;
	MemoryContext row_context;
	BfMapDirectory *directory; /* outdated only in that a newest layer may be full */
	uint32 segment;
	BfMapChain chain;
	uint64 recent[RECENT]; /* entries that the segment is known to have, inverted */
	BfMapColumn columns[FLEXIBLE_ARRAY_MEMBER];
} Writer;

typedef enum Intent
{
	LOOK,
	ADD_IF_ROOM,
	ADD
} Intent;

static bool
IsCrowded(Page page, const BfMapPattern *pattern, int level, uint32 offset)
{
	const BfMapPageState *state = BfMapStateOf(page);
	uint32 low = offset & ~(BfMapWindow(level) - 1);
	uint32 end = low + BfMapWindow(level);
	uint32 found = BfMapFind(page, pattern, low, end, NULL, NULL);
	double by_chance;

	if (found < BF_MAP_CROWD)
		return false;
	by_chance = (Min(end, state->end) - Max(low, state->low)) *
				pow((double) BfMapSetBits(page) / BF_MAP_BITS, pattern->hashes);
	return found >= BF_MAP_CROWD + floor(2 * by_chance);
}

/* Counting a key takes a search of the whole page, so it is done only now and then. */
static void
AddToPage(Relation index, Buffer buffer, BfMapKey key, const BfMapPattern *pattern, int level,
		  uint32 offset)
{
	BfPageChange change;

	BfBeginChange(&change, index, buffer);
	BfMapAddEntry(change.page, &change, pattern, offset);
	if (level < BF_MAP_LAST_LEVEL &&
		BfMapKeyOf(key + ~(uint64) offset) < UINT64_MAX / CROWD_SAMPLE &&
		IsCrowded(change.page, pattern, level, offset))
		BfMapAddMarker(change.page, &change, key, pattern->hashes);
	BfEndChange(&change);
}

/* Follows the key's markers down.  Returns whether the layer has the entry afterwards. */
static bool
Place(Relation index, const BfMapLayer *layer, BfMapKey key, uint32 offset, Intent intent)
{
	for (int level = 0;; level++)
	{
		BfMapKey window_key = BfMapWindowKey(key, level, offset);
		Buffer buffer =
			BfMapLockToInsert(index, layer->first_page + BfMapPageOf(window_key, layer->pages),
							  intent == LOOK ? BUFFER_LOCK_SHARE : BUFFER_LOCK_EXCLUSIVE);
		Page page = BufferGetPage(buffer);
		BfMapPattern pattern;
		bool present;
		bool goes_on;

		BfMapInitPattern(&pattern, window_key, layer->hashes);
		present = BfMapHasEntry(page, &pattern, offset);
		goes_on = !present && level < BF_MAP_LAST_LEVEL &&
				  BfMapHasMarker(page, window_key, layer->hashes);
		if (!present && !goes_on &&
			(intent == ADD || (intent == ADD_IF_ROOM && BfMapSetBits(page) < layer->full_at)))
		{
			AddToPage(index, buffer, window_key, &pattern, level, offset);
			present = true;
		}
		UnlockReleaseBuffer(buffer);
		if (!goes_on)
			return present;
	}
}

/* Returns false if the newest layer has no room, or there is none. */
static bool
AddToChain(Relation index, BfMapChain chain, BfMapKey key, uint32 offset)
{
	if (chain.count == 0)
		return false;

	/* A layer that filled before the table reached this page is not worth a look. */
	for (uint32 i = 0; i < chain.count - 1; i++)
		if (offset < chain.layers[i + 1].table_pages &&
			Place(index, &chain.layers[i], key, offset, LOOK))
			return true;
	return Place(index, &chain.layers[chain.count - 1], key, offset, ADD_IF_ROOM);
}

static void
ReadDirectory(Writer *writer, Relation index)
{
	MemoryContext caller = MemoryContextSwitchTo(writer->home);
	BfMapDirectory *outdated = writer->directory;

	writer->directory = BfMapReadDirectory(index, ERROR);
	writer->chain = BfMapChainOf(writer->directory, writer->segment);
	if (outdated)
		pfree(outdated);
	MemoryContextSwitchTo(caller);
}

static void
AddEntry(Writer *writer, Relation index, Relation table, BfMapKey key, uint32 offset)
{
	while (!AddToChain(index, writer->chain, key, offset))
	{
		if (!BfMapGrow(index, table, writer->segment, writer->chain.count))
		{
			Place(index, &writer->chain.layers[writer->chain.count - 1], key, offset, ADD);
			return;
		}
		ReadDirectory(writer, index);
	}
}

static Writer *
NewWriter(Relation index, MemoryContext home)
{
	MemoryContext caller = MemoryContextSwitchTo(home);
	int columns = IndexRelationGetNumberOfKeyAttributes(index);
	Writer *writer = palloc0(offsetof(Writer, columns) + columns * sizeof(BfMapColumn));

	writer->home = home;
	writer->row_context = AllocSetContextCreate(home, "bloommap row", ALLOCSET_DEFAULT_SIZES);
	ReadDirectory(writer, index);
	for (int i = 0; i < columns; i++)
		BfMapOpenColumn(&writer->columns[i], index, i, writer->directory, ERROR);
	MemoryContextSwitchTo(caller);
	return writer;
}

bool
BfMapInsert(Relation index, Datum *values, bool *nulls, ItemPointer tid, Relation table,
			IndexUniqueCheck check_unique, bool unchanged, IndexInfo *info)
{
	const uint32 segment = ItemPointerGetBlockNumber(tid) / BF_MAP_SEGMENT;
	const uint32 offset = ItemPointerGetBlockNumber(tid) % BF_MAP_SEGMENT;
	Writer *writer = info->ii_AmCache;
	MemoryContext caller;
	BfMapKeyList list;

	if (writer == NULL)
		writer = info->ii_AmCache = NewWriter(index, info->ii_Context);
	if (writer->segment != segment)
	{
		writer->segment = segment;
		writer->chain = BfMapChainOf(writer->directory, segment);
		memset(writer->recent, 0, sizeof(writer->recent));
	}

	caller = MemoryContextSwitchTo(writer->row_context);
	list = BfMapKeysOfRow(writer->columns, IndexRelationGetNumberOfKeyAttributes(index), values,
						  nulls);
	for (size_t i = 0; i < list.count; i++)
	{
		uint64 *recent = &writer->recent[(list.keys[i] >> 16) % RECENT];

		CHECK_FOR_INTERRUPTS();
		if (*recent == ~(list.keys[i] | offset))
			continue;
		AddEntry(writer, index, table, list.keys[i], offset);
		*recent = ~(list.keys[i] | offset);
	}
	MemoryContextSwitchTo(caller);
	MemoryContextReset(writer->row_context);

	/* The server checked before this call, and a reader may have come and gone since. */
	CheckForSerializableConflictIn(index, NULL, InvalidBlockNumber);
	return false;
}
