/*
 * prescreen.h
 *	  The prescreen, which skips a scan that a live filter rules out.  See the README.
 *
 * The node is a CustomScan with the real scan as its only child.  Its custom_exprs
 * has each value that a filter is asked about, once.  Its custom_private has an
 * integer list for each filter, laid out as below, which we call a check.
 */
#ifndef BF_PLAN_PRESCREEN_PRESCREEN_H
#define BF_PLAN_PRESCREEN_PRESCREEN_H

#include "plan/plan.h"

#include "core/filter.h"
#include "key/key.h"
#include "plan/paths.h"

/* When a filter's values can be had, and when they change. */
typedef enum BfTiming
{
	BF_VALUES_EARLY, /* before the query runs, without risk of an error; they never change */
	BF_VALUES_BY_PARAMETERS, /* before the scan; they change with the listed PARAM_EXECs */
	BF_VALUES_BY_OUTER_ROW   /* before the scan; they change with each rescan */
} BfTiming;

enum BfCheckItem
{
	BF_CHECK_INDEX,        /* its OID */
	BF_CHECK_COLUMNS,      /* how many */
	BF_CHECK_ARRAY_COLUMN, /* the one whose value is an array of keys, or -1 */
	BF_CHECK_MOST_KEYS,    /* in an array that is worth probing for each rescan */
	BF_CHECK_TIMING,       /* a BfTiming */
	BF_CHECK_HEADER
};

/* Then for each column a BfSource and a position in custom_exprs, and then PARAM_EXEC IDs. */
#define BF_CHECK_SOURCE(column) (BF_CHECK_HEADER + 2 * (column))
#define BF_CHECK_VALUE(column) (BF_CHECK_SOURCE(column) + 1)
#define BF_CHECK_PARAMETERS(columns) BF_CHECK_SOURCE(columns)

/* match.c */
extern bool BfHasLiveFilter(const RelOptInfo *table);
extern List *BfMatchLiveFilters(PlannerInfo *root, const Path *scan, List *clauses, List **values);

/* indexes.c */
extern List *BfOpenIndexesOf(const Plan *scan, LOCKMODE mode, List *opened);
extern void BfCloseIndexes(List *opened);

/* values.c */

typedef struct BfValues BfValues;

extern BfValues *BfBeginValues(List *expressions, ExprContext *context);
extern Datum BfValueAt(BfValues *values, int position, bool *is_null);
extern void BfForgetValues(BfValues *values);
extern void BfShareValues(BfValues *values, PlanState *scan);

/* probe.c */

typedef struct BfIndexProbe
{
	Relation index;
	bool unusable; /* the answer is then always "maybe" */
	Snapshot snapshot;
	const struct BfDirectory *directory; /* a copy, from the first key that may be absent */
	int columns;
	uint64 absent_keys;
	BfFilter *copy; /* of the index, once it has been probed often */
	BfEncoder encoder;
} BfIndexProbe;

extern BfIndexProbe *BfBeginIndexProbe(Oid index_id, Snapshot snapshot, const BfSource *sources,
									   int columns);
extern bool BfProbeIndex(BfIndexProbe *probe, const Datum *values);
extern void BfEndIndexProbe(BfIndexProbe *probe);

/* check.c */

typedef struct BfChecks BfChecks;

/* Of several filters' verdicts, the greatest holds. */
typedef enum BfVerdict
{
	BF_NOT_ASKED,
	BF_MAYBE,
	BF_ABSENT
} BfVerdict;

typedef enum BfOccasion
{
	BF_FOR_FORECAST, /* as BF_AT_START, and the statistics do not count it */
	BF_AT_START,     /* ask only the checks with BF_VALUES_EARLY */
	BF_BEFORE_SCAN
} BfOccasion;

extern BfChecks *BfBeginChecks(List *descriptions, BfValues *values, ExprContext *context);
extern BfVerdict BfRunChecks(BfChecks *checks, BfOccasion occasion);
extern void BfForgetVerdicts(BfChecks *checks, const Bitmapset *changed);
extern void BfEndChecks(BfChecks *checks);

#endif
