/*
 * filter.c
 *	  What is the same for every kind.
 */
#include "core/filter.h"

#include "core/format.h"

#define GROWTH_FACTOR 2

const BfKind bf_shapeless = {.name = "shapeless", .id = 0, .cell_bits = 1, .hash = BfHashXxh3};

const BfKind *const bf_kinds[BF_KIND_COUNT] = {&bf_shapeless, &bf_blocked, &bf_classic,
											   &bf_counting, &bf_scalable};

void
BfInitFilter(BfFilter *filter, const BfKind *kind, uint64_t capacity, double fpr)
{
	filter->kind = kind;
	filter->capacity = capacity;
	filter->fpr = fpr;
	filter->known_fine = 0;
	filter->layer_count = 0;
	BfSetKeyClass(&filter->key_type, BF_CLASS_NONE);
}

static bool
LayerFits(const BfFilter *filter, const BfLayer *layer)
{
	return (int64_t) (BF_LAYER_HEADER_BYTES + BfLayerBytes(filter->kind, layer)) <=
		   BfSpareBytes(filter);
}

bool
BfPlanNextLayer(const BfFilter *filter, BfLayer *layer)
{
	int nth = filter->layer_count;
	uint64_t capacity =
		nth == 0 ? filter->capacity : filter->layers[nth - 1].capacity * GROWTH_FACTOR;

	return filter->kind->plan(layer, capacity, filter->fpr, nth) && LayerFits(filter, layer);
}

bool
BfPlanFilter(BfFilter *filter, const BfKind *kind, uint64_t capacity, double fpr)
{
	BfInitFilter(filter, kind, capacity, fpr);
	if (!BfPlanNextLayer(filter, &filter->layers[0]))
		return false;
	filter->layer_count = 1;
	return true;
}

bool
BfPlanClassic(BfFilter *filter, uint64_t words, uint8_t hashes)
{
	BfInitFilter(filter, &bf_classic, 0, 0);
	filter->layers[0] = (BfLayer){
		.blocks = (uint32_t) words, .block_shift = BF_CLASSIC_WORD_SHIFT, .hashes = hashes};
	if (words > UINT32_MAX || !LayerFits(filter, &filter->layers[0]))
		return false;
	filter->layer_count = 1;
	return true;
}

uint64_t
BfMaxCapacity(const BfKind *kind, double fpr)
{
	BfFilter filter;
	uint64_t capacity = 0;

	for (uint64_t step = UINT64_C(1) << 32; step > 0; step /= 2)
		if (BfPlanFilter(&filter, kind, capacity + step, fpr))
			capacity += step;
	return capacity;
}

void
BfContainsBatch(const BfFilter *filter, const BfHash *hashes, size_t count, bool *found)
{
	memset(found, false, count * sizeof(bool));
	for (int i = 0; i < filter->layer_count; i++)
		filter->kind->probe_batch(&filter->layers[i], hashes, count, found);
}

bool
BfHasKeys(const BfFilter *filter)
{
	for (int i = 0; i < filter->layer_count; i++)
		if (filter->layers[i].set > 0)
			return true;
	return false;
}

/* For filters of one layer. */
bool
BfSameShape(const BfFilter *a, const BfFilter *b)
{
	return a->kind == b->kind && BfSameLayerShape(&a->layers[0], &b->layers[0]);
}

void
BfCombine(BfFilter *into, const BfFilter *other,
		  void (*combine)(uint8_t *, const uint8_t *, size_t))
{
	BfLayer *layer = &into->layers[0];
	size_t length = BfLayerBytes(into->kind, layer);

	combine(layer->data, other->layers[0].data, length);
	layer->set = into->kind->count_set(layer->data, length);
	if (other->capacity > into->capacity)
		into->capacity = other->capacity;
	if (other->fpr > into->fpr)
		into->fpr = other->fpr;
}
