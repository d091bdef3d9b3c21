/*
 * join.h
 *	  Join filters: their keys, and the Bloom Build node that collects them.  See the README.
 *
 * A Bloom Build lies between a Hash and its input, which is its lefttree.  Its custom_exprs
 * are the inner key expressions, and its custom_private is a key description.
 *
 * A key description is a list of OIDs.  The first is the number of the PARAM_EXEC slot
 * through which scans find the Bloom Build.  The items below follow for each column.
 */
#ifndef BF_PLAN_JOIN_JOIN_H
#define BF_PLAN_JOIN_JOIN_H

#include "plan/plan.h"

#include "core/filter.h"
#include "key/key.h"

#define BF_BUILD_NAME "Bloom Build"

enum BfKeyColumnItem
{
	BF_COLUMN_TYPE,
	BF_COLUMN_HASH_FUNCTION,
	BF_COLUMN_COLLATION,
	BF_COLUMN_NEEDS_FUNCTION, /* the two sides hash alike only if both call their function */
	BF_COLUMN_ITEMS
};

static inline int
BfJoinParamId(const List *description)
{
	return (int) linitial_oid(description);
}

/* key.c */

typedef struct BfJoinKey
{
	int count;
	int cost; /* BfHashCost() of all columns */
	BfEqualityHash *hashes;
	List *values; /* of ExprState; only for BfHashRow() */
} BfJoinKey;

extern void BfInitJoinKey(BfJoinKey *key, const List *description);
extern int BfHashCost(const BfEqualityHash *hash, Oid type);
extern bool BfHashRow(const BfJoinKey *key, ExprContext *context, uint64 *hash);

/* The hash of the columns so far, given that of those before the nth. */
static inline uint64
BfHashColumn(const BfJoinKey *key, int nth, uint64 before, Datum value)
{
	uint64 hash = BfHashForEquality(&key->hashes[nth], value);

	return nth == 0 ? hash : hash + BfMix64(before);
}

/* plan.c */
extern void BfPlanJoinFilters(PlannedStmt *statement, PlannerGlobal *global);

/* push.c */
extern Cost BfCostOfScansReached(HashJoin *join, List *keys, bool whole);
extern void BfPushFilter(HashJoin *join, List *keys, bool whole, List *description);
extern bool BfKeyCannotFail(const Expr *key);
extern bool BfKeyIsCheap(Expr *key);

/* build.c */

typedef struct BfJoinBuild BfJoinBuild;

extern const CustomScanMethods bf_build_methods;
extern BfJoinBuild *BfFindBuild(const EState *estate, int param_id);
extern bool BfBuildIsDone(const BfJoinBuild *build);
extern const BfFilter *BfJoinFilter(BfJoinBuild *build);

#endif
