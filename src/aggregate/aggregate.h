/*
 * aggregate.h
 *	  What src/bloomfilter.c calls for bf_agg().  All else here is called from SQL.
 */
#ifndef BF_AGGREGATE_AGGREGATE_H
#define BF_AGGREGATE_AGGREGATE_H

#include "compat.h"

#include "access/xact.h"

/* Notes that this transaction may start workers, which may leave temporary files behind. */
extern void BfExpectWorkerFiles(void);

/* A transaction callback that removes those files. */
extern void BfRemoveWorkerFiles(XactEvent event, void *argument);

#endif
