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

	/* A crash can leave a page of zeros that WAL never mentioned, and that a standby lacks. */
	int flags = PageIsNew(BufferGetPage(buffer)) ? GENERIC_XLOG_FULL_IMAGE : 0;

	BfWriteMetaPage(GenericXLogRegisterBuffer(record, buffer, flags), format, meta);
	GenericXLogFinish(record);
	UnlockReleaseBuffer(buffer);
}

/*
 * A pin is enough.  Whoever overlaps a change reads the old value, as if it had come just
 * before, or else another, and then takes the lock.  Pinning is a memory barrier.
 */
uint64
BfMetaChecksum(Relation relation)
{
	Buffer buffer = BfPinPage(relation, BF_META_PAGE, NULL);
	uint64 checksum = ((volatile BfMetaHeader *) PageGetContents(BufferGetPage(buffer)))->checksum;

	ReleaseBuffer(buffer);
	return checksum;
}

/* Finds the format of the page's version.  Returns what is wrong, or NULL. */
static const char *
Check(const BfMetaHeader *meta, const BfMetaFormat **format)
{
	if (meta->magic != (*format)->magic)
		return "Its first page is not a metapage.";
	while (meta->version != (*format)->version)
		if ((*format = (*format)->older) == NULL)
			return "The version of its metapage is unknown. If a later release of the extension "
				   "wrote it, connect again to load that.";
	if (meta->checksum != Checksum(meta, *format))
		return "Its metapage is damaged.";
	return NULL;
}

bool
BfCopyMetaPage(Relation relation, const BfMetaFormat *format, void *copy, int elevel)
{
	Buffer buffer = BfLockPage(relation, BF_META_PAGE, BUFFER_LOCK_SHARE, NULL);
	const BfMetaHeader *stored = (const BfMetaHeader *) PageGetContents(BufferGetPage(buffer));
	const BfMetaFormat *found = format;
	const char *problem = Check(stored, &found);

	if (problem == NULL)
	{
		memcpy(copy, stored, found->size);
		memset((char *) copy + found->size, 0, format->size - found->size);
	}
	UnlockReleaseBuffer(buffer);
	if (problem != NULL)
		BfReportDamage(relation, elevel, problem);
	return problem == NULL;
}

const void *
BfReadMetaPage(Relation relation, const BfMetaFormat *format, int elevel)
{
	const BfMetaHeader *cached = relation->rd_amcache;
	PGAlignedBlock copy;

	if (likely(cached != NULL && cached->checksum == BfMetaChecksum(relation)))
		return cached;
	if (!BfCopyMetaPage(relation, format, copy.data, elevel))
		return NULL;
	if (cached == NULL)
		relation->rd_amcache = MemoryContextAlloc(CacheMemoryContext, format->size);
	return memcpy(relation->rd_amcache, copy.data, format->size);
}

void
BfForgetMetaPage(Relation relation)
{
	if (relation->rd_amcache)
		pfree(relation->rd_amcache);
	relation->rd_amcache = NULL;
}
