/*
 * page.h
 *	  Filters in WAL-logged pages.  See the README.
 */
#ifndef BF_PAGE_PAGE_H
#define BF_PAGE_PAGE_H

#include "compat.h"

#include "access/genam.h"
#include "access/generic_xlog.h"
#include "storage/bufmgr.h"
#include "utils/memdebug.h"
#include "utils/rel.h"

#include "core/filter.h"

/*
 * page.c: Pages of bits: their header, and how they are locked and checked.
 *
 * Functions with an "elevel" report damage at that level, and return NULL or
 * InvalidBuffer if it is below ERROR.
 */

/* Bits start a cache line into the page, as pages themselves are aligned. */
#define BF_BITS_OFFSET 64

/* On disk, after the server's own header.  Zeros follow up to BF_BITS_OFFSET. */
typedef struct BfBitPageHeader
{
	uint32 magic;
	BlockNumber number; /* shows a page that was written to the wrong place */
	uint64 owner[4];    /* zero at first; the relation's access method gives them meaning */
} BfBitPageHeader;

/* Says what is wrong with an index or a shared filter, and how to mend it. */
extern void BfReportDamage(Relation relation, int elevel, const char *detail) pg_attribute_cold;

/* Any page.  One that the server cannot read is always an error. */
extern Buffer BfPinPage(Relation relation, BlockNumber number, BufferAccessStrategy strategy);
extern Buffer BfLockPage(Relation relation, BlockNumber number, int mode,
						 BufferAccessStrategy strategy);

extern Buffer BfLockBitPage(Relation relation, BlockNumber number, int mode,
							BufferAccessStrategy strategy, int elevel);

/* An empty bit page.  Its bits and owner words are all in the hole that WAL leaves out. */
extern void BfInitBitPage(Page page, BlockNumber number);

/* The same as a page of the run with this stamp.  Only its bits are in the hole. */
extern void BfInitStampedPage(Relation relation, Page page, BlockNumber number, uint64 stamp);

/*
 * For each page that we change.  Valgrind cannot object when it is written out, as
 * the server's own padding has to be excused there.
 */
#define BfCheckPageIsDefined(page) VALGRIND_CHECK_MEM_IS_DEFINED(page, BLCKSZ)

/* Closes that hole, as must be done before either is set.  Returns false if it was closed. */
static inline bool
BfCloseHole(Page page)
{
	PageHeader header = (PageHeader) page;
	bool was_open = header->pd_lower != header->pd_upper;

	header->pd_lower = header->pd_upper;
	return was_open;
}

static inline BfBitPageHeader *
BfBitPageHeaderOf(Page page)
{
	return (BfBitPageHeader *) PageGetContents(page);
}

/* Released formats left different owner words free: an index's stamp is in the last. */
#define BF_INDEX_STAMP_WORD 3

static inline uint64 *
BfStampOf(Relation relation, Page page)
{
	return &BfBitPageHeaderOf(page)->owner[relation->rd_index ? BF_INDEX_STAMP_WORD : 0];
}

static inline uint8 *
BfPageBits(Page page)
{
	return (uint8 *) page + BF_BITS_OFFSET;
}

/*
 * metapage.c: Page 0 of a relation: a struct of its access method, versioned and checksummed.
 */

#define BF_META_PAGE 0

/* The first field of every such struct.  The functions here fill it in. */
typedef struct BfMetaHeader
{
	uint32 magic;
	uint32 version;
	uint64 checksum; /* of all that follows, so it also tells one state from another */
} BfMetaHeader;

/* The struct must have no padding, and static assertions on its offsets. */
typedef struct BfMetaFormat
{
	uint32 magic;
	uint32 version;
	size_t size;
	const struct BfMetaFormat *older; /* an earlier version that is still read, and no larger */
} BfMetaFormat;

/* Into an image of a page, which is initialised if it is all zeros. */
extern void BfWriteMetaPage(Page page, const BfMetaFormat *format, const void *meta);

/* Overwrites and logs it.  The caller must keep others from changing it since it was read. */
extern void BfUpdateMetaPage(Relation relation, const BfMetaFormat *format, const void *meta);

/* Tells whether it has changed, more cheaply than reading it. */
extern uint64 BfMetaChecksum(Relation relation);

/*
 * Checks and copies the struct.  One of an older version is followed by zeros.  Returns
 * false after reporting damage below ERROR.
 */
extern bool BfCopyMetaPage(Relation relation, const BfMetaFormat *format, void *copy, int elevel);

/*
 * The same with a copy in rd_amcache, or NULL.  That must not be used after anything
 * that can take a lock or read a catalog.
 */
extern const void *BfReadMetaPage(Relation relation, const BfMetaFormat *format, int elevel);

/* For a relation that is emptied in place. */
extern void BfForgetMetaPage(Relation relation);

/*
 * change.c: Changes some bytes of a bit page in place, and logs just those.
 */

