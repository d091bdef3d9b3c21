/*
 * slices.c
 *	  Probes a value of which only the header is at hand.
 */
#include "value/slices.h"

typedef struct LayerSource
{
	BfFetch fetch;
	void *source;
	uint64 start; /* of the layer's data in the value */
} LayerSource;

static const uint8 *
FetchFromLayer(void *source, uint64_t offset, size_t length)
{
	const LayerSource *layer = source;

	return layer->fetch(layer->source, layer->start + offset, length);
}

bool
BfContainsBySlices(const BfFilter *filter, BfHash hash, BfFetch fetch, void *source)
{
	LayerSource layer = {fetch, source, BfStoredSize(filter) - BF_CHECKSUM_BYTES};

	/* The last layer is the largest, and so the likeliest. */
	for (int i = filter->layer_count - 1; i >= 0; i--)
	{
		layer.start -= BfLayerBytes(filter->kind, &filter->layers[i]);
		if (filter->kind->probe_ranges(&filter->layers[i], hash, FetchFromLayer, &layer))
			return true;
	}
	return false;
}
