/*
 * watch.c
 *	  What the rows of bf_stat_indexes have in common, whatever the method.
 */
#include "store/watch.h"

#include "access/htup_details.h"
#include "utils/fmgrprotos.h"
#include "utils/syscache.h"

int64
BfLiveRows(Relation index)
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
