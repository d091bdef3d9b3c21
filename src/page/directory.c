/*
 * directory.c
 *	  Reads and changes the list of an index's layers.
 *
 * Both access methods have the same metapage in version 2.  Each had its own in version 1,
 * which it converts for us.  A file stays in that version until it is first renewed.
 */
#include "page/index.h"

#include "miscadmin.h"
#include "storage/lmgr.h"
#include "utils/memutils.h"

#include "core/hash.h"

#define FIXED_BYTES offsetof(BfDirectory, layers)
#define LAYERS_IN_METAPAGE ((uint32) Min(128, (BLCKSZ - 512) / sizeof(BfIndexLayer)))
#define LAYERS_IN_OVERFLOW_PAGE ((uint32) ((BLCKSZ - BF_BITS_OFFSET) / sizeof(BfIndexLayer)))

StaticAssertDecl(offsetof(BfIndexLayer, capacity) == 16 && offsetof(BfIndexLayer, segment) == 24 &&
					 offsetof(BfIndexLayer, share) == 36 &&
					 offsetof(BfIndexLayer, sample_shift) == 40 && sizeof(BfIndexLayer) == 48,
				 "a layer is on disk");
StaticAssertDecl(offsetof(BfDirectory, last_stamp) == 16 && offsetof(BfDirectory, reserved) == 40 &&
					 offsetof(BfDirectory, prepared_pages) == 80 &&
					 offsetof(BfDirectory, settings) == 88 && FIXED_BYTES == 376,
				 "the directory is on disk");

/* Version 2, which also reads the access method's version 1. */
static BfMetaFormat
FormatOf(const BfIndexKind *kind)
{
	return (BfMetaFormat){.magic = kind->old_format.magic,
						  .version = 2,
						  .size = FIXED_BYTES + LAYERS_IN_METAPAGE * sizeof(BfIndexLayer),
						  .older = &kind->old_format};
}

static size_t
BytesFor(uint32 layer_count)
{
	return FIXED_BYTES + layer_count * sizeof(BfIndexLayer);
}

/* How many layers, from the first on, are not in the metapage. */
static uint32
Overflowing(const BfDirectory *directory)
{
	return directory->layer_count - Min(directory->layer_count, LAYERS_IN_METAPAGE);
}

static uint64
OverflowChecksum(const BfDirectory *directory)
{
	return BfChecksum(directory->layers, Overflowing(directory) * sizeof(BfIndexLayer));
}

/* The bytes of the nth overflow page. */
static size_t
OverflowBytes(const BfDirectory *directory, BlockNumber nth)
{
	return Min(Overflowing(directory) - nth * LAYERS_IN_OVERFLOW_PAGE, LAYERS_IN_OVERFLOW_PAGE) *
		   sizeof(BfIndexLayer);
}

BfDirectory *
BfAllocateDirectory(uint32 layer_count)
{
	return palloc0(BytesFor(layer_count));
}

/* Returns NULL if the overflow pages are not what the metapage says. */
static BfDirectory *
ReadOverflow(Relation index, const BfDirectory *stored, int elevel)
{
	BfDirectory *directory = BfAllocateDirectory(stored->layer_count);

	memcpy(directory, stored, FIXED_BYTES);
	memcpy(directory->layers + Overflowing(stored), stored->layers,
		   (stored->layer_count - Overflowing(stored)) * sizeof(BfIndexLayer));
	for (BlockNumber nth = 0; nth < stored->overflow.pages; nth++)
	{
		Buffer buffer = BfLockBitPage(index, stored->overflow.first_page + nth, BUFFER_LOCK_SHARE,
									  NULL, elevel);

		if (!BufferIsValid(buffer))
			break;
		memcpy(directory->layers + (size_t) nth * LAYERS_IN_OVERFLOW_PAGE,
			   BfPageBits(BufferGetPage(buffer)), OverflowBytes(stored, nth));
		UnlockReleaseBuffer(buffer);
	}
	if (Overflowing(stored) == 0 || OverflowChecksum(directory) == stored->overflow_checksum)
		return directory;
	pfree(directory);
	return NULL;
}

/* Starts again if the metapage changes while its other pages are read, as they may be reused. */
static BfDirectory *
Load(Relation index, const BfIndexKind *kind, int elevel)
{
	const BfMetaFormat format = FormatOf(kind);
	PGAlignedBlock image;
	const BfDirectory *stored = (BfDirectory *) image.data;

	do
	{
		BfDirectory *directory;

		CHECK_FOR_INTERRUPTS();
		if (!BfCopyMetaPage(index, &format, image.data, elevel))
			return NULL;
		directory = BfHasOldVersion(stored) ? kind->from_old(index, stored, elevel)
											: ReadOverflow(index, stored, elevel);
		if (directory != NULL)
		{
			directory->header = stored->header;
			return directory;
		}
	} while (BfMetaChecksum(index) != stored->header.checksum);

	BfReportDamage(index, elevel, "Its list of layers is damaged.");
	return NULL;
}

