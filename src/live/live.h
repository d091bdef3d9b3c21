/*
 * live.h
 *	  The live filter: the index access method "bloomfilter".  See the README.
 */
#ifndef BF_LIVE_LIVE_H
#define BF_LIVE_LIVE_H

#include "compat.h"

#include "access/amapi.h"
#include "nodes/execnodes.h"

#include "key/key.h"
#include "page/index.h"

/*
 * handler.c: Registers the access method and its options.
 */

typedef struct BfLiveOptions
{
	int32 varlena_header;
	double fpr;
	double capacity; /* 0 if not given; real, as integer options stop at 2^31 */
} BfLiveOptions;

extern const BfIndexKind bf_live_kind;

extern void BfLiveDefineOptions(void);
extern void BfLiveCheckNewIndex(Relation relation);
extern void BfCostEstimate(struct PlannerInfo *root, struct IndexPath *path, double loop_count,
						   Cost *startup_cost, Cost *total_cost, Selectivity *selectivity,
						   double *correlation, double *pages);

/*
 * meta.c: What a live filter keeps in its metapage.
 */

/* On disk, in the directory.  What is unused is zero. */
typedef struct BfLiveSettings
{
	double fpr;
	uint64 capacity; /* that the first layer was planned for */
	uint64 folding;
	int32 row_attributes;
	uint8 key_class;
	uint8 field_count;
	uint8 fields[255];
	uint8 unused[3];
} BfLiveSettings;

static inline BfLiveSettings *
BfLiveSettingsOf(const BfDirectory *directory)
{
	return (BfLiveSettings *) directory->settings;
}

/* Version 1 of the metapage, as BfIndexKind describes these. */
#define BF_LIVE_OLD_META_BYTES 1088
extern BfDirectory *BfLiveFromOld(Relation index, const void *old, int elevel);
extern void BfLiveToOld(const BfDirectory *directory, void *old);

extern void BfSetKeyTypeOfIndex(BfDirectory *directory, const BfEncoder *keys);
extern void BfKeyTypeOfIndex(const BfDirectory *directory, BfKeyType *type);

/* Reports it as damage if the index was not built for keys like these. */
extern bool BfCheckKeyType(Relation index, const BfDirectory *directory, const BfEncoder *keys,
						   int elevel);

/*
 * layer.c: Blocked layers in bit pages.
 */

/* Without a capacity.  Four pages at 1%, and every layer saved is saved on each probe. */
#define BF_LIVE_LEAST_CAPACITY 16000

/* Gives a layer that has its share of the rate a shape, and its number of pages. */
extern void BfPlanLiveLayer(BfIndexLayer *layer, double fpr, uint64 capacity);
extern bool BfLivePlanGrowth(Relation index, const BfDirectory *directory, BfIndexLayer *layer);

/*
 * BF_PAGE_CURRENT if one of the layers may have the key, and BF_PAGE_EMPTY if none has.
 * Any other result leaves that open.
 */
extern BfPageState BfProbeLayers(Relation index, const BfIndexLayer *layers, uint32 count,
								 uint64 hash, int elevel);

/* The whole index as a scalable filter, with no data and no counts yet. */
extern void BfShapeOfIndex(const BfDirectory *directory, BfFilter *filter);

/*
 * Counts the bits of that filter's layers, from at most so many pages of each.  Layers that
 * have data get a copy, and must be read whole.  Returns BF_PAGE_CURRENT if all went well.
 */
extern BfPageState BfReadContents(Relation index, const BfDirectory *directory, BfFilter *filter,
								  BlockNumber most_pages, int elevel);

static inline uint32
BfBlocksPerPage(int block_shift)
{
	return (BLCKSZ - BF_BITS_OFFSET) >> (block_shift - 3);
}

static inline size_t
BfBitBytesPerPage(const BfIndexLayer *layer)
{
	return (size_t) BfBlocksPerPage(layer->block_shift) << (layer->block_shift - 3);
}

/* The layer's shape for the core, without data. */
static inline BfLayer
BfShapeOf(const BfIndexLayer *layer)
{
	return (BfLayer){.blocks = layer->run.pages * BfBlocksPerPage(layer->block_shift),
					 .block_shift = layer->block_shift,
					 .hashes = layer->hashes,
					 .capacity = layer->capacity};
}

/* Where a hash's block lies. */
typedef struct BfPlace
{
	BlockNumber page; /* within the layer */
	uint32 offset;    /* from the start of the page */
} BfPlace;

static inline BfPlace
BfPlaceOf(const BfIndexLayer *layer, uint64 hash)
{
	BfLayer shape = BfShapeOf(layer);
	uint32 block = BfBlockOf(&shape, hash);
	uint32 per_page = BfBlocksPerPage(layer->block_shift);

	return (BfPlace){block / per_page, BF_BITS_OFFSET + block % per_page * BfBlockBytes(&shape)};
}

/* That block as a layer of its own, for the kernels. */
static inline BfLayer
BfBlockAt(const BfIndexLayer *layer, Page page, BfPlace place)
{
	return (BfLayer){.data = (uint8 *) page + place.offset,
					 .blocks = 1,
					 .block_shift = layer->block_shift,
					 .hashes = layer->hashes};
}

/*
 * keys.c: An index's columns as one key.
 */

/* Raises an error if the columns cannot be a key. */
extern void BfInitIndexEncoder(BfEncoder *encoder, Relation index, MemoryContext home);

/* Returns false for a NULL key, which is not indexed. */
extern bool BfHashIndexRow(BfEncoder *encoder, Relation index, const Datum *values,
						   const bool *nulls, uint64 *hash);

/* build.c */
extern IndexBuildResult *BfLiveBuild(Relation table, Relation index, IndexInfo *info);
extern void BfLiveBuildEmpty(Relation index);
extern void BfLiveRenew(BfBuilder *builder, uint32 segment);

/* insert.c */
extern bool BfLiveInsert(Relation index, Datum *values, bool *nulls, ItemPointer tid,
						 Relation table, IndexUniqueCheck check_unique, bool unchanged,
						 IndexInfo *info);

/*
 * lookup.c, lag.c and reach.c: When an index's answer can be trusted.
 */

/*
 * Did the index's build leave out no row that the snapshot sees, and may we act on that?
 * Invalidations must have been accepted since the snapshot was taken.  The caller must also
 * ask BfRenewalsCover() about each directory that it reads.
 */
extern bool BfIndexCovers(Relation index, Snapshot snapshot);

/* For a build that skipped no old version of a HOT update. */
extern void BfNoteWholeBuild(Relation index);

extern bool BfIndexMayLag(Relation index);
extern const char *BfRowsElsewhere(Relation index, List *leaves);

/*
 * changes.c: What this process has heard of changes to the catalogs.
 */

/* Goes up with each change to a relation or a role. */
extern uint64 bf_catalog_changes;

extern void BfListenForChanges(void);

/* Has a concurrent rebuild swapped this index out, or dropped it, under the caller? */
extern bool BfWasReplaced(Oid index_id);

#endif
