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
