/*
 * parameters.c
 *	  Checks the capacity, rate and kind that a user gives, and plans a filter from them.
 */
#include "value/value.h"

#include "parser/scansup.h"
#include "utils/builtins.h"

#include "catalog/catalog.h"

const BfKind *
BfParseKind(const text *name)
{
	const char *start = VARDATA_ANY(name);
	size_t length = VARSIZE_ANY_EXHDR(name);

	for (; length > 0 && scanner_isspace(*start); length--)
		start++;
	while (length > 0 && scanner_isspace(start[length - 1]))
		length--;

	for (int id = bf_shapeless.id + 1; id < BF_KIND_COUNT; id++)
		if (strlen(bf_kinds[id]->name) == length &&
			pg_strncasecmp(start, bf_kinds[id]->name, length) == 0)
			return bf_kinds[id];

	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("unknown kind of bloom filter: \"%s\"", text_to_cstring(name)),
			errhint("The kinds are blocked, classic, counting, scalable, static and parquet."));
}

void
BfCheckRange(const char *argument, int64 value, int64 least, int64 greatest)
{
	if (value < least || value > greatest)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("%s must be between %lld and %lld, not %lld", argument, (long long) least,
					   (long long) greatest, (long long) value));
}

/* On failure it works out the largest capacity, for the message. */
static void
PlanOrReport(BfPlanner planner, BfFilter *filter, const BfKind *kind, int64 capacity, double fpr)
{
	BfCheckRate(fpr);
	if (capacity >= 1 && planner(filter, kind, capacity, fpr))
		return;
	ereport(
		ERROR,
		errcode(capacity < 1 ? ERRCODE_INVALID_PARAMETER_VALUE : ERRCODE_PROGRAM_LIMIT_EXCEEDED),
		errmsg("capacity must be between 1 and %llu for a %s filter at fpr %g, not %lld",
			   (unsigned long long) BfMaxCapacity(planner, kind, fpr), kind->name, fpr,
			   (long long) capacity),
		capacity < 1 ? errhint("Give the number of distinct keys that you expect.")
					 : errhint("A %s. Raise fpr, split the keys among several filters, or use a "
							   "bloomfilter index.",
							   kind == &bf_parquet ? "parquet filter is built with at most 128 MiB"
												   : "value holds at most 480 MiB"));
}

void
BfPlanChecked(BfFilter *filter, const BfKind *kind, int64 capacity, double fpr)
{
	PlanOrReport(BfPlanFilter, filter, kind, capacity, fpr);
}

void
BfPlanAnySize(BfFilter *filter, const BfKind *kind, int64 capacity, double fpr)
{
	PlanOrReport(BfPlanUnlimited, filter, kind, capacity, fpr);
}
