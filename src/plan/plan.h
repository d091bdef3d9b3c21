/*
 * plan.h
 *	  What the hooks in src/bloomfilter.c call.  See the README.
 */
#ifndef BF_PLAN_PLAN_H
#define BF_PLAN_PLAN_H

#include "compat.h"

#include "executor/executor.h"
#include "nodes/extensible.h"
#include "nodes/pathnodes.h"

/* nodes.c */
extern bool bf_enable_prescreen;
extern bool bf_enable_scan;
extern bool bf_enable_join_filter;
extern void BfRegisterPlanNodes(void);

/* query.c */
extern void BfPrepareQuery(Query *query);

/* prescreen/ */
extern const CustomScanMethods bf_prescreen_methods;
extern void BfPlanPrescreens(PlannerInfo *root, RelOptInfo *final);
extern void BfStartWithForecast(QueryDesc *query, int eflags, ExecutorStart_hook_type start);

/* scan/ */
extern void BfOfferScansForJoins(PlannerInfo *root, RelOptInfo *table, const RangeTblEntry *entry);
extern void BfPlanFilteredScans(PlannerInfo *root, RelOptInfo *final);

/* join/ */

/* What the query levels of one statement have shown. */
typedef struct BfJoinPlanning
{
	struct BfJoinPlanning *outer; /* planning can call a function that plans statements too */
	PlannerGlobal *global;        /* NULL until the top level is planned */
	bool unsafe;                  /* some level rules join filters out */
} BfJoinPlanning;

extern void BfBeginJoinPlanning(BfJoinPlanning *planning);
extern void BfNoteLevelForJoins(PlannerInfo *root);
extern void BfEndJoinPlanning(const BfJoinPlanning *planning);
extern void BfAddJoinFilters(const BfJoinPlanning *planning, PlannedStmt *statement);

/* Counts the nodes set up, so that a plan without any need not be searched. */
extern uint64 bf_builds_begun;

/* Tells each node in the tree its join.  One that is not told only hands rows on. */
extern void BfConnectBuilds(PlanState *top);

#endif
