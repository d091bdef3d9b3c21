/*
 * kernel_template.h
 *	  The loops that all kernels share, compiled once for each instruction set.
 *
 * The including file defines:
 *	  KERNEL, KERNEL_NAME	the BfKernel to emit, and its name
 *	  KERNEL_TARGET			function attributes that enable its instructions
 *	  Supported()
 *	  AddToBlock()			sets a key's bits and returns how many were clear
 *	  ProbeBlock()
 *	  AddToSplitBlock(), ProbeSplitBlock()	the same for Parquet's blocks
 *
 * The narrowest block is the commonest, and its code is much shorter when the
 * width is a constant.  So it gets a branch of its own.
 */

/* Keys between a block's prefetch and its use: enough to cover a miss to memory. */
#define PREFETCH_DISTANCE 16

#define ALWAYS_INLINE inline __attribute__((always_inline))

static inline uint8_t *
BlockFor(const BfLayer *layer, uint64_t hash)
{
	return layer->data + ((size_t) BfBlockOf(layer, hash) << (layer->block_shift - 3));
}

/* GCC drops the calls of a function that only prefetches, unless they are inlined. */
static ALWAYS_INLINE void
Prefetch(const BfLayer *layer, uint64_t hash)
{
	const uint8_t *block = BlockFor(layer, hash);

	__builtin_prefetch(block);
	for (uint32_t line = 64; line < BfBlockBytes(layer); line += 64)
		__builtin_prefetch(block + line);
}

KERNEL_TARGET static void
Add(BfLayer *layer, uint64_t hash)
{
	layer->set += AddToBlock(BlockFor(layer, hash), hash, layer->hashes, layer->block_shift);
}

KERNEL_TARGET static bool
Probe(const BfLayer *layer, uint64_t hash)
{
	if (layer->block_shift == BF_NARROWEST_BLOCK_SHIFT)
		return ProbeBlock(BlockFor(layer, hash), hash, layer->hashes, BF_NARROWEST_BLOCK_SHIFT);
	return ProbeBlock(BlockFor(layer, hash), hash, layer->hashes, layer->block_shift);
}

KERNEL_TARGET static ALWAYS_INLINE void
AddEach(BfLayer *layer, int block_shift, const BfHash *hashes, size_t count)
{
	/* A local copy stays in registers; stores to the bits could alias the original. */
	BfLayer local = *layer;

	local.block_shift = (uint8_t) block_shift;
	for (size_t i = 0; i < count && i < PREFETCH_DISTANCE; i++)
		Prefetch(&local, hashes[i].first);
	for (size_t i = 0; i < count; i++)
	{
		uint64_t hash = hashes[i].first;

		if (i + PREFETCH_DISTANCE < count)
			Prefetch(&local, hashes[i + PREFETCH_DISTANCE].first);
		local.set += AddToBlock(BlockFor(&local, hash), hash, local.hashes, block_shift);
	}
	layer->set = local.set;
}

KERNEL_TARGET static ALWAYS_INLINE void
ProbeEach(const BfLayer *layer, int block_shift, const BfHash *hashes, size_t count, bool *found)
{
	BfLayer local = *layer;

	local.block_shift = (uint8_t) block_shift;
	for (size_t i = 0; i < count && i < PREFETCH_DISTANCE; i++)
		Prefetch(&local, hashes[i].first);
	for (size_t i = 0; i < count; i++)
	{
		uint64_t hash = hashes[i].first;

		if (i + PREFETCH_DISTANCE < count)
			Prefetch(&local, hashes[i + PREFETCH_DISTANCE].first);
		found[i] |= ProbeBlock(BlockFor(&local, hash), hash, local.hashes, block_shift);
	}
}

KERNEL_TARGET static void
AddBatch(BfLayer *layer, const BfHash *hashes, size_t count)
{
	if (layer->block_shift == BF_NARROWEST_BLOCK_SHIFT)
		AddEach(layer, BF_NARROWEST_BLOCK_SHIFT, hashes, count);
	else
		AddEach(layer, layer->block_shift, hashes, count);
}

KERNEL_TARGET static void
ProbeBatch(const BfLayer *layer, const BfHash *hashes, size_t count, bool *found)
{
	if (layer->block_shift == BF_NARROWEST_BLOCK_SHIFT)
		ProbeEach(layer, BF_NARROWEST_BLOCK_SHIFT, hashes, count, found);
	else
		ProbeEach(layer, layer->block_shift, hashes, count, found);
}

static inline uint8_t *
SplitBlockFor(const BfLayer *layer, uint64_t hash)
{
	return layer->data + (size_t) BfSplitBlockOf(layer, hash) * BF_SPLIT_BLOCK_BYTES;
}

KERNEL_TARGET static void
SplitAddBatch(BfLayer *layer, const BfHash *hashes, size_t count)
{
	BfLayer local = *layer;

	for (size_t i = 0; i < count; i++)
	{
		if (i + PREFETCH_DISTANCE < count)
			__builtin_prefetch(SplitBlockFor(&local, hashes[i + PREFETCH_DISTANCE].first));
		local.set +=
			AddToSplitBlock(SplitBlockFor(&local, hashes[i].first), (uint32_t) hashes[i].first);
	}
	layer->set = local.set;
}

KERNEL_TARGET static bool
SplitProbe(const BfLayer *layer, uint64_t hash)
{
	return ProbeSplitBlock(SplitBlockFor(layer, hash), (uint32_t) hash);
}

KERNEL_TARGET static void
SplitProbeBatch(const BfLayer *layer, const BfHash *hashes, size_t count, bool *found)
{
	const BfLayer local = *layer;

	for (size_t i = 0; i < count; i++)
	{
		if (i + PREFETCH_DISTANCE < count)
			__builtin_prefetch(SplitBlockFor(&local, hashes[i + PREFETCH_DISTANCE].first));
		found[i] |=
			ProbeSplitBlock(SplitBlockFor(&local, hashes[i].first), (uint32_t) hashes[i].first);
	}
}

/* The compiler vectorises the next three to the width that the target allows. */

KERNEL_TARGET static void
Unite(uint8_t *restrict into, const uint8_t *restrict other, size_t length)
{
	for (size_t i = 0; i < length; i++)
		into[i] |= other[i];
}

KERNEL_TARGET static void
Intersect(uint8_t *restrict into, const uint8_t *restrict other, size_t length)
{
	for (size_t i = 0; i < length; i++)
		into[i] &= other[i];
}

KERNEL_TARGET static uint64_t
Popcount(const uint8_t *bits, size_t length)
{
	uint64_t count = 0;

	for (size_t i = 0; i < length; i += 8)
		count += (uint64_t) __builtin_popcountll(BfLoad64(bits + i));
	return count;
}

const BfKernel KERNEL = {
	.name = KERNEL_NAME,
	.supported = Supported,
	.add = Add,
	.add_batch = AddBatch,
	.probe = Probe,
	.probe_batch = ProbeBatch,
	.split_add_batch = SplitAddBatch,
	.split_probe = SplitProbe,
	.split_probe_batch = SplitProbeBatch,
	.unite = Unite,
	.intersect = Intersect,
	.popcount = Popcount,
};
