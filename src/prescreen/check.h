/*
 * check.h
 *	  Asks one filter whether a scan can find anything.
 */
#ifndef BF_CHECK_H
#define BF_CHECK_H

#include "compat.h"

#include "nodes/execnodes.h"

typedef struct BfCheck BfCheck;

typedef enum BfVerdict
{
	BF_NOT_ASKED,
	BF_MAYBE,
	BF_ABSENT
} BfVerdict;

/* "description" is one list of custom_private; "values" is its first cell of custom_exprs. */
extern BfCheck *BfBeginCheck(PlanState *node, List *description, const ListCell *values);

/* Allocates in the node's per-tuple memory. */
extern BfVerdict BfRunCheck(BfCheck *check, ExprContext *context);

extern void BfEndCheck(BfCheck *check);

#endif
