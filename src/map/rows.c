/*
 * rows.c
 *	  Finds the rows of one heap page that meet a scan's conditions.
 *
 * The server could be given whole pages, but would then evaluate the query's own expressions for
 * each row: compute the operand again, and search a list from its start.  So we apply the
 * operators ourselves, and ask for no recheck.
 *
 * That is right because we test only the row versions that the scan's MVCC snapshot sees.  Of
 * each HOT chain that is one at most, and the server, given the chain's root, fetches the same
 * one, whatever keys the other versions have.  It also keeps us from reading a dead row, whose
 * TOAST data may be gone, and whose values may make an index expression fail.
 *
 * Under row-level security the planner gives an index only leakproof conditions
 * (restriction_is_securely_promotable()), so those may be applied to hidden rows too.  For a
 * partial index's predicate, see plan/row_security.c.
 */
#include "map/query.h"

#include "access/heapam.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "storage/predicate.h"
#include "utils/memutils.h"

/* With no more terms than this, trying each operand is faster than hashing the row. */
#define FEW_TERMS 2

/* A term, filed in a hash table under one of its keys. */
typedef struct Link
{
	BfMapKey key;
	BfMapOperand *operand;
	struct Link *next;
} Link;

/* The test of one scan key. */
typedef struct KeyTest
{
	const ScanKeyData *key;
	BfMapColumn *column;
	BfMapCondition *condition;
	AttrNumber attribute;  /* of the table; 0 if the column is ... */
	ExprState *expression; /* ... this */
	FmgrInfo function;     /* a copy that keeps its cache from one rescan to the next */
	Link **buckets;        /* NULL if each operand is to be tried */
	int bucket_shift;
} KeyTest;

struct BfMapRowTest
{
	Relation table;
	Snapshot snapshot;
	MemoryContext row_context;
	uint64 rows_hashed;

	/* These are set only if there is an expression to evaluate. */
	ExprContext *context;
	ExprState *predicate;

	int key_count;
	KeyTest keys[FLEXIBLE_ARRAY_MEMBER];
};

/* The rows of a page that are still in question. */
typedef struct Rows
{
	Page page;
	int count;
	OffsetNumber offsets[MaxHeapTuplesPerPage];
} Rows;

static void
NeedContext(BfMapRowTest *test)
{
	if (test->context != NULL)
		return;
	test->context = CreateStandaloneExprContext();
	test->context->ecxt_scantuple =
		MakeSingleTupleTableSlot(RelationGetDescr(test->table), &TTSOpsHeapTuple);
}

/* The expression of an index column that has no attribute. */
static Expr *
ExpressionOf(Relation index, int number)
{
	int earlier = 0;

	for (int i = 0; i < number; i++)
		earlier += index->rd_index->indkey.values[i] == 0;
	return list_nth(RelationGetIndexExpressions(index), earlier);
}

BfMapRowTest *
BfMapBeginRowTest(IndexScanDesc scan, Relation table, BfMapColumn *columns,
				  BfMapCondition *conditions)
{
	Relation index = scan->indexRelation;
	BfMapRowTest *test =
		palloc0(offsetof(BfMapRowTest, keys) + scan->numberOfKeys * sizeof(KeyTest));

	test->table = table;
	test->snapshot = scan->xs_snapshot;
	test->row_context =
		AllocSetContextCreate(CurrentMemoryContext, "bloommap row", ALLOCSET_DEFAULT_SIZES);
	test->key_count = scan->numberOfKeys;

	/* The planner drops the conditions that a partial index's predicate implies. */
	test->predicate = ExecInitQual(RelationGetIndexPredicate(index), NULL);
	if (test->predicate != NULL)
		NeedContext(test);

	for (int i = 0; i < test->key_count; i++)
	{
		ScanKey key = &scan->keyData[i];
		KeyTest *key_test = &test->keys[i];

		key_test->key = key;
		key_test->column = &columns[i];
		key_test->condition = &conditions[i];
		key_test->attribute = index->rd_index->indkey.values[key->sk_attno - 1];
		fmgr_info_copy(&key_test->function, &key->sk_func, CurrentMemoryContext);
		if (key_test->attribute == 0)
		{
			key_test->expression = ExecInitExpr(ExpressionOf(index, key->sk_attno - 1), NULL);
			NeedContext(test);
		}
	}
	return test;
}

/* How often each key is in the list, by its top bits.  Keys that share those share a count. */
static uint32 *
CountKeys(const BfMapKeyList *list, int shift)
{
	uint32 *counts =
		palloc_extended(sizeof(uint32) << (64 - shift), MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);

	for (size_t i = 0; i < list->count; i++)
		counts[list->keys[i] >> shift]++;
	return counts;
}

/*
 * Files each operand under one key of each of its terms.  A row that matches it has that key.
 * It is the rarest in the list, or addresses with one domain would all be tried for each row.
 */
