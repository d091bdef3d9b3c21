/*
 * kind.h
 *	  The interface behind which each kind of filter lives in a file of its own.
 */
#ifndef BF_KIND_H
#define BF_KIND_H

#include "core/hash.h"
#include "core/key_type.h"
#include "core/layer.h"

struct BfFilter;

/* Gives bytes that are not at hand, at any alignment.  They last until the next call. */
typedef const uint8_t *(*BfFetch)(void *source, uint64_t offset, size_t length);

/* The bit of a class in BfKind.classes, and the classes that most kinds take. */
#define BF_CLASS_BIT(key_class) (UINT32_C(1) << (key_class))
#define BF_COMMON_CLASSES                                                                          \
	((BF_CLASS_BIT(BF_CLASS_GUAVA_INTEGER) - BF_CLASS_BIT(BF_CLASS_EXACT_NUMBER)) |                \
	 BF_CLASS_BIT(BF_CLASS_ROW))

typedef struct BfKind
{
	const char *name;
	uint8_t id;        /* stored */
	uint8_t cell_bits; /* 1 or 4 */
	bool grows;        /* a chain of layers, not a single one */
	bool wide_hash;    /* BfHash.second matters */
	uint32_t classes;  /* of the keys that it can hold */
	BfHashFunction hash;

	/* Shapes the nth layer of a filter at this rate.  False if it would be too large. */
	bool (*plan)(BfLayer *layer, uint64_t capacity, double fpr, int nth);
	bool (*shape_is_valid)(const BfLayer *layer);

	/* The expected false-positive rate with this many distinct keys. */
	double (*rate)(const BfLayer *layer, double keys);

	bool (*probe)(const BfLayer *layer, BfHash hash);
	/* Sets found[i] on a hit and leaves it alone on a miss. */
	void (*probe_batch)(const BfLayer *layer, const BfHash *hashes, size_t count, bool *found);
	/* probe() for a layer without its data, which fetches the byte ranges that it needs. */
	bool (*probe_ranges)(const BfLayer *layer, BfHash hash, BfFetch fetch, void *source);
	uint64_t (*count_set)(const uint8_t *data, size_t length);

	/*
	 * A kind in which keys set cells has these three.  add() changes the last layer only, and its
	 * caller has checked BfRoom().  locate() gives the layer->hashes cells of a key, and
	 * hit_chance() the chance that a given cell is among them.
	 */
	void (*add)(struct BfFilter *filter, const BfHash *hashes, size_t count);
	void (*locate)(const BfLayer *layer, BfHash hash, uint64_t *cells);
	double (*hit_chance)(const BfLayer *layer);

	/* NULL where the kind cannot do it, or has no need. */
	bool (*data_is_valid)(const BfLayer *layer);
	void (*remove)(BfLayer *layer, BfHash hash);
	void (*unite)(uint8_t *into, const uint8_t *other, size_t length);
	void (*intersect)(uint8_t *into, const uint8_t *other, size_t length);
} BfKind;

/* The result of an aggregate over no rows.  It has no layers, and so no methods but the hash. */
extern const BfKind bf_shapeless;

extern const BfKind bf_blocked;
extern const BfKind bf_classic;
extern const BfKind bf_counting;
extern const BfKind bf_scalable;
extern const BfKind bf_static;
extern const BfKind bf_parquet;

/* By id; bf_shapeless is the first. */
#define BF_KIND_COUNT 7
extern const BfKind *const bf_kinds[BF_KIND_COUNT];

#define BF_CLASSIC_WORD_SHIFT 6

static inline bool
BfKindTakes(const BfKind *kind, BfKeyClass key_class)
{
	return key_class == BF_CLASS_NONE || (kind->classes & BF_CLASS_BIT(key_class)) != 0;
}

/* For probe_ranges(): a layer that consists of one fetched block, in which every key falls. */
static inline BfLayer
BfFetchBlock(const BfLayer *layer, uint32_t block, size_t bytes, BfFetch fetch, void *source)
{
	BfLayer part = *layer;

	part.blocks = 1;
	part.data = (uint8_t *) fetch(source, (uint64_t) block * bytes, bytes);
	return part;
}

/* Methods of the blocked kind that others share. */
extern bool BfBlockedPlan(BfLayer *layer, uint64_t capacity, double fpr, int nth);
extern bool BfBlockedShapeIsValid(const BfLayer *layer);
extern double BfBlockedHitChance(const BfLayer *layer);
extern double BfBlockedRate(const BfLayer *layer, double keys);
extern void BfBlockedLocate(const BfLayer *layer, BfHash hash, uint64_t *cells);
extern bool BfBlockedProbe(const BfLayer *layer, BfHash hash);
extern void BfBlockedProbeBatch(const BfLayer *layer, const BfHash *hashes, size_t count,
								bool *found);
extern bool BfBlockedProbeRanges(const BfLayer *layer, BfHash hash, BfFetch fetch, void *source);
extern uint64_t BfCountBits(const uint8_t *data, size_t length);
extern void BfUniteBits(uint8_t *into, const uint8_t *other, size_t length);
extern void BfIntersectBits(uint8_t *into, const uint8_t *other, size_t length);

/* A scalable layer whose blocks are a multiple of block_multiple(block_shift), to fill pages. */
extern bool BfPlanChainLayer(BfLayer *layer, uint64_t capacity, double fpr, int nth,
							 uint32_t (*block_multiple)(int block_shift));

/* (1 - e^(-kn/m))^k */
extern double BfTextbookRate(double bits, double hashes, double keys);

#endif
