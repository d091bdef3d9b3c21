/*
 * expanded.h
 *	  Filters in memory that take a key in constant time, and yet are values.
 */
#ifndef BF_VALUE_EXPANDED_H
#define BF_VALUE_EXPANDED_H

#include "compat.h"

#include "core/filter.h"

typedef struct BfVersion BfVersion;

/* The filter inside an expanded Datum, to read only. */
extern const BfFilter *BfExpandedFilter(Datum value);

/* A number that no other expanded filter of this process has. */
extern uint64 BfExpandedSerial(Datum value);

/*
 * A new value, equal to "value", that will have at most "changes" keys added or
 * removed.  "current" is what BfFromDatum() gave for it, and is stale afterwards.
 */
extern BfVersion *BfNewVersion(Datum value, const BfFilter *current, size_t changes);

/* The filter as changed so far; stale after the next change. */
extern const BfFilter *BfVersionFilter(const BfVersion *version);

/* "type" is recorded if these are the filter's first keys. */
extern void BfVersionAdd(BfVersion *version, const BfKeyType *type, const BfHash *hashes,
						 size_t count);
extern void BfVersionRemove(BfVersion *version, BfHash hash);

/* Ends the changes, warning if they overfilled the filter. */
extern Datum BfFinishVersion(BfVersion *version);

#endif
