/*
 * readings.c
 *	  All the bytes that one value may stand for, where there is more than one way.
 *
 * Text given for bytea may be a literal, a digest in bare hex, or bytes that a
 * driver sent with no type.  And Parquet hashes a float's bits as they are.
 */
#include "key/bytes.h"

#include <math.h>

#include "utils/builtins.h"

/* As decode(text, 'hex') takes it.  Before 16 the server cannot be asked without an error. */
static bool
IsHex(const char *text)
{
	for (;; text += 2)
	{
		text += strspn(text, " \n\t\r");
		if (text[0] == '\0')
			return true;
		if (!isxdigit((unsigned char) text[0]) || !isxdigit((unsigned char) text[1]))
			return false;
	}
}

static bool
HasHexPrefix(const char *text)
{
	return text[0] == '\\' && text[1] == 'x';
}

/* Would byteain() take it without an error? */
static bool
IsByteaLiteral(const char *text)
{
	if (HasHexPrefix(text))
		return IsHex(text + 2);
	while ((text = strchr(text, '\\')) != NULL)
	{
		if (text[1] != '\\' && !(text[1] <= '3' && strspn(text + 1, "01234567") >= 3))
			return false;
		text += 2;
	}
	return true;
}

static bool
IsTextForBytea(BfSource source, BfKeyClass key_class)
{
	return key_class == BF_CLASS_BYTEA && BfIsLiteral(source);
}

/*
 * Lists its own bytes, its UTF-8, the bytea literal and the bare hex, as far as they exist and
 * differ.
 */
static void
ReadTextAsBytes(Datum value, BfSource source, BfValueReadings *readings)
{
	const char *text = BfLiteralOf(value, source);
	size_t length = strlen(text);
	BfKeyBytes *next = readings->bytes;

	BfUseBytes(next++, text, length);

	/* The server converted what a driver sent, which is most likely UTF-8. */
	if (BfEncodeText(value, source, next) == BF_KEY_OK &&
		(next->length != length || memcmp(next->data, text, length) != 0))
		next++;
	if (strchr(text, '\\') != NULL && IsByteaLiteral(text))
		BfEncodeValue(value, source, BF_CLASS_BYTEA, next++);
	if (length > 0 && IsHex(text))
	{
		char *bytes = palloc(length / 2);

		BfUseBytes(next++, bytes, hex_decode(text, length, bytes));
	}
	readings->count = (int) (next - readings->bytes);
}

/* Adds the zero of the other sign.  A NaN has too many forms to list. */
static void
ReadOtherZero(Datum value, BfSource source, BfKeyClass key_class, BfValueReadings *readings)
{
	double number = BfFloatOf(value, source);

	readings->countless = isnan(number);
	if (number == 0)
		BfEncodeValue(Float8GetDatum(-number), BF_SOURCE_FLOAT8, key_class,
					  &readings->bytes[readings->count++]);
}

/* BfEncodeValue() for a probe, which must try every form that the key may have been added in. */
BfKeyStatus
BfReadValue(Datum value, BfSource source, BfKeyClass key_class, BfValueReadings *readings)
{
	BfKeyStatus status = BF_KEY_OK;

	readings->count = 1;
	readings->countless = false;
	if (IsTextForBytea(source, key_class))
		ReadTextAsBytes(value, source, readings);
	else
		status = BfEncodeValue(value, source, key_class, &readings->bytes[0]);
	if (bf_key_classes[key_class].signed_zeros)
		ReadOtherZero(value, source, key_class, readings);
	return status;
}

/* Warns and returns true if the value was likely meant otherwise than BfEncodeValue() reads it. */
bool
BfWarnIfAmbiguous(Datum value, BfSource source, BfKeyClass key_class)
{
	const char *text;
	bool looks_like_hex;

	if (!IsTextForBytea(source, key_class))
		return false;
	text = BfLiteralOf(value, source);
	looks_like_hex = text[0] != '\0' && IsHex(text);
	if (!looks_like_hex && (HasHexPrefix(text) || strchr(text, '\\') == NULL))
		return false;

	ereport(WARNING, errmsg("text given for a key of class bytea was read as a bytea literal"),
			looks_like_hex
				? errdetail("It looks like hex digits, but without \"\\x\" they are characters.")
				: errdetail("Its backslashes were read as escapes, not as bytes."),
			errhint("Pass a bytea: decode(key, 'hex'), convert_to(key, 'UTF8') or $1::bytea."));
	return true;
}
