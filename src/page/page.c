/*
 * page.c
 *	  Pages of bits: their header, and how they are locked and checked.
 */
#include "page/page.h"

#include "commands/defrem.h"

#define BITS_MAGIC 0xB100B175U
#define HEADER_START MAXALIGN(SizeOfPageHeaderData)

StaticAssertDecl(HEADER_START == 24 && offsetof(BfBitPageHeader, number) == 4 &&
					 offsetof(BfBitPageHeader, owner) == 8 &&
					 HEADER_START + sizeof(BfBitPageHeader) == BF_BITS_OFFSET,
				 "the header of a bit page is on disk");

/*
 * An index's stamp is part of the magic number.  So a damaged stamp cannot make a page count
 * as empty, and a library that knows of no stamps refuses a page that was used again.
 */
static inline uint32
MagicFor(const BfBitPageHeader *header)
{
	return BITS_MAGIC + (uint32) header->owner[BF_INDEX_STAMP_WORD];
}

static int
HintAtRepair(Relation relation)
{
	if (relation->rd_index)
		return errhint("Run REINDEX INDEX on \"%s\".", RelationGetRelationName(relation));
	return errhint("Restore \"%s\" from a dump, or TRUNCATE it and add its keys again.",
				   RelationGetRelationName(relation));
}

void
BfReportDamage(Relation relation, int elevel, const char *detail)
{
	const char *method = get_am_name(relation->rd_rel->relam);

	if (relation->rd_index)
		ereport(elevel, errcode(ERRCODE_INDEX_CORRUPTED),
				errmsg("%s index \"%s\" cannot be used and needs a REINDEX", method,
					   RelationGetRelationName(relation)),
				errdetail_internal("%s", detail), HintAtRepair(relation));
	else
		ereport(elevel, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("shared filter \"%s\" is damaged", RelationGetRelationName(relation)),
				errdetail_internal("%s", detail), HintAtRepair(relation));
}

/* For a page that is missing or fails the server's own checks. */
static void
AdviseRepair(void *relation)
{
	if (geterrcode() == ERRCODE_DATA_CORRUPTED)
		HintAtRepair(relation);
}

Buffer
BfPinPage(Relation relation, BlockNumber number, BufferAccessStrategy strategy)
{
	ErrorContextCallback advice = {
		.previous = error_context_stack, .callback = AdviseRepair, .arg = relation};
	Buffer buffer;

	error_context_stack = &advice;
	buffer = ReadBufferExtended(relation, MAIN_FORKNUM, number, RBM_NORMAL, strategy);
	error_context_stack = advice.previous;
	return buffer;
}

Buffer
BfLockPage(Relation relation, BlockNumber number, int mode, BufferAccessStrategy strategy)
{
	Buffer buffer = BfPinPage(relation, number, strategy);

	LockBuffer(buffer, mode);
	return buffer;
}

Buffer
BfLockBitPage(Relation relation, BlockNumber number, int mode, BufferAccessStrategy strategy,
			  int elevel)
{
	Buffer buffer = BfLockPage(relation, number, mode, strategy);
	const BfBitPageHeader *header = BfBitPageHeaderOf(BufferGetPage(buffer));

	/* Every page in use was initialised, so a page of zeros is damage too. */
	if (likely(header->magic == MagicFor(header) && header->number == number))
		return buffer;
	UnlockReleaseBuffer(buffer);
	BfReportDamage(relation, elevel, psprintf("Its page %u is damaged.", number));
	return InvalidBuffer;
}

void
BfInitBitPage(Page page, BlockNumber number)
{
	PageInit(page, BLCKSZ, 0);
	*BfBitPageHeaderOf(page) = (BfBitPageHeader){.magic = BITS_MAGIC, .number = number};
	((PageHeader) page)->pd_lower = HEADER_START + offsetof(BfBitPageHeader, owner);
}

void
BfInitStampedPage(Relation relation, Page page, BlockNumber number, uint64 stamp)
{
	BfInitBitPage(page, number);
	if (stamp == 0)
		return;
	*BfStampOf(relation, page) = stamp;
	BfBitPageHeaderOf(page)->magic = MagicFor(BfBitPageHeaderOf(page));
	((PageHeader) page)->pd_lower = BF_BITS_OFFSET;
}