#define BF_CHANGE_WORDS (BLCKSZ / 64)

/* As many as generic_redo() has room for. */
#define BF_PAGES_PER_RECORD MAX_GENERIC_XLOG_PAGES

typedef struct BfPageChange
{
	Relation relation;
	Buffer buffer;
	Page page;
	uint64 words_in_use[(BF_CHANGE_WORDS + 63) / 64]; /* the others below are undefined */
	uint64 bytes_changed[BF_CHANGE_WORDS];
} BfPageChange;

/* The buffer must be locked exclusively.  Until BfEndChange() this is a critical section. */
extern void BfBeginChange(BfPageChange *change, Relation relation, Buffer buffer);

/*
 * Ends changes to different pages of one relation, in one record.  A page of which no byte was
 * noted is neither dirtied nor logged.  Returns whether any was.
 */
extern bool BfEndChanges(BfPageChange *changes, int count);

static inline bool
BfEndChange(BfPageChange *change)
{
	return BfEndChanges(change, 1);
}

/* Notes that the byte at this offset in the page is changed. */
static inline void
BfNoteByte(BfPageChange *change, uint32 offset)
{
	uint32 word = offset / 64;
	uint64 *in_use = &change->words_in_use[word / 64];
	uint64 earlier = (*in_use >> (word % 64) & 1) ? change->bytes_changed[word] : 0;

	change->bytes_changed[word] = earlier | UINT64CONST(1) << (offset % 64);
	*in_use |= UINT64CONST(1) << (word % 64);
}

/* Sets a bit, counted from the start of the page.  Returns whether it was clear. */
static inline bool
BfSetPageBit(BfPageChange *change, uint32 bit)
{
	uint8 *byte = (uint8 *) change->page + bit / 8;

	if (*byte >> (bit % 8) & 1)
		return false;
	*byte |= 1 << (bit % 8);
	BfNoteByte(change, bit / 8);
	return true;
}

/* Overwrites bytes of the page, and notes those that differ.  NULL stands for zeros. */
extern void BfSetPageBytes(BfPageChange *change, void *target, const void *source, size_t length);

/*
 * run.c: Runs of pages, and the stamps that let them be used again.  See the README.
 */

/* On disk.  The pages of one layer. */
typedef struct BfRun
{
	uint64 stamp; /* higher than that of any run that had one of these pages before */
	BlockNumber first_page;
	BlockNumber pages;
} BfRun;

/* What a page is to someone who expects it to be in a run with a certain stamp. */
typedef enum BfPageState
{
	BF_PAGE_CURRENT,
	BF_PAGE_EMPTY,  /* the run has not written it yet, so its bits mean nothing */
	BF_PAGE_REUSED, /* a later run has it: the caller's copy of the metapage is outdated */
	BF_PAGE_DAMAGED /* as was reported below ERROR; never from BfCheckStamp() */
} BfPageState;

/* A step takes about a millisecond, which is how long it keeps other writers waiting. */
#define BF_PAGES_PER_STEP 32

/* Each layer costs every probe a page, so a chain grows faster while the waste is small. */
static inline uint64
BfNextCapacity(uint64 capacity)
{
	return Max(2 * capacity, Min(8 * capacity, 2000000));
}

/* The lowest gap of this size, which may reach past the end of the file.  Sorts "taken". */
extern BlockNumber BfFindRoom(BfRun *taken, int count, BlockNumber pages);

/*
 * Makes the pages from "first" up to "end" empty bit pages, whatever a crash or an
 * error has left in them.  The file must reach "first" at least, nobody may be
 * using those pages, and the caller must keep others from extending it.
 */
extern void BfPreparePages(Relation relation, BlockNumber first, BlockNumber end);

/*
 * The same for at most one step from *prepared_pages, which it advances.  The caller then
 * records that in the metapage.  Returns whether all pages up to "end" are prepared.
 */
extern bool BfPrepareStep(Relation relation, BlockNumber *prepared_pages, BlockNumber end);

/* Writes and logs a page at the end of a fork that nobody else can be extending. */
extern void BfAppendPage(Relation relation, ForkNumber fork, const char *image,
						 BufferAccessStrategy strategy);

/* Writes and logs a page that exists, without reading it. */
extern void BfOverwritePage(Relation relation, BlockNumber number, const char *image,
							BufferAccessStrategy strategy);

/* Makes a BF_PAGE_EMPTY page, locked exclusively, a current one with no bits set. */
extern void BfStampPage(Relation relation, Buffer buffer, uint64 stamp);

static inline BfPageState
BfCheckStamp(Relation relation, Page page, uint64 stamp)
{
	uint64 found = *BfStampOf(relation, page);

	if (likely(found == stamp))
		return BF_PAGE_CURRENT;
	return found < stamp ? BF_PAGE_EMPTY : BF_PAGE_REUSED;
}

#endif
