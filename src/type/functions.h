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

/* The function of this name and these arguments beside one of ours, or InvalidOid. */
extern Oid BfSiblingFunction(Oid function, const char *name, const Oid *types, int count);

#endif