static void
FileOperands(KeyTest *test)
{
	const BfMapCondition *condition = test->condition;
	const BfMapKey *keys = condition->list.keys;
	const int bits = pg_leftmost_one_pos64(condition->terms) + 3;
	const int count_shift = 63 - pg_leftmost_one_pos64(condition->list.count);
	uint32 *counts = CountKeys(&condition->list, count_shift);
	Link *link = palloc_extended(condition->terms * sizeof(Link), MCXT_ALLOC_HUGE);
	size_t next = 0;
	size_t rarest = 0;

	test->buckets = palloc_extended(sizeof(Link *) << bits, MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	test->bucket_shift = 64 - bits;
	for (int i = 0; i < condition->operand_count; i++)
		for (; next < condition->operands[i].keys_end; next++)
		{
			Link **bucket;

			if (counts[keys[next] >> count_shift] < counts[keys[rarest] >> count_shift])
				rarest = next;
			if (!(keys[next] & BF_MAP_ENDS_TERM))
				continue;
			bucket = &test->buckets[keys[rarest] >> test->bucket_shift];
			*link = (Link){keys[rarest] & ~BF_MAP_OFFSET_MASK, &condition->operands[i], *bucket};
			*bucket = link++;
			rarest = next + 1;
		}
	pfree(counts);
}

void
BfMapPrepareRowTest(BfMapRowTest *test)
{
	for (KeyTest *key = test->keys; key < test->keys + test->key_count; key++)
	{
		key->buckets = NULL;
		if (key->condition->terms > FEW_TERMS && !key->condition->matches_all)
			FileOperands(key);
	}
}

/* Applies the scan key's operator. */
static inline bool
Compare(KeyTest *test, Datum value, const BfMapOperand *operand)
{
	LOCAL_FCINFO(call, 2);
	Datum result;

	if (operand->run.length > 0 && !BfMapHasRun(test->column, value, &operand->run))
		return false;
	InitFunctionCallInfoData(*call, &test->function, 2, test->key->sk_collation, NULL, NULL);
	call->args[0] = (NullableDatum){value, false};
	call->args[1] = (NullableDatum){operand->value, false};
	result = FunctionCallInvoke(call);
	return !call->isnull && DatumGetBool(result);
}

/* Tries the operands that are filed under a key of the row, each of them once. */
static inline bool
MatchesByKey(KeyTest *test, Datum value, BfMapKey key, uint64 row)
{
	for (const Link *link = test->buckets[key >> test->bucket_shift]; link; link = link->next)
		if (link->key == key && link->operand->tried_for != row)
		{
			link->operand->tried_for = row;
			CHECK_FOR_INTERRUPTS();
			if (Compare(test, value, link->operand))
				return true;
		}
	return false;
}

/* Whether a value that is not NULL matches any operand. */
static inline bool
Matches(BfMapRowTest *row_test, KeyTest *test, Datum value)
{
	const BfMapCondition *condition = test->condition;
	BfMapKeyList list = {0};
	uint64 row;

	/* Once for all operands. */
	if (test->column->kind != BF_MAP_SCALAR)
		value = PointerGetDatum(PG_DETOAST_DATUM_PACKED(value));

	if (test->buckets == NULL)
	{
		for (int i = 0; i < condition->operand_count; i++)
		{
			CHECK_FOR_INTERRUPTS();
			if (Compare(test, value, &condition->operands[i]))
				return true;
		}
		return false;
	}

	row = ++row_test->rows_hashed;
	if (test->column->kind == BF_MAP_SCALAR)
		return MatchesByKey(test, value, BfMapKeyOfScalar(test->column, value), row);
	BfMapAddValue(&list, test->column, value);
	for (size_t i = 0; i < list.count; i++)
		if (MatchesByKey(test, value, list.keys[i], row))
			return true;
	return false;
}

static inline HeapTupleData
RowAt(Page page, OffsetNumber offset)
{
	ItemId item = PageGetItemId(page, offset);

	return (HeapTupleData){.t_len = ItemIdGetLength(item),
						   .t_data = (HeapTupleHeader) PageGetItem(page, item)};
}

/* As heapgetpage() does.  While the page stays pinned, these rows can be read without a lock. */
static void
ListVisibleRows(const BfMapRowTest *test, Buffer buffer, Rows *rows)
{
	Page page = BufferGetPage(buffer);
	const BlockNumber block = BufferGetBlockNumber(buffer);
	const bool serializable = CheckForSerializableConflictOutNeeded(test->table, test->snapshot);
	OffsetNumber last;
	bool all_visible;
	int count = 0;

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	BfTestForOldSnapshot(test->snapshot, test->table, page);
	all_visible = PageIsAllVisible(page) && !test->snapshot->takenDuringRecovery;
	last = PageGetMaxOffsetNumber(page);
	for (OffsetNumber offset = FirstOffsetNumber; offset <= last; offset++)
		if (ItemIdIsNormal(PageGetItemId(page, offset)))
		{
			__builtin_prefetch(PageGetItem(page, PageGetItemId(page, offset)) + 16);
			rows->offsets[count++] = offset;
		}

	rows->page = page;
	rows->count = all_visible ? count : 0;
	for (int i = 0; !all_visible && i < count; i++)
	{
		HeapTupleData row = RowAt(page, rows->offsets[i]);

		row.t_tableOid = RelationGetRelid(test->table);
		ItemPointerSet(&row.t_self, block, rows->offsets[i]);

		/* A row that we cannot see might have matched.  The server checks those that it fetches. */
		if (HeapTupleSatisfiesVisibility(&row, test->snapshot, buffer))
			rows->offsets[rows->count++] = rows->offsets[i];
		else if (serializable)
			HeapCheckForSerializableConflictOut(false, test->table, &row, buffer, test->snapshot);
	}
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
}

/* The result lasts until the next call. */
static Datum
Evaluate(const BfMapRowTest *test, ExprState *expression, HeapTuple row, bool *is_null)
{
	ResetExprContext(test->context);
	ExecStoreHeapTuple(row, test->context->ecxt_scantuple, false);
	return ExecEvalExprSwitchContext(expression, test->context, is_null);
}

static void
ApplyPredicate(const BfMapRowTest *test, Rows *rows)
{
	int kept = 0;

	for (int i = 0; i < rows->count; i++)
	{
		HeapTupleData row = RowAt(rows->page, rows->offsets[i]);
		bool is_null;

		if (DatumGetBool(Evaluate(test, test->predicate, &row, &is_null)))
			rows->offsets[kept++] = rows->offsets[i];
	}
	rows->count = kept;
}

/* Must run in the row context, which it resets. */
static void
ApplyKey(BfMapRowTest *test, KeyTest *key, Rows *rows)
{
	TupleDesc descriptor = RelationGetDescr(test->table);
	const int flags = key->key->sk_flags;
	int kept = 0;

	for (int i = 0; i < rows->count; i++)
	{
		HeapTupleData row = RowAt(rows->page, rows->offsets[i]);
		bool is_null;
		Datum value = key->expression ? Evaluate(test, key->expression, &row, &is_null)
									  : heap_getattr(&row, key->attribute, descriptor, &is_null);

		if (is_null ? flags & SK_SEARCHNULL
					: (flags & SK_SEARCHNOTNULL) || Matches(test, key, value))
			rows->offsets[kept++] = rows->offsets[i];
		if (!test->row_context->isReset)
			MemoryContextReset(test->row_context);
	}
	rows->count = kept;
}

/* An index must name the first line pointer of a HOT chain.  Pruning never moves that one. */
static void
ReplaceByRoots(const BfMapRowTest *test, Buffer buffer, Rows *rows)
{
	OffsetNumber roots[MaxHeapTuplesPerPage];
	bool any_heap_only = false;

	for (int i = 0; i < rows->count; i++)
		any_heap_only |= HeapTupleHeaderIsHeapOnly(RowAt(rows->page, rows->offsets[i]).t_data);
	if (!any_heap_only)
		return;

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	heap_get_root_tuples(rows->page, roots);
	LockBuffer(buffer, BUFFER_LOCK_UNLOCK);
	for (int i = 0; i < rows->count; i++)
	{
		OffsetNumber root = roots[rows->offsets[i] - 1];

		if (!OffsetNumberIsValid(root))
			ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
					errmsg("heap-only row (%u,%u) of table \"%s\" has no root",
						   BufferGetBlockNumber(buffer), rows->offsets[i],
						   RelationGetRelationName(test->table)));
		rows->offsets[i] = root;
	}
}

