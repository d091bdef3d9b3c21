/*
 * map.h
 *	  The index access method "bloommap".  See the README.
 */
#ifndef BF_MAP_MAP_H
#define BF_MAP_MAP_H

#include "compat.h"

#include "access/amapi.h"
#include "nodes/execnodes.h"

#include "map/shift.h"
#include "page/index.h"

/*
 * handler.c: Registers the access method and its option.
 */

#define BF_MAP_DEFAULT_FPR 1e-5
#define BF_MAP_TEXT_FPR 1e-3 /* the default if every column has text_like_ops */

typedef struct BfMapOptions
{
	int32 varlena_header;
	double fpr;
} BfMapOptions;

extern const BfIndexKind bf_map_kind;

extern void BfInitMap(void);

/* How many of a table's pages lie in this segment. */
static inline uint32
BfMapPagesIn(uint32 segment, BlockNumber table_pages)
{
	return BfPagesIn(&bf_map_kind, segment, table_pages);
}

/*
 * meta.c: What a bloommap keeps in its metapage.
 */

/* On disk, in the directory. */
typedef struct BfMapSettings
{
	double fpr;
	double entries_per_row; /* at the build, if it saw enough rows to tell */
	uint32 shapes[INDEX_MAX_KEYS];
} BfMapSettings;

static inline BfMapSettings *
BfMapSettingsOf(const BfDirectory *directory)
{
	return (BfMapSettings *) directory->settings;
}

/* Version 1 of the metapage, as BfIndexKind describes these. */
#define BF_MAP_OLD_LAYER_BYTES 24
#define BF_MAP_OLD_LAYERS ((uint32) Min(128, (BLCKSZ - 256) / BF_MAP_OLD_LAYER_BYTES))
#define BF_MAP_OLD_META_BYTES (48 + 4 * INDEX_MAX_KEYS + BF_MAP_OLD_LAYER_BYTES * BF_MAP_OLD_LAYERS)
extern BfDirectory *BfMapFromOld(Relation index, const void *old, int elevel);
extern void BfMapToOld(const BfDirectory *directory, void *old);

/*
 * layer.c: The arithmetic of a layer: its shape for a rate, and its load as its pages show it.
 */

typedef struct BfMapLoad
{
	double entries;
	double fullest;     /* entries in the fullest page that was read */
	double used;        /* the mean share of a page's room that is taken */
	double false_pages; /* heap pages that it gives an absent key */
	uint32 end;         /* past the last offset that it has */
	bool damaged;       /* as was reported below ERROR */
} BfMapLoad;

/* A layer with this share of the rate, and no pages yet. */
extern BfIndexLayer BfMapPlanLayer(double fpr, uint32 segment, uint8 share);

/* Entries that fill one of its pages. */
extern double BfMapPageCapacity(const BfIndexLayer *layer);

/* For so many entries, of which the mean one shares its key and page with "clump" - 1 others. */
extern double BfMapPagesNeeded(const BfIndexLayer *layer, double entries, double clump);

/* Rounds up. */
extern void BfMapSizeLayer(BfIndexLayer *layer, double pages);

/* Reads at most this many pages, evenly spaced. */
extern BfMapLoad BfMapSurvey(Relation index, const BfIndexLayer *layer, BlockNumber most_pages,
							 int elevel);

/* grow.c */
extern bool BfMapPlanGrowth(Relation index, const BfDirectory *directory, BfIndexLayer *layer);

/* Should an insert at this offset take a step towards the next segment's first layer? */
extern bool BfMapShouldGrowAhead(const BfDirectory *directory, uint32 segment, uint32 offset);

/* build.c */
extern IndexBuildResult *BfMapBuild(Relation table, Relation index, IndexInfo *info);
extern void BfMapBuildEmpty(Relation index);
extern void BfMapRenew(BfBuilder *builder, uint32 segment);

/*
 * segment.c: Writes a segment's layer from the entries that a scan has collected.
 */

/* For their spool.  Writing takes the rest of the builder's memory. */
extern size_t BfMapSpoolMemory(const BfBuilder *builder);

/* Returns the number of entries written.  Leaves garbage in the current memory context. */
extern uint64 BfMapWriteSegment(BfBuilder *builder, uint32 number, BfSpool *entries);

/*
 * queue.c: Writes a row's new entries to their pages, several to a WAL record.
 */

typedef struct BfMapNewEntry
{
	Buffer buffer; /* pinned, and not locked */
	BlockNumber page;
	uint64 stamp; /* of the layer that had the page */
	BfMapKey key; /* that of its window on this level */
	int level;
	uint32 offset;
	BfMapPattern pattern;
} BfMapNewEntry;

typedef struct BfMapQueue
{
	int count;
	BfMapNewEntry entries[BF_PAGES_PER_RECORD];
} BfMapQueue;

/* Takes over the pin, and writes the queue if it is full.  The caller must have no page locked. */
extern void BfMapEnqueue(Relation index, BfMapQueue *queue, const BfMapNewEntry *entry);
extern void BfMapWriteQueue(Relation index, BfMapQueue *queue);

/* insert.c */
extern bool BfMapInsert(Relation index, Datum *values, bool *nulls, ItemPointer tid, Relation table,
						IndexUniqueCheck check_unique, bool unchanged, IndexInfo *info);

/* scan.c */
extern IndexScanDesc BfMapBeginScan(Relation index, int key_count, int order_count);
extern void BfMapRescan(IndexScanDesc scan, ScanKey keys, int key_count, ScanKey orders,
						int order_count);
extern bool BfMapGetTuple(IndexScanDesc scan, ScanDirection direction);
extern int64 BfMapGetBitmap(IndexScanDesc scan, TIDBitmap *bitmap);
extern void BfMapEndScan(IndexScanDesc scan);

/* cost.c */
extern void BfMapCostEstimate(struct PlannerInfo *root, struct IndexPath *path, double loop_count,
							  Cost *startup_cost, Cost *total_cost, Selectivity *selectivity,
							  double *correlation, double *pages);

/* validate.c */
extern bool BfMapValidate(Oid class_id);

/* Raises an error if a new index could lose rows, by its classes, types or collations. */
extern void BfMapCheckDefinition(Relation index);
extern double BfMapDefaultRate(Relation index);
extern void BfMapWarnOfBorrowedClasses(Relation index);

#endif
