/*
 * sample.c
 *	  Estimates the size of a bloommap from a sample of its table's pages.
 *
 * The size follows from two figures: see BfMapPagesNeeded().  One is the number of entries,
 * which are pairs of a key and a heap page, and so can be counted page by page.  The other is
 * the clump: how many entries go to one index page together, as the average entry finds it.
 * That moves the size by less than a factor of two, so a rough estimate will do.
 *
 * A common key clumps within the windows of shift.h.  To see that, we read pages in pairs
 * from one of the narrowest windows.  The pairs are visited in steps of the golden ratio, so
 * that the sample is spread evenly over the table wherever we stop.
 */
#include "map/advisor.h"

#include <math.h>

#include "access/heapam.h"
#include "catalog/index.h"
#include "executor/executor.h"
#include "executor/instrument.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "storage/bufmgr.h"
#include "utils/builtins.h"
#include "utils/snapmgr.h"

#include "map/map.h"

#define WINDOW_PAGES BfMapWindow(BF_MAP_LAST_LEVEL)

/* We read between so many pairs, until the count of entries has this relative error. */
#define MIN_PAIRS 128
#define MAX_PAIRS 4096
#define WANTED_ERROR 0.03

/* We stop in any case after this many buffers, TOAST included, or this many keys. */
#define MAX_BUFFERS 32768
#define MAX_KEYS 4000000

#define MAX_KEPT_ENTRIES (1 << 18)

/* As many as the build remembers, so that the same repeats go unnoticed. */
#define RECENT_ENTRIES 4096

/* A key that was seen on fewer pages says little about how common it is. */
#define TELLING_PAGES 5

/* For such keys we assume no more than this clump, which is within 20% in size of 1 and of 32. */
#define MIDDLE_CLUMP 10

typedef struct Sample
{
	BfMapReplacement *map;
	Relation table;
	BlockNumber table_pages;
	BufferAccessStrategy strategy;
	IndexInfo *info;
	EState *estate;
	ExprState *predicate;
	TupleTableSlot *slot;

	int pages;
	uint32 windows[2 * MAX_PAIRS]; /* of each page read */
	double keys;
	double entries;
	int most_rows; /* on one page */
	uint64 recent[RECENT_ENTRIES];

	/* All entries of the keys whose top "dropped_bits" bits are zero. */
	uint64 *kept;
	int kept_count;
	int dropped_bits;
} Sample;

static bool
IsKept(const Sample *sample, uint64 entry)
{
	return entry <= PG_UINT64_MAX >> sample->dropped_bits;
}

/* Counts an entry, and keeps it for the clump.  When the list is full, half of the keys go. */
static void
AddEntry(Sample *sample, BfMapKey key, BlockNumber page)
{
	/* Each segment has a layer of its own, so there a key counts as another one. */
	uint64 entry = BfMapKeyOf(key + page / BF_MAP_SEGMENT) | page % BF_MAP_SEGMENT;
	uint64 *recent = &sample->recent[(entry >> 16) % RECENT_ENTRIES];

	if (*recent == ~entry)
		return;
	*recent = ~entry;
	sample->entries++;
	if (!IsKept(sample, entry))
		return;
	sample->kept[sample->kept_count++] = entry;
	while (sample->kept_count == MAX_KEPT_ENTRIES)
	{
		sample->dropped_bits++;
		sample->kept_count = 0;
		for (int i = 0; i < MAX_KEPT_ENTRIES && sample->dropped_bits < 48; i++)
			if (IsKept(sample, sample->kept[i]))
				sample->kept[sample->kept_count++] = sample->kept[i];
	}
}

/* Adds the entries of the row in the slot, if it meets the index's predicate. */
static void
AddRow(Sample *sample, BlockNumber page)
{
	ExprContext *context = GetPerTupleExprContext(sample->estate);
	MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	Datum values[INDEX_MAX_KEYS];
	bool nulls[INDEX_MAX_KEYS];

	context->ecxt_scantuple = sample->slot;
	if (ExecQual(sample->predicate, context))
	{
		BfMapKeyList list;

		FormIndexDatum(sample->info, sample->slot, sample->estate, values, nulls);
		list = BfMapKeysOfRow(sample->map->columns, sample->map->column_count, values, nulls);
		for (size_t i = 0; i < list.count; i++)
			AddEntry(sample, list.keys[i], page);
		sample->keys += (double) list.count;
	}
	MemoryContextSwitchTo(caller);
	ResetExprContext(context);
}

