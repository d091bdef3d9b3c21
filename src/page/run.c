/*
 * run.c
 *	  Finds room for runs of pages, lengthens the file, and stamps pages that are used again.
 */
#include "page/page.h"

#include "access/xloginsert.h"
#include "miscadmin.h"

/* The buffer must be locked exclusively, and stays so. */
static void
OverwriteBuffer(Relation relation, ForkNumber fork, Buffer buffer, const char *image)
{
	BfCheckPageIsDefined(image);
	START_CRIT_SECTION();
	memcpy(BufferGetPage(buffer), image, BLCKSZ);
	MarkBufferDirty(buffer);
	if (RelationNeedsWAL(relation) || fork == INIT_FORKNUM)
		log_newpage_buffer(buffer, true);
	END_CRIT_SECTION();
}

void
BfAppendPage(Relation relation, ForkNumber fork, const char *image, BufferAccessStrategy strategy)
{
	Buffer buffer;

	CHECK_FOR_INTERRUPTS();
	buffer = ReadBufferExtended(relation, fork, P_NEW, RBM_NORMAL, strategy);
	LockBuffer(buffer, BUFFER_LOCK_EXCLUSIVE);
	OverwriteBuffer(relation, fork, buffer, image);
	UnlockReleaseBuffer(buffer);
}

void
BfOverwritePage(Relation relation, BlockNumber number, const char *image,
				BufferAccessStrategy strategy)
{
	Buffer buffer;

	CHECK_FOR_INTERRUPTS();
	buffer = ReadBufferExtended(relation, MAIN_FORKNUM, number, RBM_ZERO_AND_LOCK, strategy);
	OverwriteBuffer(relation, MAIN_FORKNUM, buffer, image);
	UnlockReleaseBuffer(buffer);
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
		BfInitBitPage(image.data, number);
		if (number >= pages_in_file)
			BfAppendPage(relation, MAIN_FORKNUM, image.data, NULL);
		else
			BfOverwritePage(relation, number, image.data, NULL);
	}
}

bool
BfPrepareStep(Relation relation, BlockNumber *prepared_pages, BlockNumber end)
{
	if (*prepared_pages < end)
	{
		BlockNumber step_end = *prepared_pages + Min(end - *prepared_pages, BF_PAGES_PER_STEP);

		BfPreparePages(relation, *prepared_pages, step_end);
		*prepared_pages = step_end;
	}
	return *prepared_pages >= end;
}

static int
CompareRuns(const void *left, const void *right)
{
	const BfRun *a = left;
	const BfRun *b = right;

	return (a->first_page > b->first_page) - (a->first_page < b->first_page);
}

BlockNumber
BfFindRoom(BfRun *taken, int count, BlockNumber pages)
{
	BlockNumber first = BF_META_PAGE + 1;

	if (count > 1)
		qsort(taken, count, sizeof(BfRun), CompareRuns);
	for (int i = 0; i < count && (uint64) first + pages > taken[i].first_page; i++)
		first = Max(first, taken[i].first_page + taken[i].pages);
	return first;
}

void
BfStampPage(Relation relation, Buffer buffer, uint64 stamp)
{
	PGAlignedBlock image;

	BfInitStampedPage(relation, image.data, BufferGetBlockNumber(buffer), stamp);
	OverwriteBuffer(relation, MAIN_FORKNUM, buffer, image.data);
}
