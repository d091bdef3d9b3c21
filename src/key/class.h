/*
 * class.h
 *	  The key classes, and the bytes that stand for one SQL value in each.
 */
#ifndef BF_CLASS_H
#define BF_CLASS_H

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
	BF_KEY_NOT_INTEGER, /* the class has 32 bits, and cannot hold the number */
	BF_KEY_NOT_REAL,
	BF_KEY_NOT_UTF8
} BfKeyStatus;

typedef struct BfClassDescriptor
{
	const char *name;
	Oid type;        /* the built-in type that stands for it, and that "parse" returns */
	BfKeyClass part; /* if not none, it has no sources of its own but takes those of that class */

	BfKeyStatus (*encode)(Datum value, BfSource source, BfKeyBytes *key);

	/* Text given for it is read by an input function that no setting sways, or taken as it is. */
	PGFunction parse;
	bool takes_text;

	bool signed_zeros; /* floats by their bits: equal ones can differ */
} BfClassDescriptor;

extern const BfClassDescriptor bf_key_classes[BF_CLASS_COUNT];

/* Can a value of this source be read as a key of that class?  "literals" lets text be parsed. */
extern bool BfSourceFits(BfSource source, BfKeyClass key_class, bool literals);

/* The source must fit the class.  Raises an error only for a bad literal. */
extern BfKeyStatus BfEncodeValue(Datum value, BfSource source, BfKeyClass key_class,
								 BfKeyBytes *key);

static inline void
BfUseBytes(BfKeyBytes *key, const void *data, size_t length)
{
	key->data = data;
	key->length = length;
}

#endif
