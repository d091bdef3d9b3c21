/*
 * filter.h
 *	  A filter of any kind in memory.
 *
 * The core never allocates: it plans layers, and the caller gives them data.
 */
#ifndef BF_FILTER_H
#define BF_FILTER_H

#include "core/key_type.h"
#include "core/kind.h"

#define BF_MIN_FPR 1e-9
#define BF_MAX_FPR 0.5
#define BF_DEFAULT_FPR 0.01
#define BF_DEFAULT_FIRST_CAPACITY 1000 /* of a scalable filter */
#define BF_MAX_LAYERS 32
#define BF_MAX_COUNT 15 /* of a counting filter's cell */

/* The hex form of this many bytes still fits in PostgreSQL's 1 GB allocations. */
#define BF_MAX_BYTES (UINT64_C(480) << 20)

/* What a filter takes when stored, besides its data. */
#define BF_FIXED_HEADER_BYTES 32
#define BF_LAYER_HEADER_BYTES 24
#define BF_CHECKSUM_BYTES 8
#define BF_MAX_HEADER_BYTES                                                                        \
	(BF_FIXED_HEADER_BYTES + BF_MAX_FIELDS + BF_MAX_LAYERS * BF_LAYER_HEADER_BYTES)

typedef struct BfFilter
{
	const BfKind *kind;
	uint64_t capacity; /* 0 if not stated */
	double fpr;        /* 0 if not stated */

	uint64_t known_fine; /* not stored: this many set cells need no overfill check */

	int layer_count;
	BfKeyType key_type;
	BfLayer layers[BF_MAX_LAYERS]; /* undefined past layer_count */
} BfFilter;

/* A filter with no layers and no key class. */
extern void BfInitFilter(BfFilter *filter, const BfKind *kind, uint64_t capacity, double fpr);

/* These shape a filter of one layer, which has no data yet.  False if past BF_MAX_BYTES. */
extern bool BfPlanFilter(BfFilter *filter, const BfKind *kind, uint64_t capacity, double fpr);

/* The next two state no capacity or rate. */
extern bool BfPlanClassic(BfFilter *filter, uint64_t words, uint8_t hashes);
extern bool BfPlanShape(BfFilter *filter, const BfKind *kind, BfLayer shape);

/* Shapes the layer that a scalable filter would get next, without adding it. */
extern bool BfPlanNextLayer(const BfFilter *filter, BfLayer *layer);

/* BfPlanFilter() for a shape that will get no data, and so may be past BF_MAX_BYTES. */
extern bool BfPlanUnlimited(BfFilter *filter, const BfKind *kind, uint64_t capacity, double fpr);

typedef bool (*BfPlanner)(BfFilter *filter, const BfKind *kind, uint64_t capacity, double fpr);

/* The largest capacity that the planner accepts, by bisection. */
extern uint64_t BfMaxCapacity(BfPlanner planner, const BfKind *kind, double fpr);

/* Where the first layer's data begins. */
static inline size_t
BfHeaderSize(const BfFilter *filter)
{
	return BF_FIXED_HEADER_BYTES + filter->key_type.field_count +
		   (size_t) filter->layer_count * BF_LAYER_HEADER_BYTES;
}

/* With the header and the checksum. */
extern uint64_t BfStoredSize(const BfFilter *filter);

/* How far the filter is below BF_MAX_BYTES, keeping room for a row key that it may learn later. */
extern int64_t BfSpareBytes(const BfFilter *filter);

/*
 * Adds keys to a kind that has add(), and layers to one that grows.  "allocate" gives a layer
 * zeroed data.  False if the filter needs a layer that it cannot have.
 */
extern bool BfAddAndGrow(BfFilter *filter, const BfHash *hashes, size_t count,
						 uint8_t *(*allocate)(size_t length));

/* BfContains() for each hash, but with prefetching. */
extern void BfContainsBatch(const BfFilter *filter, const BfHash *hashes, size_t count,
							bool *found);

/* Is any cell set?  It needs only the header. */
extern bool BfHasKeys(const BfFilter *filter);

extern bool BfSameShape(const BfFilter *a, const BfFilter *b);

/* Applies a kind's unite or intersect to two filters of the same shape. */
extern void BfCombine(BfFilter *into, const BfFilter *other,
					  void (*combine)(uint8_t *, const uint8_t *, size_t));

static inline BfLayer *
BfLastLayer(BfFilter *filter)
{
	return &filter->layers[filter->layer_count - 1];
}

static inline uint64_t
BfLayerBytes(const BfKind *kind, const BfLayer *layer)
{
	return BfLayerCells(layer) * kind->cell_bits / 8;
}

/* Where in a layer's data a cell lies, and which bits of that byte it takes. */
static inline uint64_t
BfCellOffset(const BfKind *kind, uint64_t cell)
{
	return cell * kind->cell_bits / 8;
}

static inline uint8_t
BfCellMask(const BfKind *kind, uint64_t cell)
{
	return (uint8_t) (((1U << kind->cell_bits) - 1) << (cell * kind->cell_bits % 8));
}

/* How many keys can be added before another layer is needed. */
static inline uint64_t
BfRoom(const BfFilter *filter)
{
	const BfLayer *last;

	if (filter->layer_count == 0 || filter->kind->add == NULL)
		return 0;
	last = &filter->layers[filter->layer_count - 1];
	return filter->kind->grows ? last->capacity - last->keys : UINT64_MAX;
}

/* False if the key is certainly absent. */
static inline __attribute__((always_inline)) bool
BfContains(const BfFilter *filter, BfHash hash)
{
	if (filter->layer_count == 1)
		return filter->kind->probe(&filter->layers[0], hash);

	/* The last layer is the largest, and so the likeliest. */
	for (int i = filter->layer_count - 1; i >= 0; i--)
		if (filter->kind->probe(&filter->layers[i], hash))
			return true;
	return false;
}

#endif
