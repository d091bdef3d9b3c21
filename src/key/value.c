/*
 * value.c
 *	  The bytes that stand for one SQL value in each key class.
 *
 * Values that are "=" must get the same bytes, on any machine and in any later
 * release.  docs/keys.md is the specification.
 */
#include "key/value.h"

#include <math.h>
#include <sys/socket.h>

#include "catalog/pg_collation.h"
#include "catalog/pg_conversion.h"
#include "catalog/pg_namespace.h"
#include "mb/pg_wchar.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/formatting.h"
#include "utils/inet.h"
#include "utils/memutils.h"
#include "utils/numeric.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

#include "core/bytes.h"
#include "core/hash.h"

#define CANONICAL_NAN UINT64CONST(0x7ff8000000000000)

static void
UseBytes(BfKeyBytes *key, const void *data, size_t length)
{
	key->data = data;
	key->length = length;
}

/* Little-endian, so a shorter length keeps the low bytes. */
static void
UseInteger(BfKeyBytes *key, int64 value, size_t length)
{
	BfStore64(key->small, (uint64) value);
	UseBytes(key, key->small, length);
}

static void
UseContents(BfKeyBytes *key, Datum value)
{
	struct varlena *contents = PG_DETOAST_DATUM_PACKED(value);

	UseBytes(key, VARDATA_ANY(contents), VARSIZE_ANY_EXHDR(contents));
}

static void
UseString(BfKeyBytes *key, Datum value, BfSource source)
{
	if (source == BF_SOURCE_NAME || source == BF_SOURCE_UNTYPED)
		UseBytes(key, DatumGetCString(value), strlen(DatumGetCString(value)));
	else
		UseContents(key, value);
}

/*
 * Converts a string, or returns false and leaves it.  pg_server_to_any() would
 * raise an error instead, and would let search_path choose the conversion.
 */
static bool
Convert(BfKeyBytes *string, int from, int to)
{
	Oid conversion;
	size_t room = string->length * MAX_CONVERSION_GROWTH + 1;
	unsigned char *converted;
	size_t ascii = 0;

	if (from == to)
		return true;
	while (ascii < string->length && !IS_HIGHBIT_SET(string->data[ascii]))
		ascii++;
	if (ascii == string->length)
		return true;
	if (from == PG_SQL_ASCII || to == PG_SQL_ASCII)
		return pg_verify_mbstr(PG_UTF8, (const char *) string->data, (int) string->length, true);

	conversion = FindDefaultConversion(PG_CATALOG_NAMESPACE, from, to);
	if (!OidIsValid(conversion) || !AllocSizeIsValid(room))
		return false;
	converted = palloc(room);
	if (pg_do_encoding_conversion_buf(conversion, from, to, (unsigned char *) string->data,
									  (int) string->length, converted, (int) room,
									  true) != (int) string->length)
		return false;
	UseBytes(string, converted, strlen((char *) converted));
	return true;
}

/* As citext's own equality does it, whatever the column's collation. */
static void
FoldCase(BfKeyBytes *string)
{
	char *folded = str_tolower((const char *) string->data, string->length, DEFAULT_COLLATION_OID);

	UseBytes(string, folded, strlen(folded));
}

static BfKeyStatus
EncodeString(Datum value, BfSource source, BfKeyClass key_class, BfKeyBytes *key)
{
	UseString(key, value, source);
	if (key_class == BF_CLASS_CASE_BLIND_TEXT)
		FoldCase(key);
	while (key_class == BF_CLASS_PADDED_TEXT && key->length > 0 &&
		   key->data[key->length - 1] == ' ')
		key->length--;
	return Convert(key, GetDatabaseEncoding(), PG_UTF8) ? BF_KEY_OK : BF_KEY_NOT_UTF8;
}

uint64
BfFoldingFingerprint(void)
{
	/* Letters on which locales, providers and Unicode versions are known to differ. */
	static const char *const sample[] = {
		"AZ",           "I",      "\u0130",     "\u00c9", "\u00d1", "\u0178", "\u01c4", "\u023a",
		"\u0391\u03a3", "\u0416", "\u10a0",     "\u13a0", "\u1c90", "\u1e9e", "\u212a", "\u2c2f",
		"\ua7cb",       "\uff21", "\U00010400",
	};
	static uint64 fingerprint; /* a database's locale never changes */
	StringInfoData folded;

	if (fingerprint != 0)
		return fingerprint;

	initStringInfo(&folded);
	for (size_t i = 0; i < lengthof(sample); i++)
	{
		BfKeyBytes letters;

		/* Letters that the database cannot hold count as unchanged. */
		UseBytes(&letters, sample[i], strlen(sample[i]));
		if (Convert(&letters, PG_UTF8, GetDatabaseEncoding()))
		{
			FoldCase(&letters);
			Convert(&letters, GetDatabaseEncoding(), PG_UTF8);
		}
		appendBinaryStringInfo(&folded, (const char *) letters.data, (int) letters.length);
	}
	fingerprint = BfChecksum(folded.data, folded.len) | 1;
	return fingerprint;
}

