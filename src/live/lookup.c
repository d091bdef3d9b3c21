/*
 * lookup.c
 *	  Says when an index's answer can be trusted.
 */
#include "live/live.h"

#include "access/xact.h"
#include "catalog/index.h"
#include "storage/proc.h"
#include "utils/memutils.h"

/*
 * The files that this transaction built with every row that any snapshot sees.  The
 * catalogs cannot tell: ALTER TABLE can give an old file a new row in pg_index.
 */
static List *whole_builds;
static LocalTransactionId builder;

void
BfNoteWholeBuild(Relation index)
{
	MemoryContext caller = MemoryContextSwitchTo(TopTransactionContext);

	if (builder != MyLocalTransactionId())
		whole_builds = NIL;
	builder = MyLocalTransactionId();
	whole_builds = lappend_oid(lappend_oid(whole_builds, index->rd_rel->reltablespace),
							   index->rd_rel->relfilenode);
	MemoryContextSwitchTo(caller);
}

/* Has BfNoteWholeBuild() been told of the index's present file in this transaction? */
static bool
HasWholeBuild(Relation index)
{
	for (int i = 0; builder == MyLocalTransactionId() && i < list_length(whole_builds); i += 2)
		if (list_nth_oid(whole_builds, i) == index->rd_rel->reltablespace &&
			list_nth_oid(whole_builds, i + 1) == index->rd_rel->relfilenode)
			return true;
	return false;
}

bool
BfIndexCovers(Relation index, Snapshot snapshot)
{
	/* A look-up that is spared takes no predicate lock, which would let write skew commit. */
	if (IsolationIsSerializable() || snapshot->snapshot_type != SNAPSHOT_MVCC)
		return false;
	if (!index->rd_index->indisvalid || ReindexIsProcessingIndex(RelationGetRelid(index)))
		return false;

	return BfBuildCovers(index, snapshot) &&
		   (BfSeesCommit(snapshot, index->rd_indextuple) || HasWholeBuild(index));
}
