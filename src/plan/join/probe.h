/*
 * probe.h
 *	  Tests a scan's rows against the filter of a join above it.
 */
#ifndef BF_PLAN_JOIN_PROBE_H
#define BF_PLAN_JOIN_PROBE_H

#include "plan/join/build.h"
#include "plan/join/key.h"
#include "plan/scan/page.h"
#include "plan/scan/rest.h"

typedef struct BfJoinTest
{
	int meeting_place;
	BfBuild *build; /* NULL until first needed */
	BfJoinKey key;
	AttrNumber *columns; /* NULL if it goes row by row, after the scan's conditions */
	bool waiting;        /* the last page came before the filter */
	BfRest rest;
} BfJoinTest;

extern BfJoinTest *BfBeginJoinTest(ScanState *scan, List *keys, const List *join_key, bool by_page,
								   bool has_conditions);

/* These leave garbage in the scan's per-tuple memory. */
extern void BfJoinTestPage(BfJoinTest *test, ScanState *scan, BfRows *rows);
extern bool BfJoinTestRow(BfJoinTest *test, ScanState *scan);

#endif
