/*
 * lookup.h
 *	  Asks an open index about a hash, and says when its answer can be trusted.
 */
#ifndef BF_LOOKUP_H
#define BF_LOOKUP_H

#include "compat.h"

#include "utils/snapshot.h"

#include "index/pages.h"

/*
 * Does the index hold the key of every row that the snapshot sees, and may we
 * act on that?  Invalidations must have been accepted since the snapshot was taken.
 */
extern bool BfIndexCovers(Relation index, Snapshot snapshot);

/*
 * Probes the first layer_count layers.  To probe them all, the metapage must have
 * been read after the snapshot was taken.  A damaged page is an error, or with
 * "damaged" a warning that sets it and counts as "maybe".
 */
extern bool BfLayersMayContain(Relation index, const BfMeta *meta, int layer_count, uint64 hash,
							   bool *damaged);

#endif
