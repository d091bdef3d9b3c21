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

int
LLVMFuzzerTestOneInput(const uint8_t *input, size_t length)
{
	uint8_t *bytes = malloc(length); /* not a byte more, so that ASan sees an overrun */
	BfFilter filter;

	if (bf_kernel == NULL)
		BfKernelInit();
	memcpy(bytes, input, length);
	MendChecksum(bytes, length);
	if (BfValidate(&filter, bytes, length) != NULL)
		MendCounts(bytes, length);
	if (BfValidate(&filter, bytes, length) == NULL)
		UseFilter(&filter);
	free(bytes);
	return 0;
}
