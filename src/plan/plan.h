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

/* postpone.c */
extern void BfPrepareQuery(Query *query);

/* hoist.c, for the other files of this folder */

/* Has the query anything in FROM, or a table that it updates or deletes from? */
extern bool BfReadsRows(const Query *query);

/* An equivalent of a call to one of our functions, or NULL if it is best left alone. */
extern Node *BfHoistFilters(PlannerInfo *root, const FuncExpr *call);

/* The value that an argument is likely to have, if the planner can know; else NULL. */
extern const Const *BfValueAtPlanning(PlannerInfo *root, Node *argument);

/* prescreen/ */
extern const CustomScanMethods bf_prescreen_methods;
extern void BfPlanPrescreens(PlannerInfo *root, RelOptInfo *final);
extern void BfStartWithForecast(QueryDesc *query, int eflags, ExecutorStart_hook_type start);

/* row_security.c */
extern void BfHideLeakyIndexes(PlannerInfo *root, RelOptInfo *table);

/* starts_with.c */
extern void BfOfferPrefixScans(PlannerInfo *root, RelOptInfo *table, const RangeTblEntry *entry);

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
