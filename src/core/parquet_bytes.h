/*
 * parquet_bytes.h
 *	  A filter as it lies in a Parquet file, to and from the parquet kind.
 */
#ifndef BF_PARQUET_BYTES_H
#define BF_PARQUET_BYTES_H

#include "core/filter.h"

/* Plans the filter that the bytes describe.  Returns why they are refused, or NULL. */
extern const char *BfParquetReadHeader(BfFilter *filter, const uint8_t *bytes, size_t length);

/* Fills the layer, once the caller has given it data. */
extern void BfParquetReadData(BfFilter *filter, const uint8_t *bytes, size_t length);

extern size_t BfParquetSize(const BfFilter *filter);
extern void BfParquetWrite(const BfFilter *filter, uint8_t *bytes);

#endif
