/*
 * queue.c
 *	  Writes a row's new entries to their pages, several to a WAL record.
 *
 * A record's header is a third of what one entry logs, and a text or a document has dozens
 * of entries.  While they wait their pages are only pinned, so no lock is held during a read.
 */
#include "map/map.h"

#include <math.h>

/* One new entry in this many counts the other entries of its key. */
#define CROWD_SAMPLE 16

/* Has the key more entries in this window of the page than chance would explain? */
static bool
IsCrowded(Page page, const BfMapNewEntry *entry)
{
	const BfMapPageState *state = BfMapStateOf(page);
	uint32 low = entry->offset & ~(BfMapWindow(entry->level) - 1);
	uint32 end = low + BfMapWindow(entry->level);
	uint32 found = BfMapFind(page, &entry->pattern, low, end, NULL, NULL);
	double by_chance;

	if (found < BF_MAP_CROWD)
		return false;
	by_chance = (Min(end, state->end) - Max(low, state->low)) *
				pow((double) BfMapSetBits(page) / BF_MAP_BITS, entry->pattern.hashes);
	return found >= BF_MAP_CROWD + floor(2 * by_chance);
}

/*
 * A page that a renewal has taken since the entry was queued is left alone: that renewal found
 * the row in the table.  Counting a key searches the whole page, so it is done only now and then.
 */
static void
AddToPage(BfPageChange *change, const BfMapNewEntry *entry)
{
	if (BfCheckStamp(change->relation, change->page, entry->stamp) != BF_PAGE_CURRENT)
		return;
	BfMapAddEntry(change->page, change, &entry->pattern, entry->offset);
	if (entry->level < BF_MAP_LAST_LEVEL &&
		BfMapKeyOf(entry->key + ~(uint64) entry->offset) < UINT64_MAX / CROWD_SAMPLE &&
		IsCrowded(change->page, entry))
		BfMapAddMarker(change->page, change, entry->key, entry->pattern.hashes);
}

static bool
IsFirstOfItsPage(const BfMapQueue *queue, int i)
{
	return i == 0 || queue->entries[i].buffer != queue->entries[i - 1].buffer;
}

void
BfMapWriteQueue(Relation index, BfMapQueue *queue)
{
	BfPageChange changes[BF_PAGES_PER_RECORD];
	int pages = 0;

	for (int i = 0; i < queue->count; i++)
		if (IsFirstOfItsPage(queue, i))
			LockBuffer(queue->entries[i].buffer, BUFFER_LOCK_EXCLUSIVE);
	for (int i = 0; i < queue->count; i++)
	{
		if (IsFirstOfItsPage(queue, i))
			BfBeginChange(&changes[pages++], index, queue->entries[i].buffer);
		AddToPage(&changes[pages - 1], &queue->entries[i]);
	}
	BfEndChanges(changes, pages);

	for (int i = 0; i < pages; i++)
		LockBuffer(changes[i].buffer, BUFFER_LOCK_UNLOCK);
	for (int i = 0; i < queue->count; i++)
		ReleaseBuffer(queue->entries[i].buffer);
	queue->count = 0;
}

/* The queue is in the order of the pages.  All writers lock them so, and none can deadlock. */
void
BfMapEnqueue(Relation index, BfMapQueue *queue, const BfMapNewEntry *entry)
{
	int place = queue->count++;

	for (; place > 0 && queue->entries[place - 1].page > entry->page; place--)
		queue->entries[place] = queue->entries[place - 1];
	queue->entries[place] = *entry;
	if (queue->count == BF_PAGES_PER_RECORD)
		BfMapWriteQueue(index, queue);
}
