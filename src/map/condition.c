/*
 * condition.c
 *	  What each operator means in terms of keys.
 */
#include "map/keys.h"

#include "access/hash.h"
#include "miscadmin.h"
#include "utils/lsyscache.h"

/* The keys from "first" on must all be there.  If there are none, any page may match. */
static void
RequireAll(BfMapCondition *condition, size_t first)
{
	if (condition->list.count == first)
		condition->matches_all = true;
	else
	{
		condition->list.keys[condition->list.count - 1] |= BF_MAP_ENDS_TERM;
		condition->terms++;
	}
}

/* Any one of the keys from "first" on will do. */
static void
RequireAny(BfMapCondition *condition, size_t first)
{
	for (size_t i = first; i < condition->list.count; i++)
		condition->list.keys[i] |= BF_MAP_ENDS_TERM;
	condition->terms += condition->list.count - first;
}

static void
AddArrayOperand(BfMapCondition *condition, BfMapColumn *column, int strategy, Datum operand)
{
	BfMapKeyList *list = &condition->list;
	size_t first = list->count;
	bool has_null = BfMapAddElements(list, column, operand);

	if (strategy == BF_MAP_CONTAINED || (strategy == BF_MAP_EQUAL && list->count == first))
		BfMapAddKey(list, column, BF_MAP_NO_ELEMENTS);

	/* For "=" two NULL elements are equal, but no array contains one. */
	if (strategy == BF_MAP_CONTAINS && has_null)
		list->count = first;
	else if (strategy == BF_MAP_CONTAINS || strategy == BF_MAP_EQUAL)
		RequireAll(condition, first);
	else
		RequireAny(condition, first);
}

static void
AddDocumentOperand(BfMapCondition *condition, BfMapColumn *column, int strategy, Datum operand)
{
	BfMapKeyList *list = &condition->list;
	size_t first = list->count;

	if (strategy == BF_MAP_EXISTS)
		BfMapAddName(list, column, operand);
	else if (strategy == BF_MAP_EXISTS_ANY || strategy == BF_MAP_EXISTS_ALL)
	{
		Datum *names;
		bool *nulls;
		int count = BfMapUnpackArray(operand, &names, &nulls);

		/* Both operators pass over a NULL. */
		for (int i = 0; i < count; i++)
			if (!nulls[i])
				BfMapAddName(list, column, names[i]);
	}
	else
	{
		/* A scalar's key includes the top-level name above it. */
		BfMapAddScalars(list, column, operand);
		if (list->count == first)
			BfMapAddTopKeys(list, column, operand);
	}

	if (strategy == BF_MAP_EXISTS_ANY)
		RequireAny(condition, first);
	else
		RequireAll(condition, first);
}

static void
AddOperand(BfMapCondition *condition, BfMapColumn *column, int strategy, Datum operand)
{
	CHECK_FOR_INTERRUPTS();
	if (column->kind == BF_MAP_ARRAY)
		AddArrayOperand(condition, column, strategy, operand);
	else if (column->kind == BF_MAP_DOCUMENT)
		AddDocumentOperand(condition, column, strategy, operand);
	else
	{
		BfMapAddValue(&condition->list, column, operand);
		RequireAny(condition, condition->list.count - 1);
	}
}

/* Makes the column hash operands of another type.  False if they would not meet its own. */
static bool
SwitchType(BfMapColumn *column, Oid type)
{
	BfEqualityHash own = column->hash;
	Oid function =
		get_opfamily_proc(column->hash_family, type, type,
						  own.function.fn_nargs == 1 ? HASHSTANDARD_PROC : HASHEXTENDED_PROC);

	if (!OidIsValid(function))
		return false;
	BfMapUseHash(column, type, function, own.collation);
	if (own.way == BF_HASH_BY_FUNCTION)
		column->hash.way = BF_HASH_BY_FUNCTION;
	return BfEqualityHashesAgree(&own, &column->hash);
}

BfMapCondition
BfMapConditionOf(BfMapColumn *column, const ScanKeyData *key)
{
	BfMapCondition condition = {0};
	BfMapColumn switched;
	Datum *operands;
	bool *nulls;
	int count;

	/* Every operator is strict. */
	if (key->sk_flags & SK_ISNULL)
		return condition;

	if (column->kind == BF_MAP_SCALAR && OidIsValid(key->sk_subtype) &&
		key->sk_subtype != column->class_type)
	{
		switched = *column;
		column = &switched;
		if (!SwitchType(column, key->sk_subtype))
			return (BfMapCondition){.matches_all = true};
	}

	if (!(key->sk_flags & SK_SEARCHARRAY))
	{
		AddOperand(&condition, column, key->sk_strategy, key->sk_argument);
		return condition;
	}
	count = BfMapUnpackArray(key->sk_argument, &operands, &nulls);
	for (int i = 0; i < count; i++)
		if (!nulls[i])
			AddOperand(&condition, column, key->sk_strategy, operands[i]);
	return condition;
}
