/*
 * options.h
 *	  A shared filter's options, which are the DEFAULT of its last column.
 *
 * There they outlast TRUNCATE and are part of a schema-only dump.
 */
#ifndef BF_SHARED_OPTIONS_H
#define BF_SHARED_OPTIONS_H

#include "compat.h"

#include "datatype/timestamp.h"
#include "utils/rel.h"

#include "shared/layout.h"

#define BF_SHARED_METHOD "bloomfilter_shared"

enum BfSharedColumn
{
	BF_COLUMN_SEGMENT,
	BF_COLUMN_BYTES,
	BF_COLUMN_OPTIONS,
	BF_SHARED_COLUMNS
};

typedef struct BfSharedOptions
{
	BfDesign design; /* with this database's case folding */
	int64 capacity;
	bool grows;
} BfSharedOptions;

/* Checks a user's arguments.  The pointers are NULL for what was not given. */
extern void BfMakeOptions(BfSharedOptions *options, const BfKeyType *key_type, int64 capacity,
						  double fpr, const Interval *expire_after, const int32 *generations,
						  bool grows);

extern char *BfFormatOptions(const BfSharedOptions *options);

/* The text of a DEFAULT as the catalog has it, which is never evaluated; NULL if not a constant. */
extern char *BfTextOfDefault(const char *expression);
extern char *BfOptionsText(Relation relation);

extern void BfParseOptions(BfSharedOptions *options, const char *text);

/* Cached.  Raises an error if the relation has none. */
extern void BfGetOptions(Relation relation, BfSharedOptions *options);

/* The command that gives a filter these options. */
extern char *BfCommandToSet(Relation relation, const BfSharedOptions *options);

extern void BfKeyTypeOfDesign(const BfDesign *design, BfKeyType *type);

/* The same but for case folding, which belongs to the database? */
extern bool BfSameDesign(const BfDesign *a, const BfDesign *b);

/* How many keys a generation's first layer is to hold. */
extern uint64 BfFirstCapacity(const BfSharedOptions *options);

#endif
