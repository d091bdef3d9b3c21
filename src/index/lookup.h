/*
 * lookup.h
 *	  Says when an index's answer can be trusted.
 */
#ifndef BF_LOOKUP_H
#define BF_LOOKUP_H

#include "compat.h"

#include "utils/snapshot.h"

#include "index/meta.h"

/*
 * Does the index hold the key of every row that the snapshot sees, and may we
 * act on that?  Invalidations must have been accepted since the snapshot was taken.
 */
extern bool BfIndexCovers(Relation index, Snapshot snapshot);

/* For a build that skipped no old version of a HOT update. */
extern void BfNoteWholeBuild(Relation index);

#endif
