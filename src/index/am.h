/*
 * am.h
 *	  The parts of the access method that its handler puts together.
 */
#ifndef BF_AM_H
#define BF_AM_H

#include "compat.h"

#include "access/amapi.h"
#include "nodes/execnodes.h"
#include "utils/rel.h"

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
extern void BfInitAccessMethod(void);
extern void BfCostEstimate(struct PlannerInfo *root, struct IndexPath *path, double loop_count,
						   Cost *startup_cost, Cost *total_cost, Selectivity *selectivity,
						   double *correlation, double *pages);

/* build.c */
extern IndexBuildResult *BfBuild(Relation table, Relation index, IndexInfo *info);
extern void BfBuildEmpty(Relation index);

/* insert.c */
extern bool BfInsert(Relation index, Datum *values, bool *nulls, ItemPointer tid, Relation table,
					 IndexUniqueCheck check_unique, bool unchanged, IndexInfo *info);

/* grow.c: one step towards the next layer, unless the index no longer has this many. */
extern void BfGrow(Relation index, int layer_count);

#endif
