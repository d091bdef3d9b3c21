/*
 * build.c
 *	  Writes an index's layers from collected hashes, for a build or a renewal.
 *
 * A layer's pages are in the order of their hashes.  So they are filled in private
 * memory, as many at a time as that holds, and each is then written and logged once.
 */
#include "page/index.h"

#include "commands/progress.h"
#include "commands/vacuum.h"
#include "miscadmin.h"
#include "pgstat.h"

#include "catalog/catalog.h"

BfDirectory *
BfNewDirectory(void)
{
	BfDirectory *directory = BfAllocateDirectory(0);

	/* Until the update, other connections may still have a library that knows only version 1. */
	directory->header.version = BfAwaitsUpdate() ? 1 : 2;
	directory->prepared_pages = BF_META_PAGE + 1;
	return directory;
}

BfBuilder *
BfBeginBuild(Relation table, Relation index, const BfIndexKind *kind, BfDirectory *directory)
{
	BfBuilder *builder = palloc(sizeof(BfBuilder));

	*builder = (BfBuilder){.kind = kind,
						   .table = table,
						   .index = index,
						   .directory = directory,
						   .memory = (size_t) maintenance_work_mem * 1024,
						   .strategy = GetAccessStrategy(BAS_BULKWRITE)};

	/* TRUNCATE can rebuild an index in place. */
	BfForgetMetaPage(index);
	BfAppendDirectory(index, MAIN_FORKNUM, kind, directory);
	pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, BF_PHASE_SCAN);
	return builder;
}

void
BfEndBuild(BfBuilder *builder)
{
	BfWriteDirectory(builder->index, builder->kind, builder->directory);
	FreeAccessStrategy(builder->strategy);
	builder->strategy = NULL;
}

/* Lists a layer at the end of a directory that nobody else knows yet, and of its file. */
static BfDirectory *
AppendLayer(Relation index, const BfIndexKind *kind, BfDirectory *directory, BfIndexLayer *layer)
{
	BfPlaceRun(index, kind, directory, &layer->run);
	Assert(layer->run.first_page == directory->prepared_pages);
	layer->run.stamp = BfNextStamp(directory);
	directory->prepared_pages += layer->run.pages;
	return BfSpliceLayer(directory, directory->layers + directory->layer_count, 0, layer);
}

void
BfBuildInitFork(Relation index, const BfIndexKind *kind, BfDirectory *directory,
				BfIndexLayer *layer)
{
	PGAlignedBlock image;

	if (layer != NULL)
		directory = AppendLayer(index, kind, directory, layer);
	BfAppendDirectory(index, INIT_FORKNUM, kind, directory);
	for (BlockNumber number = BF_META_PAGE + 1; number < directory->prepared_pages; number++)
	{
		BfInitBitPage(image.data, number);
		BfAppendPage(index, INIT_FORKNUM, image.data, NULL);
	}
	pfree(directory);
}

/* Step 3 of a renewal.  Writers can grow the index, and take the room, between its steps. */
static void
Reserve(const BfBuilder *builder, BfRun *run)
{
	for (bool ready = false; !ready;)
	{
		BfDirectory *directory;

		VacuumDelayPoint();
		directory = BfLockDirectory(builder->index, builder->kind);
		directory->reserved = (BfRun){0};
		BfPlaceRun(builder->index, builder->kind, directory, run);
		ready =
			BfPrepareStep(builder->index, &directory->prepared_pages, run->first_page + run->pages);
		if (ready)
		{
			run->stamp = BfNextStamp(directory);
			directory->reserved = *run;
		}
		BfWriteDirectory(builder->index, builder->kind, directory);
		BfUnlockDirectory(builder->index, directory);
	}
}

void
BfReadIntoWindow(BfSpool *spool, BfWindow *window, BfSpoolReader reader)
{
	double pages = window->layer->run.pages;

	BfSpoolRead(spool, window->first / pages, (window->first + window->pages) / pages, reader,
				window);
}

/* The same columns mean other things in the progress of a VACUUM. */
static void
ReportProgress(const BfBuilder *builder, int column, uint64 value)
{
	if (!builder->renewing)
		pgstat_progress_update_param(column, (int64) value);
}

/* A renewal overwrites its reserved run.  A build has the file to itself, and appends. */
static void
WriteWindow(const BfBuilder *builder, BfWindow *window, BfWindowFiller fill)
{
	const BfRun *run = &window->layer->run;
	const BlockNumber end = window->first + window->pages;

	for (BlockNumber nth = window->first; nth < end; nth++)
	{
		CHECK_FOR_INTERRUPTS();
		BfInitStampedPage(builder->index, BfWindowPage(window, nth), run->first_page + nth,
						  run->stamp);
	}
	fill(window);
	ReportProgress(builder, PROGRESS_CREATEIDX_TUPLES_DONE, window->entries);
	for (BlockNumber nth = window->first; nth < end; nth++)
	{
		VacuumDelayPoint();
		if (builder->renewing)
			BfOverwritePage(builder->index, run->first_page + nth, BfWindowPage(window, nth),
							builder->strategy);
		else
			BfAppendPage(builder->index, MAIN_FORKNUM, BfWindowPage(window, nth),
						 builder->strategy);
	}
}

void
BfWriteLayer(BfBuilder *builder, BfIndexLayer layer, uint64 entries, size_t memory,
			 BfWindowFiller fill, void *argument)
{
	const BlockNumber most_pages = Min(layer.run.pages, Max(memory / BLCKSZ, 1));
	BfWindow window = {.layer = &layer,
					   .images = palloc_extended((size_t) most_pages * BLCKSZ, MCXT_ALLOC_HUGE),
					   .argument = argument};

	if (builder->renewing)
	{
		layer.sample_shift = BfSampleShiftFor(builder->table_pages);
		Reserve(builder, &layer.run);
		builder->written = layer;
	}
	else
	{
		layer.sample_shift = BfSampleShiftFor(
			BfPagesIn(builder->kind, layer.segment, RelationGetNumberOfBlocks(builder->table)));
		builder->directory = AppendLayer(builder->index, builder->kind, builder->directory, &layer);
	}

	ReportProgress(builder, PROGRESS_CREATEIDX_SUBPHASE, BF_PHASE_WRITE);
	ReportProgress(builder, PROGRESS_CREATEIDX_TUPLES_DONE, 0);
	ReportProgress(builder, PROGRESS_CREATEIDX_TUPLES_TOTAL, entries);
	for (; window.first < layer.run.pages; window.first += window.pages)
	{
		window.pages = Min(most_pages, layer.run.pages - window.first);
		WriteWindow(builder, &window, fill);
	}
	if (window.entries != entries)
		elog(ERROR, "wrote %llu of %llu entries to index \"%s\"",
			 (unsigned long long) window.entries, (unsigned long long) entries,
			 RelationGetRelationName(builder->index));
	ReportProgress(builder, PROGRESS_CREATEIDX_SUBPHASE, BF_PHASE_SCAN);
	pfree(window.images);
}

/* A bloommap goes through both phases for each segment. */
char *
BfBuildPhaseName(int64 phase)
{
	switch (phase)
	{
		case PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE:
			return "initializing";
		case BF_PHASE_SCAN:
			return "scanning table";
		case BF_PHASE_WRITE:
			return "writing filter";
		default:
			return NULL;
	}
}
