/*
 * parquet_fuzzer.c
 *	  libFuzzer target for Parquet's format.
 */
#include "core/format.h"
#include "use_filter.h"

int
LLVMFuzzerTestOneInput(const uint8_t *input, size_t length)
{
	BfFilter filter;
	uint8_t *output;

	BfKernelInit();
	if (BfParquetReadHeader(&filter, input, length) != NULL)
		return 0;
	BfSetKeyClass(&filter.key_type, BF_CLASS_EXACT_NUMBER);
	GiveData(filter.kind, &filter.layers[0]);
	BfParquetReadData(&filter, input, length);

	output = Allocate(BfParquetSize(&filter));
	assert(BfParquetSize(&filter) <= length);
	BfParquetWrite(&filter, output);
	assert(memcmp(input, output, BfParquetSize(&filter)) == 0);
	free(output);

	UseFilter(&filter);
	Destroy(&filter);
	return 0;
}
