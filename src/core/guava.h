/*
 * guava.h
 *	  The bytes of Guava's BloomFilter.writeTo(), to and from the classic kind.
 */
#ifndef BF_GUAVA_H
#define BF_GUAVA_H

#include "core/filter.h"

/* Plans the filter that the bytes describe.  Returns why they are refused, or NULL. */
extern const char *BfGuavaReadHeader(BfFilter *filter, const uint8_t *bytes, size_t length);

/* Fills the layer, once the caller has given it data. */
extern void BfGuavaReadData(BfFilter *filter, const uint8_t *bytes);

extern size_t BfGuavaSize(const BfFilter *filter);
extern void BfGuavaWrite(const BfFilter *filter, uint8_t *bytes);

#endif
