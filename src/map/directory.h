/*
 * directory.h
 *	  The metapage of a locating index, and its list of layers.
 */
#ifndef BF_MAP_DIRECTORY_H
#define BF_MAP_DIRECTORY_H

#include "map/shift.h"
#include "page/page.h"

/* On disk.  A run of bit pages with entries of one segment. */
typedef struct BfMapLayer
{
	uint32 segment;
	BlockNumber first_page;
	BlockNumber pages;
	uint32 hashes;
	uint32 full_at;     /* set bits at which a page takes no more entries */
	uint32 table_pages; /* how far the table reached into the segment before this layer */
} BfMapLayer;

#define BF_MAP_LAYERS_PER_PAGE ((uint32) Min(128, (BLCKSZ - 256) / sizeof(BfMapLayer)))

/* On disk, version 1.  What is unused is zero. */
typedef struct BfMapMeta
{
	BfMetaHeader header;
	double fpr;
	double entries_per_row; /* at the build, if it saw enough rows to tell */
	uint32 layer_count;
	BlockNumber archive;        /* the page with the layers before "newest" */
	BlockNumber used_pages;     /* where the next layer goes */
	BlockNumber prepared_pages; /* further on, after a growth was cut short */
	uint32 shapes[INDEX_MAX_KEYS];
	BfMapLayer newest[BF_MAP_LAYERS_PER_PAGE];
} BfMapMeta;

extern const BfMetaFormat bf_map_format;

/* A private copy of what readers and writers need. */
typedef struct BfMapDirectory
{
	double fpr;
	double entries_per_row;
	uint32 shapes[INDEX_MAX_KEYS];
	BlockNumber used_pages;
	uint32 layer_count;
	BfMapLayer layers[FLEXIBLE_ARRAY_MEMBER]; /* by segment, then oldest first */
} BfMapDirectory;

/* The layers of one segment, within a directory. */
typedef struct BfMapChain
{
	const BfMapLayer *layers;
	uint32 count;
} BfMapChain;

/* NULL after damage was reported below ERROR. */
extern BfMapDirectory *BfMapReadDirectory(Relation index, int elevel);

extern BfMapChain BfMapChainOf(const BfMapDirectory *directory, uint32 segment);

extern uint32 BfMapCountSegments(const BfMapDirectory *directory);

/* Where the next layer must start. */
extern BlockNumber BfMapNextLayerPage(const BfMapMeta *meta);

/* Lists a layer in "meta", which the caller then writes.  All pages up to its end must exist. */
extern void BfMapListLayer(Relation index, BfMapMeta *meta, const BfMapLayer *layer);

/* How many of a table's pages lie in this segment. */
static inline uint32
BfMapPagesIn(uint32 segment, BlockNumber table_pages)
{
	BlockNumber first = segment * BF_MAP_SEGMENT;

	return table_pages <= first ? 0 : Min(table_pages - first, BF_MAP_SEGMENT);
}

#endif
