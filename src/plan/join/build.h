/*
 * build.h
 *	  The Bloom Build node, as the scans that use its filter see it.
 */
#ifndef BF_PLAN_JOIN_BUILD_H
#define BF_PLAN_JOIN_BUILD_H

#include "plan/scan/scan.h"

#include "core/filter.h"

typedef struct BfBuild BfBuild;

extern const CustomScanMethods bf_build_methods;

/* NULL if it was not connected. */
extern BfBuild *BfFindBuild(const EState *estate, int meeting_place);

/* Has the join hashed the inner rows that it will match the next outer row with? */
extern bool BfBuildIsDone(const BfBuild *build);

/* Once it is done: the filter of their keys, or NULL if there are too many. */
extern const BfFilter *BfJoinFilter(BfBuild *build);

#endif
