/*
 * fold.c
 *	  Folds letter case, so that one set of keys serves both LIKE and ILIKE.
 *
 * ILIKE is LIKE between lower() of both sides (Generic_Text_IC_like()), so we start from lower()
 * under the column's collation.  But a pattern is only a part of a text, and in full Unicode
 * casing a letter's lower case can depend on its neighbours.  Three more rules undo that:
 *
 * - A final sigma becomes a plain one.
 * - The combining dot above is dropped.  Lower-casing adds it after an i, or in Turkish removes it.
 * - The dotless i becomes an i, since in Turkish an I is one or the other by the dot after it.
 *
 * They apply in UTF-8.  A collation whose folding still depends on neighbours is refused.
 */
#include "map/keys.h"

#include "catalog/namespace.h"
#include "catalog/pg_conversion.h"
#include "catalog/pg_namespace.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/formatting.h"
#include "utils/memutils.h"

#include "core/hash.h"

/* The letters whose lower case depends on their neighbours, and those neighbours, are below it. */
#define LAST_CONTEXTUAL 0x5FF

/* The legacy multibyte encodings have private symbols beyond this, which libc refuses to read. */
#define LAST_LEGACY_LETTER 0x1FFF
#define IsFullWidthLetter(code) ((code) >= 0xFF21 && (code) <= 0xFF3A)

/* All of Unicode but ideographs, Hangul, hieroglyphs and private use, which have no case. */
static const struct
{
	pg_wchar first;
	pg_wchar last;
} cased_ranges[] = {
	{0x1, 0x33FF}, {0xA640, 0xABFF}, {0xFB00, 0x11FFF}, {0x16000, 0x16FFF}, {0x1D400, 0x1F1FF}};

static uint8 *
FoldByServer(Oid collation, const char *string, size_t *length)
{
	char *folded = str_tolower(string, *length, collation);
	const bool is_utf8 = GetDatabaseEncoding() == PG_UTF8;
	char *to = folded;

	for (const char *from = folded; *from != '\0'; from++)
	{
		/* The next byte is at worst the terminator. */
		uint32 pair = is_utf8 ? (uint8) from[0] << 8 | (uint8) from[1] : 0;

		if (pair == 0xCF82) /* U+03C2, the final sigma */
		{
			*to++ = *from++;
			*to++ = (char) 0x83;
		}
		else if (pair == 0xC4B1) /* U+0131, the dotless i */
		{
			*to++ = 'i';
			from++;
		}
		else if (pair == 0xCC87) /* U+0307, the combining dot above */
			from++;
		else
			*to++ = *from;
	}
	*length = to - folded;
	return (uint8 *) folded;
}

uint8 *
BfMapFold(const BfMapFolding *folding, const char *string, size_t *length)
{
	const size_t count = *length;
	uint8 *folded = palloc(count + 1);
	uint8 all = 0;

	for (size_t i = 0; i < count; i++)
	{
		all |= (uint8) string[i];
		folded[i] = folding->table[string[i] & 0x7F];
	}
	if (folding->has_table && !IS_HIGHBIT_SET(all))
		return folded;
	pfree(folded);
	return FoldByServer(folding->collation, string, length);
}

/* Writes a character in the server's encoding.  In one of single bytes, "code" is the byte. */
static bool
EncodeCharacter(pg_wchar code, Oid conversion, unsigned char *to, int room)
{
	unsigned char utf8[MAX_MULTIBYTE_CHAR_LEN + 1] = {0};
	int length;

	memset(to, 0, room);
	if (code < 0x80 || pg_database_encoding_max_length() == 1)
	{
		to[0] = (unsigned char) code;
		return code <= 0xFF;
	}
	if (GetDatabaseEncoding() == PG_UTF8)
		return unicode_to_utf8(code, to) != NULL;
	length = pg_utf_mblen(unicode_to_utf8(code, utf8));
	return OidIsValid(conversion) && (code <= LAST_LEGACY_LETTER || IsFullWidthLetter(code)) &&
		   pg_do_encoding_conversion_buf(conversion, PG_UTF8, GetDatabaseEncoding(), utf8, length,
										 to, room, true) == length;
}

/*
 * A digest of how every character up to "last" folds, each on a line that starts with "prefix".
 * Line ends are left out of it, so it tells whether one within the prefix makes a difference.
 */
static uint32
DigestFolding(Oid collation, const char *prefix, pg_wchar last)
{
	Oid conversion = FindDefaultConversion(PG_CATALOG_NAMESPACE, PG_UTF8, GetDatabaseEncoding());
	unsigned char character[MAX_MULTIBYTE_CHAR_LEN * MAX_CONVERSION_GROWTH + 1];
	StringInfoData lines;
	uint8 *folded;
	size_t length;
	size_t kept = 0;

	initStringInfo(&lines);
	for (size_t i = 0; i < lengthof(cased_ranges); i++)
		for (pg_wchar code = cased_ranges[i].first; code <= Min(cased_ranges[i].last, last); code++)
			if (EncodeCharacter(code, conversion, character, sizeof(character)))
			{
				appendStringInfoString(&lines, prefix);
				appendStringInfoString(&lines, (const char *) character);
				appendStringInfoCharMacro(&lines, '\n');
			}

	length = lines.len;
	folded = FoldByServer(collation, lines.data, &length);
	for (size_t i = 0; i < length; i++)
		if (folded[i] != '\n')
			folded[kept++] = folded[i];
	return (uint32) BfChecksum(folded, kept);
}

/* Tries the collation on every letter, which takes a millisecond or two. */
static BfMapFolding
StudyCollation(Oid collation)
{
	BfMapFolding folding = {.collation = collation};
	char ascii[sizeof(folding.table) - 1];
	size_t length = sizeof(ascii);
	const uint8 *folded;

	folding.fingerprint = DigestFolding(collation, "", PG_UINT32_MAX);
	folding.context_free = DigestFolding(collation, "I", LAST_CONTEXTUAL) ==
						   DigestFolding(collation, "I\n", LAST_CONTEXTUAL);

	for (size_t i = 0; i < sizeof(ascii); i++)
		ascii[i] = (char) (i + 1);
	folded = FoldByServer(collation, ascii, &length);
	folding.has_table = length == sizeof(ascii);
	if (folding.has_table)
		memcpy(folding.table + 1, folded, length);
	return folding;
}

/* The server, too, loads a collation's locale once for the life of the process. */
const BfMapFolding *
BfMapFoldingOf(Oid collation)
{
	static List *known;
	MemoryContext scratch;
	MemoryContext caller;
	BfMapFolding studied;
	BfMapFolding *kept;
	ListCell *cell;

	foreach (cell, known)
		if (((BfMapFolding *) lfirst(cell))->collation == collation)
			return lfirst(cell);

	scratch = AllocSetContextCreate(CurrentMemoryContext, "bloommap folding", ALLOCSET_SMALL_SIZES);
	caller = MemoryContextSwitchTo(scratch);
	studied = StudyCollation(collation);
	MemoryContextSwitchTo(TopMemoryContext);
	kept = palloc(sizeof(BfMapFolding));
	*kept = studied;
	known = lappend(known, kept);
	MemoryContextSwitchTo(caller);
	MemoryContextDelete(scratch);
	return kept;
}
