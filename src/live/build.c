/*
 * build.c
 *	  Builds or renews an index: one scan of the table, then one layer sized to what it found.
 */
#include "live/live.h"

#include <math.h>

#include "utils/memutils.h"

#include "core/kernel.h"

/*
 * Pages do not fill evenly and the fullest calls for growth, so the first layer
 * gets this much more than it is to hold.
 */
#define HEADROOM 1.125

/* The spool and the window get a third of the memory each.  File buffers need the rest. */
#define MEMORY_PARTS 3

typedef struct Keys
{
	BfEncoder encoder;
	BfSpool spool;
} Keys;

/* Dead rows too: a scan passes only those that some snapshot may see. */
static void
CollectRow(Relation index, ItemPointer tid, Datum *values, bool *nulls, bool alive, void *argument)
{
	Keys *keys = argument;
	uint64 hash;

	if (BfHashIndexRow(&keys->encoder, index, values, nulls, &hash))
		BfSpoolAdd(&keys->spool, hash);
}

/* A BfSpoolReader.  It passes over the hashes that fall outside the window. */
static void
AddToWindow(void *argument, const uint64 *hashes, size_t count)
{
	BfWindow *window = argument;

	for (size_t i = 0; i < count; i++)
	{
		BfPlace place = BfPlaceOf(window->layer, hashes[i]);
		Page page = BfWindowPage(window, place.page);
		BfLayer block;

		if (page == NULL)
			continue;
		block = BfBlockAt(window->layer, page, place);
		BfCloseHole(page);
		bf_kernel->add(&block, hashes[i]);
		window->entries++;
	}
}

static void
FillWindow(BfWindow *window)
{
	BfReadIntoWindow(window->argument, window, AddToWindow);
}

/* Also notes the capacity in the directory. */
static BfIndexLayer
PlanFirstLayer(BfDirectory *directory, uint64 capacity)
{
	BfLiveSettings *settings = BfLiveSettingsOf(directory);
	BfIndexLayer layer = {0};

	settings->capacity = capacity;
	BfPlanLiveLayer(&layer, settings->fpr, (uint64) ((double) capacity * HEADROOM));
	return layer;
}

static BfLiveOptions
OptionsOf(Relation index)
{
	return index->rd_options ? *(BfLiveOptions *) index->rd_options
							 : (BfLiveOptions){.fpr = BF_DEFAULT_FPR};
}

/* Writes the one layer, and ends the spool. */
static void
WriteKeys(BfBuilder *builder, BfSpool *spool)
{
	double option = OptionsOf(builder->index).capacity;
	uint64 capacity = option > 0 ? (uint64) ceil(option) : BF_LIVE_LEAST_CAPACITY;

	BfWriteLayer(builder, PlanFirstLayer(builder->directory, Max(capacity, spool->total)),
				 spool->total, builder->memory / MEMORY_PARTS, FillWindow, spool);
	BfEndSpool(spool);
}

/* Also sets up the encoder, and raises an error if the columns cannot be a key. */
static BfDirectory *
NewDirectory(Relation index, BfEncoder *encoder)
{
	BfDirectory *directory = BfNewDirectory();

	BfInitIndexEncoder(encoder, index, CurrentMemoryContext);
	BfSetKeyTypeOfIndex(directory, encoder);
	BfLiveSettingsOf(directory)->fpr = OptionsOf(index).fpr;
	return directory;
}

IndexBuildResult *
BfLiveBuild(Relation table, Relation index, IndexInfo *info)
{
	IndexBuildResult *result = palloc(sizeof(IndexBuildResult));
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "bloomfilter build", ALLOCSET_DEFAULT_SIZES);
	MemoryContext caller = MemoryContextSwitchTo(context);
	Keys keys;
	BfBuilder *builder =
		BfBeginBuild(table, index, &bf_live_kind, NewDirectory(index, &keys.encoder));

	BfInitSpool(&keys.spool, builder->memory / MEMORY_PARTS);
	result->heap_tuples =
		table_index_build_scan(table, index, info, true, true, CollectRow, &keys, NULL);
	result->index_tuples = (double) keys.spool.total;
	WriteKeys(builder, &keys.spool);
	BfEndBuild(builder);

	if (!info->ii_BrokenHotChain && !info->ii_Concurrent)
		BfNoteWholeBuild(index);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(context);
	return result;
}

/* What an unlogged index is reset to.  It is logged and kept for ever, so it ignores "capacity". */
void
BfLiveBuildEmpty(Relation index)
{
	BfEncoder encoder;
	BfDirectory *directory = NewDirectory(index, &encoder);
	BfIndexLayer layer = PlanFirstLayer(directory, BF_LIVE_LEAST_CAPACITY);

	BfBuildInitFork(index, &bf_live_kind, directory, &layer);
}

void
BfLiveRenew(BfBuilder *builder, uint32 segment)
{
	Keys keys;

	BfInitIndexEncoder(&keys.encoder, builder->index, CurrentMemoryContext);
	BfCheckKeyType(builder->index, builder->directory, &keys.encoder, ERROR);
	BfInitSpool(&keys.spool, builder->memory / MEMORY_PARTS);
	BfScanSegment(builder, segment, CollectRow, &keys);
	WriteKeys(builder, &keys.spool);
}
