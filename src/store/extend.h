/*
 * extend.h
 *	  Gives a relation more pages.
 */
#ifndef BF_EXTEND_H
#define BF_EXTEND_H

#include "store/page.h"

/* Writes and logs a page at the end of a fork that nobody else can be extending. */
extern void BfAppendPage(Relation relation, ForkNumber fork, const char *image,
						 BufferAccessStrategy strategy);

/*
 * Makes the pages from "first" up to "end" empty bit pages, whatever a crash or an
 * error has left in them.  The file must reach "first" at least, nobody may be
 * using those pages, and the caller must keep others from extending it.
 */
extern void BfPreparePages(Relation relation, BlockNumber first, BlockNumber end);

#endif
