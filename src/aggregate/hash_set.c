/*
 * hash_set.c
 *	  The distinct hashes that a self-sizing aggregate has seen, and how often.
 *
 * Linear probing, with a hash's top bits as its home slot.  Unlike simplehash.h
 * this takes 9 bytes a slot and not 16, can prefetch a batch, and keeps hashes
 * nearly in order: both doubling the table and filling the filter from it then
 * run through memory sequentially.
 */
#include "aggregate/hash_set.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"

#include "value/value.h"

#define PREFETCH_DISTANCE 16

/* Quadrupling moves a third as many hashes as doubling does, and up to here wastes little. */
#define FAST_GROWTH_BELOW (1 << 20)

static inline void
Insert(BfHashSet *set, BfHash hash, uint8 times)
{
	size_t slot = hash.first >> set->shift;

	for (; set->counts[slot] != 0; slot = (slot + 1) & (set->slots - 1))
	{
		if (set->firsts[slot] == hash.first && (!set->wide || set->seconds[slot] == hash.second))
		{
			set->counts[slot] = Min(set->counts[slot] + times, BF_MAX_COUNT);
			return;
		}
	}
	set->counts[slot] = times;
	set->firsts[slot] = hash.first;
	if (set->wide)
		set->seconds[slot] = hash.second;
	set->distinct++;
}

static void
InsertBatch(BfHashSet *set, const BfHash *hashes, const uint8 *times, size_t count)
{
	/* A local copy stays in registers; stores to the counts could alias the original. */
	BfHashSet local = *set;

	for (size_t i = 0; i < count; i++)
	{
		if (i + PREFETCH_DISTANCE < count)
		{
			size_t slot = hashes[i + PREFETCH_DISTANCE].first >> local.shift;

			__builtin_prefetch(&local.counts[slot]);
			__builtin_prefetch(&local.firsts[slot]);
			if (local.wide)
				__builtin_prefetch(&local.seconds[slot]);
		}
		Insert(&local, hashes[i], times ? times[i] : 1);
	}
	set->distinct = local.distinct;
}

void
BfHashSetReserve(BfHashSet *set, size_t more)
{
	size_t needed = (set->distinct + more) * 4 / 3 + 2;
	BfHashSet larger = {.wide = set->wide};
	BfHash hashes[BF_BATCH];
	uint8 times[BF_BATCH];
	size_t position = 0;
	size_t count;
	size_t bytes;

	if (needed <= set->slots)
		return;
	if (set->slots < FAST_GROWTH_BELOW)
		needed = Max(needed, set->slots * 4);

	larger.shift = 64 - (int) pg_ceil_log2_64(needed);
	larger.slots = pg_nextpower2_64(needed);
	bytes = larger.slots * (sizeof(uint64) * (set->wide ? 2 : 1) + 1);
	larger.firsts = palloc_extended(bytes, MCXT_ALLOC_HUGE);
	BfAdviseHugePages(larger.firsts, bytes);
	larger.seconds = larger.firsts + larger.slots;
	larger.counts = (uint8 *) (set->wide ? larger.seconds + larger.slots : larger.seconds);
	memset(larger.counts, 0, larger.slots);

	while ((count = BfHashSetNext(set, &position, hashes, times)) > 0)
		InsertBatch(&larger, hashes, times, count);
	if (set->firsts)
		pfree(set->firsts);
	*set = larger;
}

void
BfHashSetInsert(BfHashSet *set, const BfHash *hashes, const uint8 *times, size_t count)
{
	BfHashSetReserve(set, count);
	InsertBatch(set, hashes, times, count);
}

size_t
BfHashSetNext(const BfHashSet *set, size_t *position, BfHash *hashes, uint8 *times)
{
	const BfHashSet local = *set;
	size_t count = 0;
	size_t slot;

	CHECK_FOR_INTERRUPTS();

	/* Empty slots are copied too and then overwritten, as a branch on them is a coin toss. */
	for (slot = *position; slot < local.slots && count < BF_BATCH; slot++)
	{
		hashes[count] = (BfHash){local.firsts[slot], local.wide ? local.seconds[slot] : 0};
		times[count] = local.counts[slot];
		count += local.counts[slot] != 0;
	}
	*position = slot;
	return count;
}
