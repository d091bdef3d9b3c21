/*
 * page.h
 *	  Pages of bits: their header, and how they are locked and checked.
 *
 * Functions with an "elevel" report damage at that level, and return NULL or
 * InvalidBuffer if it is below ERROR.
 */
#ifndef BF_PAGE_H
#define BF_PAGE_H

#include "compat.h"

#include "storage/bufmgr.h"
#include "utils/memdebug.h"
#include "utils/rel.h"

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
extern Buffer BfLockPage(Relation relation, BlockNumber number, int mode,
						 BufferAccessStrategy strategy);

extern Buffer BfLockBitPage(Relation relation, BlockNumber number, int mode,
							BufferAccessStrategy strategy, int elevel);

/* An empty bit page.  Its bits and owner words are all in the hole that WAL leaves out. */
extern void BfInitBitPage(Page page, BlockNumber number);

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

static inline uint8 *
BfPageBits(Page page)
{
	return (uint8 *) page + BF_BITS_OFFSET;
}

#endif
