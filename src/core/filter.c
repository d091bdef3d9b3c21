/*
 * filter.c
 *	  What is the same for every kind.
 */
#include "core/filter.h"

#define GROWTH_FACTOR 2

const BfKind bf_shapeless = {.name = "shapeless", .id = 0, .cell_bits = 1, .hash = BfHashXxh3};

const BfKind *const bf_kinds[BF_KIND_COUNT] = {
	&bf_shapeless, &bf_blocked, &bf_classic, &bf_counting, &bf_scalable, &bf_static, &bf_parquet};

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

uint64_t
BfStoredSize(const BfFilter *filter)
{
	uint64_t size = BfHeaderSize(filter) + BF_CHECKSUM_BYTES;

	for (int i = 0; i < filter->layer_count; i++)
		size += BfLayerBytes(filter->kind, &filter->layers[i]);
	return size;
}

int64_t
BfSpareBytes(const BfFilter *filter)
{
	return (int64_t) (BF_MAX_BYTES - BfStoredSize(filter)) -
		   (BF_MAX_FIELDS - filter->key_type.field_count);
}

/* Would the filter stay within BF_MAX_BYTES with this layer added? */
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
BfPlanUnlimited(BfFilter *filter, const BfKind *kind, uint64_t capacity, double fpr)
{
	BfInitFilter(filter, kind, capacity, fpr);
	filter->layer_count = kind->plan(&filter->layers[0], capacity, fpr, 0) ? 1 : 0;
	return filter->layer_count > 0;
}

bool
BfPlanFilter(BfFilter *filter, const BfKind *kind, uint64_t capacity, double fpr)
{
	return BfPlanUnlimited(filter, kind, capacity, fpr) && BfSpareBytes(filter) >= 0;
}

bool
BfPlanShape(BfFilter *filter, const BfKind *kind, BfLayer shape)
{
	BfInitFilter(filter, kind, 0, 0);
	if (!LayerFits(filter, &shape))
		return false;
	filter->layers[filter->layer_count++] = shape;
	return true;
}

bool
BfPlanClassic(BfFilter *filter, uint64_t words, uint8_t hashes)
{
	BfLayer shape = {
		.blocks = (uint32_t) words, .block_shift = BF_CLASSIC_WORD_SHIFT, .hashes = hashes};

	return words <= UINT32_MAX && BfPlanShape(filter, &bf_classic, shape);
}

uint64_t
BfMaxCapacity(BfPlanner planner, const BfKind *kind, double fpr)
{
	BfFilter filter;
	uint64_t capacity = 0;

	for (uint64_t step = UINT64_C(1) << 48; step > 0; step /= 2)
		if (planner(&filter, kind, capacity + step, fpr))
			capacity += step;
	return capacity;
}

bool
BfAddAndGrow(BfFilter *filter, const BfHash *hashes, size_t count,
			 uint8_t *(*allocate)(size_t length))
{
	while (count > 0)
	{
		size_t batch = count < BfRoom(filter) ? count : (size_t) BfRoom(filter);
		BfLayer layer;

		if (batch > 0)
			filter->kind->add(filter, hashes, batch);
		else if (BfContains(filter, *hashes))
			batch = 1;
		else if (BfPlanNextLayer(filter, &layer))
		{
			layer.data = allocate(BfLayerBytes(filter->kind, &layer));
			filter->layers[filter->layer_count++] = layer;
		}
		else
			return false;
		hashes += batch;
		count -= batch;
	}
	return true;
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
