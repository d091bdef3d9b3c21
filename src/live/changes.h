/*
 * changes.h
 *	  What this process has heard of changes to the catalogs.
 */
#ifndef BF_LIVE_CHANGES_H
#define BF_LIVE_CHANGES_H

#include "compat.h"

/* Goes up with each change to a relation or a role. */
extern uint64 bf_catalog_changes;

/* Has a concurrent rebuild swapped this index out, or dropped it, under the caller? */
extern bool BfWasReplaced(Oid index_id);

#endif
