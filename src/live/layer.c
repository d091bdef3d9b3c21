/*
 * layer.c
 *	  Blocked layers in bit pages: their sizes, probing them, and reading them whole.
 */
#include "live/live.h"

#include "miscadmin.h"

#include "core/estimate.h"
#include "core/kernel.h"

/* Growth starts a little early, as it is not checked for on every insert. */
#define FULL_AT_CAPACITY 0.98

/* A first layer this large was sized for its table, which is unlikely to grow eightfold. */
#define WELL_SIZED (2 * BF_LIVE_LEAST_CAPACITY)

/* So many keys fit in BF_MOST_PAGES_AT_ONCE at any rate. */
#define MOST_KEYS_AT_ONCE (BF_MOST_PAGES_AT_ONCE * (BLCKSZ / 8))

void
BfPlanLiveLayer(BfIndexLayer *layer, double fpr, uint64 capacity)
{
	BfLayer shape;

	if (!BfPlanChainLayer(&shape, capacity, fpr, layer->share, BfBlocksPerPage))
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("a bloomfilter index cannot have a layer for %llu keys",
					   (unsigned long long) capacity),
				errhint("Partition the table."));

	layer->run.pages = shape.blocks / BfBlocksPerPage(shape.block_shift);
	layer->capacity = shape.capacity;
	layer->block_shift = shape.block_shift;
	layer->hashes = shape.hashes;
	layer->full_at =
		(uint32) (8 * (double) BfBitBytesPerPage(layer) *
				  BfExpectedFill(&bf_scalable, &shape, FULL_AT_CAPACITY * (double) shape.capacity));
}

/* Shares are distinct and below BF_MAX_LAYERS, which thus also bounds the number of layers. */
bool
BfLivePlanGrowth(Relation index, const BfDirectory *directory, BfIndexLayer *layer)
{
	const BfChain chain = BfChainOf(directory, 0);
	const uint64 last = chain.layers[chain.count - 1].capacity;
	uint64 capacity = chain.count == 1 && last >= WELL_SIZED ? 2 * last : BfNextCapacity(last);

	if (BfOpenLayerOf(chain) == NULL)
	{
		capacity = (uint64) (BF_SHARE_DURING_RENEWAL * (double) chain.layers[0].capacity);
		capacity = Min(Max(capacity, BF_LIVE_LEAST_CAPACITY), MOST_KEYS_AT_ONCE);
	}
	BfPlanLiveLayer(layer, BfLiveSettingsOf(directory)->fpr, capacity);
	return true;
}

BfPageState
BfProbeLayers(Relation index, const BfIndexLayer *layers, uint32 count, uint64 hash, int elevel)
{
	/* The last layer has the newest keys, and mostly is the largest. */
	for (const BfIndexLayer *layer = layers + count; layer-- > layers;)
	{
		BfPlace place = BfPlaceOf(layer, hash);
		Buffer buffer;
		BfPageState state =
			BfLockLayerPage(index, layer, place.page, BUFFER_LOCK_SHARE, NULL, elevel, &buffer);

		if (likely(state == BF_PAGE_CURRENT))
		{
			BfLayer block = BfBlockAt(layer, BufferGetPage(buffer), place);

			state = bf_kernel->probe(&block, hash) ? BF_PAGE_CURRENT : BF_PAGE_EMPTY;
			UnlockReleaseBuffer(buffer);
		}
		if (state != BF_PAGE_EMPTY)
			return state;
	}
	return BF_PAGE_EMPTY;
}

void
BfShapeOfIndex(const BfDirectory *directory, BfFilter *filter)
{
	const BfLiveSettings *settings = BfLiveSettingsOf(directory);

	BfInitFilter(filter, &bf_scalable, settings->capacity, settings->fpr);
	BfKeyTypeOfIndex(directory, &filter->key_type);
	filter->layer_count = (int) directory->layer_count;
	for (int i = 0; i < filter->layer_count; i++)
		filter->layers[i] = BfShapeOf(&directory->layers[i]);
}

/* Reads at most so many pages, evenly spaced, and scales their count to the whole layer. */
static BfPageState
ReadLayer(Relation index, const BfIndexLayer *stored, BfLayer *layer, BlockNumber most_pages,
		  BufferAccessStrategy strategy, int elevel)
{
	const BlockNumber pages = stored->run.pages;
	const BlockNumber count = Min(pages, most_pages);
	const size_t length = BfBitBytesPerPage(stored);
	uint64 set = 0;

	Assert(count == pages || layer->data == NULL);
	for (uint64 i = 0; i < count; i++)
	{
		Buffer buffer;
		BfPageState state;

		CHECK_FOR_INTERRUPTS();
		state = BfLockLayerPage(index, stored, i * pages / count, BUFFER_LOCK_SHARE, strategy,
								elevel, &buffer);
		if (state == BF_PAGE_EMPTY)
			continue;
		if (state != BF_PAGE_CURRENT)
			return state;
		set += BfCountBits(BfPageBits(BufferGetPage(buffer)), length);
		if (layer->data)
			memcpy(layer->data + i * length, BfPageBits(BufferGetPage(buffer)), length);
		UnlockReleaseBuffer(buffer);
	}
	layer->set = (uint64) ((double) set * ((double) pages / count));
	return BF_PAGE_CURRENT;
}

/* A layer's data must be zeros, as BfAllocate() leaves them. */
BfPageState
BfReadContents(Relation index, const BfDirectory *directory, BfFilter *filter,
			   BlockNumber most_pages, int elevel)
{
	BufferAccessStrategy strategy = GetAccessStrategy(BAS_BULKREAD);
	BfPageState state = BF_PAGE_CURRENT;

	for (int i = 0; i < filter->layer_count && state == BF_PAGE_CURRENT; i++)
		state = ReadLayer(index, &directory->layers[i], &filter->layers[i], most_pages, strategy,
						  elevel);
	FreeAccessStrategy(strategy);
	return state;
}
