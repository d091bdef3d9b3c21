/*
 * change.c
 *	  Changes some bytes of a bit page in place, and logs just those.
 *
 * The record is a generic one, so that replay needs nothing from this library.
 * GenericXLogFinish() would find the changes by comparing two copies of the whole
 * page, which takes twice as long as a B-tree insert.  So we write the record that
 * it would: fragments of an offset, a length and the new bytes.  That layout is
 * private to generic_xlog.c, and only this file knows it; the tests that replay
 * with wal_consistency_checking guard it on each major version.
 */
#include "page/page.h"

#include "access/rmgr.h"
#include "access/xloginsert.h"
#include "miscadmin.h"

typedef struct Fragment
{
	OffsetNumber offset;
	OffsetNumber length;
} Fragment;

void
BfBeginChange(BfPageChange *change, Relation relation, Buffer buffer)
{
	change->relation = relation;
	change->buffer = buffer;
	change->page = BufferGetPage(buffer);
	memset(change->words_in_use, 0, sizeof(change->words_in_use));
	START_CRIT_SECTION();
}

void
BfSetPageBytes(BfPageChange *change, void *target, const void *source, size_t length)
{
	uint8 *bytes = target;

	for (size_t i = 0; i < length; i++)
	{
		uint8 wanted = source ? ((const uint8 *) source)[i] : 0;

		if (bytes[i] == wanted)
			continue;
		bytes[i] = wanted;
		BfNoteByte(change, (uint32) ((char *) bytes + i - change->page));
	}
}

/* Appends a fragment with its bytes from the page, and returns the new end. */
static char *
WriteFragment(char *end, Fragment fragment, Page page)
{
	memcpy(end, &fragment, sizeof(fragment));
	memcpy(end + sizeof(fragment), page + fragment.offset, fragment.length);
	return end + sizeof(fragment) + fragment.length;
}

/* Joins changed bytes that lie close together into fragments, and returns the end of these. */
static char *
WriteFragments(char *end, const BfPageChange *change)
{
	Fragment open = {0, 0};

	for (size_t group = 0; group < lengthof(change->words_in_use); group++)
	{
		for (uint64 words = change->words_in_use[group]; words != 0; words &= words - 1)
		{
			size_t word = group * 64 + __builtin_ctzll(words);

			for (uint64 bytes = change->bytes_changed[word]; bytes != 0; bytes &= bytes - 1)
			{
				OffsetNumber at = word * 64 + __builtin_ctzll(bytes);

				if (open.length == 0)
					open.offset = at;
				else if (at > open.offset + open.length + sizeof(Fragment))
				{
					end = WriteFragment(end, open, change->page);
					open.offset = at;
				}
				open.length = at - open.offset + 1;
			}
		}
	}
	return WriteFragment(end, open, change->page);
}

static void
Log(BfPageChange *const *changes, int count)
{
	/* In a page's fragments, each header but the first stands for a gap longer than itself. */
	char fragments[BF_PAGES_PER_RECORD * (sizeof(Fragment) + BLCKSZ)];
	char *end = fragments;
	XLogRecPtr lsn;

	XLogBeginInsert();
	for (int i = 0; i < count; i++)
	{
		char *start = end;

		end = WriteFragments(start, changes[i]);
		XLogRegisterBuffer(i, changes[i]->buffer, REGBUF_STANDARD);
		XLogRegisterBufData(i, start, (int) (end - start));
	}
	lsn = XLogInsert(RM_GENERIC_ID, 0);
	for (int i = 0; i < count; i++)
		PageSetLSN(changes[i]->page, lsn);
}

/* Returns false, and leaves the page clean, if no byte was noted. */
static bool
MarkDirty(BfPageChange *change)
{
	bool changed = false;

	for (size_t group = 0; group < lengthof(change->words_in_use); group++)
		changed |= change->words_in_use[group] != 0;
	if (!changed)
		return false;
	if (BfCloseHole(change->page))
		for (size_t i = 0; i < sizeof(LocationIndex); i++)
			BfNoteByte(change, offsetof(PageHeaderData, pd_lower) + i);
	BfCheckPageIsDefined(change->page);
	MarkBufferDirty(change->buffer);
	return true;
}

bool
BfEndChanges(BfPageChange *changes, int count)
{
	BfPageChange *dirty[BF_PAGES_PER_RECORD];
	int dirty_count = 0;

	Assert(count <= BF_PAGES_PER_RECORD);
	for (int i = 0; i < count; i++)
		if (MarkDirty(&changes[i]))
			dirty[dirty_count++] = &changes[i];
	if (dirty_count > 0 && RelationNeedsWAL(dirty[0]->relation))
		Log(dirty, dirty_count);

	/* Each change began a critical section. */
	for (int i = 0; i < count; i++)
		END_CRIT_SECTION();
	return dirty_count > 0;
}
