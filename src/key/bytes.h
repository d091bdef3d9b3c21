/*
 * bytes.h
 *	  The bytes that stand for one SQL value.  For this folder only.
 *
 * Calls go one way: encoder.c, readings.c, class.c, string.c and source.c, collation.c.
 */
#ifndef BF_KEY_BYTES_H
#define BF_KEY_BYTES_H

#include "key/key.h"

/* "data" points into "small", into the Datum, or to memory in the current context. */
typedef struct BfKeyBytes
{
	const uint8 *data;
	size_t length;
	uint8 small[24];
} BfKeyBytes;

static inline void
BfUseBytes(BfKeyBytes *key, const void *data, size_t length)
{
	key->data = data;
	key->length = length;
}

static inline double
BfFloatOf(Datum value, BfSource source)
{
	return source == BF_SOURCE_FLOAT4 ? DatumGetFloat4(value) : DatumGetFloat8(value);
}

/* collation.c */
extern void BfCheckCollation(Oid collation);

/* source.c */
extern char *BfLiteralOf(Datum value, BfSource source);

/* string.c */
extern void BfUseString(BfKeyBytes *key, Datum value, BfSource source);
extern BfKeyStatus BfEncodeText(Datum value, BfSource source, BfKeyBytes *key);
extern BfKeyStatus BfEncodePaddedText(Datum value, BfSource source, BfKeyBytes *key);
extern BfKeyStatus BfEncodeCaseBlindText(Datum value, BfSource source, BfKeyBytes *key);

/* class.c */

typedef struct BfClassDescriptor
{
	const char *name;
	Oid type;             /* the built-in type that stands for it, and that "parse" returns */
	BfKeyClass subset_of; /* if not none, it takes the sources of that class */

	BfKeyStatus (*encode)(Datum value, BfSource source, BfKeyBytes *key);

	PGFunction parse;  /* reads text given for it; no setting may change the result */
	bool takes_text;   /* "encode" takes text as it is */
	bool signed_zeros; /* it hashes a float's bits, so 0 and -0 differ */
} BfClassDescriptor;

extern const BfClassDescriptor bf_key_classes[BF_CLASS_COUNT];
extern BfKeyStatus BfEncodeValue(Datum value, BfSource source, BfKeyClass key_class,
								 BfKeyBytes *key);

/* readings.c */

typedef struct BfValueReadings
{
	int count;
	bool countless; /* too many to list */
	BfKeyBytes bytes[4];
} BfValueReadings;

extern BfKeyStatus BfReadValue(Datum value, BfSource source, BfKeyClass key_class,
							   BfValueReadings *readings);
extern bool BfWarnIfAmbiguous(Datum value, BfSource source, BfKeyClass key_class);

#endif
