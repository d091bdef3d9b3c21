/*
 * index.h
 *	  What the live filter and bloommap share: a directory of layers, which grows, is built
 *	  and is renewed in the same way for both.  See the README.
 */
#ifndef BF_PAGE_INDEX_H
#define BF_PAGE_INDEX_H

#include "page/page.h"

#include "access/tableam.h"
#include "access/transam.h"
#include "access/xact.h"
#include "storage/buffile.h"
#include "utils/snapshot.h"

/* On disk.  A run of bit pages with entries of one segment.  What is unused is zero. */
typedef struct BfIndexLayer
{
	BfRun run;       /* its stamp is 0 if version 1 of the metapage listed it */
	uint64 capacity; /* in keys; only in a live filter */
	uint32 segment;
	uint32 table_pages; /* of the segment, before this layer took entries; 0 if it was built */
	uint32 full_at;     /* set bits in a page that call for the next layer */
	uint8 share;        /* which part of the index's false-positive rate it has */
	uint8 hashes;
	uint8 block_shift;  /* only in a live filter */
	uint8 closed;       /* a renewal is to replace it, so writers must pass it by */
	uint8 sample_shift; /* changes are watched on one table page in 2^n */
	uint8 unused[7];
} BfIndexLayer;

/*
 * An index's metapage.  On disk, in version 2, only the last layers follow, and
 * the overflow pages have the others.  In memory it has them all.
 */
typedef struct BfDirectory
{
	BfMetaHeader header;
	uint64 last_stamp;
	FullTransactionId horizon;     /* the last deleter of a row that a renewal has left out */
	FullTransactionId old_writers; /* those before it may be writing with version 1 in hand */
	BfRun reserved;                /* for the layer that a renewal is writing */
	BfRun overflow;
	uint64 overflow_checksum;
	BlockNumber prepared_pages; /* those before it are initialised */
	uint32 layer_count;
	uint64 settings[36];                        /* the access method's own struct */
	BfIndexLayer layers[FLEXIBLE_ARRAY_MEMBER]; /* by segment, then oldest first */
} BfDirectory;

/* The layers of one segment, within a directory. */
typedef struct BfChain
{
	const BfIndexLayer *layers;
	uint32 count;
	uint32 closed; /* the first so many */
} BfChain;

typedef struct BfBuilder BfBuilder;

/* What differs between the two access methods. */
typedef struct BfIndexKind
{
	BlockNumber segment_pages;
	bool has_hot_keys; /* the versions in a HOT chain can have different keys */

	/* Version 1 of its metapage, and how many layers that takes at a time. */
	BfMetaFormat old_format;
	uint32 old_layers_per_page;

	/* Makes a directory from that, or returns NULL if its further pages do not match. */
	BfDirectory *(*from_old)(Relation index, const void *old, int elevel);

	/* Brings that up to date with the layers that the directory has gained. */
	void (*to_old)(const BfDirectory *directory, void *old);

	/*
	 * Gives the next layer of a segment its shape and its number of pages, or returns false if
	 * there is to be none.  Its segment, share and table_pages are set.  It runs under the
	 * extension lock, and so must not read the catalogs.
	 */
	bool (*plan_growth)(Relation index, const BfDirectory *directory, BfIndexLayer *layer);

	/* Calls BfScanSegment(), and then BfWriteLayer() at most once. */
	void (*renew)(BfBuilder *builder, uint32 segment);
} BfIndexKind;

/* How many of a table's pages lie in this segment. */
static inline BlockNumber
BfPagesIn(const BfIndexKind *kind, uint32 segment, BlockNumber table_pages)
{
	uint64 first = (uint64) segment * kind->segment_pages;

	return table_pages <= first ? 0 : Min(table_pages - first, kind->segment_pages);
}

/* The layer that takes a chain's entries, or NULL if it needs one. */
static inline const BfIndexLayer *
BfOpenLayerOf(BfChain chain)
{
	return chain.count > chain.closed ? &chain.layers[chain.count - 1] : NULL;
}

static inline bool
BfHasOldVersion(const BfDirectory *directory)
{
	return directory->header.version == 1;
}

/*
 * directory.c: Reads and changes the list of an index's layers.
 */

/* In place of old_writers, from the change of version until a renewal sets it. */
#define BF_ANY_OLD_WRITER FullTransactionIdFromU64(PG_UINT64_MAX)

/* All zeros, with room for this many layers. */
extern BfDirectory *BfAllocateDirectory(uint32 layer_count);

/*
 * The directory as it is now, or NULL after damage was reported below ERROR.  It lives in
 * rd_amcache until the next call, or anything that can take a lock or read a catalog.
 */
extern const BfDirectory *BfReadDirectory(Relation index, const BfIndexKind *kind, int elevel);

/* The same in the current memory context. */
extern BfDirectory *BfCopyDirectory(Relation index, const BfIndexKind *kind, int elevel);

