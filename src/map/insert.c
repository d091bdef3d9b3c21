/*
 * insert.c
 *	  Adds one row's entries to an index.
 */
#include "map/map.h"

#include "miscadmin.h"
#include "storage/predicate.h"
#include "utils/memutils.h"

#include "map/keys.h"

/* Sizes of the memo of recent entries.  A heap page has some thousand pieces of texts. */
#define RECENT 256
#define RECENT_WITH_TEXT 8192

/* It lasts for a statement. */
typedef struct Writer
{
	MemoryContext row_context;
	BfDirectory *directory; /* compared with the metapage for each row */
	BlockNumber block;      /* of the last row */
	uint32 segment;
	BfChain chain;
	BfMapQueue queue;   /* empty between rows */
	size_t recent_size; /* a power of two */
	uint64 *recent;     /* entries that the chain's open layers have, inverted */
	BfMapColumn columns[FLEXIBLE_ARRAY_MEMBER];
} Writer;

typedef enum Intent
{
	LOOK,
	ADD_IF_ROOM,
	ADD
} Intent;

/*
 * Follows the key's markers down.  Returns whether the layer has the entry, or will once the
 * queue is written.  With ADD, that is false only if a renewal has taken the layer's page.
 */
static bool
Place(Writer *writer, Relation index, const BfIndexLayer *layer, BfMapKey key, uint32 offset,
	  Intent intent)
{
	BfMapNewEntry entry;

	entry.stamp = layer->run.stamp;
	entry.offset = offset;
	for (entry.level = 0;; entry.level++)
	{
		BlockNumber nth;
		Page page;
		bool present;
		bool goes_on;

		entry.key = BfMapWindowKey(key, entry.level, offset);
		nth = BfMapPageOf(entry.key, layer->run.pages);
		if (BfMapLockToInsert(index, layer, nth,
							  intent == LOOK ? BUFFER_LOCK_SHARE : BUFFER_LOCK_EXCLUSIVE,
							  &entry.buffer) != BF_PAGE_CURRENT)
			return false;
		page = BufferGetPage(entry.buffer);
		BfMapInitPattern(&entry.pattern, entry.key, layer->hashes);
		present = BfMapHasEntry(page, &entry.pattern, offset);
		goes_on = !present && entry.level < BF_MAP_LAST_LEVEL &&
				  BfMapHasMarker(page, entry.key, layer->hashes);
		if (!present && !goes_on &&
			(intent == ADD || (intent == ADD_IF_ROOM && BfMapSetBits(page) < layer->full_at)))
		{
			LockBuffer(entry.buffer, BUFFER_LOCK_UNLOCK);
			entry.page = layer->run.first_page + nth;
			BfMapEnqueue(index, &writer->queue, &entry);
			return true;
		}
		UnlockReleaseBuffer(entry.buffer);
		if (!goes_on)
			return present;
	}
}

/* Returns false if the newest layer has no room, or none is open. */
static bool
AddToChain(Writer *writer, Relation index, BfMapKey key, uint32 offset)
{
	const BfChain chain = writer->chain;

	if (BfOpenLayerOf(chain) == NULL)
		return false;

	/* A layer that filled before the table reached this page is not worth a look. */
	for (uint32 i = chain.closed; i < chain.count - 1; i++)
		if (offset < chain.layers[i + 1].table_pages &&
			Place(writer, index, &chain.layers[i], key, offset, LOOK))
			return true;
	return Place(writer, index, BfOpenLayerOf(chain), key, offset, ADD_IF_ROOM);
}

/* The recent entries go too: they are of another segment, or their layers may be closed now. */
static void
FindChain(Writer *writer, uint32 segment)
{
	writer->segment = segment;
	writer->chain = BfChainOf(writer->directory, segment);
	memset(writer->recent, 0, writer->recent_size * sizeof(uint64));
}

