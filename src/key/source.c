/*
 * source.c
 *	  The SQL types that can be keys, and the class that each belongs to.
 */
#include "key/source.h"

#include "catalog/pg_collation.h"
#include "catalog/pg_type.h"
#include "lib/stringinfo.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

static const uint8 class_of_source[] = {
	[BF_SOURCE_UNSUPPORTED] = BF_CLASS_NONE,
	[BF_SOURCE_INT2] = BF_CLASS_EXACT_NUMBER,
	[BF_SOURCE_INT4] = BF_CLASS_EXACT_NUMBER,
	[BF_SOURCE_INT8] = BF_CLASS_EXACT_NUMBER,
	[BF_SOURCE_NUMERIC] = BF_CLASS_EXACT_NUMBER,
	[BF_SOURCE_FLOAT4] = BF_CLASS_FLOAT,
	[BF_SOURCE_FLOAT8] = BF_CLASS_FLOAT,
	[BF_SOURCE_TEXT] = BF_CLASS_TEXT,
	[BF_SOURCE_NAME] = BF_CLASS_TEXT,
	[BF_SOURCE_UNTYPED] = BF_CLASS_TEXT,
	[BF_SOURCE_BPCHAR] = BF_CLASS_PADDED_TEXT,
	[BF_SOURCE_CITEXT] = BF_CLASS_CASE_BLIND_TEXT,
	[BF_SOURCE_BYTEA] = BF_CLASS_BYTEA,
	[BF_SOURCE_UUID] = BF_CLASS_UUID,
	[BF_SOURCE_BOOL] = BF_CLASS_BOOLEAN,
	[BF_SOURCE_DATE] = BF_CLASS_DATE,
	[BF_SOURCE_TIME] = BF_CLASS_TIME,
	[BF_SOURCE_TIMESTAMP] = BF_CLASS_TIMESTAMP,
	[BF_SOURCE_TIMESTAMPTZ] = BF_CLASS_TIMESTAMPTZ,
	[BF_SOURCE_INTERVAL] = BF_CLASS_INTERVAL,
	[BF_SOURCE_INET] = BF_CLASS_INET,
	[BF_SOURCE_ROW] = BF_CLASS_ROW,
};

static const char *const class_names[BF_CLASS_COUNT] = {
	[BF_CLASS_NONE] = "none",
	[BF_CLASS_EXACT_NUMBER] = "exact number",
	[BF_CLASS_FLOAT] = "float",
	[BF_CLASS_TEXT] = "text",
	[BF_CLASS_PADDED_TEXT] = "padded text",
	[BF_CLASS_CASE_BLIND_TEXT] = "case-blind text",
	[BF_CLASS_BYTEA] = "bytea",
	[BF_CLASS_UUID] = "uuid",
	[BF_CLASS_BOOLEAN] = "boolean",
	[BF_CLASS_DATE] = "date",
	[BF_CLASS_TIME] = "time",
	[BF_CLASS_TIMESTAMP] = "timestamp",
	[BF_CLASS_TIMESTAMPTZ] = "timestamptz",
	[BF_CLASS_INTERVAL] = "interval",
	[BF_CLASS_INET] = "inet",
	[BF_CLASS_GUAVA_INTEGER] = "integer",
	[BF_CLASS_ROW] = "row",
};

static BfSource
BuiltInSource(Oid type)
{
	switch (type)
	{
		case INT2OID:
			return BF_SOURCE_INT2;
		case INT4OID:
			return BF_SOURCE_INT4;
		case INT8OID:
			return BF_SOURCE_INT8;
		case NUMERICOID:
			return BF_SOURCE_NUMERIC;
		case FLOAT4OID:
			return BF_SOURCE_FLOAT4;
		case FLOAT8OID:
			return BF_SOURCE_FLOAT8;
		case TEXTOID:
		case VARCHAROID:
			return BF_SOURCE_TEXT;
		case NAMEOID:
			return BF_SOURCE_NAME;
		case UNKNOWNOID:
			return BF_SOURCE_UNTYPED;
		case BPCHAROID:
			return BF_SOURCE_BPCHAR;
		case BYTEAOID:
			return BF_SOURCE_BYTEA;
		case UUIDOID:
			return BF_SOURCE_UUID;
		case BOOLOID:
			return BF_SOURCE_BOOL;
		case DATEOID:
			return BF_SOURCE_DATE;
		case TIMEOID:
			return BF_SOURCE_TIME;
		case TIMESTAMPOID:
			return BF_SOURCE_TIMESTAMP;
		case TIMESTAMPTZOID:
			return BF_SOURCE_TIMESTAMPTZ;
		case INTERVALOID:
			return BF_SOURCE_INTERVAL;
		case INETOID:
		case CIDROID:
			return BF_SOURCE_INET;
		case RECORDOID:
			return BF_SOURCE_ROW;
		default:
			return BF_SOURCE_UNSUPPORTED;
	}
}

/*
 * citext has no fixed OID or schema, and anyone can name a type so.  Only a
 * superuser can give one a C input function, so that is what identifies it.
 */
static bool
IsCitext(Oid type)
{
	Oid input;
	Oid io_parameter;

	if (get_typtype(type) != TYPTYPE_BASE)
		return false;
	getTypeInputInfo(type, &input, &io_parameter);
	return strcmp(get_func_name(input), "citextin") == 0;
}

BfSource
BfSourceOf(Oid type)
{
	BfSource source = BuiltInSource(type);

	if (source != BF_SOURCE_UNSUPPORTED)
		return source;
	type = getBaseType(type);
	if (type_is_rowtype(type))
		return BF_SOURCE_ROW;
	return IsCitext(type) ? BF_SOURCE_CITEXT : BuiltInSource(type);
}

BfKeyClass
BfClassOf(BfSource source)
{
	return class_of_source[source];
}

static void
CheckCollation(Oid collation)
{
	if (!OidIsValid(collation))
		ereport(ERROR, errcode(ERRCODE_INDETERMINATE_COLLATION),
				errmsg("could not determine the collation of the key"),
				errhint("Use the COLLATE clause to set the collation explicitly."));
	if (collation != DEFAULT_COLLATION_OID && !get_collation_isdeterministic(collation))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("nondeterministic collation \"%s\" is not supported for bloom filter keys",
					   get_collation_name(collation)),
				errdetail("Strings that it calls equal can have different bytes."),
				errhint("Write key::citext COLLATE \"C\", or lower(key) COLLATE \"C\"."));
}

BfSource
BfRequireSource(Oid type, Oid collation, bool as_field)
{
	BfSource source = BfSourceOf(type);

	if (source == BF_SOURCE_UNSUPPORTED || (source == BF_SOURCE_ROW && as_field))
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			as_field
				? errmsg("type %s is not supported as a field of a bloom filter key",
						 format_type_be(type))
				: errmsg("type %s is not supported as a bloom filter key", format_type_be(type)),
			errhint(
				"Cast it to a supported type, such as text, in which equal values stay equal."));
	if (source == BF_SOURCE_TEXT || source == BF_SOURCE_NAME || source == BF_SOURCE_BPCHAR ||
		source == BF_SOURCE_CITEXT)
		CheckCollation(collation);
	return source;
}

char *
BfKeyTypeName(const BfKeyType *type)
{
	StringInfoData name;

	initStringInfo(&name);
	appendStringInfoString(&name, class_names[type->key_class]);
	for (int i = 0; i < type->field_count; i++)
		appendStringInfo(&name, "%s%s", i == 0 ? "(" : ", ", class_names[type->fields[i]]);
	if (type->field_count > 0)
		appendStringInfoChar(&name, ')');
	return name.data;
}
