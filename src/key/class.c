/*
 * class.c
 *	  The key classes, and the bytes that stand for one SQL value in each.
 *
 * Values that are "=" must get the same bytes, on any machine and in any later
 * release.  docs/format.md is the specification.
 */
#include "key/bytes.h"

#include <math.h>
#include <sys/socket.h>

#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/inet.h"
#include "utils/numeric.h"
#include "utils/timestamp.h"
#include "utils/uuid.h"

#include "core/bytes.h"

#define CANONICAL_NAN UINT64CONST(0x7ff8000000000000)

/* Little-endian, so a shorter length keeps the low bytes. */
static BfKeyStatus
UseInteger(BfKeyBytes *key, uint64 value, size_t length)
{
	BfStore64(key->small, value);
	BfUseBytes(key, key->small, length);
	return BF_KEY_OK;
}

/*
 * A whole number of 64 bits gets the same bytes in every type.  Any other is its shortest
 * digits.
 */
static BfKeyStatus
EncodeNumber(Datum value, BfSource source, BfKeyBytes *key)
{
	char *digits;
	char *end;
	int64 integer;

	if (source == BF_SOURCE_INT8)
		return UseInteger(key, DatumGetInt64(value), sizeof(int64));
	if (source != BF_SOURCE_NUMERIC)
		return UseInteger(key,
						  source == BF_SOURCE_INT4 ? DatumGetInt32(value) : DatumGetInt16(value),
						  sizeof(int64));

	digits = numeric_normalize(DatumGetNumeric(value));
	errno = 0;
	integer = strtoll(digits, &end, 10);
	if (errno == 0 && *end == '\0')
		return UseInteger(key, integer, sizeof(int64));
	BfUseBytes(key, digits, strlen(digits));
	return BF_KEY_OK;
}

/* For the filters of Guava and Parquet that hash 32 bits. */
static BfKeyStatus
EncodeInteger(Datum value, BfSource source, BfKeyBytes *key)
{
	EncodeNumber(value, source, key);
	if (key->data != key->small || (int64) BfLoad64(key->small) != (int32) BfLoad32(key->small))
		return BF_KEY_NOT_INTEGER;
	key->length = sizeof(int32);
	return BF_KEY_OK;
}

/* The server calls 0 and -0 equal, and all NaNs. */
static BfKeyStatus
EncodeFloat(Datum value, BfSource source, BfKeyBytes *key)
{
	double number = BfFloatOf(value, source);
	uint64 bits = number == 0 ? 0 : BfDoubleToBits(number);

	return UseInteger(key, isnan(number) ? CANONICAL_NAN : bits, sizeof(bits));
}

/* Parquet hashes the bits as they are.  readings.c makes up for that in a probe. */
static BfKeyStatus
EncodeDoubleBits(Datum value, BfSource source, BfKeyBytes *key)
{
	return UseInteger(key, BfDoubleToBits(BfFloatOf(value, source)), sizeof(double));
}

static BfKeyStatus
EncodeRealBits(Datum value, BfSource source, BfKeyBytes *key)
{
	double number = BfFloatOf(value, source);
	float narrow = (float) number;
	uint32 bits;

	memcpy(&bits, &narrow, sizeof(bits));
	UseInteger(key, bits, sizeof(bits));
	return narrow == number || isnan(number) ? BF_KEY_OK : BF_KEY_NOT_REAL;
}

static BfKeyStatus
EncodeBytea(Datum value, BfSource source, BfKeyBytes *key)
{
	BfUseString(key, value, source);
	return BF_KEY_OK;
}

static BfKeyStatus
EncodeUuid(Datum value, BfSource source, BfKeyBytes *key)
{
	BfUseBytes(key, DatumGetUUIDP(value)->data, UUID_LEN);
	return BF_KEY_OK;
}

static BfKeyStatus
EncodeBoolean(Datum value, BfSource source, BfKeyBytes *key)
{
	return UseInteger(key, DatumGetBool(value), 1);
}

static BfKeyStatus
EncodeDate(Datum value, BfSource source, BfKeyBytes *key)
{
	return UseInteger(key, DatumGetDateADT(value), sizeof(DateADT));
}

static BfKeyStatus
EncodeMicroseconds(Datum value, BfSource source, BfKeyBytes *key)
{
	return UseInteger(key, DatumGetInt64(value), sizeof(int64));
}

/* Interval equality counts a month as 30 days and a day as 24 hours. */
static BfKeyStatus
EncodeInterval(Datum value, BfSource source, BfKeyBytes *key)
{
	const Interval *interval = DatumGetIntervalP(value);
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
	BfUseBytes(key, key->small, 16);
	return BF_KEY_OK;
}

