/*
 * datum.h
 *	  Between a bloomfilter Datum, in any form, and a filter.
 */
#ifndef BF_DATUM_H
#define BF_DATUM_H

#include "compat.h"

#include "core/filter.h"

/*
 * The whole filter, to read only.  The result is "buffer" or a filter inside an
 * expanded value, and may point into the Datum or the current memory context.
 */
extern const BfFilter *BfFromDatum(Datum value, BfFilter *buffer);

/* The same, but the layers' data may be missing: a stored value's is not fetched. */
extern const BfFilter *BfHeaderFromDatum(Datum value, BfFilter *buffer);

/* The last value that a call site read, if it was flat and had a header of the usual length. */
typedef struct BfParsed
{
	const void *value;
	char start[VARHDRSZ + BF_FIXED_HEADER_BYTES + BF_LAYER_HEADER_BYTES];
	BfFilter filter;
} BfParsed;

/* BfFromDatum(), noting the value for BfParsedFilter(). */
extern const BfFilter *BfParse(Datum value, BfParsed *parsed);

/* The filter if the value has the same address and header as the last one, else NULL. */
static inline const BfFilter *
BfParsedFilter(Datum value, const BfParsed *parsed)
{
	const char *bytes = DatumGetPointer(value);

	if (bytes != parsed->value || !VARATT_IS_4B_U(bytes) ||
		VARSIZE(bytes) < sizeof(parsed->start) ||
		memcmp(bytes, parsed->start, sizeof(parsed->start)) != 0)
		return NULL;
	return &parsed->filter;
}

/* A flat value in the current memory context. */
extern Datum BfToDatum(const BfFilter *filter);

#endif
