/*
 * hash_list.c
 *	  Collects any number of hashes, and counts the distinct ones, in bounded memory.
 *
 * Hashes are appended to an array.  When that is full it is rid of duplicates.  If it
 * stays more than half full it grows, as long as the aggregate's memory, with that of
 * all its other groups, keeps to get_hash_memory_limit().  Otherwise it is spilled:
 * split into partitions by the hashes' top bits, and written as a piece for each.
 *
 * Equal hashes are in the same partition, so they are counted a partition at a time,
 * with a table that fits the CPU's cache.  A partition is read into a list of its own,
 * which uses the next bits and can spill in turn.
 */
#include "aggregate/hash_list.h"

#include "miscadmin.h"
#include "port/pg_bitutils.h"
#include "utils/memutils.h"

/* The array may always grow to this size, below which a piece would be a few hashes. */
#define SMALL_BYTES ((size_t) 32 << 10)

/* Nor past this size, so that a spill is one write of a length that fits an int. */
#define LARGEST_BYTES ((size_t) 512 << 20)

/* Among up to so many hashes, duplicates are sought without partitioning them first. */
#define CACHED_HASHES 32768

/* While looking for duplicates finds few, it is left out so many times running. */
#define BLIND_SPILLS 7

/* A BfPiece, as words. */
#define LINK_WORDS 2

static size_t
Bytes(const BfHashList *list, size_t count)
{
	return count * list->width * sizeof(uint64);
}

void
BfInitHashList(BfHashList *list, const BfKind *kind, BfSpill *spill, MemoryContext context)
{
	/* In a counting filter, a key that came twice must survive one removal. */
	*list = (BfHashList){.context = context,
						 .spill = spill,
						 .width = kind->wide_hash ? 2 : 1,
						 .copies = kind->remove ? BF_MAX_COUNT : 1,
						 .shift = 64 - BF_PARTITION_BITS};
}

/* It scatters hashes over a table.  Keys cannot be chosen to collide if it is not known. */
static uint64
SecretMultiplier(void)
{
	static uint64 multiplier;

	/* InitProcessGlobals() has seeded random(), and setseed() does not reach it. */
	if (multiplier == 0)
		multiplier = (uint64) random() << 33 ^ (uint64) random() << 2 ^ 1;
	return multiplier;
}

/*
 * Moves hashes to the end of the list's array, leaving out equal ones past list->copies.  They may
 * be further on in that array.  The table has linear probing, and holds positions from 1.
 */
