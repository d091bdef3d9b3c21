/*
 * sort.h
 *	  Sorts hashes in place.
 */
#ifndef BF_SORT_H
#define BF_SORT_H

#include <stddef.h>
#include <stdint.h>

/* Leaves each hash once, in ascending order, and returns how many.  It calls "pause" often. */
extern size_t BfSortDistinct(uint64_t *hashes, size_t count, void (*pause)(void));

#endif
