/*
 * workers.h
 *	  Gets a filter that is stored in a temporary table to parallel workers.
 */
#ifndef BF_PLAN_WORKERS_H
#define BF_PLAN_WORKERS_H

#include "compat.h"

/*
 * bloomfilter_for_workers(), found beside another function of ours.  InvalidOid if
 * the session has no temporary tables, or the catalog is that of 1.0.
 */
extern Oid BfWorkersFunction(Oid sibling, Oid filter_type);

#endif
