/*
 * value_probe.h
 *	  Answers a bf_contains() condition for a page's rows together.
 */
#ifndef BF_PLAN_SCAN_VALUE_PROBE_H
#define BF_PLAN_SCAN_VALUE_PROBE_H

#include "plan/scan/condition.h"
#include "plan/scan/page.h"
#include "plan/scan/rest.h"

#include "core/filter.h"
#include "key/key.h"
#include "value/value.h"

typedef enum BfValueState
{
	BF_VALUE_CLOSED, /* the condition has not yet been run on a key */
	BF_VALUE_OPEN,
	BF_VALUE_UNSUITED /* the condition must be run on every row */
} BfValueState;

typedef struct BfValueTest
{
	BfCondition condition;
	AttrNumber column;
	BfValueState state;
	bool answered; /* for the rows of this page that are left */
	BfRest rest;

	/* Made when first opened. */
	ExprState *expression;
	MemoryContext context;
	BfEncoder encoder;

	/* While open. */
	Datum value;
	const BfFilter *filter; /* NULL for a stored value, which all scans share */
	BfCacheSite site;
	double rows_met;
} BfValueTest;

/* NULL if the clause is no such condition. */
extern BfValueTest *BfBeginValueTest(Expr *clause);

/* To be called, if closed, when the clause itself has been run on the scan's current row. */
extern void BfOpenValueTest(BfValueTest *test, ScanState *scan);

/* Lets go of the filter, which may be another one in the next scan. */
extern void BfCloseValueTest(BfValueTest *test);

/* Either drops the rows that fail and sets "answered", or drops none. */
extern void BfValueTestPage(BfValueTest *test, BfRows *rows);

#endif
