/*
 * meta.h
 *	  A shared filter's pages: the metapage, and the header of each segment's.
 */
#ifndef BF_SHARED_META_H
#define BF_SHARED_META_H

#include "page/page.h"

#include "shared/options.h"

/* On disk, version 1.  What is unused is zero. */
typedef struct BfSharedMeta
{
	BfMetaHeader header;
	uint64 last_stamp;
	uint64 rotations;
	int64 full_at; /* the capacity at which the newest generation was found full, or 0 */
	BlockNumber prepared_pages; /* those before it are initialised */
	uint32 missing;             /* segments that a restore has yet to bring */
	BfLayout layout;
} BfSharedMeta;

/* The owner words of a bit page.  With a stamp below its layer's, the segment is empty. */
enum BfOwnerWord
{
	BF_STAMP,
	BF_KEYS,
	BF_RENEWED
};

extern const BfMetaFormat bf_shared_meta_format;

/* An open filter. */
typedef struct BfShared
{
	Relation relation;
	BfSharedOptions options;
} BfShared;

/* A relation without a metapage is an empty filter. */
extern bool BfHasMetaPage(Relation relation);

/* NULL if there is none.  It lives only as long as BfReadMetaPage() says. */
extern const BfSharedMeta *BfReadSharedMeta(Relation relation);

/* The same, but an error if the filter is partly restored or does not match its options. */
extern const BfSharedMeta *BfReadUsableMeta(const BfShared *filter);

/*
 * Keeps others from changing the metapage, and returns a copy to change: that of an
 * empty filter if there was none.  An error releases the lock.
 */
extern BfSharedMeta *BfBeginMetaChange(Relation relation);
extern void BfWriteSharedMeta(Relation relation, const BfSharedMeta *meta);
extern void BfEndMetaChange(Relation relation, BfSharedMeta *meta);

/* Initialises the pages up to "end", and records the progress. */
extern void BfPrepareSharedPages(Relation relation, BfSharedMeta *meta, BlockNumber end);

/*
 * While someone holds this, no page of a forgotten layer is used again.  It does not
 * reach from a standby to the primary.
 */
extern void BfHoldPages(Relation relation);
extern void BfReleasePages(Relation relation);
extern bool BfPagesAreHeld(Relation relation);

/* Makes the current transaction's commit wait for WAL up to here, as if it had written that. */
extern void BfAwaitAtCommit(Relation relation, XLogRecPtr lsn);
extern void BfInitCommit(void);

#endif
