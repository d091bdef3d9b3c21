/*
 * condition.c
 *	  What each operator means in terms of keys.
 */
#include "map/query.h"

#include "miscadmin.h"
#include "utils/array.h"
#include "utils/typcache.h"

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

/* Adds a term of one of the keys that stand for no value. */
static void
AllowKey(BfMapCondition *condition, const BfMapColumn *column, uint64 hash)
{
	BfMapAddKey(&condition->list, column, hash);
	RequireAny(condition, condition->list.count - 1);
}

static void
AddArrayTerms(BfMapCondition *condition, BfMapColumn *column, int strategy, Datum operand)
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
AddDocumentTerms(BfMapCondition *condition, BfMapColumn *column, int strategy, Datum operand)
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

static BfMapRun
AddPatternTerms(BfMapCondition *condition, BfMapColumn *column, int strategy, Datum operand)
{
	size_t first = condition->list.count;
	BfMapRun run = BfMapAddPattern(&condition->list, column, operand, strategy);

	RequireAll(condition, first);
	AllowKey(condition, column, BF_MAP_LONG_TEXT);
	return run;
}

/* The caller has made room in "operands". */
static void
AddOperand(BfMapCondition *condition, BfMapColumn *column, int strategy, Datum operand)
{
	size_t first = condition->list.count;
	BfMapRun run = {0};

	CHECK_FOR_INTERRUPTS();
	if (condition->matches_all)
		; /* Keys would be of no use, and the column may be unable to hash the operand. */
	else if (column->kind == BF_MAP_ARRAY)
		AddArrayTerms(condition, column, strategy, operand);
	else if (column->kind == BF_MAP_DOCUMENT)
		AddDocumentTerms(condition, column, strategy, operand);
	else if (strategy != BF_MAP_EQUAL)
		run = AddPatternTerms(condition, column, strategy, operand);
	else
	{
		BfMapAddValue(&condition->list, column, operand);
		RequireAll(condition, first);
	}
	condition->operands[condition->operand_count++] =
		(BfMapOperand){.value = operand, .keys_end = condition->list.count, .run = run};
}

/*
 * Makes an operand of each element that is not NULL.  With "as_arrays" that is an array of just
 * the element: "a && '{1,2}'" is "a && '{1}' OR a && '{2}'", and so a row need not be compared
 * with the whole list.
 */
static void
AddEachElement(BfMapCondition *condition, BfMapColumn *column, const ScanKeyData *key,
			   bool as_arrays)
{
	ArrayType *array = DatumGetArrayTypeP(key->sk_argument);
	const TypeCacheEntry *type = lookup_type_cache(ARR_ELEMTYPE(array), 0);
	Datum *elements;
	bool *nulls;
	int count = BfMapUnpackArray(PointerGetDatum(array), &elements, &nulls);

	condition->operands = palloc_extended(count * sizeof(BfMapOperand), MCXT_ALLOC_HUGE);
	for (int i = 0; i < count; i++)
	{
		if (nulls[i])
			continue;
		if (as_arrays)
			elements[i] = PointerGetDatum(construct_array(
				&elements[i], 1, type->type_id, type->typlen, type->typbyval, type->typalign));
		AddOperand(condition, column, key->sk_strategy, elements[i]);
	}
}

BfMapCondition
BfMapConditionOf(BfMapColumn *column, const ScanKeyData *key)
{
	BfMapCondition condition = {0};
	BfMapColumn switched;

	if (key->sk_flags & SK_SEARCHNULL)
		AllowKey(&condition, column, BF_MAP_NULL);
	if (key->sk_flags & (SK_SEARCHNULL | SK_SEARCHNOTNULL))
	{
		condition.matches_all = (key->sk_flags & SK_SEARCHNOTNULL) || !column->files_nulls;
		return condition;
	}

	/* Every operator is strict. */
	if (key->sk_flags & SK_ISNULL)
		return condition;

	condition.matches_all = column->unreliable;
	if (column->kind == BF_MAP_SCALAR && OidIsValid(key->sk_subtype) &&
		key->sk_subtype != column->class_type)
	{
		switched = *column;
		column = &switched;
		if (!BfMapSwitchType(column, key->sk_subtype))
			condition.matches_all = true;
	}

	if (key->sk_flags & SK_SEARCHARRAY)
		AddEachElement(&condition, column, key, false);
	else if (key->sk_strategy == BF_MAP_OVERLAPS || key->sk_strategy == BF_MAP_EXISTS_ANY)
		AddEachElement(&condition, column, key, true);
	else
	{
		condition.operands = palloc(sizeof(BfMapOperand));
		AddOperand(&condition, column, key->sk_strategy, key->sk_argument);
	}
	return condition;
}
