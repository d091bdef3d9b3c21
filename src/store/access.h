/*
 * access.h
 *	  Opens the index that a user names: locks, privileges and partitions.
 */
#ifndef BF_ACCESS_H
#define BF_ACCESS_H

#include "compat.h"

#include "nodes/pg_list.h"
#include "utils/rel.h"

/* Locks it and its table, if they exist. */
extern void BfLockIndex(Oid index_id);

extern bool BfIsOfMethod(Relation relation, const char *method);

/* Raises an error unless it is of this access method, and the current user may consult it. */
extern Relation BfOpenIndexAsUser(Oid index_id, const char *method);

/*
 * The OIDs of the indexes that hold its keys: itself, or those of the leaf
 * partitions.  They and their tables are locked.
 */
extern List *BfLockLeafIndexes(Relation index);

/* Opens one of those, unless it has been dropped. */
extern Relation BfTryOpenLeaf(Oid index_id);

/*
 * For a set-returning function of an index, with a row for each of its leaves.  This
 * makes the first call's set-up, tuple_desc included.  Returns NULL after the last.
 */
extern Relation BfNextLeaf(FunctionCallInfo fcinfo, const char *method);

/* Raises an error for another session's temporary relation, or an unlogged one on a standby. */
extern void BfCheckReadable(Relation relation);

/* With AccessShareLock; NULL if it is gone, or getting that would mean waiting. */
extern Relation BfOpenUnlessBusy(Oid id);

/*
 * The same, and NULL too unless the user may see this index or shared filter in a
 * bf_stat view.  Release the lock on closing: a view may visit thousands.
 */
extern Relation BfOpenToWatch(Oid id);

#endif
