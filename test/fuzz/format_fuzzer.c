/*
 * format_fuzzer.c
 *	  libFuzzer target for the stored format.
 */
#include "use_filter.h"

/* Random data would hardly ever match the count in its header. */
static void
MendCounts(uint8_t *bytes, size_t length)
{
	BfFilter filter;
	uint8_t *mended;

	if (BfReadHeader(&filter, bytes, length) != NULL)
		return;
	BfAttachData(&filter, bytes);
	for (int i = 0; i < filter.layer_count; i++)
		filter.layers[i].set = filter.kind->count_set(filter.layers[i].data,
													  BfLayerBytes(filter.kind, &filter.layers[i]));
	mended = Serialize(&filter);
	memcpy(bytes, mended, length);
	free(mended);
}

/* Of a stored value only the header is checked again. */
static void
ProbeUnchecked(const uint8_t *bytes, size_t length)
{
	BfFilter filter;

	if (BfReadHeader(&filter, bytes, length) != NULL)
		return;
	BfAttachData(&filter, bytes);
	for (uint64_t key = 0; key < 8; key++)
		assert(BfContains(&filter, HashOf(&filter, key)) ==
			   ContainsByRanges(&filter, HashOf(&filter, key)));
}

int
LLVMFuzzerTestOneInput(const uint8_t *input, size_t length)
{
	uint8_t *bytes = malloc(length); /* not a byte more, so that ASan sees an overrun */
	BfFilter filter;

	BfKernelInit();
	memcpy(bytes, input, length);
	ProbeUnchecked(bytes, length);
	MendChecksum(bytes, length);
	if (BfValidate(&filter, bytes, length) != NULL)
		MendCounts(bytes, length);
	if (BfValidate(&filter, bytes, length) == NULL)
		UseFilter(&filter);
	free(bytes);
	return 0;
}
