/*
 * source.c
 *	  The SQL types that can be keys, and the class that each belongs to.
 */
#include "key/bytes.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

typedef struct SourceDescriptor
{
	BfKeyClass key_class;
	Oid type;
	Oid other_type; /* another type with the same layout */
	bool collatable;
} SourceDescriptor;

static const SourceDescriptor sources[] = {
	[BF_SOURCE_UNSUPPORTED] = {BF_CLASS_NONE},
	[BF_SOURCE_INT2] = {BF_CLASS_EXACT_NUMBER, INT2OID},
	[BF_SOURCE_INT4] = {BF_CLASS_EXACT_NUMBER, INT4OID},
	[BF_SOURCE_INT8] = {BF_CLASS_EXACT_NUMBER, INT8OID},
	[BF_SOURCE_NUMERIC] = {BF_CLASS_EXACT_NUMBER, NUMERICOID},
	[BF_SOURCE_FLOAT4] = {BF_CLASS_FLOAT, FLOAT4OID},
	[BF_SOURCE_FLOAT8] = {BF_CLASS_FLOAT, FLOAT8OID},
	[BF_SOURCE_TEXT] = {BF_CLASS_TEXT, TEXTOID, VARCHAROID, .collatable = true},
	[BF_SOURCE_NAME] = {BF_CLASS_TEXT, NAMEOID, .collatable = true},
	[BF_SOURCE_UNTYPED] = {BF_CLASS_TEXT, UNKNOWNOID},
	[BF_SOURCE_BPCHAR] = {BF_CLASS_PADDED_TEXT, BPCHAROID, .collatable = true},
	[BF_SOURCE_CITEXT] = {BF_CLASS_CASE_BLIND_TEXT, .collatable = true},
	[BF_SOURCE_BYTEA] = {BF_CLASS_BYTEA, BYTEAOID},
	[BF_SOURCE_UUID] = {BF_CLASS_UUID, UUIDOID},
	[BF_SOURCE_BOOL] = {BF_CLASS_BOOLEAN, BOOLOID},
	[BF_SOURCE_DATE] = {BF_CLASS_DATE, DATEOID},
	[BF_SOURCE_TIME] = {BF_CLASS_TIME, TIMEOID},
	[BF_SOURCE_TIMESTAMP] = {BF_CLASS_TIMESTAMP, TIMESTAMPOID},
	[BF_SOURCE_TIMESTAMPTZ] = {BF_CLASS_TIMESTAMPTZ, TIMESTAMPTZOID},
	[BF_SOURCE_INTERVAL] = {BF_CLASS_INTERVAL, INTERVALOID},
	[BF_SOURCE_INET] = {BF_CLASS_INET, INETOID, CIDROID},
	[BF_SOURCE_ROW] = {BF_CLASS_ROW, RECORDOID},
};

static BfSource
BuiltInSource(Oid type)
{
	for (size_t source = 0; source < lengthof(sources); source++)
		if (sources[source].type == type || sources[source].other_type == type)
			return (BfSource) source;
	return BF_SOURCE_UNSUPPORTED;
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

/* A domain counts as its base type.  Only a type that is not built in costs a catalog look-up. */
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
	return sources[source].key_class;
}

/* An enum's cast to text follows its labels, which can be renamed, so no index takes it. */
static int
HintAtOtherKey(Oid type)
{
	if (type_is_enum(getBaseType(type)))
		return errhint("Cast it to text for a filter value. To index it, use bloommap.");
	return errhint("Cast it to a supported type, such as text, in which equal values stay equal.");
}

/* BfSourceOf(), but an error if the type or its collation cannot be a key or a field of one. */
BfSource
BfRequireSource(Oid type, Oid collation, bool as_field)
{
	BfSource source = BfSourceOf(type);

	if (source == BF_SOURCE_UNSUPPORTED || (source == BF_SOURCE_ROW && as_field))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				as_field ? errmsg("type %s is not supported as a field of a bloom filter key",
								  format_type_be(type))
						 : errmsg("type %s is not supported as a bloom filter key",
								  format_type_be(type)),
				HintAtOtherKey(type));
	if (sources[source].collatable)
		BfCheckCollation(collation);
	return source;
}

/* The text of a value whose source BfIsLiteral(), in the server's encoding. */
char *
BfLiteralOf(Datum value, BfSource source)
{
	return source == BF_SOURCE_TEXT ? TextDatumGetCString(value) : DatumGetCString(value);
}

/* The name of its SQL type, for messages. */
const char *
BfSourceName(BfSource source)
{
	return source == BF_SOURCE_CITEXT ? "citext" : format_type_be(sources[source].type);
}
