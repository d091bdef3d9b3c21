/*
 * condition.h
 *	  Recognises the conditions that ask one filter about a column.
 */
#ifndef BF_PLAN_SCAN_CONDITION_H
#define BF_PLAN_SCAN_CONDITION_H

#include "plan/scan/scan.h"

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
	Expr *filter; /* not volatile; the caller must see to its Vars */
	Expr *key;    /* a column */
	bool passes[BF_ANSWER_COUNT];
} BfCondition;

extern bool BfMatchCondition(Expr *clause, BfCondition *condition);

#endif
