/*
 * build.c
 *	  Builds an index, with a layer written at the end of each segment; or renews one segment.
 */
#include "map/map.h"

#include "access/heapam.h"
#include "catalog/index.h"
#include "commands/defrem.h"
#include "utils/memutils.h"

#include "map/keys.h"

/* Several times the keys of a heap page.  A repeat that slips through only wastes room. */
#define RECENT 4096

/* Fewer say too little about the rows to come. */
#define TELLING_ROWS 1000

/* Gathers the entries of one segment at a time. */
typedef struct Collector
{
	BfBuilder *builder;
	MemoryContext row_context;
	MemoryContext segment_context;
	BfMapColumn columns[INDEX_MAX_KEYS];
	double rows;
	double entries;
	uint32 segment;
	BfSpool spool;
	uint64 recent[RECENT]; /* entries that are in the spool, inverted so that 0 is none */
} Collector;

static void
StartSegment(Collector *collector, uint32 segment)
{
	MemoryContext caller = MemoryContextSwitchTo(collector->segment_context);

	collector->segment = segment;
	BfInitSpool(&collector->spool, BfMapSpoolMemory(collector->builder));
	memset(collector->recent, 0, sizeof(collector->recent));
	MemoryContextSwitchTo(caller);
}

/* Writes the layer, unless the segment has no entries, and frees what was collected. */
static void
EndSegment(Collector *collector)
{
	MemoryContext caller = MemoryContextSwitchTo(collector->segment_context);

	if (collector->spool.total > 0)
		collector->entries +=
			(double) BfMapWriteSegment(collector->builder, collector->segment, &collector->spool);
	BfEndSpool(&collector->spool);
	MemoryContextSwitchTo(caller);
	MemoryContextReset(collector->segment_context);
}

/* Everything is allocated below the current memory context. */
static Collector *
BeginCollecting(BfBuilder *builder, uint32 segment)
{
	Collector *collector = palloc0(sizeof(Collector));

	collector->builder = builder;
	collector->row_context =
		AllocSetContextCreate(CurrentMemoryContext, "bloommap row", ALLOCSET_DEFAULT_SIZES);
	collector->segment_context =
		AllocSetContextCreate(CurrentMemoryContext, "bloommap segment", ALLOCSET_DEFAULT_SIZES);
	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(builder->index); i++)
		BfMapOpenColumn(&collector->columns[i], builder->index, i, builder->directory, ERROR);
	StartSegment(collector, segment);
	return collector;
}

/* Rows must come in the order of their segments. */
static void
CollectRow(Relation index, ItemPointer tid, Datum *values, bool *nulls, bool alive, void *argument)
{
	const uint32 segment = ItemPointerGetBlockNumber(tid) / BF_MAP_SEGMENT;
	const uint32 offset = ItemPointerGetBlockNumber(tid) % BF_MAP_SEGMENT;
	Collector *collector = argument;
	MemoryContext caller;
	BfMapKeyList list;

	if (segment != collector->segment)
	{
		EndSegment(collector);
		StartSegment(collector, segment);
	}

	caller = MemoryContextSwitchTo(collector->row_context);
	list = BfMapKeysOfRow(collector->columns, IndexRelationGetNumberOfKeyAttributes(index), values,
						  nulls);
	MemoryContextSwitchTo(collector->segment_context);
	for (size_t i = 0; i < list.count; i++)
	{
		uint64 entry = list.keys[i] | offset;
		uint64 *recent = &collector->recent[(entry >> 16) % RECENT];

		if (*recent != ~entry)
			BfSpoolAdd(&collector->spool, entry);
		*recent = ~entry;
	}
	collector->rows++;
	MemoryContextSwitchTo(caller);
	MemoryContextReset(collector->row_context);
}

/* Raises an error if the index cannot be built as it is defined. */
static BfDirectory *
NewDirectory(Relation index)
{
	BfDirectory *directory = BfNewDirectory();
	BfMapSettings *settings = BfMapSettingsOf(directory);

	BfMapCheckDefinition(index);
	for (int i = 0; i < IndexRelationGetNumberOfKeyAttributes(index); i++)
	{
		BfMapColumn column;

		/* The library of 1.1 would add no entries for NULLs. */
		BfMapInitColumn(&column, index, i, !BfHasOldVersion(directory));
		settings->shapes[i] = column.shape;
	}
	settings->fpr =
		index->rd_options ? ((BfMapOptions *) index->rd_options)->fpr : BfMapDefaultRate(index);
	return directory;
}

typedef struct ReplacedRows
{
	Relation table;
	IndexInfo *info;
} ReplacedRows;

/* An IndexBuildCallback, for an index that has been written already. */
static void
InsertRow(Relation index, ItemPointer tid, Datum *values, bool *nulls, bool alive, void *argument)
{
	const ReplacedRows *rows = argument;

	BfMapInsert(index, values, nulls, tid, rows->table, UNIQUE_CHECK_NO, false, rows->info);
}

IndexBuildResult *
BfMapBuild(Relation table, Relation index, IndexInfo *info)
{
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "bloommap build", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	BfBuilder *builder;
	Collector *collector;

	/* Only of a heap do we know that the block number in a TID is a page of the file. */
	if (table->rd_tableam != GetHeapamTableAmRoutine())
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot create a bloommap index on \"%s\", which is not a heap table",
					   RelationGetRelationName(table)),
				errdetail("Its access method is \"%s\".", get_am_name(table->rd_rel->relam)));

	builder = BfBeginBuild(table, index, &bf_map_kind, NewDirectory(index));
	BfMapWarnOfBorrowedClasses(index);
	collector = BeginCollecting(builder, 0);

	/* Not a synchronized scan, which could start in the middle of a segment. */
	result->heap_tuples =
		table_index_build_scan(table, index, info, false, true, CollectRow, collector, NULL);
	EndSegment(collector);
	result->index_tuples = collector->rows;
	if (collector->rows >= TELLING_ROWS)
		BfMapSettingsOf(builder->directory)->entries_per_row = collector->entries / collector->rows;

	/*
	 * The server's scan passes only the last version of a HOT chain.  After CREATE INDEX
	 * it keeps older snapshots off the index.  After REINDEX it does not, as it takes all
	 * versions to have one key, which for a summarizing index is not so.
	 */
	BfEndBuild(builder);
	if (BF_HAVE_SUMMARIZING && info->ii_BrokenHotChain &&
		ReindexIsProcessingIndex(RelationGetRelid(index)))
		BfScanReplacedRows(builder, InsertRow, &(ReplacedRows){table, BuildIndexInfo(index)});

	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return result;
}

void
BfMapBuildEmpty(Relation index)
{
	BfBuildInitFork(index, &bf_map_kind, NewDirectory(index), NULL);
}

void
BfMapRenew(BfBuilder *builder, uint32 segment)
{
	Collector *collector = BeginCollecting(builder, segment);

	BfScanSegment(builder, segment, CollectRow, collector);
	EndSegment(collector);
}