/* The server's number for an address family depends on the platform, so we use 4 and 6. */
static BfKeyStatus
EncodeInet(Datum value, BfSource source, BfKeyBytes *key)
{
	inet *address = DatumGetInetPP(value);

	key->small[0] = ip_family(address) == PGSQL_AF_INET ? 4 : 6;
	key->small[1] = ip_bits(address);
	memcpy(key->small + 2, ip_addr(address), ip_addrsize(address));
	BfUseBytes(key, key->small, 2 + ip_addrsize(address));
	return BF_KEY_OK;
}

const BfClassDescriptor bf_key_classes[BF_CLASS_COUNT] = {
	[BF_CLASS_NONE] = {"none"},
	[BF_CLASS_EXACT_NUMBER] = {"exact number", NUMERICOID, .parse = numeric_in,
							   .encode = EncodeNumber},
	[BF_CLASS_FLOAT] = {"float", FLOAT8OID, .encode = EncodeFloat},
	[BF_CLASS_TEXT] = {"text", TEXTOID, .encode = BfEncodeText},
	[BF_CLASS_PADDED_TEXT] = {"padded text", BPCHAROID, .takes_text = true,
							  .encode = BfEncodePaddedText},
	[BF_CLASS_CASE_BLIND_TEXT] = {"case-blind text", .takes_text = true,
								  .encode = BfEncodeCaseBlindText},
	[BF_CLASS_BYTEA] = {"bytea", BYTEAOID, .parse = byteain, .encode = EncodeBytea},
	[BF_CLASS_UUID] = {"uuid", UUIDOID, .parse = uuid_in, .encode = EncodeUuid},
	[BF_CLASS_BOOLEAN] = {"boolean", BOOLOID, .encode = EncodeBoolean},
	[BF_CLASS_DATE] = {"date", DATEOID, .encode = EncodeDate},
	[BF_CLASS_TIME] = {"time", TIMEOID, .encode = EncodeMicroseconds},
	[BF_CLASS_TIMESTAMP] = {"timestamp", TIMESTAMPOID, .encode = EncodeMicroseconds},
	[BF_CLASS_TIMESTAMPTZ] = {"timestamptz", TIMESTAMPTZOID, .encode = EncodeMicroseconds},
	[BF_CLASS_INTERVAL] = {"interval", INTERVALOID, .encode = EncodeInterval},
	[BF_CLASS_INET] = {"inet", INETOID, .parse = inet_in, .encode = EncodeInet},
	[BF_CLASS_GUAVA_INTEGER] = {"integer", NUMERICOID, BF_CLASS_EXACT_NUMBER, .parse = numeric_in,
								.encode = EncodeInteger},
	[BF_CLASS_ROW] = {"row", RECORDOID},
	[BF_CLASS_PARQUET_REAL] = {"real", FLOAT4OID, BF_CLASS_FLOAT, .signed_zeros = true,
							   .encode = EncodeRealBits},
	[BF_CLASS_PARQUET_DOUBLE] = {"double precision", FLOAT8OID, BF_CLASS_FLOAT,
								 .signed_zeros = true, .encode = EncodeDoubleBits},
};

/* Can a value of this source be read as a key of that class?  "literals" lets text be parsed. */
bool
BfSourceFits(BfSource source, BfKeyClass key_class, bool literals)
{
	const BfClassDescriptor *class = &bf_key_classes[key_class];

	if (BfClassOf(source) == (class->subset_of != BF_CLASS_NONE ? class->subset_of : key_class))
		return true;
	return literals && BfIsLiteral(source) && (class->takes_text || class->parse != NULL);
}

/* The source must fit the class.  Raises an error only for a bad literal. */
BfKeyStatus
BfEncodeValue(Datum value, BfSource source, BfKeyClass key_class, BfKeyBytes *key)
{
	const BfClassDescriptor *class = &bf_key_classes[key_class];

	if (class->parse != NULL && BfIsLiteral(source))
	{
		value = DirectFunctionCall3(class->parse, CStringGetDatum(BfLiteralOf(value, source)),
									ObjectIdGetDatum(InvalidOid), Int32GetDatum(-1));
		source = BfSourceOf(class->type);
	}
	return class->encode(value, source, key);
}

/* Such as "uuid" or "row(exact number, text)".  Users see this in bf_info() and in errors. */
char *
BfKeyTypeName(const BfKeyType *type)
{
	StringInfoData name;

	initStringInfo(&name);
	appendStringInfoString(&name, bf_key_classes[type->key_class].name);
	for (int i = 0; i < type->field_count; i++)
		appendStringInfo(&name, "%s%s", i == 0 ? "(" : ", ", bf_key_classes[type->fields[i]].name);
	if (type->field_count > 0)
		appendStringInfoChar(&name, ')');
	return name.data;
}
