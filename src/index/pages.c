/*
 * pages.c
 *	  The metapage and the bit pages of an index.
 */
#include "index/pages.h"

#include "utils/memutils.h"

#include "core/estimate.h"

#define META_MAGIC 0xB100F11EU
#define BITS_MAGIC 0xB100B175U
#define INDEX_VERSION 1

/*
 * Pages do not fill evenly and the fullest calls for growth, so the first layer
 * gets this much more than it is to hold.
 */
#define HEADROOM 1.125

/* Growth starts a little early, as it is not checked for on every insert. */
#define FULL_AT_CAPACITY 0.98

typedef struct BitPageHeader
{
	uint32 magic;
	BlockNumber number; /* shows a page that was written to the wrong place */
} BitPageHeader;

#define META_END (MAXALIGN(SizeOfPageHeaderData) + sizeof(BfMeta))
#define BIT_HEADER_END (MAXALIGN(SizeOfPageHeaderData) + sizeof(BitPageHeader))

StaticAssertDecl(META_END <= BLCKSZ, "pages are too small for a bloomfilter index");

BfIndexLayer *
BfPlanIndexLayer(BfMeta *meta, uint64 capacity)
{
	int nth = meta->layer_count;
	BlockNumber first_page = nth == 0 ? BF_META_PAGE + 1 : BfLayerEnd(&meta->layers[nth - 1]);
	BfLayer shape;
	BfIndexLayer *layer;

	if (!BfPlanChainLayer(&shape, capacity, meta->fpr, nth, BfBlocksPerPage) ||
		shape.blocks / BfBlocksPerPage(shape.block_shift) > MaxBlockNumber - first_page)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a bloomfilter index cannot have a layer for %llu keys",
					   (unsigned long long) capacity),
				errhint("Partition the table."));

	layer = &meta->layers[nth];
	layer->capacity = shape.capacity;
	layer->first_page = first_page;
	layer->blocks = shape.blocks;
	layer->block_shift = shape.block_shift;
	layer->hashes = shape.hashes;
	layer->full_at =
		(uint32) (8 * (double) BfBitBytesPerPage(layer) *
				  BfExpectedFill(&bf_scalable, &shape, FULL_AT_CAPACITY * (double) shape.capacity));
	return layer;
}

void
BfPlanMeta(BfMeta *meta, const BfEncoder *keys, double fpr, uint64 capacity)
{
	memset(meta, 0, sizeof(BfMeta));
	meta->magic = META_MAGIC;
	meta->version = INDEX_VERSION;
	meta->fpr = fpr;
	meta->capacity = capacity;
	meta->row_attributes = keys->row_attributes;
	memcpy(&meta->key_type, &keys->type, offsetof(BfKeyType, fields) + keys->type.field_count);
	meta->prepared_pages =
		BfLayerEnd(BfPlanIndexLayer(meta, (uint64) ((double) capacity * HEADROOM)));
	meta->layer_count = 1;
}

static uint64
MetaChecksum(const BfMeta *meta)
{
	return BfChecksum((const char *) meta + offsetof(BfMeta, fpr),
					  sizeof(BfMeta) - offsetof(BfMeta, fpr));
}

void
BfWriteMetaPage(Page page, const BfMeta *meta)
{
	BfMeta *stored = (BfMeta *) PageGetContents(page);

	if (PageIsNew(page))
		PageInit(page, BLCKSZ, 0);
	memcpy(stored, meta, sizeof(BfMeta));
	stored->checksum = MetaChecksum(stored);
	((PageHeader) page)->pd_lower = META_END;
}

static pg_attribute_cold void
ReportDamage(Relation index, int elevel, const char *detail)
{
	ereport(elevel, errcode(ERRCODE_INDEX_CORRUPTED),
			errmsg("bloomfilter index \"%s\" cannot be used and needs a REINDEX",
				   RelationGetRelationName(index)),
			errdetail_internal("%s", detail), errhint("Run REINDEX INDEX on it."));
}