static BfKeyStatus
EncodeNumber(Datum value, BfSource source, BfKeyClass key_class, BfKeyBytes *key)
{
	bool narrow = key_class == BF_CLASS_GUAVA_INTEGER;
	int64 integer;

	if (source == BF_SOURCE_NUMERIC)
	{
		char *digits = numeric_normalize(DatumGetNumeric(value));
		char *end;

		errno = 0;
		integer = strtoll(digits, &end, 10);
		if (errno != 0 || *end != '\0')
		{
			UseBytes(key, digits, strlen(digits));
			return narrow ? BF_KEY_NOT_INTEGER : BF_KEY_OK;
		}
	}
	else if (source == BF_SOURCE_INT8)
		integer = DatumGetInt64(value);
	else
		integer = source == BF_SOURCE_INT4 ? DatumGetInt32(value) : DatumGetInt16(value);

	UseInteger(key, integer, narrow ? sizeof(int32) : sizeof(int64));
	return narrow && integer != (int32) integer ? BF_KEY_NOT_INTEGER : BF_KEY_OK;
}

static void
EncodeFloat(double value, BfKeyBytes *key)
{
	uint64 bits = value == 0 ? 0 : BfDoubleToBits(value);

	UseInteger(key, (int64) (isnan(value) ? CANONICAL_NAN : bits), sizeof(bits));
}

/* Interval equality counts a month as 30 days and a day as 24 hours. */
static void
EncodeInterval(const Interval *interval, BfKeyBytes *key)
{
	int64 days =
		(int64) interval->month * DAYS_PER_MONTH + interval->day + interval->time / USECS_PER_DAY;
	int64 rest = interval->time % USECS_PER_DAY;

	if (rest < 0)
	{
		rest += USECS_PER_DAY;
		days--;
	}
	BfStore64(key->small, (uint64) days);
	BfStore64(key->small + 8, (uint64) rest);
	UseBytes(key, key->small, 16);
}

static void
EncodeInet(inet *address, BfKeyBytes *key)
{
	key->small[0] = ip_family(address) == PGSQL_AF_INET ? 4 : 6;
	key->small[1] = ip_bits(address);
	memcpy(key->small + 2, ip_addr(address), ip_addrsize(address));
	UseBytes(key, key->small, 2 + ip_addrsize(address));
}

/* The input functions that no setting can influence. */
static PGFunction
LiteralParser(BfKeyClass key_class)
{
	switch (key_class)
	{
		case BF_CLASS_EXACT_NUMBER:
		case BF_CLASS_GUAVA_INTEGER:
			return numeric_in;
		case BF_CLASS_UUID:
			return uuid_in;
		case BF_CLASS_BYTEA:
			return byteain;
		case BF_CLASS_INET:
			return inet_in;
		default:
			return NULL;
	}
}

static bool
IsLiteral(BfSource source)
{
	return source == BF_SOURCE_TEXT || source == BF_SOURCE_UNTYPED;
}

bool
BfSourceFits(BfSource source, BfKeyClass key_class, bool literals)
{
	BfKeyClass own = BfClassOf(source);

	if (own == key_class || (own == BF_CLASS_EXACT_NUMBER && key_class == BF_CLASS_GUAVA_INTEGER))
		return true;
	return literals && IsLiteral(source) &&
		   (key_class == BF_CLASS_PADDED_TEXT || key_class == BF_CLASS_CASE_BLIND_TEXT ||
			LiteralParser(key_class) != NULL);
}

BfKeyStatus
BfEncodeValue(Datum value, BfSource source, BfKeyClass key_class, BfKeyBytes *key)
{
	if (IsLiteral(source) && LiteralParser(key_class) != NULL)
	{
		char *literal =
			source == BF_SOURCE_TEXT ? TextDatumGetCString(value) : DatumGetCString(value);

		value = DirectFunctionCall3(LiteralParser(key_class), CStringGetDatum(literal),
									ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
		source = BF_SOURCE_NUMERIC; /* ignored but for numbers */
	}

	switch (key_class)
	{
		case BF_CLASS_EXACT_NUMBER:
		case BF_CLASS_GUAVA_INTEGER:
			return EncodeNumber(value, source, key_class, key);
		case BF_CLASS_TEXT:
		case BF_CLASS_PADDED_TEXT:
		case BF_CLASS_CASE_BLIND_TEXT:
			return EncodeString(value, source, key_class, key);
		case BF_CLASS_FLOAT:
			EncodeFloat(source == BF_SOURCE_FLOAT4 ? DatumGetFloat4(value) : DatumGetFloat8(value),
						key);
			break;
		case BF_CLASS_BYTEA:
			UseContents(key, value);
			break;
		case BF_CLASS_UUID:
			UseBytes(key, DatumGetUUIDP(value)->data, UUID_LEN);
			break;
		case BF_CLASS_BOOLEAN:
			UseInteger(key, DatumGetBool(value), 1);
			break;
		case BF_CLASS_DATE:
			UseInteger(key, DatumGetDateADT(value), sizeof(DateADT));
			break;
		case BF_CLASS_TIME:
		case BF_CLASS_TIMESTAMP:
		case BF_CLASS_TIMESTAMPTZ:
			UseInteger(key, DatumGetInt64(value), sizeof(int64));
			break;
		case BF_CLASS_INTERVAL:
			EncodeInterval(DatumGetIntervalP(value), key);
			break;
		case BF_CLASS_INET:
			EncodeInet(DatumGetInetPP(value), key);
			break;
		default:
			elog(ERROR, "key class %d has no single-value encoding", key_class);
	}
	return BF_KEY_OK;
}
