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
 */

/* Keys between a block's prefetch and its use: enough to cover a miss to memory. */
#define PREFETCH_DISTANCE 16

static inline uint8_t *
BlockFor(const BfLayer *layer, uint64_t hash)
{
	return layer->data + ((size_t) BfBlockOf(layer, hash) << (layer->block_shift - 3));
}

static inline void
Prefetch(const BfLayer *layer, uint64_t hash)
{
	const uint8_t *block = BlockFor(layer, hash);

	for (uint32_t line = 0; line < BfBlockBytes(layer); line += 64)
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
	return ProbeBlock(BlockFor(layer, hash), hash, layer->hashes, layer->block_shift);
}

KERNEL_TARGET static void
AddBatch(BfLayer *layer, const BfHash *hashes, size_t count)
{
	/* A local copy stays in registers; stores to the bits could alias the original. */
	BfLayer local = *layer;

	for (size_t i = 0; i < count && i < PREFETCH_DISTANCE; i++)
		Prefetch(&local, hashes[i].first);
	for (size_t i = 0; i < count; i++)
	{
		uint64_t hash = hashes[i].first;

		if (i + PREFETCH_DISTANCE < count)
			Prefetch(&local, hashes[i + PREFETCH_DISTANCE].first);
		local.set += AddToBlock(BlockFor(&local, hash), hash, local.hashes, local.block_shift);
	}
	layer->set = local.set;
}

KERNEL_TARGET static void
ProbeBatch(const BfLayer *layer, const BfHash *hashes, size_t count, bool *found)
{
	const BfLayer local = *layer;

	for (size_t i = 0; i < count && i < PREFETCH_DISTANCE; i++)
		Prefetch(&local, hashes[i].first);
	for (size_t i = 0; i < count; i++)
	{
		uint64_t hash = hashes[i].first;

		if (i + PREFETCH_DISTANCE < count)
			Prefetch(&local, hashes[i + PREFETCH_DISTANCE].first);
		found[i] |= ProbeBlock(BlockFor(&local, hash), hash, local.hashes, local.block_shift);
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
	.unite = Unite,
	.intersect = Intersect,
	.popcount = Popcount,
};