/*
 * Adds the rows that the query's snapshot sees.  As in a heap scan, they are listed under the
 * page's lock and read under its pin.  Unlike one, this prunes nothing and counts no scan.
 */
static void
ReadPage(Sample *sample, BlockNumber number)
{
	HeapTupleData rows[MaxHeapTuplesPerPage];
	int count = 0;
	Buffer buffer;
	Page page;

	if (number >= sample->table_pages)
		return;
	buffer = ReadBufferExtended(sample->table, MAIN_FORKNUM, number, RBM_NORMAL, sample->strategy);
	page = BufferGetPage(buffer);
	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	for (size_t line = 1; line <= Min(PageGetMaxOffsetNumber(page), MaxHeapTuplesPerPage); line++)
	{
		ItemId item = PageGetItemId(page, line);

		if (!ItemIdIsNormal(item))
			continue;
		rows[count] = (HeapTupleData){.t_len = ItemIdGetLength(item),
									  .t_tableOid = RelationGetRelid(sample->table),
									  .t_data = (HeapTupleHeader) PageGetItem(page, item)};
		ItemPointerSet(&rows[count].t_self, number, line);
		count += HeapTupleSatisfiesVisibility(&rows[count], GetActiveSnapshot(), buffer);
	}
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);

	for (int i = 0; i < count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		ExecStoreHeapTuple(&rows[i], sample->slot, false);
		AddRow(sample, number);
	}
	ExecClearTuple(sample->slot);
	ReleaseBuffer(buffer);
	sample->windows[sample->pages++] = number / WINDOW_PAGES;
	sample->most_rows = Max(sample->most_rows, count);
}

/* Each window is split into pairs of pages whose numbers differ by a random mask of its own. */
static void
ReadPair(Sample *sample, uint32 pair)
{
	uint32 window = pair / (WINDOW_PAGES / 2);
	uint32 within = pair % (WINDOW_PAGES / 2);
	uint32 mask = 1 + BfMix64(window) % (WINDOW_PAGES - 1);
	uint32 low_bits = pg_prevpower2_32(mask) - 1;
	BlockNumber first = window * WINDOW_PAGES + (within & low_bits) + 2 * (within & ~low_bits);

	ReadPage(sample, first);
	ReadPage(sample, first ^ mask);
}

/* The golden section of "count", or the next number that steps through all of them. */
static uint32
GoldenStep(uint32 count)
{
	uint32 step = (uint32) (count * 0.6180339887);

	while (DatumGetInt64(DirectFunctionCall2(int8gcd, Int64GetDatum(step), Int64GetDatum(count))) >
		   1)
		step++;
	return step;
}

/* How many buffers this process has asked for so far. */
static int64
BuffersUsed(void)
{
	return pgBufferUsage.shared_blks_hit + pgBufferUsage.shared_blks_read +
		   pgBufferUsage.local_blks_hit + pgBufferUsage.local_blks_read;
}

/* Reads pairs until the count of entries is good enough, or one of the limits is reached. */
static void
ReadSample(Sample *sample)
{
	const uint32 pairs = ((sample->table_pages - 1) / WINDOW_PAGES + 1) * (WINDOW_PAGES / 2);
	const uint32 step = GoldenStep(pairs);
	const int64 last_buffer = BuffersUsed() + MAX_BUFFERS;
	double squares = 0;

	for (uint64 done = 1; done <= Min(pairs, MAX_PAIRS); done++)
	{
		double before = sample->entries;
		double variance;

		CHECK_FOR_INTERRUPTS();
		ReadPair(sample, (uint32) (done * step % pairs));
		squares += (sample->entries - before) * (sample->entries - before);

		/* The keys may lie in a part that we have missed, so we add one pair that is all keys. */
		variance = squares - sample->entries * sample->entries / (double) done +
				   4.0 * sample->most_rows * sample->most_rows;
		if ((done >= MIN_PAIRS && sqrt(variance) < WANTED_ERROR * sample->entries) ||
			BuffersUsed() >= last_buffer || sample->keys >= MAX_KEYS)
			break;
	}
}

static int
CompareEntries(const void *a, const void *b)
{
	return (*(const uint64 *) a > *(const uint64 *) b) -
		   (*(const uint64 *) a < *(const uint64 *) b);
}

/* The share of a page's neighbours in its window that were read too, on average. */
static double
ShareOfNeighboursRead(Sample *sample)
{
	double pairs = 0;

	qsort(sample->windows, sample->pages, sizeof(uint32), oid_cmp);
	for (int i = 1, earlier = 0; i < sample->pages; i++)
	{
		earlier = sample->windows[i] == sample->windows[i - 1] ? earlier + 1 : 0;
		pairs += 2 * earlier;
	}
	return pairs > 0 ? pairs / sample->pages / (Min(sample->table_pages, WINDOW_PAGES) - 1) : 1;
}

