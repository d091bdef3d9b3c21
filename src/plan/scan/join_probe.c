/*
 * join_probe.c
 *	  Probes the filter of a join above the scan, for a page or for a row.
 */
#include "plan/scan/scan.h"

#include "utils/rel.h"

/* In instructions, without the hash: to probe for a row, and for the scan and join to handle it. */
#define PROBE_COST 150.0
#define ROW_COST 600.0

/* A row that is probed by itself has been fetched already, so dropping it saves little. */
#define MAX_SHARE 0.8

/*
 * The share of the rows that the filter must drop.  Every row pays for a probe and our hash.
 * One that is dropped saves the join's work, which includes the same hash again.
 */
static double
ShareToBreakEven(const BfJoinProbe *probe)
{
	if (probe->columns == NULL)
		return MAX_SHARE;
	return Min((PROBE_COST + probe->key.cost) / (ROW_COST + probe->key.cost), MAX_SHARE);
}

/*
 * A page is probed before the scan's conditions run.  An expression must wait for them, as
 * they may guard it from an error.  So must a slow hash, which they may spare us.
 */
static bool
CanGoFirst(const BfJoinKey *key, const List *keys, bool has_conditions)
{
	for (int nth = 0; nth < key->count; nth++)
		if (BfColumnOf(list_nth(keys, nth)) == 0 ||
			(has_conditions && key->hashes[nth].way == BF_HASH_BY_FUNCTION))
			return false;
	return true;
}

/* "keys" are expressions over the table's columns.  "by_page" is BfScansByPage(). */
BfJoinProbe *
BfBeginJoinProbe(ScanState *scan, List *keys, const List *description, bool by_page,
				 bool has_conditions)
{
	BfJoinProbe *probe = palloc0(sizeof(BfJoinProbe));

	probe->param_id = BfJoinParamId(description);
	BfInitJoinKey(&probe->key, description);
	if (by_page && CanGoFirst(&probe->key, keys, has_conditions))
	{
		probe->columns = palloc(probe->key.count * sizeof(AttrNumber));
		for (int nth = 0; nth < probe->key.count; nth++)
			probe->columns[nth] = BfColumnOf(list_nth(keys, nth));
	}
	else
		probe->key.values = ExecInitExprList(keys, &scan->ps);
	BfInitBackoff(&probe->backoff, ShareToBreakEven(probe));
	return probe;
}

/* The filter to probe for the next so many rows, or NULL to let them all pass. */
static const BfFilter *
FilterFor(BfJoinProbe *probe, const ScanState *scan, int rows)
{
	if (probe->build == NULL)
		probe->build = BfFindBuild(scan->ps.state, probe->param_id);
	probe->waiting = probe->build && !BfBuildIsDone(probe->build);
	if (probe->build == NULL || probe->waiting || !BfShouldProbe(&probe->backoff, rows))
		return NULL;
	return BfJoinFilter(probe->build);
}

/* Such a key would be slow to hash, and a page of them could fill the memory. */
static inline bool
IsToasted(Datum value)
{
	return VARATT_IS_EXTERNAL(DatumGetPointer(value)) ||
		   VARATT_IS_COMPRESSED(DatumGetPointer(value));
}

/* Mixes one column into each row's hash.  Sets "has_null" and "untested" where they apply. */
static void
HashColumn(const BfJoinProbe *probe, int nth, const BfPageRows *rows, BfHash *hashes,
		   bool *has_null, bool *untested)
{
	const AttrNumber column = probe->columns[nth];
	const bool is_varlena =
		TupleDescAttr(RelationGetDescr(rows->scan->rs_rd), column - 1)->attlen == -1;
	const int count = rows->count;
	Datum values[BF_PAGE_ROWS];
	bool nulls[BF_PAGE_ROWS];

	BfReadColumn(rows, column, values, nulls);
	for (int i = 0; i < count; i++)
	{
		if (unlikely(nulls[i]))
			has_null[i] = true;
		else if (is_varlena && unlikely(IsToasted(values[i])))
			untested[i] = true;
		else
			hashes[i].first = BfHashColumn(&probe->key, nth, hashes[i].first, values[i]);
	}
}

/* Drops rows that have no match.  Leaves garbage in the scan's per-tuple memory. */
void
BfProbeJoinForPage(BfJoinProbe *probe, ScanState *scan, BfPageRows *rows)
{
	const int count = rows->count;
	const BfFilter *filter = FilterFor(probe, scan, count);
	MemoryContext caller;
	BfHash hashes[BF_PAGE_ROWS];
	bool has_null[BF_PAGE_ROWS] = {false};
	bool untested[BF_PAGE_ROWS] = {false};
	bool keep[BF_PAGE_ROWS];

	if (filter == NULL)
		return;
	memset(hashes, 0, count * sizeof(BfHash));
	caller = MemoryContextSwitchTo(scan->ps.ps_ExprContext->ecxt_per_tuple_memory);
	for (int nth = 0; nth < probe->key.count; nth++)
		HashColumn(probe, nth, rows, hashes, has_null, untested);
	MemoryContextSwitchTo(caller);

	BfContainsBatch(filter, hashes, count, keep);
	for (int i = 0; i < count; i++)
		keep[i] = (keep[i] | untested[i]) & !has_null[i];
	BfKeepRows(rows, keep);
	probe->backoff.useful += count - rows->count;
}

/* Can the scan's current row have a match?  Leaves garbage there too. */
bool
BfProbeJoinForRow(BfJoinProbe *probe, ScanState *scan)
{
	const BfFilter *filter = FilterFor(probe, scan, 1);
	BfHash hash = {0, 0};

	if (filter == NULL ||
		(BfHashRow(&probe->key, scan->ps.ps_ExprContext, &hash.first) && BfContains(filter, hash)))
		return true;
	probe->backoff.useful++;
	return false;
}
