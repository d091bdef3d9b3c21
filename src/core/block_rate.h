/*
 * block_rate.h
 *	  The false-positive rate of a blocked layer, and the shape that meets a given rate.
 */
#ifndef BF_BLOCK_RATE_H
#define BF_BLOCK_RATE_H

typedef struct BfBlockDesign
{
	int block_shift;
	int hashes;
	double keys_per_block; /* the highest mean load that keeps the rate */
} BfBlockDesign;

extern double BfBlockRate(int block_shift, int hashes, double keys_per_block);
extern BfBlockDesign BfDesignBlock(double fpr);
extern double BfTextbookBits(double keys, double fpr);

#endif
