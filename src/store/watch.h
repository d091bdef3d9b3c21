/*
 * watch.h
 *	  What the rows of bf_stat_indexes have in common, whatever the method.
 */
#ifndef BF_WATCH_H
#define BF_WATCH_H

#include "compat.h"

#include "utils/rel.h"

/*
 * Of the index's table, as the view shows it: the larger of the last count and the
 * running one, since the first is late after a load and the second lost in a crash.
 */
extern int64 BfLiveRows(Relation index);

#endif
