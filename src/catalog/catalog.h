/*
 * catalog.h
 *	  The extension's own objects: recognising, opening, guarding and watching them.
 */
#ifndef BF_CATALOG_CATALOG_H
#define BF_CATALOG_CATALOG_H

#include "compat.h"

#include <float.h>

#include "access/reloptions.h"
#include "nodes/pg_list.h"
#include "pgstat.h"
#include "utils/float.h"
#include "utils/rel.h"

#include "core/filter.h"

/*
 * objects.c: Finds the extension's own objects, whatever schema they are in.
 */

typedef enum BfMethod
{
	BF_METHOD_LIVE,
	BF_METHOD_MAP,
	BF_METHOD_SHARED
} BfMethod;

extern void BfListenForMethodChanges(void);

/* As in CREATE ... USING. */
extern const char *BfMethodName(BfMethod method);

/* Takes a relam, which may be InvalidOid.  Cheap enough for each call of a function. */
extern bool BfIsMethod(Oid relam, BfMethod method);

/* Is the extension still at 1.0 or 1.1?  Connections may then have the library of either. */
extern bool BfAwaitsUpdate(void);

/* The type bloomfilter if this function of ours takes one, else InvalidOid. */
extern Oid BfFilterTypeOf(Oid function);

/* Does the SQL function run this C function?  Only a superuser can make it so. */
extern bool BfFunctionIs(Oid function, PGFunction address);

/*
 * A function of ours in the schema of another, or InvalidOid before the update that
 * brings it.  Until then anyone may take its name, so its address must match too.
 */
extern Oid BfSiblingFunction(Oid function, const char *name, const Oid *types, int count,
							 PGFunction address);

/* The name of a relation that the caller has locked, quoted for use in a command. */
extern char *BfQualifiedName(Oid relation);

/*
 * access.c: Opens the index that a user names: locks, privileges and partitions.
 */

/* Locks it and its table, if they exist. */
extern void BfLockIndex(Oid index_id);

/* Raises an error unless it is of this access method, and the current user may consult it. */
extern Relation BfOpenIndexAsUser(Oid index_id, BfMethod method);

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
extern Relation BfNextLeaf(FunctionCallInfo fcinfo, BfMethod method);

/* Raises an error for another session's temporary relation, or an unlogged one on a standby. */
extern void BfCheckReadable(Relation relation);

/* The same test, and those of privileges in BfOpenIndexAsUser(), with no error. */
extern bool BfHasReadablePages(Relation relation);
extern bool BfMayProbe(Relation relation);

/* With AccessShareLock; NULL if it is gone, or getting that would mean waiting. */
extern Relation BfOpenUnlessBusy(Oid id);

/*
 * The same, and NULL too unless the user may see this index or shared filter in a
 * bf_stat view.  Release the lock on closing: a view may visit thousands.
 */
extern Relation BfOpenToWatch(Oid id);

/*
 * The option "fpr", of an index and of every other filter.
 *
 * The server would print an index option's lower bound as 0.000000, so it is
 * registered without bounds, and amoptions checks them.
 */

/* It takes effect at the next build, so changing it need block nobody. */
static inline void
BfAddRateOption(relopt_kind kind, double usual)
{
	add_real_reloption(kind, "fpr", "False-positive rate", usual, -DBL_MAX, DBL_MAX,
					   ShareUpdateExclusiveLock);
}

static inline void
BfCheckRate(double fpr)
{
	if (!(fpr >= BF_MIN_FPR && fpr <= BF_MAX_FPR))
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("fpr must be between 1e-9 and 0.5, not %s", float8out_internal(fpr)),
				errhint("The false-positive rate is a fraction: write 0.01 for 1%%."));
}

/*
 * rebuild.c: Keeps REINDEX CONCURRENTLY from breaking what names one of our indexes.
 */

/* For each relation that has just been created, from object_access_hook. */
extern void BfGuardNewIndex(Relation relation);

/* For ambulkdelete, which is the last that a concurrent rebuild lets us hear of it. */
extern void BfGuardRebuild(Relation index);

/* The gentlest command that can rebuild it, with the name qualified and quoted. */
extern char *BfRebuildCommand(Relation index);

/*
 * watch.c: What the rows of bf_stat_indexes have in common, whatever the method.
 */

#define BF_DAMAGE_REASON "It is damaged, or its key type has changed"

typedef struct BfIndexStat
{
	double live_rows; /* of its table; given */
	bool known;       /* the rest */
	int layers;
	double keys;
	double fpr;
	bool vacuum_helps; /* the reason calls for VACUUM and not for REINDEX */
} BfIndexStat;

/* Samples a valid index, and returns the reason why it needs attention or NULL. */
typedef const char *(*BfExaminer)(Relation index, BfIndexStat *stat);

/*
 * The body of a function from regclass to (bytes, layers, estimated_keys, live_rows,
 * current_fpr, advice).  That is NULL for a relation that the view must not show.
 */
extern Datum BfIndexStatRow(FunctionCallInfo fcinfo, BfMethod method, BfExaminer examine);

/* counts.c: how often an index was asked, and how often it said "absent". */
extern void BfCountProbe(Relation index, bool absent);

#endif
