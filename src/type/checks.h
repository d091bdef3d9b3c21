/*
 * checks.h
 *	  The errors and warnings that the type's functions and aggregates share.
 */
#ifndef BF_CHECKS_H
#define BF_CHECKS_H

#include "compat.h"

#include "core/filter.h"

/* Raises an error unless two filters that both hold keys can be combined by "operation". */
extern void BfCheckCombinable(const BfFilter *a, const BfFilter *b, const char *operation);

/* Which of the two is their union already, because the other has no keys; or NULL. */
extern const BfFilter *BfTrivialUnion(const BfFilter *a, const BfFilter *b);

extern void BfWarnOverfull(const BfFilter *filter);

#endif
