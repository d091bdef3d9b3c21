/*
 * info.h
 *	  The columns of bf_info(), which bf_index_info() shares.
 */
#ifndef BF_INFO_H
#define BF_INFO_H

#include "compat.h"

#include "core/filter.h"

#define BF_INFO_COLUMNS 11

/* Needs no layer's data. */
extern void BfDescribe(const BfFilter *filter, uint64 bytes, Datum *values, bool *nulls);

#endif