/* After a BF_PAGE_REUSED page: it is damage, and false, unless the directory has changed. */
extern bool BfExpectNewDirectory(Relation index, uint64 outdated_checksum, int elevel);

/* The same, and then it frees the copy and returns a newer one, in the same memory context. */
extern BfDirectory *BfRereadDirectory(Relation index, const BfIndexKind *kind,
									  BfDirectory *outdated, int elevel);

/* Keeps others from changing it, and returns a copy to change.  An error releases the lock. */
extern BfDirectory *BfLockDirectory(Relation index, const BfIndexKind *kind);
extern void BfWriteDirectory(Relation index, const BfIndexKind *kind, BfDirectory *directory);
extern void BfUnlockDirectory(Relation index, BfDirectory *directory);

/* Starts a fork with a directory that needs no overflow pages. */
extern void BfAppendDirectory(Relation index, ForkNumber fork, const BfIndexKind *kind,
							  BfDirectory *directory);

/* Makes a directory one of version 2, from its next write on. */
extern void BfLeaveOldVersion(BfDirectory *directory);

extern BfChain BfChainOf(const BfDirectory *directory, uint32 segment);

/* Puts a layer, unless NULL, in place of "count" layers.  The directory may move. */
extern BfDirectory *BfSpliceLayer(BfDirectory *directory, const BfIndexLayer *at, uint32 count,
								  const BfIndexLayer *layer);

/* Where a run of this size can lie without touching what either directory lists. */
extern BlockNumber BfFindIndexRoom(const BfDirectory *directory, const BfDirectory *other,
								   BlockNumber pages);

/*
 * Locks the nth page of a layer, and returns BF_PAGE_CURRENT.  With any other result the
 * buffer is invalid.  An exclusive lock stamps a page that was BF_PAGE_EMPTY.
 */
extern BfPageState BfLockLayerPage(Relation index, const BfIndexLayer *layer, BlockNumber nth,
								   int mode, BufferAccessStrategy strategy, int elevel,
								   Buffer *buffer);

/*
 * grow.c: Room for a new layer, and growth in steps.
 */

/* The most that an insert can wait for, when its segment has no open layer: about 40 ms. */
#define BF_MOST_PAGES_AT_ONCE 2048

/* The first layer that writers need during a renewal, as a share of the closed ones. */
#define BF_SHARE_DURING_RENEWAL 0.125

/* Sets the first page of a run that has its size. */
extern void BfPlaceRun(Relation index, const BfIndexKind *kind, BfDirectory *directory, BfRun *run);

/* For a run that the same change of the directory lists or reserves. */
extern uint64 BfNextStamp(BfDirectory *directory);

/* One step towards a segment's next layer, unless the directory has changed since "seen". */
extern void BfGrowIndex(Relation index, Relation table, const BfIndexKind *kind, uint32 segment,
						uint64 seen_checksum);

/*
 * spool.c: Holds hashes until their number, and so the layer's size, is known.
 */

/* Spilled hashes go to one of 2^n files, by their top bits. */
#define BF_SPOOL_FILE_BITS 5

typedef struct BfSpool
{
	uint64 total;
	uint64 *hashes;
	size_t count;
	size_t room;
	size_t most_room;
	BufFile *files[1 << BF_SPOOL_FILE_BITS];
} BfSpool;

typedef void (*BfSpoolReader)(void *argument, const uint64 *hashes, size_t count);

extern void BfInitSpool(BfSpool *spool, size_t memory);
extern void BfSpoolAdd(BfSpool *spool, uint64 hash);

/*
 * Passes on every hash that, as a fraction of 2^64, lies between "low" and
 * "high", and some others.  Nothing may be added afterwards.
 */
extern void BfSpoolRead(BfSpool *spool, double low, double high, BfSpoolReader reader,
						void *argument);

extern void BfEndSpool(BfSpool *spool);

/*
 * build.c: Writes layers from collected hashes, for a build or a renewal.
 */

/* For pg_stat_progress_create_index.  1 is the server's own. */
#define BF_PHASE_SCAN 2
#define BF_PHASE_WRITE 3

struct BfBuilder
{
	const BfIndexKind *kind;
	Relation table;
	Relation index;
	BfDirectory *directory; /* a private copy */
	size_t memory;          /* in bytes, for everything */
	BufferAccessStrategy strategy;

	/* Only in a renewal: */
	bool renewing;
	BlockNumber table_pages;      /* of the segment */
	FullTransactionId horizon;    /* as in the directory */
	uint64 changed;               /* pages with versions that will die without VACUUM's notice */
	ItemPointerData doubtful_row; /* the one being read, unless that is certainly alive */
	BfIndexLayer written;         /* it has no pages until then */
};