static BfDirectory *
CopyInto(MemoryContext context, const BfDirectory *directory)
{
	size_t bytes = BytesFor(directory->layer_count);

	return memcpy(MemoryContextAlloc(context, bytes), directory, bytes);
}

const BfDirectory *
BfReadDirectory(Relation index, const BfIndexKind *kind, int elevel)
{
	const BfDirectory *cached = index->rd_amcache;
	BfDirectory *directory;

	if (likely(cached != NULL && cached->header.checksum == BfMetaChecksum(index)))
		return cached;
	BfForgetMetaPage(index);
	directory = Load(index, kind, elevel);
	if (directory == NULL)
		return NULL;
	index->rd_amcache = CopyInto(index->rd_indexcxt, directory);
	pfree(directory);
	return index->rd_amcache;
}

BfDirectory *
BfCopyDirectory(Relation index, const BfIndexKind *kind, int elevel)
{
	const BfDirectory *directory = BfReadDirectory(index, kind, elevel);

	return directory ? CopyInto(CurrentMemoryContext, directory) : NULL;
}

bool
BfExpectNewDirectory(Relation index, uint64 outdated_checksum, int elevel)
{
	if (BfMetaChecksum(index) != outdated_checksum)
		return true;
	BfReportDamage(index, elevel, "One of its pages is newer than its metapage.");
	return false;
}

BfDirectory *
BfRereadDirectory(Relation index, const BfIndexKind *kind, BfDirectory *outdated, int elevel)
{
	MemoryContext caller = MemoryContextSwitchTo(GetMemoryChunkContext(outdated));
	BfDirectory *copy = BfExpectNewDirectory(index, outdated->header.checksum, elevel)
							? BfCopyDirectory(index, kind, elevel)
							: NULL;

	MemoryContextSwitchTo(caller);
	pfree(outdated);
	return copy;
}

/* Released libraries take the same lock to change their metapage. */
BfDirectory *
BfLockDirectory(Relation index, const BfIndexKind *kind)
{
	LockRelationForExtension(index, ExclusiveLock);
	return BfCopyDirectory(index, kind, ERROR);
}

void
BfUnlockDirectory(Relation index, BfDirectory *directory)
{
	UnlockRelationForExtension(index, ExclusiveLock);
	pfree(directory);
}

/* The runs that are in use, of which there can be two more than layers.  Returns how many. */
static int
ListRuns(const BfDirectory *directory, BfRun *runs)
{
	runs[0] = directory->reserved;
	runs[1] = directory->overflow;
	for (uint32 i = 0; i < directory->layer_count; i++)
		runs[2 + i] = directory->layers[i].run;
	return 2 + (int) directory->layer_count;
}

BlockNumber
BfFindIndexRoom(const BfDirectory *directory, const BfDirectory *other, BlockNumber pages)
{
	BfRun *runs = palloc((directory->layer_count + other->layer_count + 4) * sizeof(BfRun));
	int count = ListRuns(directory, runs);
	BlockNumber first = BF_META_PAGE + 1;

	count += ListRuns(other, runs + count);

	/* The gaps of version 1 hold its own lists of layers. */
	if (BfHasOldVersion(other))
		for (int i = 0; i < count; i++)
			first = Max(first, runs[i].first_page + runs[i].pages);
	else
		first = BfFindRoom(runs, count, pages);
	pfree(runs);
	return first;
}

/*
 * Moves the first layers to a new run.  Until the metapage is written the old one must stay
 * valid, and must not have seen this stamp taken.  So it is the odd one between the even
 * stamps that the old metapage has given out and those that it would.
 */
static void
WriteOverflow(Relation index, const BfIndexKind *kind, BfDirectory *directory)
{
	BfDirectory *stored = BfCopyDirectory(index, kind, ERROR);
	BfRun run = {.stamp = stored->last_stamp + 1,
				 .pages = (Overflowing(directory) - 1) / LAYERS_IN_OVERFLOW_PAGE + 1};
	PGAlignedBlock image;

	run.first_page = BfFindIndexRoom(directory, stored, run.pages);
	if (BfHasOldVersion(stored))
		run.first_page = directory->prepared_pages; /* a layer of version 1 must find zeros */
	while (!BfPrepareStep(index, &directory->prepared_pages, run.first_page + run.pages))
		continue;

	for (BlockNumber nth = 0; nth < run.pages; nth++)
	{
		BfInitStampedPage(index, image.data, run.first_page + nth, run.stamp);
		BfCloseHole(image.data);
		memcpy(BfPageBits(image.data), directory->layers + (size_t) nth * LAYERS_IN_OVERFLOW_PAGE,
			   OverflowBytes(directory, nth));
		BfOverwritePage(index, run.first_page + nth, image.data, NULL);
	}
	directory->overflow = run;
	directory->overflow_checksum = OverflowChecksum(directory);
	directory->last_stamp = Max(directory->last_stamp, run.stamp + 1);
	pfree(stored);
}

