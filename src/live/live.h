/*
 * live.h
 *	  The live filter, for the code that plans with it and probes it.  See the README.
 */
#ifndef BF_LIVE_LIVE_H
#define BF_LIVE_LIVE_H

#include "compat.h"

#include "access/amapi.h"
#include "nodes/execnodes.h"
#include "utils/rel.h"
#include "utils/snapshot.h"

#include "key/key.h"
#include "page/page.h"

/*
 * meta.c: The metapage of a live filter.  See the README here.
 */

/* On disk, version 1.  What is unused is zero. */
typedef struct BfIndexMeta
{
	BfMetaHeader header;
	double fpr;
	uint64 capacity;
	BlockNumber prepared_pages; /* past the last layer while the next is being prepared */
	int32 layer_count;
	int32 row_attributes;
	uint32 unused;
	BfPagedLayer layers[32];
	uint64 folding;
	uint8 key_class;
	uint8 field_count;
	uint8 fields[255];
	uint8 unused_end[7];
} BfIndexMeta;

extern const BfMetaFormat bf_index_meta_format;

/* Starts a metapage whose first layer holds this many keys. */
extern void BfPlanMeta(BfIndexMeta *meta, const BfEncoder *keys, double fpr, uint64 capacity);

/* Plans meta->layers[meta->layer_count], without counting it. */
extern BfPagedLayer *BfPlanIndexLayer(BfIndexMeta *meta, uint64 capacity);

extern void BfKeyTypeOfIndex(const BfIndexMeta *meta, BfKeyType *type);

/* BfReadMetaPage(), checked to be for keys like these. */
extern const BfIndexMeta *BfReadMetaFor(Relation index, const BfEncoder *keys, int elevel);

/*
 * The parts of the access method that its handler puts together.
 */

typedef struct BfOptions
{
	int32 vl_len_;
	double fpr;
	double capacity; /* 0 if not given; real, as integer options stop at 2^31 */
} BfOptions;

/* Subphases for pg_stat_progress_create_index; 1 is the server's own. */
#define BF_PHASE_SCAN 2
#define BF_PHASE_WRITE 3

/* handler.c */
extern void BfLiveDefineOptions(void);
extern void BfLiveCheckNewIndex(Relation relation);
extern void BfCostEstimate(struct PlannerInfo *root, struct IndexPath *path, double loop_count,
						   Cost *startup_cost, Cost *total_cost, Selectivity *selectivity,
						   double *correlation, double *pages);

/* changes.c */
extern void BfListenForChanges(void);

/* build.c */
extern IndexBuildResult *BfBuild(Relation table, Relation index, IndexInfo *info);
extern void BfBuildEmpty(Relation index);

/* insert.c */
extern bool BfInsert(Relation index, Datum *values, bool *nulls, ItemPointer tid, Relation table,
					 IndexUniqueCheck check_unique, bool unchanged, IndexInfo *info);

/* grow.c: one step towards the next layer, unless the index no longer has this many. */
extern void BfGrow(Relation index, int layer_count);

/*
 * lookup.c: Says when an index's answer can be trusted.
 */

/*
 * Does the index hold the key of every row that the snapshot sees, and may we
 * act on that?  Invalidations must have been accepted since the snapshot was taken.
 */
extern bool BfIndexCovers(Relation index, Snapshot snapshot);

/* lag.c and reach.c: two more reasons why an index may lack a row's key. */
extern bool BfIndexMayLag(Relation index);
extern const char *BfRowsElsewhere(Relation index, List *leaves);

/* For a build that skipped no old version of a HOT update. */
extern void BfNoteWholeBuild(Relation index);

/*
 * contents.c: Reads a whole index as a scalable filter.
 */

/* The shape alone, with no data and no counts yet. */
extern void BfShapeOfIndex(const BfIndexMeta *meta, BfFilter *filter);

/*
 * Counts each layer's bits, and copies them if the layer has data.  Returns false
 * after reporting damage at an "elevel" below ERROR.
 */
extern bool BfReadContents(Relation index, const BfIndexMeta *meta, BfFilter *filter, int elevel);

#endif
