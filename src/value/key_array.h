/*
 * key_array.h
 *	  Walks an SQL array of keys a batch at a time.
 */
#ifndef BF_VALUE_KEY_ARRAY_H
#define BF_VALUE_KEY_ARRAY_H

#include "compat.h"

#include "miscadmin.h"
#include "utils/array.h"

#include "value/value.h"

/* Fills "keys" with up to BF_BATCH elements that are not NULL.  Returns 0 at the end. */
static inline size_t
BfNextKeys(ArrayIterator iterator, Datum *keys)
{
	size_t count = 0;
	bool is_null;

	while (count < BF_BATCH && array_iterate(iterator, &keys[count], &is_null))
	{
		CHECK_FOR_INTERRUPTS();
		count += !is_null;
	}
	return count;
}

static inline size_t
BfArrayLength(const ArrayType *array)
{
	return ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
}

#endif
