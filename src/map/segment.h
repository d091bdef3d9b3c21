/*
 * segment.h
 *	  Writes a segment's first layer from the entries that a build has collected.
 */
#ifndef BF_MAP_SEGMENT_H
#define BF_MAP_SEGMENT_H

#include "map/directory.h"
#include "page/page.h"

/* For the spool.  Writing takes the rest of maintenance_work_mem. */
extern size_t BfMapSpoolMemory(void);

/*
 * Appends the layer and lists it in "meta".  Returns the number of entries that it
 * holds.  Leaves garbage in the current memory context.
 */
extern uint64 BfMapWriteSegment(Relation index, BfMapMeta *meta, uint32 number, BfSpool *entries);

#endif
