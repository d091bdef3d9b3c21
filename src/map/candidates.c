/*
 * candidates.c
 *	  bf_map_candidates(): the indexes that a bloommap could replace at half the size or less.
 *
 * Each index is examined in a subtransaction that is always rolled back.  That releases its
 * locks at once, undoes whatever its expressions did, restores the user and the settings, and
 * keeps an error in one index from failing the whole list.
 */
#include "map/advisor.h"

#include "access/relation.h"
#include "access/tableam.h"
#include "access/xact.h"
#include "catalog/index.h"
#include "catalog/pg_inherits.h"
#include "commands/defrem.h"
#include "executor/spi.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "storage/bufmgr.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/resowner.h"

#include "catalog/catalog.h"

typedef struct Candidate
{
	Oid index;
	Oid table;
	char *method;
	int64 bytes;
	int64 estimated_bytes;
	int64 scans;
	char *loses;
	char *command;
} Candidate;

/*
 * The OIDs of the indexes that are worth a look, by what the catalog says without any lock.
 * A replica identity is unique.  A partition's index goes with its parent.
 */
static List *
ListIndexes(void)
{
	static const char *const query =
		"SELECT indexrelid FROM pg_catalog.pg_index"
		" JOIN pg_catalog.pg_class c ON c.oid OPERATOR(pg_catalog.=) indexrelid"
		" JOIN pg_catalog.pg_am a ON a.oid OPERATOR(pg_catalog.=) relam"
		" WHERE amname OPERATOR(pg_catalog.=) ANY ('{btree,hash,gin}'::pg_catalog.name[])"
		" AND indisvalid AND NOT (indisunique OR indisexclusion OR relispartition)"
		" AND pg_catalog.has_schema_privilege(relnamespace, 'USAGE'::pg_catalog.text)"
		" AND pg_catalog.has_any_column_privilege(indrelid, 'SELECT'::pg_catalog.text)";
	MemoryContext caller = CurrentMemoryContext;
	List *indexes = NIL;

	SPI_connect();
	if (SPI_execute(query, true, 0) != SPI_OK_SELECT)
		elog(ERROR, "could not list the indexes");
	MemoryContextSwitchTo(caller);
	for (uint64 i = 0; i < SPI_processed; i++)
	{
		bool is_null;
		Oid index = DatumGetObjectId(
			SPI_getbinval(SPI_tuptable->vals[i], SPI_tuptable->tupdesc, 1, &is_null));

		if (index >= FirstNormalObjectId)
			indexes = lappend_oid(indexes, index);
	}
	SPI_finish();
	return indexes;
}

/* Returns NULL if it has been dropped.  We wait for no lock, and so join no queue. */
static Relation
OpenAtOnce(Oid id)
{
	Relation relation = OidIsValid(id) ? BfOpenUnlessBusy(id) : NULL;
	const char *name = relation ? NULL : get_rel_name(id);

	if (name)
		ereport(ERROR, errcode(ERRCODE_LOCK_NOT_AVAILABLE),
				errmsg("could not obtain lock on relation \"%s\"", name));
	return relation;
}

/* Opens an index and its table until the subtransaction ends.  False if either cannot be read. */
static bool
OpenWithTable(Oid index_id, Relation *index, Relation *table)
{
	*table = OpenAtOnce(IndexGetRelation(index_id, true));
	*index = *table ? OpenAtOnce(index_id) : NULL;
	return *index != NULL && BfHasReadablePages(*index);
}

/*
 * An index's expressions are its owner's code.  We run them as ANALYZE does: as that owner, and
 * with a search_path that the caller cannot use to slip in functions of their own.
 */
static void
BecomeOwner(Relation table)
{
	Oid user;
	int restrictions;

	GetUserIdAndSecContext(&user, &restrictions);
	SetUserIdAndSecContext(table->rd_rel->relowner, restrictions | SECURITY_RESTRICTED_OPERATION);
	set_config_option("search_path", "pg_catalog, pg_temp", PGC_USERSET, PGC_S_SESSION,
					  GUC_ACTION_LOCAL, true, 0, false);
}

/* Adds the figures of the index itself, or of one partition's.  False if it must stay. */
static bool
AddLeaf(Candidate *candidate, Oid index_id, Oid our_schema)
{
	BfMapReplacement map;
	Relation index;
	Relation table;

	if (!OpenWithTable(index_id, &index, &table) || index->rd_index->indisclustered)
		return false;
	if (index->rd_rel->relkind == RELKIND_PARTITIONED_INDEX)
		return true;
	BecomeOwner(table);
	if (table->rd_tableam != GetHeapamTableAmRoutine() ||
		!BfMapPlanReplacement(&map, index, our_schema))
		return false;

	candidate->bytes += (int64) RelationGetNumberOfBlocks(index) * BLCKSZ;
	candidate->estimated_bytes += (int64) BfMapEstimatePages(&map, table) * BLCKSZ;
	candidate->scans +=
		DatumGetInt64(DirectFunctionCall1(pg_stat_get_numscans, ObjectIdGetDatum(index_id)));

	/* A table can have more partitions than there is room for locks. */
	relation_close(index, AccessShareLock);
	relation_close(table, AccessShareLock);
	return true;
}

