/*
 * rebuild.h
 *	  Keeps REINDEX CONCURRENTLY from breaking what names one of our indexes.
 */
#ifndef BF_REBUILD_H
#define BF_REBUILD_H

#include "compat.h"

#include "utils/rel.h"

extern void BfInitRebuildGuard(void);

/* For ambulkdelete, which is the last that a concurrent rebuild lets us hear of it. */
extern void BfGuardRebuild(Relation index);

/* The gentlest command that can rebuild it, with the name qualified and quoted. */
extern char *BfRebuildCommand(Relation index);

#endif
