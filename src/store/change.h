/*
 * change.h
 *	  Changes some bytes of a bit page in place, and logs just those.
 */
#ifndef BF_CHANGE_H
#define BF_CHANGE_H

#include "store/page.h"

#define BF_CHANGE_WORDS (BLCKSZ / 64)

typedef struct BfPageChange
{
	Relation relation;
	Buffer buffer;
	Page page;
	uint64 words_in_use[(BF_CHANGE_WORDS + 63) / 64]; /* the others below are undefined */
	uint64 bytes_changed[BF_CHANGE_WORDS];
} BfPageChange;

/* The buffer must be locked exclusively.  Until BfEndChange() this is a critical section. */
extern void BfBeginChange(BfPageChange *change, Relation relation, Buffer buffer);

/* Returns false, and neither dirties nor logs the page, if no byte was noted. */
extern bool BfEndChange(BfPageChange *change);

/* Notes that the byte at this offset in the page is changed. */
static inline void
BfNoteByte(BfPageChange *change, uint32 offset)
{
	uint32 word = offset / 64;
	uint64 *in_use = &change->words_in_use[word / 64];
	uint64 earlier = (*in_use >> (word % 64) & 1) ? change->bytes_changed[word] : 0;

	change->bytes_changed[word] = earlier | UINT64CONST(1) << (offset % 64);
	*in_use |= UINT64CONST(1) << (word % 64);
}

/* Sets a bit, counted from the start of the page.  Returns whether it was clear. */
static inline bool
BfSetPageBit(BfPageChange *change, uint32 bit)
{
	uint8 *byte = (uint8 *) change->page + bit / 8;

	if (*byte >> (bit % 8) & 1)
		return false;
	*byte |= 1 << (bit % 8);
	BfNoteByte(change, bit / 8);
	return true;
}

/* Overwrites bytes of the page, and notes those that differ.  NULL stands for zeros. */
extern void BfSetPageBytes(BfPageChange *change, void *target, const void *source, size_t length);

#endif
