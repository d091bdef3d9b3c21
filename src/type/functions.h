/*
 * functions.h
 *	  Finds the extension's own objects, whatever schema they are in.
 */
#ifndef BF_FUNCTIONS_H
#define BF_FUNCTIONS_H

#include "compat.h"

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

#endif
