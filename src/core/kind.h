/*
 * kind.h
 *	  The interface behind which each kind of filter lives in a file of its own.
 */
#ifndef BF_KIND_H
#define BF_KIND_H

#include "core/hash.h"
#include "core/layer.h"

struct BfFilter;

typedef struct BfKind
{
	const char *name;
	uint8_t id;        /* stored */
	uint8_t cell_bits; /* 1 or 4 */
	bool grows;        /* a chain of layers, not a single one */
	bool wide_hash;    /* BfHash.second matters */
	BfHashFunction hash;

	/* Shapes the nth layer of a filter at this rate.  False if it would be too large. */
	bool (*plan)(BfLayer *layer, uint64_t capacity, double fpr, int nth);
	bool (*shape_is_valid)(const BfLayer *layer);

	/* The chance that one key sets a given cell. */
	double (*hit_chance)(const BfLayer *layer);
	/* The expected false-positive rate with this many distinct keys. */
	double (*rate)(const BfLayer *layer, double keys);

	/* The layer->hashes cells that a key uses, for callers that hold only part of the data. */
	void (*locate)(const BfLayer *layer, BfHash hash, uint64_t *cells);
	bool (*probe)(const BfLayer *layer, BfHash hash);
	/* Sets found[i] on a hit and leaves it alone on a miss. */
	void (*probe_batch)(const BfLayer *layer, const BfHash *hashes, size_t count, bool *found);

	/* Changes the last layer only.  The caller has checked BfRoom(). */
	void (*add)(struct BfFilter *filter, const BfHash *hashes, size_t count);
	uint64_t (*count_set)(const uint8_t *data, size_t length);

	/* NULL where the kind cannot do it. */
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

/* By id; bf_shapeless is the first. */
#define BF_KIND_COUNT 5
extern const BfKind *const bf_kinds[BF_KIND_COUNT];

#define BF_CLASSIC_WORD_SHIFT 6

/* Methods of the blocked kind that others share. */
extern bool BfBlockedPlan(BfLayer *layer, uint64_t capacity, double fpr, int nth);
extern bool BfBlockedShapeIsValid(const BfLayer *layer);
extern double BfBlockedHitChance(const BfLayer *layer);
extern double BfBlockedRate(const BfLayer *layer, double keys);
extern void BfBlockedLocate(const BfLayer *layer, BfHash hash, uint64_t *cells);
extern bool BfBlockedProbe(const BfLayer *layer, BfHash hash);
extern void BfBlockedProbeBatch(const BfLayer *layer, const BfHash *hashes, size_t count,
								bool *found);
extern uint64_t BfCountBits(const uint8_t *data, size_t length);
extern void BfUniteBits(uint8_t *into, const uint8_t *other, size_t length);
extern void BfIntersectBits(uint8_t *into, const uint8_t *other, size_t length);

/* A scalable layer whose blocks are a multiple of block_multiple(block_shift), to fill pages. */
extern bool BfPlanChainLayer(BfLayer *layer, uint64_t capacity, double fpr, int nth,
							 uint32_t (*block_multiple)(int block_shift));

/* (1 - e^(-kn/m))^k */
extern double BfTextbookRate(double bits, double hashes, double keys);

#endif
