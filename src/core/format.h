/*
 * format.h
 *	  A filter's stored bytes, as docs/format.md describes them.
 *
 * Functions that can refuse their input return the reason, or NULL if all is well.
 */
#ifndef BF_FORMAT_H
#define BF_FORMAT_H

#include "core/filter.h"

#define BF_FORMAT_VERSION 1
#define BF_FIXED_HEADER_BYTES 32
#define BF_LAYER_HEADER_BYTES 24
#define BF_CHECKSUM_BYTES 8
#define BF_MAX_HEADER_BYTES                                                                        \
	(BF_FIXED_HEADER_BYTES + BF_MAX_FIELDS + BF_MAX_LAYERS * BF_LAYER_HEADER_BYTES)

/* Where the first layer's data begins. */
static inline size_t
BfHeaderSize(const BfFilter *filter)
{
	return BF_FIXED_HEADER_BYTES + filter->key_type.field_count +
		   (size_t) filter->layer_count * BF_LAYER_HEADER_BYTES;
}

extern uint64_t BfStoredSize(const BfFilter *filter);

/* How far the filter is below BF_MAX_BYTES, keeping room for a row key that it may learn later. */
extern int64_t BfSpareBytes(const BfFilter *filter);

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

#endif
