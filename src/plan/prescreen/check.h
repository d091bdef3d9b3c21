/*
 * check.h
 *	  Asks a node's filters whether its scan can find anything.
 */
#ifndef BF_PLAN_PRESCREEN_CHECK_H
#define BF_PLAN_PRESCREEN_CHECK_H

#include "compat.h"

#include "plan/prescreen/values.h"

typedef struct BfChecks BfChecks;

/* In order of strength. */
typedef enum BfVerdict
{
	BF_NOT_ASKED,
	BF_MAYBE,
	BF_ABSENT
} BfVerdict;

typedef enum BfOccasion
{
	BF_TO_FORETELL, /* as BF_AT_START, and the statistics do not count it */
	BF_AT_START,    /* only the filters whose values can be had so early */
	BF_BEFORE_SCAN
} BfOccasion;

/* Takes the node's custom_private, and the values of its custom_exprs. */
extern BfChecks *BfBeginChecks(List *descriptions, BfValues *values, ExprContext *context);

/* Allocates in the context's per-tuple memory. */
extern BfVerdict BfRunChecks(BfChecks *checks, BfOccasion occasion);

/* A filter's verdict stands until one of the parameters that it rests on has changed. */
extern void BfForgetVerdicts(BfChecks *checks, const Bitmapset *changed);

extern void BfEndChecks(BfChecks *checks);

#endif
