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

/* A flat value in the current memory context. */
extern Datum BfToDatum(const BfFilter *filter);

#endif
