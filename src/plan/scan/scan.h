/*
 * scan.h
 *	  The filtered scan, which EXPLAIN shows as Bloom Scan.  See the README.
 *
 * The node stands in for a Seq Scan.  The first item of its custom_exprs is the list of the
 * scan's conditions, in order.  Each further item is the list of key expressions for one
 * join filter, and has a key description in custom_private: see join/join.h.
 */
#ifndef BF_PLAN_SCAN_SCAN_H
#define BF_PLAN_SCAN_SCAN_H

#include "plan/plan.h"

#include "access/htup_details.h"
#include "access/relscan.h"
#include "commands/explain.h"

#include "plan/join/join.h"
#include "value/value.h"

#define BF_SCAN_NAME "Bloom Scan"

/* exec.c */
extern const CustomScanMethods bf_scan_methods;

/* explain.c */
extern char *BfDeparseKey(List *columns, Plan *plan, List *ancestors, ExplainState *explain);
extern void BfExplainConditions(const char *label, List *clauses, Plan *plan, List *ancestors,
								ExplainState *explain);

/* condition.c */

/* What bf_contains() can say of a row. */
typedef enum BfAnswer
{
	BF_ANSWER_ABSENT,
	BF_ANSWER_MAYBE,
	BF_ANSWER_NULL,
	BF_ANSWER_COUNT
} BfAnswer;

typedef struct BfCondition
{
	Expr *filter;                 /* not volatile, but it may have Vars */
	Expr *key;                    /* a column */
	bool passes[BF_ANSWER_COUNT]; /* is the whole condition true, given that answer? */
} BfCondition;

extern AttrNumber BfColumnOf(const Expr *expression);
extern bool BfMatchCondition(Expr *clause, BfCondition *condition);

/* page.c */

#define BF_PAGE_ROWS MaxHeapTuplesPerPage

/* The rows that no filter has dropped so far, by their places among the page's visible rows. */
typedef struct BfPageRows
{
	TableScanDesc scan;
	int count;
	uint16 places[BF_PAGE_ROWS];
} BfPageRows;

extern bool BfScansByPage(Relation table, Snapshot snapshot);
extern int BfListRows(BfPageRows *rows, TableScanDesc scan);
extern double BfRowsInTable(const BfPageRows *rows);
extern void BfReadColumn(const BfPageRows *rows, AttrNumber column, Datum *values, bool *nulls);
extern void BfKeepRows(BfPageRows *rows, const bool *keep);
extern int BfFetchRow(const BfPageRows *rows, int nth, TupleTableSlot *slot);
extern int BfSkipRestOfPage(const BfPageRows *rows);

/* backoff.c */

typedef struct BfBackoff
{
	double min_useful_share; /* of the probes, for the filter to repay them */
	int trial_rows;
	int probes;     /* in this trial */
	int useful;     /* the caller counts them: probes that spared other work */
	int last_pause; /* in rows */
	int rows_to_skip;
} BfBackoff;

extern void BfInitBackoff(BfBackoff *backoff, double min_useful_share);
extern bool BfShouldProbe(BfBackoff *backoff, int rows);

/* value_probe.c */

typedef enum BfValueState
{
	BF_VALUE_CLOSED, /* the condition has not yet been run on a key */
	BF_VALUE_OPEN,
	BF_VALUE_UNSUITED /* the condition must be run on every row */
} BfValueState;

typedef struct BfValueProbe
{
	BfCondition condition;
	AttrNumber column;
	BfValueState state;
	bool answered; /* the condition holds for the rows of this page that are left */
	BfBackoff backoff;

	/* Made when first opened. */
	ExprState *expression;
	MemoryContext context;
	BfEncoder encoder;

	/* While open. */
	Datum value;
	const BfFilter *filter; /* NULL for a stored value, which all scans share */
	BfCacheSite site;
	double rows_seen;
} BfValueProbe;

extern BfValueProbe *BfBeginValueProbe(Expr *clause);
extern void BfOpenValueProbe(BfValueProbe *probe, ScanState *scan);
extern void BfCloseValueProbe(BfValueProbe *probe);
extern void BfProbeValueForPage(BfValueProbe *probe, BfPageRows *rows);

/* join_probe.c */

typedef struct BfJoinProbe
{
	int param_id;
	BfJoinBuild *build; /* NULL until first needed */
	BfJoinKey key;
	AttrNumber *columns; /* NULL if it goes row by row, after the scan's conditions */
	bool waiting;        /* the last page was read before the filter was built */
	BfBackoff backoff;
} BfJoinProbe;

extern BfJoinProbe *BfBeginJoinProbe(ScanState *scan, List *keys, const List *description,
									 bool by_page, bool has_conditions);
extern void BfProbeJoinForPage(BfJoinProbe *probe, ScanState *scan, BfPageRows *rows);
extern bool BfProbeJoinForRow(BfJoinProbe *probe, ScanState *scan);

#endif
