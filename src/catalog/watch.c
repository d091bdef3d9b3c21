/*
 * watch.c
 *	  What the rows of bf_stat_indexes have in common, whatever the method.
 */
#include "catalog/catalog.h"

#include <math.h>

#include "access/relation.h"
#include "access/xact.h"
#include "catalog/partition.h"
#include "funcapi.h"
#include "storage/bufmgr.h"
#include "utils/builtins.h"
#include "utils/resowner.h"
#include "utils/syscache.h"

/* The greater of two counts: reltuples is late after a load, and n_live_tup is lost in a crash. */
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

/* The index of a partition can be dropped only with the one that it is attached to. */
static Oid
RootOf(Relation index)
{
	Oid id = RelationGetRelid(index);

	return index->rd_rel->relispartition ? llast_oid(get_partition_ancestors(id)) : id;
}

static const char *
Advice(Relation index, BfExaminer examine, BfIndexStat *stat)
{
	const char *reason = "It is not valid, unless a concurrent build is under way";

	if (index->rd_index->indisvalid)
		reason = RelationGetNumberOfBlocks(index) > 0 ? examine(index, stat) : BF_DAMAGE_REASON;
	if (reason == NULL)
		return NULL;
	if (stat->vacuum_helps)
		return psprintf("%s: run VACUUM %s;", reason, BfQualifiedName(index->rd_index->indrelid));
	return psprintf("%s: run %s;", reason, BfRebuildCommand(index));
}

/* NULL for an error that says nothing about the index, such as a cancellation. */
static const char *
AdviceAfter(Relation index, const ErrorData *error)
{
	switch (ERRCODE_TO_CATEGORY(error->sqlerrcode))
	{
		case ERRCODE_FEATURE_NOT_SUPPORTED:
		case ERRCODE_SYNTAX_ERROR_OR_ACCESS_RULE_VIOLATION:
			/* A rebuild would meet the same error. */
			return psprintf("It cannot be used any more (%s): run DROP INDEX %s;", error->message,
							BfQualifiedName(RootOf(index)));
		case ERRCODE_INTERNAL_ERROR:
		case ERRCODE_SYSTEM_ERROR:
			return psprintf("It cannot be read (%s): run %s;", error->message,
							BfRebuildCommand(index));
		default:
			return NULL;
	}
}

/*
 * One bad index must not hide the others, so its error becomes its advice.  That takes a
 * subtransaction, which before PostgreSQL 17 cannot start during a parallel query.
 */
static const char *
AdviceDespiteErrors(Relation index, BfExaminer examine, BfIndexStat *stat)
{
	MemoryContext context = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	const char *volatile advice = NULL;
	ErrorData *volatile error = NULL;

	if (IsInParallelMode())
		return Advice(index, examine, stat);

	BeginInternalSubTransaction(NULL);
	MemoryContextSwitchTo(context);
	PG_TRY();
	{
		advice = Advice(index, examine, stat);
		ReleaseCurrentSubTransaction();
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(context);
		error = CopyErrorData();
		FlushErrorState();
		RollbackAndReleaseCurrentSubTransaction();
	}
	PG_END_TRY();
	MemoryContextSwitchTo(context);
	CurrentResourceOwner = owner;

	if (error != NULL && (advice = AdviceAfter(index, error)) == NULL)
		ReThrowError(error);
	return advice;
}

static HeapTuple
Describe(Relation index, BfExaminer examine, TupleDesc descriptor)
{
	int64 bytes = (int64) RelationGetNumberOfBlocks(index) * BLCKSZ;
	BfIndexStat stat = {.live_rows = (double) LiveRows(index)};
	const char *advice = AdviceDespiteErrors(index, examine, &stat);

	return heap_form_tuple(
		descriptor,
		(Datum[]){Int64GetDatum(bytes), Int32GetDatum(stat.layers),
				  Int64GetDatum((int64) rint(stat.keys)), Int64GetDatum((int64) stat.live_rows),
				  Float8GetDatum(stat.fpr), CStringGetTextDatum(advice ? advice : "")},
		(bool[]){false, !stat.known, !stat.known, false, !stat.known, advice == NULL});
}

Datum
BfIndexStatRow(FunctionCallInfo fcinfo, BfMethod method, BfExaminer examine)
{
	Relation index = BfOpenToWatch(PG_GETARG_OID(0));
	HeapTuple row = NULL;
	TupleDesc descriptor;

	if (index == NULL)
		PG_RETURN_NULL();
	get_call_result_type(fcinfo, NULL, &descriptor);
	if (index->rd_rel->relkind == RELKIND_INDEX && BfIsMethod(index->rd_rel->relam, method))
		row = Describe(index, examine, BlessTupleDesc(descriptor));
	relation_close(index, AccessShareLock);
	if (row == NULL)
		PG_RETURN_NULL();
	PG_RETURN_DATUM(HeapTupleGetDatum(row));
}
