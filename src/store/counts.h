/*
 * counts.h
 *	  How often an index was asked, and how often it said "absent".
 *
 * Statistics of our own would need a preloaded library.  The server's entry for an
 * index has the counters of a table too, and never uses the one of HOT updates.  So
 * that holds the absent answers, and is shared, saved and reset with idx_scan.
 */
#ifndef BF_COUNTS_H
#define BF_COUNTS_H

#include "compat.h"

#include "pgstat.h"
#include "utils/rel.h"

static inline void
BfCountProbe(Relation index, bool absent)
{
	/* This also gives the index an entry, unless nothing is being counted. */
	pgstat_count_index_scan(index);
	if (absent && index->pgstat_info != NULL)
		PendingHotUpdates(index->pgstat_info)++;
}

#endif
