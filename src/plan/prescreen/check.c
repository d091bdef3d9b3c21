/*
 * check.c
 *	  Asks a node's filters whether its scan can find anything.
 */
#include "plan/prescreen/prescreen.h"

#include "miscadmin.h"
#include "utils/array.h"

#include "catalog/catalog.h"

typedef struct Check
{
	List *description;
	int columns;
	BfVerdict verdict;
	BfIndexProbe *probe; /* NULL until the filter is first asked */
} Check;

struct BfChecks
{
	BfValues *values;
	ExprContext *context;
	int count;
	Check items[FLEXIBLE_ARRAY_MEMBER];
};

/* Takes the node's custom_private, and the values of its custom_exprs.  Opens no index yet. */
BfChecks *
BfBeginChecks(List *descriptions, BfValues *values, ExprContext *context)
{
	BfChecks *checks =
		palloc(offsetof(BfChecks, items) + list_length(descriptions) * sizeof(Check));
	ListCell *cell;

	checks->values = values;
	checks->context = context;
	checks->count = list_length(descriptions);
	foreach (cell, descriptions)
		checks->items[foreach_current_index(cell)] = (Check){
			.description = lfirst(cell), .columns = list_nth_int(lfirst(cell), BF_CHECK_COLUMNS)};
	return checks;
}

static int
ItemOf(const Check *check, int item)
{
	return list_nth_int(check->description, item);
}

/* Opens the filter, for the rest of the execution. */
static void
BeginProbe(Check *check, const EState *estate)
{
	MemoryContext caller = MemoryContextSwitchTo(estate->es_query_cxt);
	BfSource sources[INDEX_MAX_KEYS];

	for (int i = 0; i < check->columns; i++)
		sources[i] = ItemOf(check, BF_CHECK_SOURCE(i));
	check->probe = BfBeginIndexProbe((Oid) ItemOf(check, BF_CHECK_INDEX), estate->es_snapshot,
									 sources, check->columns);
	MemoryContextSwitchTo(caller);
}

/* Running an InitPlan that the scan might never need could raise its error. */
static bool
NeedsInitPlan(const Check *check, const ExprContext *context)
{
	for (int i = BF_CHECK_PARAMETERS(check->columns); i < list_length(check->description); i++)
		if (context->ecxt_param_exec_vals[ItemOf(check, i)].execPlan != NULL)
			return true;
	return false;
}

/* For "= ANY": absent only if every element is.  key[column] comes in as the array. */
static BfVerdict
AskAboutEach(BfIndexProbe *probe, Datum *key, int column, int most_keys)
{
	ArrayType *array = DatumGetArrayTypeP(key[column]);
	ArrayIterator elements;
	bool is_null;

	if (ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array)) > most_keys)
		return BF_NOT_ASKED;
	elements = array_create_iterator(array, 0, NULL);
	while (array_iterate(elements, &key[column], &is_null))
	{
		CHECK_FOR_INTERRUPTS();
		if (!is_null && BfProbeIndex(probe, key))
			return BF_MAYBE;
	}
	return BF_ABSENT;
}

/*
 * The verdict of one filter.  A long array is always worth probing once, but not for each
 * rescan.
 */
static BfVerdict
Ask(const BfChecks *checks, Check *check)
{
	const bool is_first = check->probe == NULL;
	const int array_column = ItemOf(check, BF_CHECK_ARRAY_COLUMN);
	Datum key[INDEX_MAX_KEYS];

	if (NeedsInitPlan(check, checks->context))
		return BF_NOT_ASKED;
	if (is_first)
		BeginProbe(check, checks->context->ecxt_estate);
	if (check->probe->unusable)
		return BF_NOT_ASKED;

	for (int i = 0; i < check->columns; i++)
	{
		bool is_null;

		/* Nothing equals NULL. */
		key[i] = BfValueAt(checks->values, ItemOf(check, BF_CHECK_VALUE(i)), &is_null);
		if (is_null)
			return BF_ABSENT;
	}
	if (array_column >= 0)
		return AskAboutEach(check->probe, key, array_column,
							is_first ? INT_MAX : ItemOf(check, BF_CHECK_MOST_KEYS));
	return BfProbeIndex(check->probe, key) ? BF_MAYBE : BF_ABSENT;
}

/*
 * Asks the filters that have no verdict yet, until one says absent.  Leaves garbage in the
 * context's per-tuple memory.
 */
BfVerdict
BfRunChecks(BfChecks *checks, BfOccasion occasion)
{
	MemoryContext caller = MemoryContextSwitchTo(checks->context->ecxt_per_tuple_memory);
	BfVerdict verdict = BF_NOT_ASKED;

	for (int i = 0; i < checks->count && verdict != BF_ABSENT; i++)
	{
		Check *check = &checks->items[i];

		if (check->verdict == BF_NOT_ASKED &&
			(occasion == BF_BEFORE_SCAN || ItemOf(check, BF_CHECK_TIMING) == BF_VALUES_EARLY))
		{
			check->verdict = Ask(checks, check);
			if (check->verdict != BF_NOT_ASKED && occasion != BF_FOR_FORECAST)
				BfCountProbe(check->probe->index, check->verdict == BF_ABSENT);
		}
		verdict = Max(verdict, check->verdict);
	}
	MemoryContextSwitchTo(caller);
	return verdict;
}

static bool
ValuesHaveChanged(const Check *check, const Bitmapset *changed)
{
	if (ItemOf(check, BF_CHECK_TIMING) == BF_VALUES_BY_OUTER_ROW)
		return true;
	for (int i = BF_CHECK_PARAMETERS(check->columns); i < list_length(check->description); i++)
		if (bms_is_member(ItemOf(check, i), changed))
			return true;
	return false;
}

/* For a rescan.  A verdict stands until a parameter of its values is in "changed". */
void
BfForgetVerdicts(BfChecks *checks, const Bitmapset *changed)
{
	for (int i = 0; i < checks->count; i++)
		if (ValuesHaveChanged(&checks->items[i], changed))
			checks->items[i].verdict = BF_NOT_ASKED;
}

void
BfEndChecks(BfChecks *checks)
{
	for (int i = 0; i < checks->count; i++)
		if (checks->items[i].probe)
			BfEndIndexProbe(checks->items[i].probe);
}
