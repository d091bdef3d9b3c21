/*
 * key.h
 *	  SQL values as keys: their bytes, and the hashes of those.
 *
 * Four words recur.  A key's "source" is the SQL type that it comes in.  Its "class" is the
 * group of types whose equal values get the same bytes, such as all exact numbers.  The
 * "target" is the key type of the filter that it is meant for.  And a "reading" is one of
 * the byte strings that it may stand for: text given for bytea has several.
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
 * Types and classes: source.c, class.c, string.c and collation.c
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
extern BfSource BfRequireSource(Oid type, Oid collation, bool as_field);
extern const char *BfSourceName(BfSource source);
extern bool BfSourceFits(BfSource source, BfKeyClass key_class, bool literals);
extern char *BfKeyTypeName(const BfKeyType *type);
extern uint64 BfFoldingFingerprint(void);
extern Oid BfAggregateKeyCollation(FunctionCallInfo fcinfo);

/* Is it what a literal or a parameter without a type arrives as? */
static inline bool
BfIsLiteral(BfSource source)
{
	return source == BF_SOURCE_TEXT || source == BF_SOURCE_UNTYPED;
}

/*
 * Hashing keys for a filter: encoder.c
 *
 * An encoder serves one call site or index, and looks its types up once.  A key whose class
 * does not fit the target is an error.  A target of BF_CLASS_NONE takes any key, as the type
 * that BfEncoder.type then shows.
 */

typedef enum BfKeyStatus
{
	BF_KEY_OK,
	BF_KEY_NOT_INTEGER, /* the class has 32 bits, and cannot hold the number */
	BF_KEY_NOT_REAL,
	BF_KEY_NOT_UTF8
} BfKeyStatus;

typedef struct BfEncoder
{
	BfSource source;
	bool literals;     /* text may be read as a literal of the target's class */
	bool text_is_utf8; /* the server encoding needs no conversion */
	bool has_warned;   /* of an ambiguous key */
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
extern void BfInitArgumentEncoder(BfEncoder *encoder, FunctionCallInfo fcinfo, int argument,
								  bool elements);
extern void BfSetFields(BfEncoder *encoder, const BfSource *sources, int count);
extern void BfSetFieldsFrom(BfEncoder *encoder, TupleDesc descriptor);
extern void BfCheckTarget(const BfEncoder *encoder, const BfKeyType *target);
extern BfKeyStatus BfHashAnyKey(BfEncoder *encoder, Datum key, const BfKeyType *target,
								BfHashFunction function, BfHash *hash);
extern void BfHashAnyReadings(BfEncoder *encoder, Datum key, const BfKeyType *target,
							  BfHashFunction function, BfReadings *readings);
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

/* The one reading that a key is added or removed under.  Warns once if the key is ambiguous. */
static pg_attribute_always_inline BfKeyStatus
BfHashKey(BfEncoder *encoder, Datum key, const BfKeyType *target, BfHashFunction function,
		  BfHash *hash)
{
	/* Passing "hash" itself would keep the caller's variable out of registers. */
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
 * Hashing any type that has a hash operator class, for bloommap and join filters: equality.c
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

extern void BfInitEqualityHash(BfEqualityHash *hash, Oid type, Oid function, Oid collation,
							   MemoryContext home);
extern bool BfEqualityHashesAgree(const BfEqualityHash *a, const BfEqualityHash *b);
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

/* The same for equal values.  May leave garbage in the current memory context. */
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