/* For a page that is missing or fails the server's own checks. */
static void
AdviseReindex(void *index)
{
	if (geterrcode() == ERRCODE_DATA_CORRUPTED)
		errhint("Run REINDEX INDEX on \"%s\".", RelationGetRelationName((Relation) index));
}

static Buffer
LockPageOf(Relation index, BlockNumber number, int mode, BufferAccessStrategy strategy)
{
	ErrorContextCallback advice = {
		.previous = error_context_stack, .callback = AdviseReindex, .arg = index};
	Buffer buffer;

	error_context_stack = &advice;
	buffer = ReadBufferExtended(index, MAIN_FORKNUM, number, RBM_NORMAL, strategy);
	error_context_stack = advice.previous;
	LockBuffer(buffer, mode);
	return buffer;
}

static const char *
CheckMeta(const BfMeta *meta)
{
	if (meta->magic != META_MAGIC)
		return "Its first page is not a metapage.";
	if (meta->version != INDEX_VERSION)
		return "The version of its metapage is unknown.";
	if (meta->checksum != MetaChecksum(meta))
		return "Its metapage is damaged.";
	return NULL;
}

const BfMeta *
BfReadMeta(Relation index, int elevel)
{
	Buffer buffer = LockPageOf(index, BF_META_PAGE, BUFFER_LOCK_SHARE, NULL);
	const BfMeta *stored = (const BfMeta *) PageGetContents(BufferGetPage(buffer));
	BfMeta *cached = index->rd_amcache;
	const char *problem = NULL;

	/* The page is always read.  The cache only spares copying and checking it again. */
	if (unlikely(cached == NULL || cached->checksum != stored->checksum))
	{
		problem = CheckMeta(stored);
		if (problem == NULL && cached == NULL)
			index->rd_amcache = MemoryContextAlloc(index->rd_indexcxt, sizeof(BfMeta));
		if (problem == NULL)
			memcpy(index->rd_amcache, stored, sizeof(BfMeta));
	}
	UnlockReleaseBuffer(buffer);

	if (likely(problem == NULL))
		return index->rd_amcache;
	ReportDamage(index, elevel, problem);
	return NULL;
}

const BfMeta *
BfReadMetaFor(Relation index, const BfEncoder *keys, int elevel)
{
	const BfMeta *meta = BfReadMeta(index, elevel);

	if (meta == NULL || likely(BfSameKeyType(&meta->key_type, &keys->type) &&
							   meta->row_attributes == keys->row_attributes))
		return meta;
	ReportDamage(
		index, elevel,
		"Its row type, or the way the locale folds letter case, has changed since it was built.");
	return NULL;
}

void
BfInitBitPage(Page page, BlockNumber number)
{
	PageInit(page, BLCKSZ, 0);
	*(BitPageHeader *) PageGetContents(page) = (BitPageHeader){BITS_MAGIC, number};
	((PageHeader) page)->pd_lower = BIT_HEADER_END;
}

bool
BfCloseHole(Page page)
{
	PageHeader header = (PageHeader) page;
	bool was_open = header->pd_lower != header->pd_upper;

	header->pd_lower = header->pd_upper;
	return was_open;
}

Buffer
BfLockBitPage(Relation index, BlockNumber number, int mode, BufferAccessStrategy strategy,
			  int elevel)
{
	Buffer buffer = LockPageOf(index, number, mode, strategy);
	const BitPageHeader *header = (const BitPageHeader *) PageGetContents(BufferGetPage(buffer));

	/* Every page of a published layer was initialised, so a page of zeros is damage too. */
	if (likely(header->magic == BITS_MAGIC && header->number == number))
		return buffer;
	UnlockReleaseBuffer(buffer);
	ReportDamage(index, elevel, psprintf("Its page %u is damaged.", number));
	return InvalidBuffer;
}
