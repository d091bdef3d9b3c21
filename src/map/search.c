/*
 * search.c
 *	  Finds the heap pages of one segment that may match some conditions.
 *
 * A crowded key takes many index pages to read in full.  So a first round lets such
 * keys match everything, and a second reads only their windows that the other keys
 * have left candidates in.
 */
#include "map/search.h"

#include "miscadmin.h"

typedef struct Search
{
	Relation index;
	BfMapChain chain;
	uint32 words; /* in use in each set of offsets */
	bool skip_crowded;
	bool skipped;
} Search;

/* One key in one layer. */
typedef struct Walk
{
	Search *search;
	const BfMapLayer *layer;
	BfMapKey key;
	const BfMapOffsets *among;
	BfMapOffsets *found;
} Walk;

static void
Clear(const Search *search, BfMapOffsets *offsets)
{
	memset(offsets->words, 0, search->words * sizeof(uint64));
}

/* Returns whether it found any offset. */
static bool
VisitWindow(const Walk *walk, int level, uint32 start)
{
	Search *search = walk->search;
	const BfMapLayer *layer = walk->layer;
	uint32 first = start / 64;
	uint32 end = Min((start + BfMapWindow(level)) / 64, search->words);
	BfMapKey key = BfMapWindowKey(walk->key, level, start);
	BfMapPattern pattern;
	Buffer buffer;
	bool any;
	bool crowded;

	while (first < end && walk->among->words[first] == 0)
		first++;
	while (first < end && walk->among->words[end - 1] == 0)
		end--;
	if (first >= end)
		return false;

	CHECK_FOR_INTERRUPTS();
	BfMapInitPattern(&pattern, key, layer->hashes);
	buffer = BfMapLockToRead(search->index, layer->first_page + BfMapPageOf(key, layer->pages),
							 NULL, ERROR);
	any = BfMapFind(BufferGetPage(buffer), &pattern, 64 * first, 64 * end, walk->among,
					walk->found) > 0;
	crowded =
		level < BF_MAP_LAST_LEVEL && BfMapHasMarker(BufferGetPage(buffer), key, layer->hashes);
	UnlockReleaseBuffer(buffer);

	if (!crowded)
		return any;
	if (search->skip_crowded)
	{
		for (uint32 i = first; i < end; i++)
			walk->found->words[i] |= walk->among->words[i];
		search->skipped = true;
		return true;
	}
	for (uint32 inner = start; inner < 64 * end; inner += BfMapWindow(level + 1))
		any |= VisitWindow(walk, level + 1, inner);
	return any;
}

static bool
FindKey(Search *search, BfMapKey key, const BfMapOffsets *among, BfMapOffsets *found)
{
	bool any = false;

	for (uint32 i = 0; i < search->chain.count; i++)
		any |= VisitWindow(
			&(Walk){search, &search->chain.layers[i], key & ~BF_MAP_OFFSET_MASK, among, found}, 0,
			0);
	return any;
}

/* Keeps the candidates that may match.  Returns false if none is left. */
static bool
Narrow(Search *search, const BfMapCondition *condition, BfMapOffsets *candidates)
{
	BfMapOffsets matches;
	BfMapOffsets partial[2]; /* the pages with a term's keys so far, by turns */
	const BfMapOffsets *among = candidates;
	bool any = false;

	Clear(search, &matches);
	for (size_t i = 0; i < condition->list.count; i++)
	{
		BfMapKey key = condition->list.keys[i];

		if (key & BF_MAP_ENDS_TERM)
		{
			any |= among != NULL && FindKey(search, key, among, &matches);
			among = candidates;
		}
		else if (among != NULL)
		{
			Clear(search, &partial[i % 2]);
			among = FindKey(search, key, among, &partial[i % 2]) ? &partial[i % 2] : NULL;
		}
	}
	memcpy(candidates->words, matches.words, search->words * sizeof(uint64));
	return any;
}

bool
BfMapSearch(Relation index, BfMapChain chain, uint32 pages, const BfMapCondition *conditions,
			int count, BfMapOffsets *result)
{
	Search search = {.index = index, .chain = chain, .words = (pages + 63) / 64};

	memset(result->words, 0xFF, search.words * sizeof(uint64));
	if (pages % 64 != 0)
		result->words[pages / 64] >>= 64 - pages % 64;

	/* With a single list of alternatives, no key can spare another any work. */
	search.skip_crowded =
		count > 1 || (count == 1 && conditions[0].terms < conditions[0].list.count);
	for (;;)
	{
		for (int i = 0; i < count; i++)
			if (!conditions[i].matches_all && !Narrow(&search, &conditions[i], result))
				return false;
		if (!search.skipped)
			return true;
		search.skip_crowded = search.skipped = false;
	}
}
