/*
 * slices.h
 *	  Probes a value of which only the header is at hand.
 */
#ifndef BF_VALUE_SLICES_H
#define BF_VALUE_SLICES_H

#include "compat.h"

#include "core/filter.h"

/* The offsets that "fetch" gets count from the start of the value's bytes. */
extern bool BfContainsBySlices(const BfFilter *filter, BfHash hash, BfFetch fetch, void *source);

#endif
