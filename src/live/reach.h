/*
 * reach.h
 *	  Whether an index knows of all the rows that a query on its table can return.
 */
#ifndef BF_LIVE_REACH_H
#define BF_LIVE_REACH_H

#include "compat.h"

#include "nodes/pg_list.h"
#include "utils/rel.h"

/* Why some rows may lie beyond "leaves", from BfLockLeafIndexes(), as a sentence; or NULL. */
extern const char *BfRowsElsewhere(Relation index, List *leaves);

#endif
