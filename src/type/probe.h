/*
 * probe.h
 *	  The functions that ask a filter about keys.
 */
#ifndef BF_PROBE_H
#define BF_PROBE_H

#include "compat.h"

/* Which argument is the filter, if the function is bf_contains() or that of <@; else -1. */
extern int BfFilterArgument(Oid function);

#endif
