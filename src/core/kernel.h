/*
 * kernel.h
 *	  The inner loops over layers and bit arrays, once for each instruction set.
 *
 * All kernels give the same bytes and the same answers.
 */
#ifndef BF_KERNEL_H
#define BF_KERNEL_H

#include "core/hash.h"
#include "core/layer.h"

typedef struct BfKernel
{
	const char *name;
	bool (*supported)(void);

	/* These keep layer->set current. */
	void (*add)(BfLayer *layer, uint64_t hash);
	void (*add_batch)(BfLayer *layer, const BfHash *hashes, size_t count);

	bool (*probe)(const BfLayer *layer, uint64_t hash);
	/* Sets found[i] on a hit and leaves it alone on a miss, so layers can share it. */
	void (*probe_batch)(const BfLayer *layer, const BfHash *hashes, size_t count, bool *found);

	/* The same for Parquet's split blocks. */
	void (*split_add_batch)(BfLayer *layer, const BfHash *hashes, size_t count);
	bool (*split_probe)(const BfLayer *layer, uint64_t hash);
	void (*split_probe_batch)(const BfLayer *layer, const BfHash *hashes, size_t count,
							  bool *found);

	/* And for the static kind. */
	bool (*ribbon_probe)(const BfLayer *layer, uint64_t hash);
	void (*ribbon_probe_batch)(const BfLayer *layer, const BfHash *hashes, size_t count,
							   bool *found);

	/* Lengths are multiples of 8 bytes. */
	void (*unite)(uint8_t *into, const uint8_t *other, size_t length);
	void (*intersect)(uint8_t *into, const uint8_t *other, size_t length);
	uint64_t (*popcount)(const uint8_t *bits, size_t length);
} BfKernel;

/* The most hashes that BfDesignBlock() gives a block of one cache line. */
#define BF_LINE_HASHES 8

/* Keys between a block's prefetch and its use: enough to cover a miss to memory. */
#define BF_AHEAD 32

/* 16 MiB of the narrowest blocks.  More than that are unlikely to be in any cache. */
#define BF_CACHED_BLOCKS (1 << 18)

/*
 * The second-level cache can wait for more lines from memory at once than the first.
 * GCC drops the calls of a function that only prefetches, unless they are inlined.
 */
static inline __attribute__((always_inline)) void
BfPrefetchLine(const BfLayer *layer, const uint8_t *line)
{
	if (layer->blocks > BF_CACHED_BLOCKS)
		__builtin_prefetch(line, 0, 2);
	else
		__builtin_prefetch(line);
}

/* Fastest first, ending with the scalar one and NULL. */
extern const BfKernel *const bf_kernels[];

/* The one in use. */
extern const BfKernel *bf_kernel;

/* Replaces the scalar kernel by the fastest.  Call it before any thread uses the core. */
extern void BfKernelInit(void);

#ifdef __x86_64__
#define BF_HAVE_X86_KERNELS
extern const BfKernel bf_kernel_avx512;
extern const BfKernel bf_kernel_avx2;
#endif
extern const BfKernel bf_kernel_scalar;

#endif