/* Returns NULL unless the index is a candidate, and the current user may read what it holds. */
static Candidate *
Examine(Oid index_id, Oid our_schema, MemoryContext result_context)
{
	MemoryContext leaf_context =
		AllocSetContextCreate(CurrentMemoryContext, "bloommap sample", ALLOCSET_DEFAULT_SIZES);
	Candidate found = {.index = index_id};
	Candidate *result;
	BfMapReplacement map;
	Relation index;
	Relation table;
	ListCell *cell;

	if (!OpenWithTable(index_id, &index, &table) || !BfMayProbe(index))
		return NULL;
	BecomeOwner(table);
	if (!BfMapPlanReplacement(&map, index, our_schema))
		return NULL;

	foreach (cell, find_all_inheritors(index_id, NoLock, NULL))
	{
		MemoryContext caller = MemoryContextSwitchTo(leaf_context);

		if (!AddLeaf(&found, lfirst_oid(cell), our_schema))
			return NULL;
		MemoryContextSwitchTo(caller);
		MemoryContextReset(leaf_context);
	}
	if (found.bytes == 0 || found.estimated_bytes > found.bytes / 2)
		return NULL;

	/* Again, since the expressions could have changed search_path. */
	BecomeOwner(table);
	result = MemoryContextAlloc(result_context, sizeof(Candidate));
	*result = found;
	result->table = RelationGetRelid(table);
	result->method = MemoryContextStrdup(result_context, get_am_name(index->rd_rel->relam));
	result->loses = MemoryContextStrdup(result_context, BfMapDescribeLosses(&map));
	result->command = MemoryContextStrdup(result_context, BfMapCreateCommand(&map));
	return result;
}

/* Runs Examine() in a subtransaction.  An error other than a cancel becomes a warning. */
static Candidate *
ExamineAndRollBack(Oid index_id, Oid our_schema)
{
	MemoryContext caller = CurrentMemoryContext;
	ResourceOwner owner = CurrentResourceOwner;
	Candidate *volatile candidate = NULL;
	ErrorData *volatile error = NULL;
	const char *name;

	/* This switches to a memory context that the rollback frees. */
	BeginInternalSubTransaction(NULL);
	PG_TRY();
	{
		candidate = Examine(index_id, our_schema, caller);
	}
	PG_CATCH();
	{
		MemoryContextSwitchTo(caller);
		error = CopyErrorData();
		FlushErrorState();
	}
	PG_END_TRY();
	RollbackAndReleaseCurrentSubTransaction();
	MemoryContextSwitchTo(caller);
	CurrentResourceOwner = owner;

	if (error && error->sqlerrcode == ERRCODE_QUERY_CANCELED)
		ReThrowError(error);
	name = error ? get_rel_name(index_id) : NULL;
	if (name)
		ereport(WARNING, errcode(error->sqlerrcode),
				errmsg("skipping index \"%s\": %s", name, error->message));
	return candidate;
}

/* The greatest saving first, and equal ones by OID so that the order is repeatable. */
static int
CompareSavings(const ListCell *first, const ListCell *second)
{
	const Candidate *a = lfirst(first);
	const Candidate *b = lfirst(second);
	int64 difference = (b->bytes - b->estimated_bytes) - (a->bytes - a->estimated_bytes);

	if (difference == 0)
		return oid_cmp(&a->index, &b->index);
	return difference > 0 ? 1 : -1;
}

/* A sorted list of Candidate, in the current memory context. */
static List *
FindCandidates(Oid our_schema)
{
	List *candidates = NIL;
	ListCell *cell;

	foreach (cell, ListIndexes())
	{
		Candidate *candidate;

		CHECK_FOR_INTERRUPTS();
		candidate = ExamineAndRollBack(lfirst_oid(cell), our_schema);
		if (candidate)
			candidates = lappend(candidates, candidate);
	}
	list_sort(candidates, CompareSavings);
	return candidates;
}

static Datum
RowOf(const Candidate *candidate, TupleDesc descriptor)
{
	Datum values[] = {
		ObjectIdGetDatum(candidate->index),        ObjectIdGetDatum(candidate->table),
		CStringGetTextDatum(candidate->method),    Int64GetDatum(candidate->bytes),
		Int64GetDatum(candidate->estimated_bytes), Int64GetDatum(candidate->scans),
		CStringGetTextDatum(candidate->loses),     CStringGetTextDatum(candidate->command)};
	bool nulls[lengthof(values)] = {false};

	return HeapTupleGetDatum(heap_form_tuple(descriptor, values, nulls));
}

/* The first call finds all rows, as they must be sorted. */
BF_FUNCTION(bf_map_candidates);
Datum
bf_map_candidates(PG_FUNCTION_ARGS)
{
	FuncCallContext *calls;
	Datum row;

	if (SRF_IS_FIRSTCALL())
	{
		MemoryContext caller;

		calls = SRF_FIRSTCALL_INIT();
		caller = MemoryContextSwitchTo(calls->multi_call_memory_ctx);
		get_call_result_type(fcinfo, NULL, &calls->tuple_desc);
		BlessTupleDesc(calls->tuple_desc);
		calls->user_fctx = FindCandidates(get_func_namespace(fcinfo->flinfo->fn_oid));
		MemoryContextSwitchTo(caller);
	}
	calls = SRF_PERCALL_SETUP();
	if (calls->call_cntr == (uint64) list_length(calls->user_fctx))
		SRF_RETURN_DONE(calls);
	row = RowOf(list_nth(calls->user_fctx, (int) calls->call_cntr), calls->tuple_desc);
	SRF_RETURN_NEXT(calls, row);
}
