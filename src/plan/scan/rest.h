/*
 * rest.h
 *	  Rests a filter that does too little good, for longer each time.
 *
 * It is tried again because a table's keys are often clustered.
 */
#ifndef BF_PLAN_SCAN_REST_H
#define BF_PLAN_SCAN_REST_H

#include "compat.h"

#define BF_TRIAL_ROWS 2048
#define BF_MIN_USEFUL_SHARE 0.25
#define BF_FIRST_REST_ROWS (4 * BF_TRIAL_ROWS)
#define BF_LONGEST_REST_ROWS (64 * BF_TRIAL_ROWS)

typedef struct BfRest
{
	int tested; /* in this trial */
	int useful; /* the caller counts them: tests that spared other work */
	int last_rest;
	int rows_to_rest;
} BfRest;

/* Are the next so many rows to be tested? */
static inline bool
BfIsAwake(BfRest *rest, int rows)
{
	if (rest->tested >= BF_TRIAL_ROWS)
	{
		if (rest->useful >= BF_MIN_USEFUL_SHARE * rest->tested)
			rest->last_rest = 0;
		else
			rest->last_rest =
				Min(Max(2 * rest->last_rest, BF_FIRST_REST_ROWS), BF_LONGEST_REST_ROWS);
		rest->rows_to_rest = rest->last_rest;
		rest->tested = rest->useful = 0;
	}
	if (rest->rows_to_rest > 0)
	{
		rest->rows_to_rest -= rows;
		return false;
	}
	rest->tested += rows;
	return true;
}

#endif
