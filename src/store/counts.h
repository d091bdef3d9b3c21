/*
 * counts.h
 *	  How often an index was asked, and how often it said "absent".
 *
 * Statistics of our own would need a preloaded library.  But the server's entry for
 * an index has the counters of a table too, and never uses or shows them.  Two of
 * those hold ours, and so are shared, saved and reset with idx_scan.  That itself
 * will not do: release 1.0 counted probes in it, and no answers.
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
	if (index->pgstat_info == NULL)
		return;
	PendingCount(index->pgstat_info, changed_tuples)++;
	PendingCount(index->pgstat_info, tuples_hot_updated) += absent;
}

#endif
