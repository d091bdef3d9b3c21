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
 *	  RibbonHolds()			BfQueryHolds(), but it may read BF_RIBBON_OVERREAD bytes further
 *	  KERNEL_ADDS_TO_CACHE_LINES	if it has AddToCacheLines(), for what InCacheLines() gives it
 *	  KERNEL_PROBES_CACHE_LINES		likewise for ProbeCacheLines()
 *
 * The narrowest block is the commonest, and its code is much shorter when the
 * width is a constant.  So it gets a branch of its own.
 */

#define ALWAYS_INLINE inline __attribute__((always_inline))

static inline uint8_t *
BlockFor(const BfLayer *layer, uint64_t hash)
{
	return layer->data + ((size_t) BfBlockOf(layer, hash) << (layer->block_shift - 3));
}

/* Starts fetching every line of the key's block. */
static ALWAYS_INLINE void
Prefetch(const BfLayer *layer, uint64_t hash)
{
	const uint8_t *block = BlockFor(layer, hash);

	for (uint32_t line = 0; line < BfBlockBytes(layer); line += 64)
		BfPrefetchLine(layer, block + line);
}

/* Apart, so that the common case needs no frame on the stack. */
KERNEL_TARGET static __attribute__((noinline)) void
AddToAnyBlock(BfLayer *layer, uint64_t hash)
{
	layer->set += AddToBlock(BlockFor(layer, hash), hash, layer->hashes, layer->block_shift);
}

KERNEL_TARGET static void
Add(BfLayer *layer, uint64_t hash)
{
	if (layer->block_shift == BF_NARROWEST_BLOCK_SHIFT && layer->hashes <= BF_LINE_HASHES)
		layer->set +=
			AddToBlock(BlockFor(layer, hash), hash, layer->hashes, BF_NARROWEST_BLOCK_SHIFT);
	else
		AddToAnyBlock(layer, hash);
}

KERNEL_TARGET static bool
Probe(const BfLayer *layer, uint64_t hash)
{
	if (layer->block_shift == BF_NARROWEST_BLOCK_SHIFT)
		return ProbeBlock(BlockFor(layer, hash), hash, layer->hashes, BF_NARROWEST_BLOCK_SHIFT);
	return ProbeBlock(BlockFor(layer, hash), hash, layer->hashes, layer->block_shift);
}

/* Adds one key at a time, prefetching BF_AHEAD keys ahead.  Inlined, for a constant width. */
KERNEL_TARGET static ALWAYS_INLINE void
AddEach(BfLayer *layer, int block_shift, const BfHash *hashes, size_t count)
{
	/* A local copy stays in registers; stores to the bits could alias the original. */
	BfLayer local = *layer;

	local.block_shift = (uint8_t) block_shift;
	for (size_t i = 0; i < count && i < BF_AHEAD; i++)
		Prefetch(&local, hashes[i].first);
	for (size_t i = 0; i < count; i++)
	{
		uint64_t hash = hashes[i].first;

		if (i + BF_AHEAD < count)
			Prefetch(&local, hashes[i + BF_AHEAD].first);
		local.set += AddToBlock(BlockFor(&local, hash), hash, local.hashes, block_shift);
	}
	layer->set = local.set;
}

/* Likewise. */
KERNEL_TARGET static ALWAYS_INLINE void
ProbeEach(const BfLayer *layer, int block_shift, const BfHash *hashes, size_t count, bool *found)
{
	BfLayer local = *layer;

	local.block_shift = (uint8_t) block_shift;
	for (size_t i = 0; i < count && i < BF_AHEAD; i++)
		Prefetch(&local, hashes[i].first);
	for (size_t i = 0; i < count; i++)
	{
		uint64_t hash = hashes[i].first;

		if (i + BF_AHEAD < count)
			Prefetch(&local, hashes[i + BF_AHEAD].first);
		found[i] |= ProbeBlock(BlockFor(&local, hash), hash, local.hashes, block_shift);
	}
}

/* How many of a batch's keys a kernel's own loop takes: none, or an even number from BF_AHEAD. */
static inline size_t
InCacheLines(const BfLayer *layer, size_t count)
{
	return layer->block_shift == BF_NARROWEST_BLOCK_SHIFT && layer->hashes <= BF_LINE_HASHES &&
				   count >= BF_AHEAD
			   ? count / 2 * 2
			   : 0;
}

