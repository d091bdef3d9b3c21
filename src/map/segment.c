/*
 * segment.c
 *	  Writes a segment's first layer from the entries that a build has collected.
 *
 * Only crowded keys need their entries side by side.  So entries are first counted
 * into small cells by key, and just those of the cells that overflow are sorted.  A
 * column of unique keys sorts nothing.
 */
#include "map/segment.h"

#include <math.h>

#include "catalog/pg_operator.h"
#include "catalog/pg_type.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/memutils.h"
#include "utils/tuplesort.h"

#include "map/layer.h"
#include "page/page.h"

#define ENTRIES_PER_CELL 4

/* Standard deviations by which the fullest of some thousand pages exceeds the mean. */
#define FULLEST 3.5

/* So that the first rows after a build do not call for a second layer. */
#define HEADROOM 1.02

/* In place of an offset. */
#define MARKER BF_MAP_OFFSET_MASK

typedef struct Segment
{
	BfSpool *collected;
	uint8 *cells; /* entries of the keys in each, up to one more than a crowd */
	uint32 cell_count;
	Tuplesortstate *sort;
	BfSpool sorted; /* what became of the entries of overflowing cells */
	uint64 entries;
	double squares; /* the sum over keys of the square of their entries */

	BfMapLayer layer;
	BlockNumber window_start; /* within the layer */
	BlockNumber window_pages;
	char *window;
	uint64 entries_done;
} Segment;

static size_t
Sixteenths(int count)
{
	return (size_t) maintenance_work_mem * 64 * count;
}

size_t
BfMapSpoolMemory(void)
{
	return Sixteenths(6);
}

static inline uint8 *
CellOf(const Segment *segment, uint64 entry)
{
	return &segment->cells[BfMapPageOf(entry, segment->cell_count)];
}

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

	segment->cell_count =
		Min(segment->collected->total / ENTRIES_PER_CELL + 1, Min(Sixteenths(2), MaxAllocSize));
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

static void
SpreadCrowdedKeys(Segment *segment)
{
	uint16 *offsets = palloc(BF_MAP_SEGMENT * sizeof(uint16));
	uint32 count = 0;
	BfMapKey key = 0;
	Datum next;
	bool isnull;

	segment->sort = tuplesort_begin_datum(INT8OID, Int8LessOperator, InvalidOid, false,
										  (int) (Sixteenths(5) / 1024), NULL, 0);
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

/*
 * A key's entries go to one page together, so a page's load has the variance
 * mean * clump.  This solves mean + FULLEST * sqrt(mean * clump) = capacity.
 */
static double
PagesNeeded(const Segment *segment)
{
	double clump = fmax(segment->squares / (double) segment->entries, 1);
	double spread = FULLEST * sqrt(clump);
	double root = (sqrt(spread * spread + 4 * BfMapPageCapacity(&segment->layer)) - spread) / 2;

	return HEADROOM * (double) segment->entries / (root * root);
}

static inline void
AddToWindow(Segment *segment, uint64 entry)
{
	BfMapKey key = entry & ~BF_MAP_OFFSET_MASK;
	uint32 offset = entry & BF_MAP_OFFSET_MASK;
	BlockNumber nth = BfMapPageOf(key, segment->layer.pages) - segment->window_start;
	BfMapPattern pattern;
	Page page;

	if (nth >= segment->window_pages)
		return;
	page = segment->window + (size_t) nth * BLCKSZ;
	segment->entries_done++;
	if (offset == MARKER)
		BfMapAddMarker(page, NULL, key, segment->layer.hashes);
	else
	{
		BfMapInitPattern(&pattern, key, segment->layer.hashes);
		BfMapAddEntry(page, NULL, &pattern, offset);
	}
}

static void
AddUnsorted(void *argument, const uint64 *entries, size_t count)
{
	Segment *segment = argument;

	for (size_t i = 0; i < count; i++)
		if (segment->sorted.total == 0 || *CellOf(segment, entries[i]) <= BF_MAP_CROWD)
			AddToWindow(segment, entries[i]);
	pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE, (int64) segment->entries_done);
}

static void
AddSorted(void *argument, const uint64 *entries, size_t count)
{
	Segment *segment = argument;

	for (size_t i = 0; i < count; i++)
		AddToWindow(segment, entries[i]);
	pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE, (int64) segment->entries_done);
}

/* Fills and appends as many pages at a time as memory holds. */
static void
WriteLayer(Relation index, Segment *segment)
{
	const BlockNumber pages = segment->layer.pages;
	const BlockNumber most_pages = Min(pages, Max(Sixteenths(5) / BLCKSZ, 1));
	BufferAccessStrategy strategy = GetAccessStrategy(BAS_BULKWRITE);

	segment->window = palloc_extended((size_t) most_pages * BLCKSZ, MCXT_ALLOC_HUGE);
	for (BlockNumber done = 0; done < pages; done += segment->window_pages)
	{
		const BlockNumber count = Min(most_pages, pages - done);
		const double low = (double) done / pages;
		const double high = (double) (done + count) / pages;

		segment->window_start = done;
		segment->window_pages = count;
		for (BlockNumber i = 0; i < count; i++)
			BfInitBitPage(segment->window + (size_t) i * BLCKSZ,
						  segment->layer.first_page + done + i);
		BfSpoolRead(segment->collected, low, high, AddUnsorted, segment);
		BfSpoolRead(&segment->sorted, low, high, AddSorted, segment);
		for (BlockNumber i = 0; i < count; i++)
		{
			BfMapFinishPage(segment->window + (size_t) i * BLCKSZ);
			BfAppendPage(index, MAIN_FORKNUM, segment->window + (size_t) i * BLCKSZ, strategy);
		}
	}
	if (segment->entries_done != segment->entries)
		elog(ERROR, "bloommap build wrote %llu of %llu entries",
			 (unsigned long long) segment->entries_done, (unsigned long long) segment->entries);
	FreeAccessStrategy(strategy);
}

uint64
BfMapWriteSegment(Relation index, BfMapMeta *meta, uint32 number, BfSpool *entries)
{
	Segment segment = {.collected = entries, .layer = BfMapPlanLayer(meta, number, 0)};

	BfInitSpool(&segment.sorted, Sixteenths(2));
	if (!CountIntoCells(&segment))
		SpreadCrowdedKeys(&segment);
	BfMapSizeLayer(&segment.layer, PagesNeeded(&segment));

	pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_TOTAL, (int64) segment.entries);
	BfPreparePages(index, meta->used_pages, segment.layer.first_page);
	WriteLayer(index, &segment);
	BfMapListLayer(index, meta, &segment.layer);
	BfEndSpool(&segment.sorted);
	return segment.entries;
}
