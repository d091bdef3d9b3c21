/*
 * copy.h
 *	  Copies a filter to a query's own memory.
 */
#ifndef BF_PLAN_PRESCREEN_COPY_H
#define BF_PLAN_PRESCREEN_COPY_H

#include "compat.h"

#include "live/live.h"

/*
 * NULL unless this copy and the process's others fit in work_mem together.  It
 * counts until "home" is reset.  Damage is a warning that sets *damaged.
 */
extern BfFilter *BfCopyIfItFits(Relation index, const BfIndexMeta *meta, MemoryContext home,
								bool *damaged);

#endif
