/*
 * key.c
 *	  The hash of a row's join key, which is the same on both sides of the join.
 */
#include "plan/join/join.h"

#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

/*
 * About how many instructions a hash takes, beyond those for an integer.  We cannot know
 * that of a function that walks a value or applies a collation, so we take it to be slow.
 */
int
BfHashCost(const BfEqualityHash *hash, Oid type)
{
	if (hash->way != BF_HASH_BY_FUNCTION)
		return 0;
	if (get_typlen(type) > 0 && !OidIsValid(hash->collation))
		return 150;
	return getBaseType(type) == NUMERICOID ? 350 : 1500;
}

/* Allocates in the current memory context.  The caller sets "values" if it needs them. */
void
BfInitJoinKey(BfJoinKey *key, const List *description)
{
	key->count = (list_length(description) - 1) / BF_COLUMN_ITEMS;
	key->hashes = palloc(key->count * sizeof(BfEqualityHash));
	key->values = NIL;
	key->cost = 0;
	for (int nth = 0; nth < key->count; nth++)
	{
		int first = 1 + nth * BF_COLUMN_ITEMS;
		Oid type = list_nth_oid(description, first + BF_COLUMN_TYPE);

		BfInitEqualityHash(
			&key->hashes[nth], type, list_nth_oid(description, first + BF_COLUMN_HASH_FUNCTION),
			list_nth_oid(description, first + BF_COLUMN_COLLATION), CurrentMemoryContext);
		if (list_nth_oid(description, first + BF_COLUMN_NEEDS_FUNCTION))
			key->hashes[nth].way = BF_HASH_BY_FUNCTION;
		key->cost += BfHashCost(&key->hashes[nth], type);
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
