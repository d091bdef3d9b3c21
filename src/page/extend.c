/*
 * extend.c
 *	  Gives a relation more pages.
 */
#include "page/page.h"

#include "access/xloginsert.h"
#include "miscadmin.h"

/* Releases the buffer. */
static void
WriteWholePage(Relation relation, ForkNumber fork, Buffer buffer, const char *image)
{
	BfCheckPageIsDefined(image);
	START_CRIT_SECTION();
	memcpy(BufferGetPage(buffer), image, BLCKSZ);
	MarkBufferDirty(buffer);
	if (RelationNeedsWAL(relation) || fork == INIT_FORKNUM)
		log_newpage_buffer(buffer, true);
	END_CRIT_SECTION();
	UnlockReleaseBuffer(buffer);
}

void
BfAppendPage(Relation relation, ForkNumber fork, const char *image, BufferAccessStrategy strategy)
{
	Buffer buffer;

	CHECK_FOR_INTERRUPTS();
	buffer = ReadBufferExtended(relation, fork, P_NEW, RBM_NORMAL, strategy);
	LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
	WriteWholePage(relation, fork, buffer, image);
}

void
BfPreparePages(Relation relation, BlockNumber first, BlockNumber end)
{
	BlockNumber pages_in_file = RelationGetNumberOfBlocks(relation);
	PGAlignedBlock image;

	if (pages_in_file < first)
		BfReportDamage(relation, ERROR, "It is shorter than its metapage says.");
	for (BlockNumber number = first; number < end; number++)
	{
		CHECK_FOR_INTERRUPTS();
		BfInitBitPage(image.data, number);
		if (number >= pages_in_file)
			BfAppendPage(relation, MAIN_FORKNUM, image.data, NULL);
		else
			WriteWholePage(
				relation, MAIN_FORKNUM,
				ReadBufferExtended(relation, MAIN_FORKNUM, number, RBM_ZERO_AND_LOCK, NULL),
				image.data);
	}
}
