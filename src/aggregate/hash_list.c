/*
 * hash_list.c
 *	  The hashes that a static filter will be built from.
 *
 * A plain array, rid of its duplicates whenever it is full.  The builder needs the hashes in
 * order anyway, and unlike a hash table a sort cannot be slowed by keys that were chosen for it.
 */
#include "aggregate/hash_list.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/sort.h"
#include "core/static_build.h"
#include "value/value.h"

/* Quadrupling sorts a third as many hashes as doubling does, and up to here wastes little. */
#define FAST_GROWTH_BELOW (1 << 20)

static void
CheckForInterrupts(void)
{
	CHECK_FOR_INTERRUPTS();
}

void
BfHashListCompact(BfHashList *list)
{
	if (list->distinct < list->count)
		list->distinct = list->count =
			BfSortDistinct(list->hashes, list->count, CheckForInterrupts);
}

static void
MakeRoom(BfHashList *list, size_t more)
{
	size_t room = Max(list->room * (list->room < FAST_GROWTH_BELOW ? 4 : 2), more);

	BfHashListCompact(list);
	if (list->count + more <= list->room / 2)
		return;
	room = Max(room, list->count + more);
	list->hashes = list->hashes ? repalloc_huge(list->hashes, room * sizeof(uint64))
								: palloc(room * sizeof(uint64));
	list->room = room;
}

void
BfHashListAppend(BfHashList *list, const BfHash *hashes, size_t count)
{
	uint64_t *end;

	if (count == 0)
		return;
	if (list->count + count > list->room)
		MakeRoom(list, count);
	end = list->hashes + list->count;
	for (size_t i = 0; i < count; i++)
		end[i] = hashes[i].first;
	list->count += count;
}

static void
ReportAlikeHashes(void)
{
	ereport(
		ERROR, errcode(ERRCODE_DATA_EXCEPTION),
		errmsg("cannot build a static filter from these keys"),
		errdetail(
			"Their hashes are more alike than chance allows, as if the keys were chosen for it."),
		errhint("Build the filter with kind blocked and a capacity."));
}

void
BfBuildStatic(BfFilter *filter, const BfHashList *list, double fpr)
{
	size_t scratch_bytes;
	BfStaticPlan plan = BfPlanStatic(filter, list->hashes, list->count, fpr, &scratch_bytes);
	void *scratch;

	if (plan == BF_STATIC_CROWDED)
		ReportAlikeHashes();
	if (plan == BF_STATIC_TOO_LARGE)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a static filter of %zu keys at fpr %g would be larger than 480 MiB",
					   list->count, fpr),
				errhint("Raise fpr, or split the keys among several filters."));
	BfAllocate(filter);
	scratch = palloc(scratch_bytes);
	if (!BfSolveStatic(filter, list->hashes, scratch, CheckForInterrupts))
		ReportAlikeHashes();
	pfree(scratch);
}
