/*
 * key_type.h
 *	  What a filter remembers about its keys.
 */
#ifndef BF_KEY_TYPE_H
#define BF_KEY_TYPE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* These numbers are stored.  A class can be added, but none taken back. */
typedef enum BfKeyClass
{
	BF_CLASS_NONE = 0, /* no key yet */
	BF_CLASS_EXACT_NUMBER = 1,
	BF_CLASS_FLOAT = 2,
	BF_CLASS_TEXT = 3,
	BF_CLASS_PADDED_TEXT = 4,
	BF_CLASS_CASE_BLIND_TEXT = 5,
	BF_CLASS_BYTEA = 6,
	BF_CLASS_UUID = 7,
	BF_CLASS_BOOLEAN = 8,
	BF_CLASS_DATE = 9,
	BF_CLASS_TIME = 10,
	BF_CLASS_TIMESTAMP = 11,
	BF_CLASS_TIMESTAMPTZ = 12,
	BF_CLASS_INTERVAL = 13,
	BF_CLASS_INET = 14,
	BF_CLASS_GUAVA_INTEGER = 15,
	BF_CLASS_ROW = 16,
	BF_CLASS_PARQUET_REAL = 17,
	BF_CLASS_PARQUET_DOUBLE = 18,
	BF_CLASS_COUNT
} BfKeyClass;

#define BF_MAX_FIELDS 255

typedef struct BfKeyType
{
	uint64_t folding; /* the locale's fingerprint if any part is case-blind, else 0 */
	uint8_t key_class;
	uint8_t field_count;           /* rows only */
	uint8_t fields[BF_MAX_FIELDS]; /* their classes; undefined past field_count */
} BfKeyType;

static inline void
BfSetKeyClass(BfKeyType *type, BfKeyClass key_class)
{
	type->folding = 0;
	type->key_class = (uint8_t) key_class;
	type->field_count = 0;
}

static inline bool
BfSameKeyType(const BfKeyType *a, const BfKeyType *b)
{
	return a->key_class == b->key_class && a->folding == b->folding &&
		   a->field_count == b->field_count && memcmp(a->fields, b->fields, a->field_count) == 0;
}

#endif
