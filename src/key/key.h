/*
 * key.h
 *	  SQL values as keys: their bytes, and the hashes of those.
 */
#ifndef BF_KEY_KEY_H
#define BF_KEY_KEY_H

#include "compat.h"

#include "access/tupdesc.h"
#include "nodes/parsenodes.h"
#include "utils/uuid.h"

#include "core/bytes.h"
#include "core/hash.h"
#include "core/key_type.h"

/*
 * source.c: The SQL types that can be keys, and the class that each belongs to.
 */

/* How a Datum is laid out.  Several sources can share a class. */
typedef enum BfSource
{
	BF_SOURCE_UNSUPPORTED,
	BF_SOURCE_INT2,
	BF_SOURCE_INT4,
	BF_SOURCE_INT8,
	BF_SOURCE_NUMERIC,
	BF_SOURCE_FLOAT4,
	BF_SOURCE_FLOAT8,
	BF_SOURCE_TEXT,
	BF_SOURCE_NAME,
	BF_SOURCE_UNTYPED, /* a literal inside ROW(), which stays a C string */
	BF_SOURCE_BPCHAR,
	BF_SOURCE_CITEXT,
	BF_SOURCE_BYTEA,
	BF_SOURCE_UUID,
	BF_SOURCE_BOOL,
	BF_SOURCE_DATE,
	BF_SOURCE_TIME,
	BF_SOURCE_TIMESTAMP,
	BF_SOURCE_TIMESTAMPTZ,
	BF_SOURCE_INTERVAL,
	BF_SOURCE_INET,
	BF_SOURCE_ROW
} BfSource;

extern BfSource BfSourceOf(Oid type);
extern BfKeyClass BfClassOf(BfSource source);

/* BfSourceOf(), but an error if the type or its collation cannot be a key or a field of one. */
extern BfSource BfRequireSource(Oid type, Oid collation, bool as_field);

/* Is it what a literal or a parameter without a type arrives as? */
static inline bool
BfIsLiteral(BfSource source)
{
	return source == BF_SOURCE_TEXT || source == BF_SOURCE_UNTYPED;
}

extern char *BfLiteralOf(Datum value, BfSource source);

static inline double
BfFloatOf(Datum value, BfSource source)
{
	return source == BF_SOURCE_FLOAT4 ? DatumGetFloat4(value) : DatumGetFloat8(value);
}

extern const char *BfSourceName(BfSource source);
extern char *BfKeyTypeName(const BfKeyType *type);

/*
 * class.c: The key classes, and the bytes that stand for one SQL value in each.
 */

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

/*
 * string.c: Strings as keys: in UTF-8, without padding, or with letter case folded.
 */

/* Its bytes in the server's encoding. */
extern void BfUseString(BfKeyBytes *key, Datum value, BfSource source);

extern BfKeyStatus BfEncodeText(Datum value, BfSource source, BfKeyBytes *key);
extern BfKeyStatus BfEncodePaddedText(Datum value, BfSource source, BfKeyBytes *key);
extern BfKeyStatus BfEncodeCaseBlindText(Datum value, BfSource source, BfKeyBytes *key);

/* How this database's locale folds letter case.  Never zero. */
extern uint64 BfFoldingFingerprint(void);

/*
 * encoder.c: Turns the keys of one call site or index into hashes.
 *
 * Types are looked up once, when the encoder is made.  Each key is then hashed
 * for a "target": the key type of the filter it is meant for.  A key of another
 * class is an error.  A target of BF_CLASS_NONE takes any key, as the type that
 * BfEncoder.type then shows.
 */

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

/*
 * collation.c: Refuses keys whose collation calls strings with different bytes equal.
 */

extern void BfCheckCollation(Oid collation);

/*
 * For a transition function: the collation to check its key by.  The call's own is not enough, as
 * it could be that of another argument.
 */
extern Oid BfAggregateKeyCollation(FunctionCallInfo fcinfo);

/*
 * equality.c: A 64-bit hash of any type that has a hash operator class, the same for equal values.
 *
 * Unlike the encoder's it is not portable, so it is for indexes and joins and never
 * for a value.  bloommap indexes store it: no result here may ever change.
 *
 * The server folds a 64-bit integer to 32 bits before it hashes it, so two numbers
 * packed into a bigint collide by the thousand.  Hence we hash such types ourselves,
 * and the commonest strings too because that is faster.
 */

typedef enum BfHashWay
{
	BF_HASH_INT2,
	BF_HASH_INT4,
	BF_HASH_INT8,
	BF_HASH_VARLENA,
	BF_HASH_NAME,
	BF_HASH_UUID,
	BF_HASH_BY_FUNCTION /* the caller may switch to this at any time before the first hash */
} BfHashWay;

typedef struct BfEqualityHash
{
	BfHashWay way;
	Oid collation;
	FmgrInfo function;
} BfEqualityHash;

/* "function" is the type's standard or extended hash function, from an operator class. */
extern void BfInitEqualityHash(BfEqualityHash *hash, Oid type, Oid function, Oid collation,
							   MemoryContext home);

/*
 * For the two sides of a cross-type equality.  An extension can add a type of its
 * own to a built-in family, and then the sides agree only by their functions.
 */
extern bool BfEqualityHashesAgree(const BfEqualityHash *a, const BfEqualityHash *b);

/* May leave garbage in the current memory context. */
extern uint64 BfHashOtherForEquality(BfEqualityHash *hash, Datum value);

/* The finaliser of SplitMix64: a bijection in which every bit moves every other. */
static inline uint64
BfMix64(uint64 value)
{
	value += UINT64CONST(0x9e3779b97f4a7c15);
	value = (value ^ (value >> 30)) * UINT64CONST(0xbf58476d1ce4e5b9);
	value = (value ^ (value >> 27)) * UINT64CONST(0x94d049bb133111eb);
	return value ^ (value >> 31);
}

static inline uint64
BfHashForEquality(BfEqualityHash *hash, Datum value)
{
	if (hash->way == BF_HASH_INT8)
		return BfMix64(DatumGetInt64(value));
	if (hash->way == BF_HASH_INT4)
		return BfMix64(DatumGetInt32(value));
	return BfHashOtherForEquality(hash, value);
}

#endif
