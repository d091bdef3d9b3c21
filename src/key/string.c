/*
 * string.c
 *	  Strings as keys: in UTF-8, without padding, or with letter case folded.
 */
#include "key/bytes.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_conversion.h"
#include "catalog/pg_namespace.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/formatting.h"
#include "utils/memutils.h"

#include "core/hash.h"

/* Points the key at a string's or a bytea's bytes as they are, detoasted if need be. */
void
BfUseString(BfKeyBytes *key, Datum value, BfSource source)
{
	struct varlena *contents;

	if (source == BF_SOURCE_NAME || source == BF_SOURCE_UNTYPED)
	{
		BfUseBytes(key, DatumGetCString(value), strlen(DatumGetCString(value)));
		return;
	}
	contents = PG_DETOAST_DATUM_PACKED(value);
	BfUseBytes(key, VARDATA_ANY(contents), VARSIZE_ANY_EXHDR(contents));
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
	BfUseBytes(string, converted, strlen((char *) converted));
	return true;
}

/* As citext's own equality does it, whatever the column's collation. */
static void
FoldCase(BfKeyBytes *string)
{
	char *folded = str_tolower((const char *) string->data, string->length, DEFAULT_COLLATION_OID);

	BfUseBytes(string, folded, strlen(folded));
}

static BfKeyStatus
ToUtf8(BfKeyBytes *string)
{
	return Convert(string, GetDatabaseEncoding(), PG_UTF8) ? BF_KEY_OK : BF_KEY_NOT_UTF8;
}

BfKeyStatus
BfEncodeText(Datum value, BfSource source, BfKeyBytes *key)
{
	BfUseString(key, value, source);
	return ToUtf8(key);
}

/* The equality of char(n) ignores trailing spaces. */
BfKeyStatus
BfEncodePaddedText(Datum value, BfSource source, BfKeyBytes *key)
{
	BfUseString(key, value, source);
	while (key->length > 0 && key->data[key->length - 1] == ' ')
		key->length--;
	return ToUtf8(key);
}

BfKeyStatus
BfEncodeCaseBlindText(Datum value, BfSource source, BfKeyBytes *key)
{
	BfUseString(key, value, source);
	FoldCase(key);
	return ToUtf8(key);
}

/*
 * A digest of how this database's locale folds letter case, and never zero.  A filter of
 * citext keys stores it, so that another locale cannot silently miss them.
 */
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
		BfUseBytes(&letters, sample[i], strlen(sample[i]));
		if (Convert(&letters, PG_UTF8, GetDatabaseEncoding()))
		{
			FoldCase(&letters);
			ToUtf8(&letters);
		}
		appendBinaryStringInfo(&folded, (const char *) letters.data, (int) letters.length);
	}
	fingerprint = BfChecksum(folded.data, folded.len) | 1;
	return fingerprint;
}
