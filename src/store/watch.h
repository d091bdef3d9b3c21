/*
 * watch.h
 *	  What the rows of bf_stat_indexes have in common, whatever the method.
 */
#ifndef BF_WATCH_H
#define BF_WATCH_H

#include "compat.h"

#include "utils/rel.h"

#define BF_DAMAGE_REASON "It is damaged, or its key type has changed"

typedef struct BfIndexStat
{
	double live_rows; /* of its table; given */
	bool known;       /* the rest */
	int layers;
	double keys;
	double fpr;
} BfIndexStat;

/*
 * Samples a valid index, and returns the reason to rebuild it or NULL.  Damage is such
 * a reason and no error, so that one bad index does not hide the others.
 */
typedef const char *(*BfExaminer)(Relation index, BfIndexStat *stat);

/*
 * The body of a function from regclass to (bytes, layers, estimated_keys, live_rows,
 * current_fpr, advice).  That is NULL for a relation that the view must not show.
 */
extern Datum BfIndexStatRow(FunctionCallInfo fcinfo, const char *method, BfExaminer examine);

#endif
