/*
 * lag.c
 *	  Whether the caller may see a row that is in the table and not yet in the index.
 *
 * COPY stores a batch of rows first.  CopyMultiInsertBufferFlush() then takes them one
 * at a time, makes the index entries, and evaluates the WHEN conditions of AFTER
 * triggers.  A function in such a condition can thus see rows that no index has yet.
 *
 * All else that runs between storing a row and indexing it belongs to some index's
 * definition.  The server requires that to be immutable, so it must not read tables.
 */
#include "live/live.h"

#include "access/parallel.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_trigger.h"
#include "commands/copyfrom_internal.h"
#include "optimizer/optimizer.h"

/*
 * CopyFrom() keeps its error callback on the stack until its last batch is indexed, and
 * clears line_buf_valid while it indexes one.  In binary format that is never set.
 */
static bool
CopyMayBeIndexingBatch(void)
{
	for (const ErrorContextCallback *frame = error_context_stack; frame; frame = frame->previous)
		if (frame->callback == CopyFromErrorCallback &&
			!((CopyFromState) frame->arg)->line_buf_valid)
			return true;
	return false;
}

/* Has the table an AFTER INSERT trigger whose WHEN condition could read a table or a filter? */
static bool
HasReadingCondition(const TriggerDesc *triggers)
{
	for (int i = 0; triggers != NULL && i < triggers->numtriggers; i++)
	{
		const Trigger *trigger = &triggers->triggers[i];

		if (trigger->tgqual != NULL &&
			TRIGGER_TYPE_MATCHES(trigger->tgtype, TRIGGER_TYPE_ROW, TRIGGER_TYPE_AFTER,
								 TRIGGER_TYPE_INSERT) &&
			contain_mutable_functions(stringToNode(trigger->tgqual)))
			return true;
	}
	return false;
}

/*
 * If so, an "absent" from this index cannot be trusted.  The caller has the index open
 * once, and holds a lock on its table.
 */
bool
BfIndexMayLag(Relation index)
{
	Relation table;
	bool may_lag;

	/* A COPY has the index open too.  A worker can tell only whether its leader has written. */
	if (IsParallelWorker() ? !TransactionIdIsValid(GetTopTransactionIdIfAny())
						   : index->rd_refcnt == 1 || !CopyMayBeIndexingBatch())
		return false;

	table = table_open(index->rd_index->indrelid, NoLock);
	may_lag = HasReadingCondition(table->trigdesc);
	table_close(table, NoLock);
	return may_lag;
}
