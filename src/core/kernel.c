/*
 * kernel.c
 *	  Chooses the kernel for this CPU.
 */
#include "core/kernel.h"

uint32_t bf_low_salts[BF_MAX_BLOCK_HASHES];
uint32_t bf_high_salts[BF_MAX_BLOCK_HASHES];

const BfKernel *const bf_kernels[] = {
#ifdef BF_HAVE_X86_KERNELS
	&bf_kernel_avx512,
	&bf_kernel_avx2,
#endif
	&bf_kernel_scalar,
	NULL,
};

const BfKernel *bf_kernel;

void
BfKernelInit(void)
{
	const BfKernel *const *candidate = bf_kernels;

	/* Hashes of 0, 1, 2 ..., so that a client needs no table of constants. */
	for (uint8_t nth = 0; nth < BF_MAX_BLOCK_HASHES; nth++)
	{
		uint64_t salt = BfHashXxh3(&nth, 1).first;

		bf_low_salts[nth] = (uint32_t) salt | 1;
		bf_high_salts[nth] = (uint32_t) (salt >> 32) | 1;
	}

	while (!(*candidate)->supported())
		candidate++;
	bf_kernel = *candidate;
}
