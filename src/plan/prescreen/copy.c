/*
 * copy.c
 *	  Copies a filter to a query's own memory.
 */
#include "plan/prescreen/copy.h"

#include "miscadmin.h"

#include "core/format.h"
#include "live/live.h"
#include "value/value.h"

typedef struct Copy
{
	BfFilter filter;
	uint64 bytes;
	MemoryContextCallback on_reset;
} Copy;

/* One limit for all, as a query has a node for each partition. */
static uint64 bytes_in_copies;

static void
Uncount(void *copy)
{
	bytes_in_copies -= ((Copy *) copy)->bytes;
}

BfFilter *
BfCopyIfItFits(Relation index, const BfIndexMeta *meta, MemoryContext home, bool *damaged)
{
	BfFilter shape;
	uint64 bytes;
	MemoryContext caller;
	Copy *copy;

	BfShapeOfIndex(meta, &shape);
	bytes = sizeof(Copy) + BfStoredSize(&shape);
	if (BfSpareBytes(&shape) < 0 || bytes_in_copies + bytes > (uint64) work_mem * 1024)
		return NULL;

	caller = MemoryContextSwitchTo(home);
	copy = palloc(sizeof(Copy));
	*copy = (Copy){.filter = shape, .bytes = bytes, .on_reset = {.func = Uncount, .arg = copy}};
	MemoryContextRegisterResetCallback(home, &copy->on_reset);
	bytes_in_copies += bytes;

	BfAllocate(&copy->filter);
	*damaged = !BfReadContents(index, meta, &copy->filter, WARNING);
	MemoryContextSwitchTo(caller);
	return &copy->filter;
}