/* How a key was seen: on how many pages, and in how many ordered pairs of them in one window. */
typedef struct Sightings
{
	double pages;
	double near_pairs;
} Sightings;

/* Of the key whose sorted entries start at *position, which is moved past them. */
static Sightings
NextKey(const Sample *sample, int *position)
{
	const uint64 *kept = sample->kept;
	Sightings key = {.pages = 1};
	int earlier = 0; /* pages in the same window */
	int i;

	for (i = *position + 1; i < sample->kept_count && kept[i] >> 16 == kept[i - 1] >> 16; i++)
	{
		if (kept[i] == kept[i - 1])
			continue;
		earlier = kept[i] / WINDOW_PAGES == kept[i - 1] / WINDOW_PAGES ? earlier + 1 : 0;
		key.near_pairs += 2 * earlier;
		key.pages++;
	}
	*position = i;
	return key;
}

/*
 * Follows Spread() in segment.c for a key that is on "near" pages of an entry's own window, and
 * on "far" pages elsewhere in the segment, which we take to be scattered evenly.
 */
static double
ClumpOfKey(const Sample *sample, double near, double far)
{
	double share = fmin((double) BfMapWindow(1) / Min(sample->table_pages, BF_MAP_SEGMENT), 1);

	if (near + far <= BF_MAP_CROWD)
		return near + far;
	return near + far * share <= BF_MAP_CROWD ? near + far * share : near;
}

/* Keys that were seen often are judged one by one, and the others together. */
static double
EstimateClump(Sample *sample)
{
	const double read = (double) sample->pages / sample->table_pages;
	const double neighbours_read = ShareOfNeighboursRead(sample);
	double sum = 0;
	double count = 0;
	double rare_near = 0;
	double rare_far = 0;
	double rare_count = 0;

	qsort(sample->kept, sample->kept_count, sizeof(uint64), CompareEntries);
	for (int position = 0; position < sample->kept_count;)
	{
		Sightings key = NextKey(sample, &position);
		double near = 1 + key.near_pairs / key.pages / neighbours_read;
		double far = (key.pages - 1 - key.near_pairs / key.pages) / read;

		count += key.pages;
		if (key.pages >= TELLING_PAGES)
			sum += key.pages * ClumpOfKey(sample, near, far);
		else
		{
			rare_count += key.pages;
			rare_near += key.pages * near;
			rare_far += key.pages * far;
		}
	}
	sum += fmax(rare_near, fmin(rare_near + rare_far, MIDDLE_CLUMP * rare_count));
	return count > 0 ? fmin(sum / count, WINDOW_PAGES) : 1;
}

/*
 * The pages that the bloommap would have if it were built now.  The table must be a heap that the
 * caller has locked, and the caller must have become its owner, whose code the index may run.
 * Leaves garbage in the current memory context.
 */
double
BfMapEstimatePages(BfMapReplacement *map, Relation table)
{
	const BlockNumber table_pages = RelationGetNumberOfBlocks(table);
	const BfIndexLayer layer = BfMapPlanLayer(map->fpr, 0, 0);
	Sample *sample;
	double pages;
	double segments;

	if (table_pages == 0)
		return 1;
	sample = palloc0(sizeof(Sample));
	sample->map = map;
	sample->table = table;
	sample->table_pages = table_pages;
	sample->strategy = GetAccessStrategy(BAS_BULKREAD);
	sample->info = BuildIndexInfo(map->index);
	sample->estate = CreateExecutorState();
	sample->predicate = ExecPrepareQual(sample->info->ii_Predicate, sample->estate);
	sample->slot = MakeSingleTupleTableSlot(RelationGetDescr(table), &TTSOpsHeapTuple);
	sample->kept = palloc(MAX_KEPT_ENTRIES * sizeof(uint64));

	ReadSample(sample);
	ExecDropSingleTupleTableSlot(sample->slot);
	FreeExecutorState(sample->estate);
	if (sample->entries == 0)
		return 1;

	/* The metapage, and a layer for each segment with entries, each rounded up to whole pages. */
	pages = BfMapPagesNeeded(&layer, sample->entries * table_pages / sample->pages,
							 EstimateClump(sample));
	segments = fmin(ceil((double) table_pages / BF_MAP_SEGMENT), sample->entries);
	return 1 + fmax(ceil(pages + (segments - 1) / 2), segments);
}
