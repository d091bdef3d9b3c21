/*
 * search.h
 *	  Finds the heap pages of one segment that may match some conditions.
 */
#ifndef BF_MAP_SEARCH_H
#define BF_MAP_SEARCH_H

#include "map/keys.h"

/*
 * Sets "result" to those among the segment's first "pages" that may match all of
 * them.  Its words beyond those pages are undefined.  Returns false if there is none.
 */
extern bool BfMapSearch(Relation index, BfMapChain chain, uint32 pages,
						const BfMapCondition *conditions, int count, BfMapOffsets *result);

#endif
