/*
 * keys.h
 *	  An index's columns as one key.
 */
#ifndef BF_LIVE_KEYS_H
#define BF_LIVE_KEYS_H

#include "compat.h"

#include "utils/rel.h"

#include "key/key.h"

/* Raises an error if the columns cannot be a key. */
extern void BfInitIndexEncoder(BfEncoder *encoder, Relation index, MemoryContext home);

/* Returns false for a NULL key, which is not indexed. */
extern bool BfHashIndexRow(BfEncoder *encoder, Relation index, const Datum *values,
						   const bool *nulls, uint64 *hash);

#endif
