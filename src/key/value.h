/*
 * value.h
 *	  The bytes that stand for one SQL value in each key class.
 */
#ifndef BF_VALUE_H
#define BF_VALUE_H

#include "key/source.h"

/* "data" points into "small", into the Datum, or to memory in the current context. */
typedef struct BfKeyBytes
{
	const uint8 *data;
	size_t length;
	uint8 small[24];
} BfKeyBytes;

typedef enum BfKeyStatus
{
	BF_KEY_OK,
	BF_KEY_NOT_INTEGER, /* the class is Guava's integer, and the number is not one */
	BF_KEY_NOT_UTF8
} BfKeyStatus;

/* Can a value of this source be read as a key of that class?  "literals" lets text be parsed. */
extern bool BfSourceFits(BfSource source, BfKeyClass key_class, bool literals);

/* The source must fit the class.  Raises an error only for a bad literal. */
extern BfKeyStatus BfEncodeValue(Datum value, BfSource source, BfKeyClass key_class,
								 BfKeyBytes *key);

/* How this database's locale folds letter case.  Never zero. */
extern uint64 BfFoldingFingerprint(void);

#endif
