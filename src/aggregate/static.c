/*
 * static.c
 *	  Builds a static filter from a list of hashes, without holding them all in memory.
 */
#include "aggregate/hash_list.h"

#include "miscadmin.h"

#include "core/ribbon.h"
#include "value/value.h"

/* Positions are among all the hashes, in the order of their shards. */
typedef struct StaticBuild
{
	BfFilter *filter;
	uint32 shards;
	uint32 *shard_keys; /* how many each has */
	uint64 *next;       /* the position of each one's next hash */
	void *scratch;

	uint32 shard;      /* the first that is not solved */
	uint64 start;      /* its position */
	uint64_t *waiting; /* the hashes that have come, from there on */
	size_t waiting_count;
} StaticBuild;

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

/* A BfHashVisitor, for the first pass. */
static void
CountByShard(void *argument, const uint64 *hashes, size_t count)
{
	const StaticBuild *build = argument;

	for (size_t i = 0; i < count; i++)
		build->shard_keys[BfShardOf(hashes[i], build->shards)]++;
}

/*
 * A BfHashVisitor, for the second pass.  Shards are in the order of their hashes, and so are the
 * calls.  Hence these hashes complete some shards, and leave at most one unfinished.
 */
static void
SolveShards(void *argument, const uint64 *hashes, size_t count)
{
	StaticBuild *build = argument;
	size_t solved = 0;

	build->waiting_count += count;
	build->waiting = repalloc(build->waiting, (build->waiting_count + 1) * sizeof(uint64_t));
	for (size_t i = 0; i < count; i++)
		build->waiting[build->next[BfShardOf(hashes[i], build->shards)]++ - build->start] =
			hashes[i];

	for (; build->shard < build->shards; build->shard++)
	{
		size_t keys = build->shard_keys[build->shard];

		if (solved + keys > build->waiting_count)
			break;
		CHECK_FOR_INTERRUPTS();
		if (!BfSolveShard(build->filter, build->shard, build->waiting + solved, keys,
						  build->scratch))
			ReportAlikeHashes();
		solved += keys;
	}
	build->start += solved;
	build->waiting_count -= solved;
	memmove(build->waiting, build->waiting + solved, build->waiting_count * sizeof(uint64_t));
}

void
BfBuildStatic(BfFilter *filter, BfHashList *list, uint64 distinct, double fpr)
{
	StaticBuild build = {.filter = filter, .shards = BfShards(distinct)};
	size_t scratch_bytes;
	BfStaticPlan plan;

	build.shard_keys = palloc0(build.shards * sizeof(uint32));
	BfVisitDistinct(list, CountByShard, &build);
	plan = BfPlanStatic(filter, build.shard_keys, distinct, fpr, &scratch_bytes);
	if (plan == BF_STATIC_CROWDED)
		ReportAlikeHashes();
	if (plan == BF_STATIC_TOO_LARGE)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a static filter of %llu keys at fpr %g would be larger than 480 MiB",
					   (unsigned long long) distinct, fpr),
				errhint("Raise fpr, or split the keys among several filters."));

	BfAllocate(filter);
	build.scratch = palloc(scratch_bytes);
	build.waiting = palloc(sizeof(uint64_t));
	build.next = palloc0(build.shards * sizeof(uint64));
	for (uint32 shard = 1; shard < build.shards; shard++)
		build.next[shard] = build.next[shard - 1] + build.shard_keys[shard - 1];
	BfVisitDistinct(list, SolveShards, &build);
	Assert(build.shard == build.shards);
	pfree(build.waiting);
	pfree(build.scratch);
}