static pg_attribute_always_inline void
KeepDistinctOfWidth(BfHashList *list, const uint64 *from, size_t count, const int width)
{
	const int bits = (int) pg_ceil_log2_64(3 * count);
	const size_t mask = ((size_t) 1 << bits) - 1;
	const uint64 multiplier = SecretMultiplier();
	const int copies = list->copies;
	uint32 *table = palloc_extended((mask + 1) * sizeof(uint32), MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	uint64 *kept = list->words + list->count * width;
	uint32 kept_count = 0;
	size_t distinct = 0;

	for (const uint64 *hash = from; hash < from + count * width; hash += width)
	{
		const uint64 first = hash[0];
		const uint64 last = hash[width - 1];
		size_t slot =
			((width == 1 ? first : first + last * multiplier) * multiplier) >> (64 - bits);
		int equal = 0;

		for (; table[slot] != 0; slot = (slot + 1) & mask)
		{
			const uint64 *other = kept + (size_t) (table[slot] - 1) * width;

			if (other[0] == first && other[width - 1] == last && ++equal == copies)
				break;
		}
		if (equal == copies)
			continue;
		distinct += equal == 0;
		kept[(size_t) kept_count * width] = first;
		kept[(size_t) kept_count * width + width - 1] = last;
		table[slot] = ++kept_count;
	}
	list->count += kept_count;
	list->distinct += distinct;
	pfree(table);
}

static void
KeepDistinct(BfHashList *list, const uint64 *from, size_t count)
{
	CHECK_FOR_INTERRUPTS();
	if (count > 0 && list->width == 1)
		KeepDistinctOfWidth(list, from, count, 1);
	else if (count > 0)
		KeepDistinctOfWidth(list, from, count, 2);
}

static inline size_t
PartitionOf(uint64 first, int shift)
{
	return (first >> shift) % BF_PARTITIONS;
}

/*
 * Returns a copy of the hashes in memory in the order of their partitions, and counts those.
 * After each partition that is not empty it leaves room for a BfPiece.
 */
static pg_attribute_always_inline uint64 *
PartitionOfWidth(const BfHashList *list, size_t *counts, size_t *length, const int width)
{
	const int shift = list->shift;
	const uint64 *end = list->words + list->count * width;
	uint64 *copy = palloc(Bytes(list, list->count) + BF_PARTITIONS * sizeof(BfPiece));
	uint64 *next[BF_PARTITIONS];
	size_t words = 0;

	memset(counts, 0, BF_PARTITIONS * sizeof(size_t));
	for (const uint64 *hash = list->words; hash < end; hash += width)
		counts[PartitionOf(hash[0], shift)]++;
	for (int i = 0; i < BF_PARTITIONS; i++)
	{
		next[i] = copy + words;
		words += counts[i] > 0 ? counts[i] * width + LINK_WORDS : 0;
	}
	*length = words * sizeof(uint64);

	CHECK_FOR_INTERRUPTS();
	for (const uint64 *hash = list->words; hash < end; hash += width)
	{
		uint64 **place = &next[PartitionOf(hash[0], shift)];

		(*place)[0] = hash[0];
		if (width > 1)
			(*place)[1] = hash[1];
		*place += width;
	}
	return copy;
}

static uint64 *
Partition(const BfHashList *list, size_t *counts, size_t *length)
{
	return list->width == 1 ? PartitionOfWidth(list, counts, length, 1)
							: PartitionOfWidth(list, counts, length, 2);
}

/* Removes the duplicates that are in memory, and counts what is left. */
static void
Compact(BfHashList *list)
{
	size_t counts[BF_PARTITIONS];
	size_t count = list->count;
	size_t length;
	uint64 *copy;
	uint64 *from;

	if (list->compact)
		return;
	copy = count > CACHED_HASHES && list->shift >= 0 ? Partition(list, counts, &length) : NULL;
	list->count = list->distinct = 0;
	list->compact = true;
	if (copy == NULL)
	{
		KeepDistinct(list, list->words, count);
		return;
	}
	from = copy;
	for (int i = 0; i < BF_PARTITIONS; i++)
	{
		KeepDistinct(list, from, counts[i]);
		from += counts[i] > 0 ? counts[i] * list->width + LINK_WORDS : 0;
	}
	pfree(copy);
}

/* A new part of the list in this file, with no pieces yet. */
static BfSpilled *
AddSpilled(BfHashList *list, BfSpillFile *file)
{
	MemoryContext caller = MemoryContextSwitchTo(list->context);
	BfSpilled *spilled = palloc0(sizeof(BfSpilled));

	spilled->file = file;
	list->spilled = lappend(list->spilled, spilled);
	MemoryContextSwitchTo(caller);
	return spilled;
}

/* Moves the hashes that are in memory to the file. */
static void
Spill(BfHashList *list)
{
	BfSpillFile *file = BfOwnSpillFile(list->spill);
	size_t counts[BF_PARTITIONS];
	size_t length;
	uint64 *copy = Partition(list, counts, &length);
	size_t at = 0;

	if (list->own == NULL)
	{
		list->own = AddSpilled(list, file);
		BfHoldSpillFile(file, list->context);
	}
	for (int i = 0; i < BF_PARTITIONS; i++)
	{
		if (counts[i] == 0)
			continue;
		memcpy((char *) copy + at + Bytes(list, counts[i]), &list->own->last[i], sizeof(BfPiece));
		list->own->last[i] = (BfPiece){file->end + at, counts[i]};
		at += Bytes(list, counts[i]) + sizeof(BfPiece);
	}
	BfAppendToSpillFile(file, copy, length);
	pfree(copy);
	list->count = 0;
}

/* Could the array have so many hashes?  Partition() takes as much again. */
static bool
MayHold(const BfHashList *list, size_t room)
{
	size_t bytes = Bytes(list, room);

	if (bytes <= SMALL_BYTES || bytes > LARGEST_BYTES)
		return bytes <= SMALL_BYTES;
	return MemoryContextMemAllocated(list->context, true) - Bytes(list, list->room) + 2 * bytes <=
		   get_hash_memory_limit();
}

/* The hashes in memory must still fit. */
static void
Resize(BfHashList *list, size_t room)
{
	list->words = list->words ? repalloc(list->words, Bytes(list, room))
							  : MemoryContextAlloc(list->context, Bytes(list, room));
	list->room = room;
}

/* For a full array. */
static void
MakeRoom(BfHashList *list)
{
	if (list->blind_spills > 0)
	{
		list->blind_spills--;
		Spill(list);
		return;
	}
	Compact(list);
	if (list->count <= list->room / 2)
		return;

	/* Quadrupling compacts a third as many hashes as doubling does. */
	if (MayHold(list, 4 * list->room))
		Resize(list, 4 * list->room);
	else if (MayHold(list, 2 * list->room) || list->shift < 0)
		Resize(list, 2 * list->room);
	else
	{
		list->blind_spills = list->count > list->room / 8 * 7 ? BLIND_SPILLS : 0;
		Spill(list);
	}
}

void
BfAppendHashes(BfHashList *list, const void *words, size_t count)
{
	if (list->room == 0 && count > 0)
		Resize(list, Min(pg_nextpower2_64(count), SMALL_BYTES / Bytes(list, 1)));
	while (count > 0)
	{
		size_t fitting;

		if (list->count == list->room)
			MakeRoom(list);
		fitting = Min(count, list->room - list->count);
		memcpy(list->words + list->count * list->width, words, Bytes(list, fitting));
		list->count += fitting;
		list->compact = false;
		words = (const char *) words + Bytes(list, fitting);
		count -= fitting;
	}
}

void
BfAdoptSpilled(BfHashList *list, const char *path, const void *last_pieces)
{
	BfSpilled *spilled = AddSpilled(list, BfOtherSpillFile(list->spill, path));

	memcpy(spilled->last, last_pieces, sizeof(spilled->last));
}

void
BfFlushHashList(BfHashList *list)
{
	if (list->spilled == NIL || list->words == NULL)
		return;
	if (list->count > 0)
		Spill(list);
	pfree(list->words);
	list->words = NULL;
	list->room = list->blind_spills = 0;
}

/* Visits what a partition has in files, a piece at a time. */
static void
VisitPartition(const BfHashList *list, int partition, BfHashVisitor visit, void *argument)
{
	ListCell *cell;

	foreach (cell, list->spilled)
	{
		const BfSpilled *spilled = lfirst(cell);
		BfPiece piece = spilled->last[partition];

		while (piece.count > 0)
		{
			size_t length = Bytes(list, piece.count);
			uint64 *words = palloc(length + sizeof(BfPiece));

			CHECK_FOR_INTERRUPTS();
			BfReadSpillFile(spilled->file, piece.offset, words, length + sizeof(BfPiece));
			visit(argument, words, piece.count);
			memcpy(&piece, (char *) words + length, sizeof(BfPiece));
			pfree(words);
		}
	}
}

void
BfVisitHashes(BfHashList *list, BfHashVisitor visit, void *argument)
{
	visit(argument, list->words, list->count);
	for (int i = 0; i < BF_PARTITIONS && list->spilled != NIL; i++)
		VisitPartition(list, i, visit, argument);
}

/* A BfHashVisitor. */
static void
AppendPiece(void *list, const uint64 *words, size_t count)
{
	BfAppendHashes(list, words, count);
}

uint64
BfVisitDistinct(BfHashList *list, BfHashVisitor visit,
				void *argument) /* NOLINT(misc-no-recursion) */
{
	BfHashList part = {.spill = list->spill,
					   .width = list->width,
					   .copies = list->copies,
					   .shift = list->shift - BF_PARTITION_BITS};
	uint64 distinct = 0;
	uint64 end;

	if (list->spilled == NIL)
	{
		Compact(list);
		if (visit)
			visit(argument, list->words, list->count);
		return list->distinct;
	}

	BfFlushHashList(list);
	end = list->spill->own ? list->spill->own->end : 0;
	part.context =
		AllocSetContextCreate(list->context, "bloomfilter partition", ALLOCSET_SMALL_SIZES);
	for (int i = 0; i < BF_PARTITIONS; i++)
	{
		VisitPartition(list, i, AppendPiece, &part);
		distinct += BfVisitDistinct(&part, visit, argument);
		part.count = part.distinct = 0;
		if (part.spilled == NIL)
			continue;

		/* What the partition has spilled lies at the end of the file, and is done with. */
		MemoryContextReset(part.context);
		part.own = NULL;
		part.spilled = NIL;
		list->spill->own->end = end;
	}
	MemoryContextDelete(part.context);
	return distinct;
}
