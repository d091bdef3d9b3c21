/*
 * watch.c
 *	  What the rows of bf_stat_indexes have in common, whatever the method.
 */
#include "catalog/catalog.h"

#include <math.h>

#include "access/relation.h"
#include "funcapi.h"
#include "storage/bufmgr.h"
#include "utils/builtins.h"
#include "utils/syscache.h"

/* The last count is late after a load, and the running one is lost in a crash. */
static int64
LiveRows(Relation index)
{
	Datum table_id = ObjectIdGetDatum(index->rd_index->indrelid);
	int64 rows = DatumGetInt64(DirectFunctionCall1(pg_stat_get_live_tuples, table_id));
	HeapTuple table = SearchSysCache1(RELOID, table_id);

	if (HeapTupleIsValid(table))
	{
		rows = Max(rows, (int64) ((Form_pg_class) GETSTRUCT(table))->reltuples);
		ReleaseSysCache(table);
	}
	return rows;
}

static HeapTuple
Describe(Relation index, BfExaminer examine, TupleDesc descriptor)
{
	int64 bytes = (int64) RelationGetNumberOfBlocks(index) * BLCKSZ;
	BfIndexStat stat = {.live_rows = (double) LiveRows(index)};
	const char *reason = "It is not valid, unless a concurrent build is under way";
	const char *advice = "";

	if (index->rd_index->indisvalid)
		reason = bytes > 0 ? examine(index, &stat) : BF_DAMAGE_REASON;
	if (reason)
		advice = psprintf("%s: run %s;", reason, BfRebuildCommand(index));
	return heap_form_tuple(
		descriptor,
		(Datum[]){Int64GetDatum(bytes), Int32GetDatum(stat.layers),
				  Int64GetDatum((int64) rint(stat.keys)), Int64GetDatum((int64) stat.live_rows),
				  Float8GetDatum(stat.fpr), CStringGetTextDatum(advice)},
		(bool[]){false, !stat.known, !stat.known, false, !stat.known, reason == NULL});
}

Datum
BfIndexStatRow(FunctionCallInfo fcinfo, const char *method, BfExaminer examine)
{
	Relation index = BfOpenToWatch(PG_GETARG_OID(0));
	HeapTuple row = NULL;
	TupleDesc descriptor;

	if (index == NULL)
		PG_RETURN_NULL();
	get_call_result_type(fcinfo, NULL, &descriptor);
	if (index->rd_rel->relkind == RELKIND_INDEX && BfIsOfMethod(index, method))
		row = Describe(index, examine, BlessTupleDesc(descriptor));
	relation_close(index, AccessShareLock);
	if (row == NULL)
		PG_RETURN_NULL();
	PG_RETURN_DATUM(HeapTupleGetDatum(row));
}
