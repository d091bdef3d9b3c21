/*
 * metapage.h
 *	  Page 0 of a relation: a struct of its access method, versioned and checksummed.
 */
#ifndef BF_METAPAGE_H
#define BF_METAPAGE_H

#include "store/page.h"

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
} BfMetaFormat;

/* Into an image of a page, which is initialised if it is all zeros. */
extern void BfWriteMetaPage(Page page, const BfMetaFormat *format, const void *meta);

/* Overwrites and logs it.  The caller must keep others from changing it since it was read. */
extern void BfUpdateMetaPage(Relation relation, const BfMetaFormat *format, const void *meta);

/*
 * The struct as it is now, or NULL after damage was reported below ERROR.  It lives
 * in rd_amcache, and must not be used after anything that can take a lock or read
 * a catalog.
 */
extern const void *BfReadMetaPage(Relation relation, const BfMetaFormat *format, int elevel);

/* For a relation that is emptied in place. */
extern void BfForgetMetaPage(Relation relation);

#endif
