/*
 * segment.c
 *	  Writes a segment's layer from the entries that a build or a renewal has collected.
 *
 * Only crowded keys need their entries side by side.  So entries are first counted
 * into small cells by key, and just those of the cells that overflow are sorted.  A
 * column of unique keys sorts nothing.
 */
#include "map/map.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "miscadmin.h"
#include "utils/memutils.h"
#include "utils/tuplesort.h"

#define ENTRIES_PER_CELL 4

/* In place of an offset. */
#define MARKER BF_MAP_OFFSET_MASK

typedef struct Segment
{
	const BfBuilder *builder;
	BfSpool *collected;
	uint8 *cells; /* entries of the keys in each, up to one more than a crowd */
	uint32 cell_count;
	Tuplesortstate *sort;
	BfSpool sorted; /* what became of the entries of overflowing cells */
	uint64 entries;
	double squares; /* the sum over keys of the square of their entries */
} Segment;

/* So many sixteenths of the memory.  The parts that are in use together leave some over. */
static size_t
Sixteenths(const BfBuilder *builder, int count)
{
	return builder->memory / 16 * count;
}

size_t
BfMapSpoolMemory(const BfBuilder *builder)
{
	return Sixteenths(builder, 6);
}

static inline uint8 *
CellOf(const Segment *segment, uint64 entry)
{
	return &segment->cells[BfMapPageOf(entry, segment->cell_count)];
}

/* A BfSpoolReader.  A cell stops counting once it has more than a crowd. */
static void
CountEntries(void *argument, const uint64 *entries, size_t count)
{
	for (size_t i = 0; i < count; i++)
	{
		uint8 *cell = CellOf(argument, entries[i]);

		*cell += *cell <= BF_MAP_CROWD;
	}
}

/* Counts the entries that need no sorting.  Returns whether that is all of them. */
static bool
CountIntoCells(Segment *segment)
{
	uint64 squares = 0;
	double mean;

	segment->cell_count = Min(segment->collected->total / ENTRIES_PER_CELL + 1,
							  Min(Sixteenths(segment->builder, 2), MaxAllocSize));
	segment->cells = palloc0(segment->cell_count);
	BfSpoolRead(segment->collected, 0, 1, CountEntries, segment);

	for (uint32 i = 0; i < segment->cell_count; i++)
	{
		uint32 count = segment->cells[i] <= BF_MAP_CROWD ? segment->cells[i] : 0;

		segment->entries += count;
		squares += count * count;
	}

	/* Keys that share a cell by chance add the square of the mean. */
	mean = (double) segment->entries / segment->cell_count;
	segment->squares = (double) squares - mean * mean * segment->cell_count;
	return segment->entries == segment->collected->total;
}

/* A BfSpoolReader that sorts only the entries of cells that have overflowed. */
static void
FeedSort(void *argument, const uint64 *entries, size_t count)
{
	Segment *segment = argument;

	for (size_t i = 0; i < count; i++)
		if (*CellOf(segment, entries[i]) > BF_MAP_CROWD)
		{
			Datum entry = UInt64GetDatum(entries[i]);

			tuplesort_putdatum(segment->sort, entry, false);
			if (!FLOAT8PASSBYVAL)
				pfree(DatumGetPointer(entry));
		}
}

/* Files a key's ascending offsets, all of one window, there or on the levels below. */
static void
Spread(Segment *segment, BfMapKey key, int level, const uint16 *offsets, uint32 count)
{
	BfMapKey window_key = BfMapWindowKey(key, level, offsets[0]);
	uint32 width;

	if (count <= BF_MAP_CROWD || level == BF_MAP_LAST_LEVEL)
	{
		for (uint32 i = 0; i < count; i++)
			BfSpoolAdd(&segment->sorted, window_key | offsets[i]);
		segment->squares += (double) count * count;
		return;
	}

	BfSpoolAdd(&segment->sorted, window_key | MARKER);
	width = BfMapWindow(level + 1);
	for (uint32 first = 0, end = 1; first < count; end++)
		if (end == count || offsets[end] / width != offsets[first] / width)
		{
			Spread(segment, key, level + 1, offsets + first, end - first);
			first = end;
		}
}