/* Reads the directory again, if it has changed. */
static void
CatchUp(Writer *writer, Relation index)
{
	if (likely(BfMetaChecksum(index) == writer->directory->header.checksum))
		return;
	writer->directory = BfRereadDirectory(index, &bf_map_kind, writer->directory, ERROR);
	FindChain(writer, writer->segment);
}

/* Grows the chain as needed.  It can replace the writer's directory. */
static void
AddEntry(Writer *writer, Relation index, Relation table, BfMapKey key, uint32 offset)
{
	while (!AddToChain(writer, index, key, offset))
	{
		const uint64 checksum = writer->directory->header.checksum;
		const BfIndexLayer *open = BfOpenLayerOf(writer->chain);
		const BlockNumber full_layer = open ? open->run.first_page : InvalidBlockNumber;

		CHECK_FOR_INTERRUPTS();
		BfGrowIndex(index, table, &bf_map_kind, writer->segment, checksum);
		CatchUp(writer, index);

		/* While the next layer takes more steps, the full page takes one entry for each. */
		open = BfOpenLayerOf(writer->chain);
		if (open == NULL || open->run.first_page != full_layer)
			continue;
		if (Place(writer, index, open, key, offset, ADD))
			return;
		BfExpectNewDirectory(index, writer->directory->header.checksum, ERROR);
	}
}

static Writer *
NewWriter(Relation index, MemoryContext home)
{
	MemoryContext caller = MemoryContextSwitchTo(home);
	int columns = IndexRelationGetNumberOfKeyAttributes(index);
	Writer *writer = palloc0(offsetof(Writer, columns) + columns * sizeof(BfMapColumn));

	writer->row_context = AllocSetContextCreate(home, "bloommap row", ALLOCSET_DEFAULT_SIZES);
	writer->directory = BfCopyDirectory(index, &bf_map_kind, ERROR);
	writer->block = InvalidBlockNumber;
	writer->chain = BfChainOf(writer->directory, 0);
	writer->recent_size = RECENT;
	for (int i = 0; i < columns; i++)
	{
		BfMapOpenColumn(&writer->columns[i], index, i, writer->directory, ERROR);
		if (writer->columns[i].kind == BF_MAP_TEXT)
			writer->recent_size = RECENT_WITH_TEXT;
	}
	writer->recent = palloc0(writer->recent_size * sizeof(uint64));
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

	/* The directory must be current as of now, when the row is stored: a renewal relies on it. */
	if (writer == NULL)
		writer = info->ii_AmCache = NewWriter(index, info->ii_Context);
	else
		CatchUp(writer, index);
	if (writer->segment != segment)
		FindChain(writer, segment);

	caller = MemoryContextSwitchTo(writer->row_context);
	list = BfMapKeysOfRow(writer->columns, IndexRelationGetNumberOfKeyAttributes(index), values,
						  nulls);
	for (size_t i = 0; i < list.count; i++)
	{
		uint64 *recent = &writer->recent[(list.keys[i] >> 16) & (writer->recent_size - 1)];

		CHECK_FOR_INTERRUPTS();
		if (*recent == ~(list.keys[i] | offset))
			continue;
		AddEntry(writer, index, table, list.keys[i], offset);
		*recent = ~(list.keys[i] | offset);
	}
	BfMapWriteQueue(index, &writer->queue);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(writer->row_context);

	/* A HOT update leaves stale entries, and no dead row that would tell VACUUM of them. */
	if (BF_HAVE_SUMMARIZING && !unchanged && writer->block != ItemPointerGetBlockNumber(tid) &&
		writer->chain.count > 0)
		BfNoteHotUpdate(index, table, &writer->chain.layers[writer->chain.count - 1], tid, offset);
	writer->block = ItemPointerGetBlockNumber(tid);

	if (writer->chain.count > 0 && BfMapShouldGrowAhead(writer->directory, segment, offset))
		BfGrowIndex(index, table, &bf_map_kind, segment + 1, writer->directory->header.checksum);

	/* The server checked before this call, and a reader may have come and gone since. */
	CheckForSerializableConflictIn(index, NULL, InvalidBlockNumber);
	return false;
}
