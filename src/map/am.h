/*
 * am.h
 *	  The callbacks of the bloommap access method, and what they share.
 */
#ifndef BF_MAP_AM_H
#define BF_MAP_AM_H

#include "compat.h"

#include "access/amapi.h"
#include "nodes/execnodes.h"

#include "map/directory.h"

#define BF_MAP_DEFAULT_FPR 1e-5
#define BF_MAP_TEXT_FPR 1e-3 /* the default if every column has text_like_ops */

typedef struct BfMapOptions
{
	int32 varlena_header;
	double fpr;
} BfMapOptions;

/* For pg_stat_progress_create_index.  A large table goes through both for each segment. */
#define BF_MAP_PHASE_SCAN 2
#define BF_MAP_PHASE_WRITE 3

/* build.c */
extern IndexBuildResult *BfMapBuild(Relation table, Relation index, IndexInfo *info);
extern void BfMapBuildEmpty(Relation index);

/* insert.c */
extern bool BfMapInsert(Relation index, Datum *values, bool *nulls, ItemPointer tid, Relation table,
						IndexUniqueCheck check_unique, bool unchanged, IndexInfo *info);

/*
 * grow.c.  Sees to it that the segment has more than this many layers, unless its
 * newest is still mostly empty.  Then it returns false.
 */
extern bool BfMapGrow(Relation index, Relation table, uint32 segment, uint32 known_layers);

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
