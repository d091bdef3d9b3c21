/*
 * collation.h
 *	  Refuses keys whose collation calls strings with different bytes equal.
 */
#ifndef BF_COLLATION_H
#define BF_COLLATION_H

#include "compat.h"

#include "nodes/parsenodes.h"

extern void BfCheckCollation(Oid collation);

/* Checks the fields of each ROW() that the query gives to a function of ours. */
extern void BfCheckRowKeys(Query *query);

extern void BfInitRowKeyCheck(void);

#endif
