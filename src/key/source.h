/*
 * source.h
 *	  The SQL types that can be keys, and the class that each belongs to.
 */
#ifndef BF_SOURCE_H
#define BF_SOURCE_H

#include "compat.h"

#include "core/key_type.h"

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

#endif
