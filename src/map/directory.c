/*
 * directory.c
 *	  The metapage of a locating index, and its list of layers.
 *
 * The list only grows.  When the metapage is full, its part moves to an archive
 * page, which names the archive page before it and never changes again.
 */
#include "map/directory.h"

#include "miscadmin.h"

#include "core/hash.h"

/* On disk, in place of the bits of a bit page. */
typedef struct Archive
{
	uint64 checksum; /* of all that follows */
	BlockNumber previous;
	uint32 unused;
	BfMapLayer layers[BF_MAP_LAYERS_PER_PAGE];
} Archive;

StaticAssertDecl(offsetof(BfMapLayer, first_page) == 4 && offsetof(BfMapLayer, pages) == 8 &&
					 offsetof(BfMapLayer, hashes) == 12 && offsetof(BfMapLayer, full_at) == 16 &&
					 offsetof(BfMapLayer, table_pages) == 20 && sizeof(BfMapLayer) == 24,
				 "a layer is on disk");
StaticAssertDecl(offsetof(BfMapMeta, fpr) == 16 && offsetof(BfMapMeta, entries_per_row) == 24 &&
					 offsetof(BfMapMeta, layer_count) == 32 && offsetof(BfMapMeta, archive) == 36 &&
					 offsetof(BfMapMeta, used_pages) == 40 &&
					 offsetof(BfMapMeta, prepared_pages) == 44 &&
					 offsetof(BfMapMeta, shapes) == 48 &&
					 offsetof(BfMapMeta, newest) == 48 + 4 * INDEX_MAX_KEYS &&
					 MAXALIGN(SizeOfPageHeaderData) + sizeof(BfMapMeta) <= BLCKSZ,
				 "the metapage is on disk");
StaticAssertDecl(offsetof(Archive, previous) == 8 && offsetof(Archive, layers) == 16 &&
					 sizeof(Archive) <= BF_MAP_BYTES,
				 "an archive page is on disk");

const BfMetaFormat bf_map_format = {.magic = 0xB100AA90U, .version = 1, .size = sizeof(BfMapMeta)};

static uint64
Checksum(const Archive *archive)
{
	return BfChecksum(&archive->previous, sizeof(Archive) - offsetof(Archive, previous));
}

/* Moves *number on to the archive page before it. */
static bool
ReadArchive(Relation index, BlockNumber *number, BfMapLayer *layers, int elevel)
{
	Buffer buffer = BfLockBitPage(index, *number, BUFFER_LOCK_SHARE, NULL, elevel);
	Archive archive;

	if (!BufferIsValid(buffer))
		return false;
	archive = *(Archive *) BfPageBits(BufferGetPage(buffer));
	UnlockReleaseBuffer(buffer);
	if (archive.checksum != Checksum(&archive))
	{
		BfReportDamage(index, elevel,
					   psprintf("Its list of layers on page %u is damaged.", *number));
		return false;
	}
	memcpy(layers, archive.layers, sizeof(archive.layers));
	*number = archive.previous;
	return true;
}

static int
CompareLayers(const void *left, const void *right)
{
	const BfMapLayer *a = left;
	const BfMapLayer *b = right;

	if (a->segment != b->segment)
		return a->segment < b->segment ? -1 : 1;
	return (a->first_page > b->first_page) - (a->first_page < b->first_page);
}

BfMapDirectory *
BfMapReadDirectory(Relation index, int elevel)
{
	const BfMapMeta *meta = BfReadMetaPage(index, &bf_map_format, elevel);
	BfMapDirectory *directory;
	BlockNumber archive;
	uint32 archived;
	uint32 count;

	if (meta == NULL)
		return NULL;
	count = meta->layer_count;
	archive = meta->archive;
	archived = (Max(count, 1) - 1) / BF_MAP_LAYERS_PER_PAGE * BF_MAP_LAYERS_PER_PAGE;

	directory = palloc(offsetof(BfMapDirectory, layers) + count * sizeof(BfMapLayer));
	directory->used_pages = meta->used_pages;
	directory->fpr = meta->fpr;
	directory->entries_per_row = meta->entries_per_row;
	directory->layer_count = count;
	memcpy(directory->shapes, meta->shapes, sizeof(meta->shapes));
	memcpy(directory->layers + archived, meta->newest, (count - archived) * sizeof(BfMapLayer));
	while (archived > 0)
	{
		CHECK_FOR_INTERRUPTS();
		archived -= BF_MAP_LAYERS_PER_PAGE;
		if (!ReadArchive(index, &archive, directory->layers + archived, elevel))
			return NULL;
	}
	qsort(directory->layers, count, sizeof(BfMapLayer), CompareLayers);
	return directory;
}

BfMapChain
BfMapChainOf(const BfMapDirectory *directory, uint32 segment)
{
	uint32 first = 0;
	uint32 end = directory->layer_count;

	while (first < end)
	{
		uint32 middle = first + (end - first) / 2;

		if (directory->layers[middle].segment < segment)
			first = middle + 1;
		else
			end = middle;
	}
	while (end < directory->layer_count && directory->layers[end].segment == segment)
		end++;
	return (BfMapChain){directory->layers + first, end - first};
}

uint32
BfMapCountSegments(const BfMapDirectory *directory)
{
	uint32 segments = 0;

	for (uint32 i = 0; i < directory->layer_count; i++)
		segments += i == 0 || directory->layers[i].segment != directory->layers[i - 1].segment;
	return segments;
}

static bool
IsFull(const BfMapMeta *meta)
{
	return meta->layer_count > 0 && meta->layer_count % BF_MAP_LAYERS_PER_PAGE == 0;
}

/*
 * The archive page comes first.  If a crash follows its writing, the next layer
 * may have another size, but the same page is written again with the same bytes.
 */
BlockNumber
BfMapNextLayerPage(const BfMapMeta *meta)
{
	return meta->used_pages + IsFull(meta);
}

static void
MoveToArchive(Relation index, BfMapMeta *meta)
{
	Archive archive = {.previous = meta->archive};
	Buffer buffer;
	BfPageChange change;

	memcpy(archive.layers, meta->newest, sizeof(archive.layers));
	archive.checksum = Checksum(&archive);

	buffer = BfLockBitPage(index, meta->used_pages, BUFFER_LOCK_EXCLUSIVE, NULL, ERROR);
	BfBeginChange(&change, index, buffer);
	BfSetPageBytes(&change, BfPageBits(change.page), &archive, sizeof(archive));
	BfEndChange(&change);
	UnlockReleaseBuffer(buffer);

	meta->archive = meta->used_pages;
	memset(meta->newest, 0, sizeof(meta->newest));
}

void
BfMapListLayer(Relation index, BfMapMeta *meta, const BfMapLayer *layer)
{
	Assert(layer->first_page == BfMapNextLayerPage(meta));
	if (IsFull(meta))
		MoveToArchive(index, meta);
	meta->newest[meta->layer_count++ % BF_MAP_LAYERS_PER_PAGE] = *layer;
	meta->used_pages = layer->first_page + layer->pages;
	meta->prepared_pages = Max(meta->prepared_pages, meta->used_pages);
}
