/*
 * cache.h
 *	  Keeps, for one transaction and within work_mem, values that are costly to get again.
 */
#ifndef BF_CACHE_H
#define BF_CACHE_H

#include "compat.h"

#include "lib/ilist.h"

/* An entry's key is the bytes of its parts, one after another. */
typedef struct BfKeyPart
{
	const void *data;
	size_t length;
} BfKeyPart;

/* What has been spent for want of a value, and since when by the cache's clock. */
typedef struct BfRent
{
	uint64 paid;
	uint64 since;
} BfRent;

typedef struct BfKeptValue BfKeptValue;

/* A value that the transaction has met.  It may or may not be kept. */
typedef struct BfCacheEntry
{
	dlist_node link;
	dlist_node kept_link;
	BfKeptValue *kept;
	uint64 last_used;
	uint64 queued_at;
	BfRent rent;
	void *note; /* the caller's */
	uint32 digest;
	uint32 key_length;
	char key[FLEXIBLE_ARRAY_MEMBER];
} BfCacheEntry;

/* A place in a plan that asks for values, and the entry that it last got.  Starts as zeros. */
typedef struct BfCacheSite
{
	BfCacheEntry *entry;
	uint64 generation;
	BfRent rent; /* since it last got another entry */
} BfCacheSite;

extern uint64 bf_cache_clock;
extern uint64 bf_cache_generation; /* changes whenever an entry is freed */

/* Both make the entry the site's.  It is good until an entry is added. */
extern BfCacheEntry *BfFindEntry(BfCacheSite *site, const BfKeyPart *parts, int count);
extern BfCacheEntry *BfAddEntry(BfCacheSite *site, const BfKeyPart *parts, int count,
								const void *note, size_t note_length);

/* A longer key would crowd out too much. */
extern size_t BfLongestCacheKey(void);

/*
 * Should the site's entry be kept now, at this price and size?  If so, there is
 * room for it.  "due" is rent that the caller would otherwise pay at once.
 */
extern bool BfShouldKeep(BfCacheSite *site, uint64 due, uint64 price, size_t size);

/*
 * Memory for a value, in which offset "aligned" begins a cache line.  Fill it, and
 * then give it to its entry.  An error in between does no harm.
 */
extern char *BfStartKeeping(size_t size, size_t aligned);
extern void BfFinishKeeping(BfCacheEntry *entry);

/* The kept bytes, which now last as long as the current memory context. */
extern const void *BfBorrowKept(BfCacheEntry *entry);

static inline void
BfPayRent(BfCacheSite *site, uint64 rent)
{
	site->rent.paid += rent;
	site->entry->rent.paid += rent;
}

/* The site's entry if it is still there, else NULL.  A caller that uses it sets "last_used". */
static inline BfCacheEntry *
BfSiteEntry(const BfCacheSite *site)
{
	return site->generation == bf_cache_generation ? site->entry : NULL;
}

#endif
