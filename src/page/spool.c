/*
 * spool.c
 *	  Holds hashes until their number, and so the layer's size, is known.
 *
 * A layer's pages are in the order of their hashes.  So when the filter is
 * written one range of pages at a time, each range reads only a few files.
 */
#include "page/index.h"

#include "miscadmin.h"

#define FILES (1 << BF_SPOOL_FILE_BITS)
#define CHUNK 1024

void
BfInitSpool(BfSpool *spool, size_t memory)
{
	*spool = (BfSpool){.room = CHUNK, .most_room = Max(memory / sizeof(uint64), CHUNK)};
	spool->hashes = palloc(spool->room * sizeof(uint64));
}

/* Empties the memory into the files. */
static void
Spill(BfSpool *spool)
{
	for (size_t i = 0; i < spool->count; i++)
	{
		BufFile **file = &spool->files[spool->hashes[i] >> (64 - BF_SPOOL_FILE_BITS)];

		CHECK_FOR_INTERRUPTS();
		if (*file == NULL)
			*file = BufFileCreateTemp(false);
		BufFileWrite(*file, &spool->hashes[i], sizeof(uint64));
	}
	spool->count = 0;
}

void
BfSpoolAdd(BfSpool *spool, uint64 hash)
{
	if (spool->count == spool->most_room)
		Spill(spool);
	else if (spool->count == spool->room)
	{
		spool->room = Min(spool->room * 2, spool->most_room);
		spool->hashes = repalloc_huge(spool->hashes, spool->room * sizeof(uint64));
	}
	spool->hashes[spool->count++] = hash;
	spool->total++;
}

/* Passes on all of one file, from its start. */
static void
ReadFile(BufFile *file, BfSpoolReader reader, void *argument)
{
	uint64 chunk[CHUNK];
	size_t bytes;

	if (BufFileSeek(file, 0, 0, SEEK_SET) != 0)
		ereport(ERROR, errcode_for_file_access(), errmsg("could not rewind temporary file"));
	while ((bytes = BufFileRead(file, chunk, sizeof(chunk))) > 0)
	{
		CHECK_FOR_INTERRUPTS();
		reader(argument, chunk, bytes / sizeof(uint64));
	}
}

void
BfSpoolRead(BfSpool *spool, double low, double high, BfSpoolReader reader, void *argument)
{
	/* Once some are on disk, put all there, or every range would go through the rest. */
	if (spool->total > spool->count)
		Spill(spool);

	for (size_t done = 0; done < spool->count; done += CHUNK)
	{
		CHECK_FOR_INTERRUPTS();
		reader(argument, spool->hashes + done, Min(spool->count - done, CHUNK));
	}

	/* Files that only touch the range are read too, so rounding cannot lose one. */
	for (int i = 0; i < FILES; i++)
		if (spool->files[i] && i + 1.001 >= low * FILES && i - 0.001 <= high * FILES)
			ReadFile(spool->files[i], reader, argument);
}

void
BfEndSpool(BfSpool *spool)
{
	for (int i = 0; i < FILES; i++)
		if (spool->files[i])
			BufFileClose(spool->files[i]);
	pfree(spool->hashes);
}
