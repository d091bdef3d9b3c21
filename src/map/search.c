/*
 * search.c
 *	  Finds the heap pages of one segment that may meet some conditions.
 *
 * Each key is looked for only among the pages that the keys before it have left.  A crowded key
 * takes many index pages to read in full, so the caller can have those skipped at first.
 */
#include "map/query.h"

#include "miscadmin.h"

/* A buffer lock holds off interrupts, and inserts into its page. */
#define MOST_KEYS_PER_LOCK 64

#define MOST_PREFETCHED_KEYS 16

#define ST_SORT SortKeys
#define ST_ELEMENT_TYPE BfMapKey
#define ST_COMPARE(a, b) ((*(a) > *(b)) - (*(a) < *(b)))
#define ST_CHECK_FOR_INTERRUPTS
#define ST_SCOPE static
#define ST_DEFINE
#include "lib/sort_template.h"

/* The look-up of some keys in one layer. */
typedef struct Walk
{
	BfMapSearch *search;
	const BfIndexLayer *layer;
	const BfMapOffsets *among;
	BfMapOffsets *found;

	Buffer buffer; /* share-locked, or invalid */
	BlockNumber nth;
	int keys_under_lock;
} Walk;

void
BfMapSortAlternatives(BfMapCondition *condition)
{
	BfMapKeyList *list = &condition->list;

	if (condition->terms < 2 || condition->terms < list->count)
		return;
	SortKeys(list->keys, list->count);
	list->count = 1;
	for (size_t i = 1; i < condition->terms; i++)
		if (list->keys[i] != list->keys[list->count - 1])
			list->keys[list->count++] = list->keys[i];
	condition->terms = list->count;
}

static void
Unlock(Walk *walk)
{
	if (BufferIsValid(walk->buffer))
		UnlockReleaseBuffer(walk->buffer);
	walk->buffer = InvalidBuffer;
}

/*
 * Locks the key's page, if that is current.  Locking a page includes counting its bits, so it
 * stays locked in case the next key has the same one.
 */
static BfPageState
LockPageOf(Walk *walk, BfMapKey key)
{
	BlockNumber nth = BfMapPageOf(key, walk->layer->run.pages);

	if (BufferIsValid(walk->buffer) && nth == walk->nth &&
		++walk->keys_under_lock < MOST_KEYS_PER_LOCK)
		return BF_PAGE_CURRENT;
	Unlock(walk);
	CHECK_FOR_INTERRUPTS();
	walk->nth = nth;
	walk->keys_under_lock = 0;
	walk->search->pages_read++;
	return BfMapLockToRead(walk->search->index, walk->layer, nth, NULL, ERROR, &walk->buffer);
}

/* Lets every candidate in these words pass, for want of knowing better. */
static bool
PassAll(const Walk *walk, uint32 first, uint32 end)
{
	for (uint32 i = first; i < end; i++)
		walk->found->words[i] |= walk->among->words[i];
	return true;
}

/* Looks in the window that begins at "start", and in those within it.  True if it finds a page. */
static bool
VisitWindow(Walk *walk, BfMapKey key, int level, uint32 start)
{
	BfMapSearch *search = walk->search;
	const uint32 hashes = walk->layer->hashes;
	uint32 first = Max(start / 64, search->first_word);
	uint32 end = Min((start + BfMapWindow(level)) / 64, search->end_word);
	BfMapKey window_key;
	BfMapPattern pattern;
	BfPageState state;
	Page page;
	bool crowded;
	bool any;

	while (first < end && walk->among->words[first] == 0)
		first++;
	while (first < end && walk->among->words[end - 1] == 0)
		end--;
	if (first >= end)
		return false;

	window_key = BfMapWindowKey(key, level, start);
	state = LockPageOf(walk, window_key);
	if (state == BF_PAGE_EMPTY)
		return false;
	if (state == BF_PAGE_REUSED)
	{
		search->stale = true;
		return PassAll(walk, first, end);
	}
	page = BufferGetPage(walk->buffer);
	crowded = level < BF_MAP_LAST_LEVEL && BfMapHasMarker(page, window_key, hashes);
	if (crowded && search->skip_crowded)
	{
		search->skipped = true;
		return PassAll(walk, first, end);
	}

	BfMapInitPattern(&pattern, window_key, hashes);
	any = BfMapFind(page, &pattern, 64 * first, 64 * end, walk->among, walk->found) > 0;
	for (uint32 inner = start; crowded && inner < 64 * end; inner += BfMapWindow(level + 1))
		any |= VisitWindow(walk, key, level + 1, inner);
	return any;
}