int
BfMapMatchRows(BfMapRowTest *test, Buffer buffer, ItemPointerData *tids)
{
	MemoryContext caller = MemoryContextSwitchTo(test->row_context);
	const BlockNumber block = BufferGetBlockNumber(buffer);
	Rows rows;

	ListVisibleRows(test, buffer, &rows);

	/* Plain columns are the cheapest.  An index expression need work only under the predicate. */
	for (int i = 0; i < test->key_count; i++)
		if (test->keys[i].expression == NULL)
			ApplyKey(test, &test->keys[i], &rows);
	if (test->predicate != NULL)
		ApplyPredicate(test, &rows);
	for (int i = 0; i < test->key_count; i++)
		if (test->keys[i].expression != NULL)
			ApplyKey(test, &test->keys[i], &rows);
	if (test->context != NULL)
		ExecClearTuple(test->context->ecxt_scantuple);
	MemoryContextSwitchTo(caller);

	ReplaceByRoots(test, buffer, &rows);
	for (int i = 0; i < rows.count; i++)
		ItemPointerSet(&tids[i], block, rows.offsets[i]);
	return rows.count;
}

/* Its memory goes with the context that it was made in. */
void
BfMapEndRowTest(BfMapRowTest *test)
{
	if (test->context == NULL)
		return;
	ExecDropSingleTupleTableSlot(test->context->ecxt_scantuple);
	FreeExprContext(test->context, true);
}
