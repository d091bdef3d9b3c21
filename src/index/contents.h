/*
 * contents.h
 *	  Reads a whole index as a scalable filter.
 */
#ifndef BF_CONTENTS_H
#define BF_CONTENTS_H

#include "compat.h"

#include "index/meta.h"

/* The shape alone, with no data and no counts yet. */
extern void BfShapeOfIndex(const BfIndexMeta *meta, BfFilter *filter);

/*
 * Counts each layer's bits, and copies them if the layer has data.  Returns false
 * after reporting damage at an "elevel" below ERROR.
 */
extern bool BfReadContents(Relation index, const BfIndexMeta *meta, BfFilter *filter, int elevel);

#endif