/* Turns a copy of the metapage's struct, or zeros, into the new one.  Returns its format. */
static BfMetaFormat
Encode(const BfIndexKind *kind, const BfDirectory *directory, char *meta)
{
	uint32 overflowing = Overflowing(directory);

	if (BfHasOldVersion(directory))
	{
		kind->to_old(directory, meta);
		return kind->old_format;
	}
	memset(meta, 0, BLCKSZ);
	memcpy(meta, directory, FIXED_BYTES);
	memcpy(meta + FIXED_BYTES, directory->layers + overflowing,
		   (directory->layer_count - overflowing) * sizeof(BfIndexLayer));
	return FormatOf(kind);
}

void
BfWriteDirectory(Relation index, const BfIndexKind *kind, BfDirectory *directory)
{
	PGAlignedBlock meta;
	BfMetaFormat format;

	if (BfHasOldVersion(directory))
		BfCopyMetaPage(index, &kind->old_format, meta.data, ERROR);
	else if (Overflowing(directory) == 0)
		directory->overflow = (BfRun){0};
	else if (directory->overflow.pages == 0 ||
			 directory->overflow_checksum != OverflowChecksum(directory))
		WriteOverflow(index, kind, directory);
	format = Encode(kind, directory, meta.data);
	BfUpdateMetaPage(index, &format, meta.data);
}

void
BfAppendDirectory(Relation index, ForkNumber fork, const BfIndexKind *kind, BfDirectory *directory)
{
	PGAlignedBlock meta = {0};
	PGAlignedBlock image = {0};
	BfMetaFormat format = Encode(kind, directory, meta.data);

	if (RelationGetNumberOfBlocksInFork(index, fork) != 0)
		elog(ERROR, "index \"%s\" already contains data", RelationGetRelationName(index));
	BfWriteMetaPage(image.data, &format, meta.data);
	BfAppendPage(index, fork, image.data, NULL);
}

void
BfLeaveOldVersion(BfDirectory *directory)
{
	directory->header.version = 2;
	directory->old_writers = BF_ANY_OLD_WRITER;
}

BfChain
BfChainOf(const BfDirectory *directory, uint32 segment)
{
	uint32 first = 0;
	uint32 end = directory->layer_count;
	BfChain chain;

	while (first < end)
	{
		uint32 middle = first + (end - first) / 2;

		if (directory->layers[middle].segment < segment)
			first = middle + 1;
		else
			end = middle;
	}
	chain = (BfChain){.layers = directory->layers + first};
	for (; end < directory->layer_count && directory->layers[end].segment == segment; end++)
	{
		chain.count++;
		chain.closed += directory->layers[end].closed;
	}
	return chain;
}

BfDirectory *
BfSpliceLayer(BfDirectory *directory, const BfIndexLayer *at, uint32 count,
			  const BfIndexLayer *layer)
{
	const size_t position = at - directory->layers;
	const uint32 added = layer != NULL;

	directory = repalloc(directory, BytesFor(directory->layer_count + added));
	memmove(directory->layers + position + added, directory->layers + position + count,
			(directory->layer_count - position - count) * sizeof(BfIndexLayer));
	if (layer != NULL)
		directory->layers[position] = *layer;
	directory->layer_count += added - count;
	return directory;
}

BfPageState
BfLockLayerPage(Relation index, const BfIndexLayer *layer, BlockNumber nth, int mode,
				BufferAccessStrategy strategy, int elevel, Buffer *buffer)
{
	BfPageState state;

	*buffer = BfLockBitPage(index, layer->run.first_page + nth, mode, strategy, elevel);
	if (unlikely(!BufferIsValid(*buffer)))
		return BF_PAGE_DAMAGED;
	state = BfCheckStamp(index, BufferGetPage(*buffer), layer->run.stamp);
	if (likely(state == BF_PAGE_CURRENT))
		return state;
	if (state == BF_PAGE_EMPTY && mode == BUFFER_LOCK_EXCLUSIVE)
	{
		BfStampPage(index, *buffer, layer->run.stamp);
		return BF_PAGE_CURRENT;
	}
	UnlockReleaseBuffer(*buffer);
	*buffer = InvalidBuffer;
	return state;
}
