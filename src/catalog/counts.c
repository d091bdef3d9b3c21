/*
 * counts.c
 *	  How often an index was asked, and how often it said "absent".
 *
 * Statistics of our own would need a preloaded library.  But the server's entry for an
 * index has the counters of a table too, and never uses or shows them.  Two of those hold
 * ours, and so are shared, saved and reset with idx_scan.  That itself will not do for the
 * probes, since release 1.0 counted them in it without counting the answers.
 *
 * The view of catalog version 1.1 reads the same two counters by name.
 */
#include "catalog/catalog.h"

#include "funcapi.h"
#include "pgstat.h"
#include "utils/builtins.h"

void
BfCountProbe(Relation index, bool absent)
{
	/* This also gives the index an entry, unless nothing is being counted. */
	pgstat_count_index_scan(index);
	if (index->pgstat_info == NULL)
		return;
	PendingCount(index->pgstat_info, changed_tuples)++;
	PendingCount(index->pgstat_info, tuples_hot_updated) += absent;
}

BF_FUNCTION(bloomfilter_probe_counts);
Datum
bloomfilter_probe_counts(PG_FUNCTION_ARGS)
{
	Datum index = PG_GETARG_DATUM(0);
	Datum counts[] = {DirectFunctionCall1(pg_stat_get_mod_since_analyze, index),
					  DirectFunctionCall1(pg_stat_get_tuples_hot_updated, index)};
	bool nulls[lengthof(counts)] = {false};
	TupleDesc descriptor;

	get_call_result_type(fcinfo, NULL, &descriptor);
	PG_RETURN_DATUM(HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(descriptor), counts, nulls)));
}