/* As many pages of a layer as memory holds. */
typedef struct BfWindow
{
	const BfIndexLayer *layer;
	BlockNumber first; /* within the layer */
	BlockNumber pages;
	char *images;
	uint64 entries; /* added to this window and those before it; the filler counts */
	void *argument;
} BfWindow;

/* Adds the entries that fall in the window, whose pages are initialised. */
typedef void (*BfWindowFiller)(BfWindow *window);

/* The image of the layer's nth page, or NULL if that is outside the window. */
static inline Page
BfWindowPage(const BfWindow *window, BlockNumber nth)
{
	return nth - window->first < window->pages
			   ? window->images + (size_t) (nth - window->first) * BLCKSZ
			   : NULL;
}

/* Passes the window, and those of a spool's hashes that may fall in it, to "reader". */
extern void BfReadIntoWindow(BfSpool *spool, BfWindow *window, BfSpoolReader reader);

/* Without layers or settings, in the version that the extension's own version allows. */
extern BfDirectory *BfNewDirectory(void);

/* Between these two the caller writes the layers, in the order of their segments. */
extern BfBuilder *BfBeginBuild(Relation table, Relation index, const BfIndexKind *kind,
							   BfDirectory *directory);
extern void BfEndBuild(BfBuilder *builder);

/* Writes the fork that an unlogged index is reset to, with one empty layer unless NULL. */
extern void BfBuildInitFork(Relation index, const BfIndexKind *kind, BfDirectory *directory,
							BfIndexLayer *layer);

/* Writes a planned layer, which is to get so many entries, in "memory" bytes. */
extern void BfWriteLayer(BfBuilder *builder, BfIndexLayer layer, uint64 entries, size_t memory,
						 BfWindowFiller fill, void *argument);

extern char *BfBuildPhaseName(int64 phase);

/*
 * rows.c: Reads the row versions of a heap that some snapshot may see.
 */

/* For a renewal. */
extern void BfScanSegment(BfBuilder *builder, uint32 segment, IndexBuildCallback callback,
						  void *argument);

/* For a build: those that a HOT update has replaced, which the server's own scan leaves out. */
extern void BfScanReplacedRows(BfBuilder *builder, IndexBuildCallback callback, void *argument);

/* Has the version at this place become dead, or gone? */
extern bool BfRowIsDead(Relation table, ItemPointer tid);

/*
 * changed.c: Which table pages have changed, and whether that calls for a renewal.
 */

extern uint8 BfSampleShiftFor(BlockNumber table_pages);

/* The mark of the page at this offset in its segment, or 0 if that is not in the sample. */
extern uint64 BfMarkOf(uint8 sample_shift, BlockNumber offset);

extern void BfAddMarks(Relation index, const BfIndexLayer *layer, uint64 marks);

/* For aminsert, where has_hot_keys is set: marks the row's page if it came by a HOT update. */
extern void BfNoteHotUpdate(Relation index, Relation table, const BfIndexLayer *layer,
							ItemPointer tid, BlockNumber offset);

/* For ambulkdelete: marks the pages on which VACUUM has found dead rows. */
extern void BfNoteDeadRows(Relation index, Relation table, const BfIndexKind *kind,
						   IndexBulkDeleteCallback is_dead, void *argument);

extern bool BfRenewalIsDue(Relation index, BfChain chain, BlockNumber table_pages);

/*
 * renew.c: The steps of a renewal.
 */

/* Renews the segments for which that is due, and reports them.  It needs an active snapshot. */
extern void BfRenewIndex(BfBuilder *builder, int message_level);

/*
 * vacuum.c: The vacuum callbacks, and the setting that a renewal runs in.
 */

/* Would VACUUM renew it where that is due? */
extern bool BfCanRenew(Relation index);

extern IndexBulkDeleteResult *BfBulkDelete(const BfIndexKind *kind, IndexVacuumInfo *info,
										   IndexBulkDeleteResult *stats,
										   IndexBulkDeleteCallback is_dead, void *argument);
extern IndexBulkDeleteResult *BfVacuumCleanup(const BfIndexKind *kind, IndexVacuumInfo *info,
											  IndexBulkDeleteResult *stats);

/* For RegisterXactCallback(). */
extern void BfRenewBeforeCommit(XactEvent event, void *argument);

/*
 * covers.c: Whether an index has the rows of an old snapshot.
 */

/* For an ID that is no later than the next to be assigned. */
extern FullTransactionId BfWidenPastXid(TransactionId xid);

/* Does the snapshot see the transaction that wrote this row of a catalog? */
extern bool BfSeesCommit(Snapshot snapshot, HeapTuple catalog_row);

/* A build keeps the rows that the primary's snapshots see, but knows nothing of a standby's. */
extern bool BfBuildCovers(Relation index, Snapshot snapshot);

/* The same for the renewals that led to this directory.  Cheap enough for each probe. */
extern bool BfRenewalsCover(const BfDirectory *directory, Snapshot snapshot);

#endif
