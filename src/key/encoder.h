/*
 * encoder.h
 *	  Turns the keys of one call site or index into hashes.
 *
 * Types are looked up once, when the encoder is made.  Each key is then hashed
 * for a "target": the key type of the filter it is meant for.  A key of another
 * class is an error.  A target of BF_CLASS_NONE takes any key, as the type that
 * BfEncoder.type then shows.
 */
#ifndef BF_ENCODER_H
#define BF_ENCODER_H

#include "key/class.h"

#include "access/tupdesc.h"
#include "utils/uuid.h"

#include "core/bytes.h"
#include "core/hash.h"

typedef struct BfEncoder
{
	BfSource source;
	bool literals;     /* text may be read as a literal of the target's class */
	bool text_is_utf8; /* the server encoding needs no conversion */
	bool has_warned;   /* of a key that was in doubt */
	MemoryContext home;
	MemoryContext scratch; /* holds one key's bytes; made when first needed */

	/* For rows: the type last seen, which in a record can change from key to key. */
	uint64 row_identifier;
	int row_attributes; /* dropped ones included */
	BfKeyType type;
	uint8 field_sources[BF_MAX_FIELDS];
} BfEncoder;

/* The hashes that a key may have been added under.  It is absent only if all of them are. */
#define BF_MAX_READINGS 16
typedef struct BfReadings
{
	int count;      /* 0 if no filter of the target's type can hold it */
	bool countless; /* too many to list: the answer is "maybe", and "count" is 0 */
	BfHash hashes[BF_MAX_READINGS];
} BfReadings;

extern void BfInitEncoder(BfEncoder *encoder, BfSource source, MemoryContext home);

/* For the key argument of an SQL function, or with "elements" for its array of keys. */
extern void BfInitArgumentEncoder(BfEncoder *encoder, FunctionCallInfo fcinfo, int argument,
								  bool elements);

/* Makes the encoder's keys rows of these fields, or of the columns of this descriptor. */
extern void BfSetFields(BfEncoder *encoder, const BfSource *sources, int count);
extern void BfSetFieldsFrom(BfEncoder *encoder, TupleDesc descriptor);

/* Raises the error that a key would, if not a row; for when there may be no key. */
extern void BfCheckTarget(const BfEncoder *encoder, const BfKeyType *target);

extern BfKeyStatus BfHashAnyKey(BfEncoder *encoder, Datum key, const BfKeyType *target,
								BfHashFunction function, BfHash *hash);

extern void BfHashAnyReadings(BfEncoder *encoder, Datum key, const BfKeyType *target,
							  BfHashFunction function, BfReadings *readings);

/* For a row key whose fields are at hand, not in a tuple. */
extern BfKeyStatus BfHashFields(BfEncoder *encoder, const Datum *values, const bool *nulls,
								const BfKeyType *target, BfHashFunction function, BfHash *hash);

extern void BfReportKeyStatus(BfKeyStatus status) pg_attribute_cold;

/* Hashes the commonest keys, which have one reading, inline.  Returns false for any other. */
static pg_attribute_always_inline bool
BfHashCommonKey(const BfEncoder *encoder, Datum key, const BfKeyType *target,
				BfHashFunction function, BfHash *hash)
{
	if (target->key_class == BF_CLASS_EXACT_NUMBER &&
		(encoder->source == BF_SOURCE_INT8 || encoder->source == BF_SOURCE_INT4))
	{
		uint8 bytes[sizeof(int64)];

		BfStore64(bytes,
				  encoder->source == BF_SOURCE_INT8 ? DatumGetInt64(key) : DatumGetInt32(key));
		*hash = function(bytes, sizeof(bytes));
		return true;
	}
	if (target->key_class == BF_CLASS_TEXT && encoder->source == BF_SOURCE_TEXT &&
		encoder->text_is_utf8)
	{
		text *string = (text *) DatumGetPointer(key);

		if (VARATT_IS_EXTERNAL(string) || VARATT_IS_COMPRESSED(string))
			return false;
		*hash = function((const uint8 *) VARDATA_ANY(string), VARSIZE_ANY_EXHDR(string));
		return true;
	}
	if (target->key_class == BF_CLASS_GUAVA_INTEGER && encoder->source == BF_SOURCE_INT4)
	{
		uint8 bytes[sizeof(int32)];

		BfStore32(bytes, (uint32) DatumGetInt32(key));
		*hash = function(bytes, sizeof(bytes));
		return true;
	}
	if (target->key_class == BF_CLASS_UUID && encoder->source == BF_SOURCE_UUID)
	{
		*hash = function(DatumGetUUIDP(key)->data, UUID_LEN);
		return true;
	}
	return false;
}

/* The one reading that a key is added or removed under.  Warns once if that is in doubt. */
static pg_attribute_always_inline BfKeyStatus
BfHashKey(BfEncoder *encoder, Datum key, const BfKeyType *target, BfHashFunction function,
		  BfHash *hash)
{
	/* A copy, so that the caller's need have no address and can stay in registers. */
	BfHash other;
	BfKeyStatus status;

	if (BfHashCommonKey(encoder, key, target, function, hash))
		return BF_KEY_OK;
	status = BfHashAnyKey(encoder, key, target, function, &other);
	*hash = other;
	return status;
}

/* All readings, for a probe. */
static pg_attribute_always_inline void
BfHashReadings(BfEncoder *encoder, Datum key, const BfKeyType *target, BfHashFunction function,
			   BfReadings *readings)
{
	readings->count = 1;
	readings->countless = false;
	if (!BfHashCommonKey(encoder, key, target, function, &readings->hashes[0]))
		BfHashAnyReadings(encoder, key, target, function, readings);
}

/* For a key about to be added: any status but BF_KEY_OK is an error. */
static inline void
BfRequireKey(BfKeyStatus status)
{
	if (unlikely(status != BF_KEY_OK))
		BfReportKeyStatus(status);
}

/* For a key about to be removed: false if no filter of the target's type can hold it. */
static inline bool
BfKeyIsPossible(BfKeyStatus status)
{
	if (status == BF_KEY_NOT_INTEGER || status == BF_KEY_NOT_REAL)
		return false;
	BfRequireKey(status);
	return true;
}

#endif
