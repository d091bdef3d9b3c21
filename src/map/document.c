/*
 * document.c
 *	  The keys of a jsonb document.
 *
 * Each scalar is hashed with the names of the objects around it.  Arrays are no part
 * of that path, as containment lets a top-level array stand for its element.  A
 * top-level name counts as a string with an empty path, so one key serves the
 * operator "?" for objects, arrays and bare strings.
 */
#include "map/keys.h"

#include "miscadmin.h"
#include "utils/fmgrprotos.h"
#include "utils/jsonb.h"

#include "core/hash.h"

#define EMPTY_PATH 0

static uint64
HashString(const char *bytes, size_t length)
{
	return BfHashXxh3((const uint8 *) bytes, length).first;
}

/* Also for the name of an object's member, which is a string. */
static uint64
HashScalar(const JsonbValue *scalar)
{
	switch (scalar->type)
	{
		case jbvString:
			return HashString(scalar->val.string.val, scalar->val.string.len);
		case jbvNumeric:
			/* The same for 1, 1.00 and 1e0. */
			return DatumGetUInt64(DirectFunctionCall2(
				hash_numeric_extended, NumericGetDatum(scalar->val.numeric), UInt64GetDatum(0)));
		case jbvBool:
			return BfMix64(scalar->val.boolean ? 1 : 2);
		default:
			return BfMix64(3);
	}
}

/* "path" is a hash of the names of the objects around the container. */
static void
AddContainer(BfMapKeyList *list, const BfMapColumn *column, JsonbContainer *container, uint64 path)
{
	JsonbIterator *iterator = JsonbIteratorInit(container);
	JsonbIteratorToken token;
	JsonbValue value;
	uint64 inner_path = path;

	check_stack_depth();
	while ((token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE)
	{
		CHECK_FOR_INTERRUPTS();
		if (token == WJB_KEY)
			inner_path = BfMix64(path + HashScalar(&value));
		else if (token != WJB_VALUE && token != WJB_ELEM)
			continue;
		else if (value.type == jbvBinary)
			AddContainer(list, column, value.val.binary.data, inner_path);
		else
			BfMapAddKey(list, column, inner_path + HashScalar(&value));
	}
}

void
BfMapAddScalars(BfMapKeyList *list, const BfMapColumn *column, Datum document)
{
	AddContainer(list, column, &DatumGetJsonbP(document)->root, EMPTY_PATH);
}

/* The strings of a top-level array are scalars with an empty path, and need no more keys. */
void
BfMapAddTopKeys(BfMapKeyList *list, const BfMapColumn *column, Datum document)
{
	JsonbIterator *iterator = JsonbIteratorInit(&DatumGetJsonbP(document)->root);
	JsonbIteratorToken token;
	JsonbValue value;

	while ((token = JsonbIteratorNext(&iterator, &value, true)) != WJB_DONE &&
		   token != WJB_BEGIN_ARRAY)
	{
		CHECK_FOR_INTERRUPTS();
		if (token == WJB_KEY)
			BfMapAddKey(list, column, EMPTY_PATH + HashScalar(&value));
	}
}

void
BfMapAddName(BfMapKeyList *list, const BfMapColumn *column, Datum name)
{
	const text *string = DatumGetTextPP(name);

	BfMapAddKey(list, column,
				EMPTY_PATH + HashString(VARDATA_ANY(string), VARSIZE_ANY_EXHDR(string)));
}