KERNEL_TARGET static void
AddBatch(BfLayer *layer, const BfHash *hashes, size_t count)
{
#ifdef KERNEL_ADDS_TO_CACHE_LINES
	size_t done = InCacheLines(layer, count);

	if (done > 0)
		AddToCacheLines(layer, hashes, done);
	hashes += done;
	count -= done;
#endif
	if (layer->block_shift == BF_NARROWEST_BLOCK_SHIFT)
		AddEach(layer, BF_NARROWEST_BLOCK_SHIFT, hashes, count);
	else
		AddEach(layer, layer->block_shift, hashes, count);
}

KERNEL_TARGET static void
ProbeBatch(const BfLayer *layer, const BfHash *hashes, size_t count, bool *found)
{
#ifdef KERNEL_PROBES_CACHE_LINES
	size_t done = InCacheLines(layer, count);

	if (done > 0)
		ProbeCacheLines(layer, hashes, done, found);
	hashes += done;
	found += done;
	count -= done;
#endif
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
		if (i + BF_AHEAD < count)
			__builtin_prefetch(SplitBlockFor(&local, hashes[i + BF_AHEAD].first));
		local.set +=
			AddToSplitBlock(SplitBlockFor(&local, hashes[i].first), (uint32_t) hashes[i].first);
	}
	layer->set = local.set;
}

KERNEL_TARGET static inline bool
SplitProbe(const BfLayer *layer, uint64_t hash)
{
	return ProbeSplitBlock(SplitBlockFor(layer, hash), (uint32_t) hash);
}

/* A split block is half a cache line, so one prefetch covers it. */
KERNEL_TARGET static void
SplitProbeBatch(const BfLayer *layer, const BfHash *hashes, size_t count, bool *found)
{
	const BfLayer local = *layer;
	size_t i = 0;

#pragma GCC unroll 4
	for (; i + BF_AHEAD < count; i++)
	{
		__builtin_prefetch(SplitBlockFor(&local, hashes[i + BF_AHEAD].first));
		found[i] |= SplitProbe(&local, hashes[i].first);
	}
	for (; i < count; i++)
		found[i] |= SplitProbe(&local, hashes[i].first);
}

/* Near the end of the data, where a vector kernel would read too far, the scalar code answers. */
KERNEL_TARGET static ALWAYS_INLINE bool
Answer(const BfLayer *layer, const BfQuery *query)
{
	uint64_t size = (uint64_t) layer->blocks * BF_RIBBON_WORD_BYTES;

	if (query->offset + BfQueryBytes(query) + BF_RIBBON_OVERREAD <= size)
		return RibbonHolds(query, layer->data + query->offset);
	return !BfQueryIsInside(query, layer) || BfQueryHolds(query, layer->data + query->offset);
}

KERNEL_TARGET static bool
RibbonProbe(const BfLayer *layer, uint64_t hash)
{
	BfQuery query = BfQueryFor(layer, hash, layer->data + BfEntryOffset(layer, hash));

	return Answer(layer, &query);
}

/* Works out and prefetches BF_AHEAD queries, and then answers them. */
KERNEL_TARGET static void
RibbonProbeBatch(const BfLayer *layer, const BfHash *hashes, size_t count, bool *found)
{
	const BfLayer local = *layer;
	BfQuery queries[BF_AHEAD];

	for (size_t done = 0; done < count; done += BF_AHEAD)
	{
		size_t batch = count - done < BF_AHEAD ? count - done : BF_AHEAD;

		for (size_t i = 0; i < batch; i++)
		{
			uint64_t hash = hashes[done + i].first;
			BfQuery query = BfQueryFor(&local, hash, local.data + BfEntryOffset(&local, hash));
			const uint8_t *words = local.data + query.offset;

			/* The first columns of both groups. */
			__builtin_prefetch(words);
			__builtin_prefetch(words + 64);
			__builtin_prefetch(words + query.second);
			__builtin_prefetch(words + query.second + 64);
			__builtin_prefetch(words + query.second + 127);
			queries[i] = query;
		}
		for (size_t i = 0; i < batch; i++)
			found[done + i] |= Answer(&local, &queries[i]);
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
	.ribbon_probe = RibbonProbe,
	.ribbon_probe_batch = RibbonProbeBatch,
	.unite = Unite,
	.intersect = Intersect,
	.popcount = Popcount,
};
