/*
 * key.c
 *	  The hash of a row's join key, which is the same on both sides of the join.
 */
#include "plan/join/join.h"

/* Allocates in the current memory context.  The caller sets "values" if it needs them. */
void
BfInitJoinKey(BfJoinKey *key, const List *description)
{
	key->count = (list_length(description) - 1) / BF_COLUMN_ITEMS;
	key->hashes = palloc(key->count * sizeof(BfEqualityHash));
	key->values = NIL;
	for (int nth = 0; nth < key->count; nth++)
	{
		int first = 1 + nth * BF_COLUMN_ITEMS;

		BfInitEqualityHash(&key->hashes[nth], list_nth_oid(description, first + BF_COLUMN_TYPE),
						   list_nth_oid(description, first + BF_COLUMN_HASH_FUNCTION),
						   list_nth_oid(description, first + BF_COLUMN_COLLATION),
						   CurrentMemoryContext);
		if (list_nth_oid(description, first + BF_COLUMN_NEEDS_FUNCTION))
			key->hashes[nth].way = BF_HASH_BY_FUNCTION;
	}
}

/*
 * Returns false for a NULL, which matches nothing.  Like the join, it then evaluates no
 * further column.  Leaves garbage in the context's per-tuple memory.
 */
bool
BfHashRow(const BfJoinKey *key, ExprContext *context, uint64 *hash)
{
	MemoryContext caller = MemoryContextSwitchTo(context->ecxt_per_tuple_memory);
	bool is_null = false;

	*hash = 0;
	for (int nth = 0; nth < key->count && !is_null; nth++)
	{
		Datum value = ExecEvalExpr(list_nth(key->values, nth), context, &is_null);

		if (!is_null)
			*hash = BfHashColumn(key, nth, *hash, value);
	}
	MemoryContextSwitchTo(caller);
	return !is_null;
}
