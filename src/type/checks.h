/*
 * checks.h
 *	  The errors and warnings that the type's functions and aggregates share.
 */
#ifndef BF_CHECKS_H
#define BF_CHECKS_H

#include "compat.h"

#include "core/filter.h"
#include "key/encoder.h"

/* The class that keys of this source give a filter of this kind; an error if it takes none. */
extern BfKeyClass BfClassInKind(const BfKind *kind, BfSource source);
extern void BfReportNoParquetType(const char *type_name);

/* Hashes the key that gives a filter its key type, and sets that type. */
extern BfHash BfHashFirstKey(BfEncoder *encoder, Datum key, const BfKind *kind, BfKeyType *type);

/* Raises an error if the kind is static.  "action" is such as "add a key to". */
extern void BfRefuseStatic(const BfKind *kind, const char *action);

/* Raises an error unless two filters that both hold keys can be combined by "operation". */
extern void BfCheckCombinable(const BfFilter *a, const BfFilter *b, const char *operation);

/* Which of the two is their union already, because the other has no keys; or NULL. */
extern const BfFilter *BfTrivialUnion(const BfFilter *a, const BfFilter *b);

extern void BfWarnOverfull(const BfFilter *filter);

/* Once for as long as a query's memory lasts, however many groups and aggregates it has. */
extern void BfWarnOnceIfOverfull(const BfFilter *filter, MemoryContext query);

#endif
