/*
 * shared.h
 *	  What src/bloomfilter.c calls of shared filters.  See the README.
 */
#ifndef BF_SHARED_SHARED_H
#define BF_SHARED_SHARED_H

#include "compat.h"

#include "catalog/objectaccess.h"

/* Registers callbacks, and so must not fail. */
extern void BfInitShared(void);

/* The arguments are those of object_access_hook. */
extern void BfGuardSharedFilters(ObjectAccessType access, Oid catalog, Oid id, int column,
								 void *argument);

#endif
