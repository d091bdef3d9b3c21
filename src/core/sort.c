/*
 * sort.c
 *	  Sorts hashes in place.
 *
 * A radix sort from the top bits.  Evenly spread hashes need two or three passes, and no input
 * needs more than sixteen.
 */
#include "core/sort.h"

#include <string.h>

#define MAX_RADIX_BITS 11
#define MAX_BUCKETS (1 << MAX_RADIX_BITS)

/* So few are left to the insertion sort at the end. */
#define SHORT_RUN 16

/* Up to so many are dealt through a copy, which is faster than swapping them. */
#define COPIED 4096

#define PAUSE_EVERY (1 << 20)

typedef struct Sorter
{
	void (*pause)(void);
	size_t next[MAX_BUCKETS]; /* where each bucket's next hash goes */
	uint64_t copy[COPIED];
} Sorter;

typedef struct Digit
{
	int shift;
	size_t mask;
} Digit;

static inline size_t
BucketOf(uint64_t hash, Digit digit)
{
	return (size_t) (hash >> digit.shift) & digit.mask;
}

static void
DealInPlace(Sorter *sorter, uint64_t *hashes, const size_t *ends, Digit digit)
{
	size_t *next = sorter->next;
	size_t left;

	/* Each swap places one hash.  Not following it up keeps the swaps independent of each other. */
	do
	{
		left = 0;
		for (size_t bucket = 0; bucket <= digit.mask; bucket++)
		{
			for (size_t i = next[bucket]; i < ends[bucket]; i++)
			{
				uint64_t hash = hashes[i];
				size_t place = next[BucketOf(hash, digit)]++;

				hashes[i] = hashes[place];
				hashes[place] = hash;
				if (place % PAUSE_EVERY == 0)
					sorter->pause();
			}
			left += ends[bucket] - next[bucket];
		}
	} while (left > 0);
}

/* Orders hashes that differ only in their low "bits", but for short runs. */
static void
Partition(Sorter *sorter, uint64_t *hashes, size_t count, int bits) /* NOLINT(misc-no-recursion) */
{
	int magnitude = 64 - __builtin_clzll(count);
	int width = count <= COPIED ? magnitude : magnitude - 9;
	size_t ends[MAX_BUCKETS];
	uint64_t differences = 0;
	size_t start = 0;
	Digit digit;

	width = width < MAX_RADIX_BITS ? width : MAX_RADIX_BITS;
	width = width < bits ? width : bits;
	digit = (Digit){bits - width, ((size_t) 1 << width) - 1};

	memset(ends, 0, (digit.mask + 1) * sizeof(size_t));
	for (size_t i = 0; i < count; i++)
	{
		ends[BucketOf(hashes[i], digit)]++;
		differences |= hashes[i] ^ hashes[0];
	}
	if (differences == 0)
		return;
	for (size_t bucket = 0; bucket <= digit.mask; bucket++)
	{
		sorter->next[bucket] = start;
		ends[bucket] = start += ends[bucket];
	}

	if (count > COPIED)
		DealInPlace(sorter, hashes, ends, digit);
	else
	{
		sorter->pause();
		memcpy(sorter->copy, hashes, count * sizeof(uint64_t));
		for (size_t i = 0; i < count; i++)
			hashes[sorter->next[BucketOf(sorter->copy[i], digit)]++] = sorter->copy[i];
	}

	start = 0;
	for (size_t bucket = 0; bucket <= digit.mask; start = ends[bucket++])
		if (ends[bucket] - start > SHORT_RUN)
			Partition(sorter, hashes + start, ends[bucket] - start, digit.shift);
}

size_t
BfSortDistinct(uint64_t *hashes, size_t count, void (*pause)(void))
{
	Sorter sorter;
	size_t kept = 0;

	sorter.pause = pause;
	if (count > SHORT_RUN)
		Partition(&sorter, hashes, count, 64);
	for (size_t i = 1; i < count; i++)
	{
		uint64_t hash = hashes[i];
		size_t place = i;

		for (; place > 0 && hashes[place - 1] > hash; place--)
			hashes[place] = hashes[place - 1];
		hashes[place] = hash;
		if (i % PAUSE_EVERY == 0)
			pause();
	}
	for (size_t i = 0; i < count; i++)
		if (kept == 0 || hashes[i] != hashes[kept - 1])
			hashes[kept++] = hashes[i];
	return kept;
}
