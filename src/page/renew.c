/*
 * renew.c
 *	  The steps of a renewal.  The README says why they lose no row: keep it in step.
 */
#include "page/index.h"

#include "commands/vacuum.h"
#include "miscadmin.h"
#include "storage/lock.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

/* How long the first renewal of an old file waits for statements that are writing to it. */
#define WAITS_FOR_OLD_WRITERS 100
#define WAIT_MICROSECONDS 10000

/*
 * A statement holds RowExclusiveLock on the index while it keeps a directory for writing.
 * It has stored a row before it read that, and so had its transaction ID by then.
 */
static bool
OldWritersAreGone(Relation index, FullTransactionId old_writers)
{
	LOCKTAG tag;
	int writers;

	SET_LOCKTAG_RELATION(tag, MyDatabaseId, RelationGetRelid(index));
	pfree(GetLockConflicts(&tag, ShareLock, &writers));
	return writers == 0 ||
		   FullTransactionIdFollowsOrEquals(BfWidenPastXid(GetLatestSnapshot()->xmin), old_writers);
}

/* Also moves the metapage to version 2, if it is not there yet. */
static void
SetOldWriters(const BfBuilder *builder, FullTransactionId old_writers)
{
	BfDirectory *directory = BfLockDirectory(builder->index, builder->kind);

	BfLeaveOldVersion(directory);
	directory->old_writers = old_writers;
	BfWriteDirectory(builder->index, builder->kind, directory);
	BfUnlockDirectory(builder->index, directory);
}

/*
 * The libraries of 1.0 and 1.1 would go on writing to closed layers.  Version 2 stops their
 * next statement.  Returns false if one that began before that may still be running.
 */
static bool
ShutOutOldWriters(const BfBuilder *builder)
{
	FullTransactionId old_writers = builder->directory->old_writers;

	if (BfHasOldVersion(builder->directory))
		SetOldWriters(builder, old_writers = BF_ANY_OLD_WRITER);
	if (FullTransactionIdEquals(old_writers, BF_ANY_OLD_WRITER))
		SetOldWriters(builder, old_writers = ReadNextFullTransactionId());
	if (!FullTransactionIdIsValid(old_writers))
		return true;

	for (int waits = 0; !OldWritersAreGone(builder->index, old_writers); waits++)
	{
		if (waits == WAITS_FOR_OLD_WRITERS)
			return false;
		CHECK_FOR_INTERRUPTS();
		pg_usleep(WAIT_MICROSECONDS);
	}
	SetOldWriters(builder, InvalidFullTransactionId);
	return true;
}

/* Step 1.  Returns false if an earlier renewal has taken it, and was cut short. */
static bool
Close(const BfBuilder *builder, uint32 segment)
{
	BfDirectory *directory = BfLockDirectory(builder->index, builder->kind);
	BfChain chain = BfChainOf(directory, segment);

	if (chain.closed == 0)
	{
		for (uint32 i = 0; i < chain.count; i++)
			directory->layers[chain.layers - directory->layers + i].closed = true;
		BfWriteDirectory(builder->index, builder->kind, directory);
	}
	BfUnlockDirectory(builder->index, directory);
	return chain.closed == 0;
}

/* Step 5.  A segment without entries gets no layer. */
static void
Publish(const BfBuilder *builder, uint32 segment)
{
	const BfIndexLayer *layer = builder->written.run.pages > 0 ? &builder->written : NULL;
	BfDirectory *directory;
	BfChain chain;

	if (layer != NULL)
		BfAddMarks(builder->index, layer, builder->changed);

	directory = BfLockDirectory(builder->index, builder->kind);
	chain = BfChainOf(directory, segment);
	directory = BfSpliceLayer(directory, chain.layers, chain.closed, layer);
	directory->reserved = (BfRun){0};
	if (FullTransactionIdFollows(builder->horizon, directory->horizon))
		directory->horizon = builder->horizon;
	memcpy(directory->settings, builder->directory->settings, sizeof(directory->settings));
	BfWriteDirectory(builder->index, builder->kind, directory);
	BfUnlockDirectory(builder->index, directory);
}

/* Returns false if it only finished an earlier renewal, and left the layers made since. */
static bool
RenewSegment(BfBuilder *builder, uint32 segment)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "bloomfilter renewal", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	bool whole = Close(builder, segment);

	builder->changed = 0;
	builder->written = (BfIndexLayer){0};
	builder->kind->renew(builder, segment);
	Publish(builder, segment);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return whole;
}

/* The builder's directory may lack new layers, but only a renewal drops any. */
static bool
IsDue(const BfBuilder *builder, uint32 segment, BlockNumber table_pages)
{
	return BfRenewalIsDue(builder->index, BfChainOf(builder->directory, segment),
						  BfPagesIn(builder->kind, segment, table_pages));
}

void
BfRenewIndex(BfBuilder *builder, int message_level)
{
	const BlockNumber table_pages = RelationGetNumberOfBlocks(builder->table);
	const char *name = RelationGetRelationName(builder->index);
	uint32 layers_before;
	uint32 last_segment;
	uint32 renewed = 0;
	BlockNumber pages_read = 0;

	builder->directory = BfCopyDirectory(builder->index, builder->kind, ERROR);
	layers_before = builder->directory->layer_count;
	if (layers_before == 0)
		return;
	if (!ShutOutOldWriters(builder))
	{
		ereport(message_level, errmsg("index \"%s\": renewal is left to a later VACUUM", name),
				errdetail("A statement that began before its format changed is writing to it."));
		return;
	}

	last_segment = builder->directory->layers[layers_before - 1].segment;
	for (uint32 segment = 0; segment <= last_segment; segment++)
	{
		VacuumDelayPoint();
		renewed += IsDue(builder, segment, table_pages);
		for (bool whole = false; !whole && IsDue(builder, segment, table_pages);)
		{
			whole = RenewSegment(builder, segment);
			pages_read += builder->table_pages;
			builder->directory =
				BfRereadDirectory(builder->index, builder->kind, builder->directory, ERROR);
		}
	}
	if (renewed > 0)
		ereport(
			message_level,
			errmsg("index \"%s\": renewed from %u of %u table pages, layers: %u before, %u after",
				   name, pages_read, table_pages, layers_before, builder->directory->layer_count));
}