/* Sorts the entries of the cells that overflowed, and spools what becomes of each key. */
static void
SpreadCrowdedKeys(Segment *segment)
{
	uint16 *offsets = palloc(BF_MAP_SEGMENT * sizeof(uint16));
	uint32 count = 0;
	BfMapKey key = 0;
	Datum next;
	bool isnull;

	segment->sort = tuplesort_begin_datum(INT8OID, Int8LessOperator, InvalidOid, false,
										  (int) (Sixteenths(segment->builder, 5) / 1024), NULL, 0);
	BfSpoolRead(segment->collected, 0, 1, FeedSort, segment);
	tuplesort_performsort(segment->sort);

	while (NextSortedDatum(segment->sort, &next, &isnull))
	{
		uint64 entry = DatumGetUInt64(next);

		CHECK_FOR_INTERRUPTS();
		if (!FLOAT8PASSBYVAL)
			pfree(DatumGetPointer(next));
		if (count > 0 && (entry & ~BF_MAP_OFFSET_MASK) != key)
		{
			Spread(segment, key, 0, offsets, count);
			count = 0;
		}
		key = entry & ~BF_MAP_OFFSET_MASK;
		if (count == 0 || offsets[count - 1] != (uint16) entry)
			offsets[count++] = (uint16) entry;
	}
	if (count > 0)
		Spread(segment, key, 0, offsets, count);
	segment->entries += segment->sorted.total;
	tuplesort_end(segment->sort);
	pfree(offsets);
}

/* Passes over an entry that falls outside the window. */
static inline void
AddToWindow(BfWindow *window, uint64 entry)
{
	BfMapKey key = entry & ~BF_MAP_OFFSET_MASK;
	uint32 offset = entry & BF_MAP_OFFSET_MASK;
	Page page = BfWindowPage(window, BfMapPageOf(key, window->layer->run.pages));
	BfMapPattern pattern;

	if (page == NULL)
		return;
	window->entries++;
	if (offset == MARKER)
		BfMapAddMarker(page, NULL, key, window->layer->hashes);
	else
	{
		BfMapInitPattern(&pattern, key, window->layer->hashes);
		BfMapAddEntry(page, NULL, &pattern, offset);
	}
}

/* Leaves out the entries that were sorted, as AddSorted() gets what became of them. */
static void
AddUnsorted(void *window, const uint64 *entries, size_t count)
{
	const Segment *segment = ((BfWindow *) window)->argument;

	for (size_t i = 0; i < count; i++)
		if (segment->sorted.total == 0 || *CellOf(segment, entries[i]) <= BF_MAP_CROWD)
			AddToWindow(window, entries[i]);
}

static void
AddSorted(void *window, const uint64 *entries, size_t count)
{
	for (size_t i = 0; i < count; i++)
		AddToWindow(window, entries[i]);
}

static void
FillWindow(BfWindow *window)
{
	Segment *segment = window->argument;

	BfReadIntoWindow(segment->collected, window, AddUnsorted);
	BfReadIntoWindow(&segment->sorted, window, AddSorted);
	for (BlockNumber i = 0; i < window->pages; i++)
		BfMapFinishPage(BfWindowPage(window, window->first + i));
}

uint64
BfMapWriteSegment(BfBuilder *builder, uint32 number, BfSpool *entries)
{
	Segment segment = {.builder = builder, .collected = entries};
	BfIndexLayer layer = BfMapPlanLayer(BfMapSettingsOf(builder->directory)->fpr, number, 0);

	BfInitSpool(&segment.sorted, Sixteenths(builder, 2));
	if (!CountIntoCells(&segment))
		SpreadCrowdedKeys(&segment);
	BfMapSizeLayer(&layer, BfMapPagesNeeded(&layer, (double) segment.entries,
											segment.squares / (double) segment.entries));
	BfWriteLayer(builder, layer, segment.entries, Sixteenths(builder, 5), FillWindow, &segment);
	BfEndSpool(&segment.sorted);
	return segment.entries;
}
