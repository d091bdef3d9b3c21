/*
 * metapage.c
 *	  Page 0 of a relation: a struct of its access method, versioned and checksummed.
 */
#include "page/page.h"

#include "access/generic_xlog.h"
#include "utils/memutils.h"

#include "core/hash.h"

StaticAssertDecl(offsetof(BfMetaHeader, checksum) == 8 && sizeof(BfMetaHeader) == 16,
				 "the header of a metapage is on disk");

static uint64
Checksum(const BfMetaHeader *meta, const BfMetaFormat *format)
{
	return BfChecksum(meta + 1, format->size - sizeof(BfMetaHeader));
}

void
BfWriteMetaPage(Page page, const BfMetaFormat *format, const void *meta)
{
	BfMetaHeader *stored = (BfMetaHeader *) PageGetContents(page);

	if (PageIsNew(page))
		PageInit(page, BLCKSZ, 0);
	memcpy(stored, meta, format->size);
	*stored = (BfMetaHeader){format->magic, format->version, Checksum(stored, format)};
	((PageHeader) page)->pd_lower = (char *) stored + format->size - page;
	BfCheckPageIsDefined(page);
}

void
BfUpdateMetaPage(Relation relation, const BfMetaFormat *format, const void *meta)
{
	Buffer buffer = BfLockPage(relation, BF_META_PAGE, BUFFER_LOCK_EXCLUSIVE, NULL);
	GenericXLogState *record = GenericXLogStart(relation);

	BfWriteMetaPage(GenericXLogRegisterBuffer(record, buffer, 0), format, meta);
	GenericXLogFinish(record);
	UnlockReleaseBuffer(buffer);
}

static const char *
Check(const BfMetaHeader *meta, const BfMetaFormat *format)
{
	if (meta->magic != format->magic)
		return "Its first page is not a metapage.";
	if (meta->version != format->version)
		return "The version of its metapage is unknown.";
	if (meta->checksum != Checksum(meta, format))
		return "Its metapage is damaged.";
	return NULL;
}

const void *
BfReadMetaPage(Relation relation, const BfMetaFormat *format, int elevel)
{
	Buffer buffer = BfLockPage(relation, BF_META_PAGE, BUFFER_LOCK_SHARE, NULL);
	const BfMetaHeader *stored = (const BfMetaHeader *) PageGetContents(BufferGetPage(buffer));
	const BfMetaHeader *cached = relation->rd_amcache;
	const char *problem = NULL;

	/* The page is always read.  The cache only spares copying and checking it again. */
	if (unlikely(cached == NULL || cached->checksum != stored->checksum))
	{
		problem = Check(stored, format);
		if (problem == NULL && cached == NULL)
			relation->rd_amcache = MemoryContextAlloc(
				relation->rd_index ? relation->rd_indexcxt : CacheMemoryContext, format->size);
		if (problem == NULL)
			memcpy(relation->rd_amcache, stored, format->size);
	}
	UnlockReleaseBuffer(buffer);

	if (likely(problem == NULL))
		return relation->rd_amcache;
	BfReportDamage(relation, elevel, problem);
	return NULL;
}

void
BfForgetMetaPage(Relation relation)
{
	if (relation->rd_amcache)
		pfree(relation->rd_amcache);
	relation->rd_amcache = NULL;
}