/* Adds to "found" those of "among" that may have any of the keys.  True if there is one. */
static bool
FindAnyKey(BfMapSearch *search, const BfMapKey *keys, size_t count, const BfMapOffsets *among,
		   BfMapOffsets *found)
{
	bool any = false;

	for (uint32 layer = 0; layer < search->chain.count; layer++)
	{
		Walk walk = {search, &search->chain.layers[layer], among, found, InvalidBuffer};

		for (size_t i = 0; i < count; i++)
			any |= VisitWindow(&walk, keys[i] & ~BF_MAP_OFFSET_MASK, 0, 0);
		Unlock(&walk);
	}
	return any;
}

static size_t
BytesInRange(const BfMapSearch *search)
{
	return (search->end_word - search->first_word) * sizeof(uint64);
}

static BfMapOffsets *
Cleared(const BfMapSearch *search, BfMapOffsets *offsets)
{
	memset(offsets->words + search->first_word, 0, BytesInRange(search));
	return offsets;
}

/* Adds to "matches" the candidates that may have all the keys of some term. */
static bool
FindTerms(BfMapSearch *search, const BfMapKeyList *list, const BfMapOffsets *candidates,
		  BfMapOffsets *matches)
{
	BfMapOffsets partial[2]; /* the pages with a term's keys so far, by turns */
	const BfMapOffsets *among = candidates;
	bool any = false;

	for (size_t i = 0; i < list->count; i++)
	{
		const BfMapKey *key = &list->keys[i];

		if (*key & BF_MAP_ENDS_TERM)
		{
			any |= among != NULL && FindAnyKey(search, key, 1, among, matches);
			among = candidates;
		}
		else if (among != NULL)
		{
			BfMapOffsets *left = Cleared(search, &partial[i % 2]);

			among = FindAnyKey(search, key, 1, among, left) ? left : NULL;
		}
	}
	return any;
}

bool
BfMapNarrow(BfMapSearch *search, BfMapOffsets *candidates)
{
	search->skipped = search->stale = false;
	search->pages_read = 0;
	for (int i = 0; i < search->condition_count; i++)
	{
		const BfMapCondition *condition = &search->conditions[i];
		const BfMapKeyList *list = &condition->list;
		BfMapOffsets matches;
		bool any;

		if (condition->matches_all)
			continue;
		Cleared(search, &matches);
		if (condition->terms == list->count)
			any = FindAnyKey(search, list->keys, list->count, candidates, &matches);
		else
			any = FindTerms(search, list, candidates, &matches);
		if (!any)
			return false;
		memcpy(candidates->words + search->first_word, matches.words + search->first_word,
			   BytesInRange(search));
	}
	return true;
}

void
BfMapPrefetchChain(const BfMapSearch *search, BfChain chain)
{
	for (int i = 0; i < search->condition_count; i++)
	{
		const BfMapKeyList *list = &search->conditions[i].list;

		for (size_t k = 0; k < Min(list->count, MOST_PREFETCHED_KEYS); k++)
			for (const BfIndexLayer *layer = chain.layers; layer < chain.layers + chain.count;
				 layer++)
				PrefetchBuffer(search->index, MAIN_FORKNUM,
							   layer->run.first_page +
								   BfMapPageOf(list->keys[k], layer->run.pages));
	}
}
