/*
 * build.c
 *	  Builds an index: one scan of the table, then one layer sized to what it found.
 */
#include "live/live.h"

#include <math.h>

#include "access/tableam.h"
#include "commands/progress.h"
#include "miscadmin.h"
#include "pgstat.h"
#include "utils/memutils.h"

#include "core/kernel.h"
#include "live/keys.h"
#include "page/page.h"

/* Without a capacity.  Four pages at 1%, and every layer saved is saved on each probe. */
#define LEAST_CAPACITY 16000

typedef struct TableScan
{
	BfEncoder encoder;
	BfSpool spool;
} TableScan;

/* As many of the layer's pages as memory holds. */
typedef struct Window
{
	const BfPagedLayer *layer;
	BlockNumber first_page;
	BlockNumber pages;
	char *images;
	uint64 keys_done;
} Window;

static void
CollectRow(Relation index, ItemPointer tid, Datum *values, bool *nulls, bool alive, void *argument)
{
	TableScan *scan = argument;
	uint64 hash;

	/* Dead rows too: the server passes only those that some snapshot may see. */
	if (BfHashIndexRow(&scan->encoder, index, values, nulls, &hash))
		BfSpoolAdd(&scan->spool, hash);
}

static void
AddToWindow(void *argument, const uint64 *hashes, size_t count)
{
	Window *window = argument;

	for (size_t i = 0; i < count; i++)
	{
		BfPlace place = BfPlaceOf(window->layer, hashes[i]);
		Page page;
		BfLayer block;

		if (place.page - window->first_page >= window->pages)
			continue;
		page = window->images + (size_t) (place.page - window->first_page) * BLCKSZ;
		block = BfBlockAt(window->layer, page, place);
		BfCloseHole(page);
		bf_kernel->add(&block, hashes[i]);
		window->keys_done++;
	}
	pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_DONE, (int64) window->keys_done);
}

static void
WriteIndex(Relation index, ForkNumber fork, const BfIndexMeta *meta, BfSpool *spool, size_t memory)
{
	const BfPagedLayer *layer = &meta->layers[0];
	const BlockNumber layer_pages = BfLayerPages(layer);
	const BlockNumber most_pages = Min(layer_pages, Max(memory / BLCKSZ, 1));
	BufferAccessStrategy strategy = GetAccessStrategy(BAS_BULKWRITE);
	Window window = {.layer = layer};

	if (RelationGetNumberOfBlocksInFork(index, fork) != 0)
		elog(ERROR, "index \"%s\" already contains data", RelationGetRelationName(index));

	window.images = palloc_extended((size_t) most_pages * BLCKSZ, MCXT_ALLOC_HUGE);
	memset(window.images, 0, BLCKSZ);
	BfWriteMetaPage(window.images, &bf_index_meta_format, meta);
	BfAppendPage(index, fork, window.images, NULL);

	for (BlockNumber done = 0; done < layer_pages; done += window.pages)
	{
		window.first_page = layer->first_page + done;
		window.pages = Min(most_pages, layer_pages - done);
		for (BlockNumber i = 0; i < window.pages; i++)
		{
			CHECK_FOR_INTERRUPTS();
			BfInitBitPage(window.images + (size_t) i * BLCKSZ, window.first_page + i);
		}
		if (spool)
			BfSpoolRead(spool, (double) done / layer_pages,
						(double) (done + window.pages) / layer_pages, AddToWindow, &window);
		for (BlockNumber i = 0; i < window.pages; i++)
			BfAppendPage(index, fork, window.images + (size_t) i * BLCKSZ, strategy);
	}

	if (spool && window.keys_done != spool->total)
		elog(ERROR, "bloomfilter build wrote %llu of %llu keys",
			 (unsigned long long) window.keys_done, (unsigned long long) spool->total);
	pfree(window.images);
	FreeAccessStrategy(strategy);
}

static BfOptions
OptionsOf(Relation index)
{
	return index->rd_options ? *(BfOptions *) index->rd_options
							 : (BfOptions){.fpr = BF_DEFAULT_FPR};
}

/* For each of the spool and the window, which leaves the rest for file buffers. */
static size_t
MemoryShare(void)
{
	return (size_t) maintenance_work_mem * 1024 / 3;
}

IndexBuildResult *
BfBuild(Relation table, Relation index, IndexInfo *info)
{
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "bloomfilter build", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	BfOptions options = OptionsOf(index);
	uint64 capacity = options.capacity > 0 ? (uint64) ceil(options.capacity) : LEAST_CAPACITY;
	TableScan scan;
	BfIndexMeta meta;

	/* TRUNCATE can rebuild an index in place. */
	BfForgetMetaPage(index);

	BfInitIndexEncoder(&scan.encoder, index, context);
	BfInitSpool(&scan.spool, MemoryShare());
	pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, BF_PHASE_SCAN);
	result->heap_tuples =
		table_index_build_scan(table, index, info, true, true, CollectRow, &scan, NULL);
	result->index_tuples = (double) scan.spool.total;

	pgstat_progress_update_param(PROGRESS_CREATEIDX_SUBPHASE, BF_PHASE_WRITE);
	pgstat_progress_update_param(PROGRESS_CREATEIDX_TUPLES_TOTAL, (int64) scan.spool.total);
	BfPlanMeta(&meta, &scan.encoder, options.fpr, Max(capacity, scan.spool.total));
	WriteIndex(index, MAIN_FORKNUM, &meta, &scan.spool, MemoryShare());

	if (!info->ii_BrokenHotChain && !info->ii_Concurrent)
		BfNoteWholeBuild(index);

	BfEndSpool(&scan.spool);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return result;
}

/* What an unlogged index is reset to.  It is logged and kept for ever, so it ignores "capacity". */
void
BfBuildEmpty(Relation index)
{
	BfEncoder encoder;
	BfIndexMeta meta;

	BfInitIndexEncoder(&encoder, index, CurrentMemoryContext);
	BfPlanMeta(&meta, &encoder, OptionsOf(index).fpr, LEAST_CAPACITY);
	WriteIndex(index, INIT_FORKNUM, &meta, NULL, MemoryShare());
}
