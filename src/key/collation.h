/*
 * collation.h
 *	  Refuses keys whose collation calls strings with different bytes equal.
 */
#ifndef BF_COLLATION_H
#define BF_COLLATION_H

#include "compat.h"

#include "nodes/parsenodes.h"

extern void BfCheckCollation(Oid collation);

/*
 * For a transition function: the collation to check its key by.  The call's own is not enough, as
 * it could be that of another argument.
 */
extern Oid BfAggregateKeyCollation(FunctionCallInfo fcinfo);

/* For a call of a function of ours, checks an aggregate's key and the fields of a ROW(). */
extern void BfCheckKeysOfCall(Node *node);

#endif
