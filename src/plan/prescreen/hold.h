/*
 * hold.h
 *	  Holds the indexes of a scan that is not set up yet.
 */
#ifndef BF_PLAN_PRESCREEN_HOLD_H
#define BF_PLAN_PRESCREEN_HOLD_H

#include "compat.h"

#include "nodes/plannodes.h"
#include "storage/lockdefs.h"

/* Appends each Relation to "held". */
extern List *BfHoldIndexesOf(const Plan *scan, LOCKMODE mode, List *held);

/* The locks stay until the transaction ends, as the scan's own would. */
extern void BfLetGoOfIndexes(List *held);

#endif
