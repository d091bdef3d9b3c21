/*
 * kernel_scalar.c
 *	  The kernel for any CPU, and the definition that the others must match.
 */
#include "core/bytes.h"
#include "core/kernel.h"
#include "core/ribbon.h"
#include "core/split_block.h"

#define KERNEL bf_kernel_scalar
#define KERNEL_NAME "scalar"
#define KERNEL_TARGET

static bool
Supported(void)
{
	return true;
}

/* Returns how many of the bits were clear. */
static inline uint32_t
AddToBlock(uint8_t *block, uint64_t hash, int hashes, int block_shift)
{
	uint32_t fresh = 0;

	for (int nth = 0; nth < hashes; nth++)
		fresh += BfSetBit(block, BfCellInBlock(hash, nth, block_shift));
	return fresh;
}

static inline bool
ProbeBlock(const uint8_t *block, uint64_t hash, int hashes, int block_shift)
{
	bool all_set = true;

	/* One bit is a coin toss to the branch predictor, so decide after every fourth. */
	for (int nth = 0; nth < hashes; nth++)
	{
		all_set &= BfTestBit(block, BfCellInBlock(hash, nth, block_shift));
		if (nth % 4 == 3 && !all_set)
			break;
	}
	return all_set;
}

static inline uint32_t
AddToSplitBlock(uint8_t *block, uint32_t hash)
{
	uint32_t fresh = 0;

	for (int word = 0; word < BF_SPLIT_WORDS; word++)
		fresh += BfSetBit(block, BfCellInSplitBlock(hash, word));
	return fresh;
}

static inline bool
ProbeSplitBlock(const uint8_t *block, uint32_t hash)
{
	bool all_set = true;

	for (int word = 0; word < BF_SPLIT_WORDS; word++)
		all_set &= BfTestBit(block, BfCellInSplitBlock(hash, word));
	return all_set;
}

#define RibbonHolds BfQueryHolds

#include "core/kernel_template.h"
