/*
 * format.h
 *	  A filter's bytes: our own format, Guava's and Parquet's.
 *
 * A function that can refuse its input returns the reason, or NULL if all is well.
 */
#ifndef BF_CORE_FORMAT_H
#define BF_CORE_FORMAT_H

#include "core/filter.h"

/* format.c: our own format, as docs/format.md describes it */

#define BF_FORMAT_VERSION 1

/* Writes BfStoredSize() bytes. */
extern void BfWrite(const BfFilter *filter, uint8_t *bytes);

/*
 * Reads and checks the header of a value of "length" bytes, of which only the
 * first BF_MAX_HEADER_BYTES need be there.  A header that passes is safe to use
 * whatever the data holds.
 */
extern const char *BfReadHeader(BfFilter *filter, const uint8_t *bytes, size_t length);

/* Points the layers into the value whose header was read. */
extern void BfAttachData(BfFilter *filter, const uint8_t *bytes);

/* Both of the above, and every check of the data: for bytes from outside. */
extern const char *BfValidate(BfFilter *filter, const uint8_t *bytes, size_t length);

/* guava.c: the bytes of Guava's BloomFilter.writeTo(), to and from the classic kind */

/* Plans the filter that the bytes describe.  It has no data yet. */
extern const char *BfGuavaReadHeader(BfFilter *filter, const uint8_t *bytes, size_t length);

/* Fills the layer, once the caller has given it data. */
extern void BfGuavaReadData(BfFilter *filter, const uint8_t *bytes);

/* How many bytes BfGuavaWrite() writes for a classic filter. */
extern size_t BfGuavaSize(const BfFilter *filter);
extern void BfGuavaWrite(const BfFilter *filter, uint8_t *bytes);

/* parquet_bytes.c: a filter as it lies in a Parquet file, to and from the parquet kind */

/* Plans the filter that the bytes describe.  It has no data yet. */
extern const char *BfParquetReadHeader(BfFilter *filter, const uint8_t *bytes, size_t length);

/* Fills the layer, once the caller has given it data. */
extern void BfParquetReadData(BfFilter *filter, const uint8_t *bytes, size_t length);

/* How many bytes BfParquetWrite() writes for a parquet filter, with its Thrift header. */
extern size_t BfParquetSize(const BfFilter *filter);
extern void BfParquetWrite(const BfFilter *filter, uint8_t *bytes);

#endif
