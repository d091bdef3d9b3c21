/*
 * substring.c
 *	  The keys of a text that is searched by LIKE.
 *
 * A "piece" is five neighbouring bytes of the text, once its letter case is folded.  Of every
 * four neighbouring pieces only the one with the least hash is a key: the technique is known as
 * minimizers, or winnowing.  Any eight bytes hold four pieces, and which of them is chosen
 * depends on those bytes alone.  So a literal run of a pattern has only keys that every text
 * with that run has too.  A text gets about two keys for every five bytes.
 */
#include "map/keys.h"

#include "access/detoast.h"
#include "mb/pg_wchar.h"

#include "core/hash.h"

#define PIECE_BYTES 5
#define WINDOW_BYTES 8

/*
 * A longer text has the one key BF_MAP_LONG_TEXT, which every pattern asks for too.  That bounds
 * the time and memory of an insert, and what one row can add to the index.
 */
#define LONGEST_TEXT ((size_t) 1024 * 1024)

/* Each key of a pattern costs a look-up, and this many bytes give plenty. */
#define LONGEST_PATTERN 1024

/* Both steps can be undone, so different pieces never share a hash. */
static inline uint64
HashPiece(uint64 piece)
{
	uint64 product = (piece + UINT64CONST(0x9e3779b97f4a7c15)) * UINT64CONST(0xbf58476d1ce4e5b9);

	return product ^ (product >> 29);
}

/* Adds the keys of folded bytes.  Fewer than a window have none. */
static void
AddPieces(BfMapKeyList *list, const BfMapColumn *column, const uint8 *bytes, size_t length)
{
	uint64 window[WINDOW_BYTES - PIECE_BYTES] = {0}; /* hashes of the pieces before this one */
	uint64 piece = 0;
	uint64 previous = 0;
	uint64 *chosen;
	size_t count = 0;

	if (length < WINDOW_BYTES)
		return;
	BfMapReserveKeys(list, length);
	chosen = list->keys + list->count;

	for (size_t i = 0; i < length; i++)
	{
		uint64 hash;
		uint64 least;

		piece = (piece << 8 | bytes[i]) & ((UINT64CONST(1) << 8 * PIECE_BYTES) - 1);
		hash = HashPiece(piece);
		least = Min(Min(window[0], window[1]), Min(window[2], hash));
		window[0] = window[1];
		window[1] = window[2];
		window[2] = hash;
		if (i < WINDOW_BYTES - 1)
			continue;

		/* Whether the choice has changed is a coin toss, so nothing branches on it. */
		chosen[count] = least;
		count += (least != previous) | (count == 0);
		previous = least;
	}
	for (size_t i = 0; i < count; i++)
		chosen[i] = BfMapKeyOf(chosen[i] + column->salt);
	list->count += count;
}

void
BfMapAddText(BfMapKeyList *list, const BfMapColumn *column, Datum value)
{
	size_t length = toast_raw_datum_size(value) - VARHDRSZ;
	const text *string;
	const uint8 *folded;

	if (length > LONGEST_TEXT)
	{
		BfMapAddKey(list, column, BF_MAP_LONG_TEXT);
		return;
	}
	string = DatumGetTextPP(value);
	folded = BfMapFold(column->folding, VARDATA_ANY(string), &length);

	/* A text without pieces can still be found by "=". */
	if (length < WINDOW_BYTES)
		BfMapAddKey(list, column, BfHashXxh3(folded, length).first);
	else
		AddPieces(list, column, folded, length);
}

/* Adds the keys of one literal run of a pattern, and keeps the run if it is the longest so far. */
static void
AddRun(BfMapKeyList *list, const BfMapColumn *column, const char *run, size_t length,
	   BfMapRun *longest)
{
	size_t folded_length = length;
	const uint8 *folded = BfMapFold(column->folding, run, &folded_length);

	AddPieces(list, column, folded, folded_length);
	if (length <= longest->length)
		return;
	longest->bytes = longest->folded ? (const void *) folded : pnstrdup(run, length);
	longest->length = longest->folded ? folded_length : length;
}

/* In a run of backslashes each escapes the next. */
static bool
EndsInEscape(const char *pattern, int length)
{
	int backslashes = 0;

	while (backslashes < length && pattern[length - 1 - backslashes] == '\\')
		backslashes++;
	return backslashes % 2 == 1;
}

/*
 * The escape is always a backslash, as the parser turns an ESCAPE clause into a call of
 * like_escape().  In a server encoding no byte of a longer character looks like ASCII.
 */
BfMapRun
BfMapAddPattern(BfMapKeyList *list, const BfMapColumn *column, Datum pattern,
				BfMapStrategy strategy)
{
	const bool literal = strategy == BF_MAP_PREFIX;
	BfMapRun longest = {.folded = strategy == BF_MAP_ILIKE};
	const text *string = DatumGetTextPP(pattern);
	const char *bytes = VARDATA_ANY(string);
	int length = (int) VARSIZE_ANY_EXHDR(string);
	char run[LONGEST_PATTERN];
	size_t run_length = 0;

	/* MatchText() may raise an error for it.  To skip no row is to leave that to the server. */
	if (!literal && EndsInEscape(bytes, length))
		return longest;

	length = pg_mbcliplen(bytes, length, LONGEST_PATTERN);
	for (int i = 0; i < length; i++)
	{
		bool is_escape = !literal && bytes[i] == '\\';

		if (!literal && (bytes[i] == '%' || bytes[i] == '_'))
		{
			AddRun(list, column, run, run_length, &longest);
			run_length = 0;
		}
		else if (!is_escape || ++i < length)
			run[run_length++] = bytes[i];
	}
	AddRun(list, column, run, run_length, &longest);
	return longest;
}

bool
BfMapHasRun(const BfMapColumn *column, Datum value, const BfMapRun *run)
{
	const text *string = DatumGetTextPP(value);
	const void *bytes = VARDATA_ANY(string);
	size_t length = VARSIZE_ANY_EXHDR(string);

	if (run->folded)
		bytes = BfMapFold(column->folding, bytes, &length);
	return memmem(bytes, length, run->bytes, run->length) != NULL;
}
