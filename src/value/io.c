/*
 * io.c
 *	  The ways in and out of the type: text, binary, bytea, and Guava's and Parquet's bytes.
 */
#include "compat.h"

#include "catalog/pg_type.h"
#include "parser/scansup.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "core/format.h"
#include "value/value.h"

/* Every value from outside is checked here, and given its declared key type if it has one. */
static Datum
Admit(bytea *bytes, int32 modifier, int sqlstate, Node *soft_errors)
{
	BfFilter filter;
	const char *problem =
		BfValidate(&filter, (const uint8 *) VARDATA(bytes), VARSIZE(bytes) - VARHDRSZ);

	if (problem)
		ereturn(soft_errors, (Datum) 0, errcode(sqlstate), errmsg("invalid bloomfilter value"),
				errdetail_internal("%s", problem),
				errhint("Filters come from bf_create and bf_agg. Read other formats with "
						"bf_from_guava or bf_from_parquet."));
	return BfDeclare(PointerGetDatum(bytes), modifier, soft_errors);
}

/*
 * A type's input functions cannot be exchanged, and 1.0 declared ours with one argument.
 * InputFunctionCall() passes the modifier all the same; a call in SQL does not.
 */
static int32
InputModifier(FunctionCallInfo fcinfo)
{
	return PG_NARGS() > 2 ? PG_GETARG_INT32(2) : -1;
}

static bytea *
NewBytea(size_t length)
{
	bytea *bytes = palloc(VARHDRSZ + length);

	SET_VARSIZE(bytes, VARHDRSZ + length);
	return bytes;
}

/* Takes bytea's hex form.  From PostgreSQL 16 it reports errors softly if asked to. */
BF_FUNCTION(bloomfilter_in);
Datum
bloomfilter_in(PG_FUNCTION_ARGS)
{
	const char *input = PG_GETARG_CSTRING(0);
	size_t length;
	bytea *bytes;

	while (scanner_isspace(*input))
		input++;
	length = strlen(input);
	while (length > 0 && scanner_isspace(input[length - 1]))
		length--;
	if (pg_strncasecmp(input, "\\x", 2) != 0)
		ereturn(fcinfo->context, (Datum) 0, errcode(ERRCODE_INVALID_TEXT_REPRESENTATION),
				errmsg("invalid input syntax for type bloomfilter"),
				errdetail("The text form is \"\\x\" followed by hexadecimal digits."),
				errhint("To make a filter value, call bf_create or bf_agg. To ask a shared filter "
						"or a live filter by its name, call bf_shared_contains or "
						"bf_index_contains."));

	bytes = NewBytea(length / 2);
	length = hex_decode_safe(input + 2, length - 2, VARDATA(bytes), fcinfo->context);
	if (SOFT_ERROR_OCCURRED(fcinfo->context))
		PG_RETURN_NULL();
	SET_VARSIZE(bytes, VARHDRSZ + length);
	return Admit(bytes, InputModifier(fcinfo), ERRCODE_INVALID_TEXT_REPRESENTATION,
				 fcinfo->context);
}

/* Not byteaout(), whose result depends on a setting. */
BF_FUNCTION(bloomfilter_out);
Datum
bloomfilter_out(PG_FUNCTION_ARGS)
{
	bytea *bytes = PG_GETARG_BYTEA_PP(0);
	size_t length = VARSIZE_ANY_EXHDR(bytes);
	char *output = palloc(2 + 2 * length + 1);

	output[0] = '\\';
	output[1] = 'x';
	output[2 + hex_encode(VARDATA_ANY(bytes), length, output + 2)] = '\0';
	PG_RETURN_CSTRING(output);
}

BF_FUNCTION(bloomfilter_recv);
Datum
bloomfilter_recv(PG_FUNCTION_ARGS)
{
	return Admit(DatumGetByteaP(bytearecv(fcinfo)), InputModifier(fcinfo),
				 ERRCODE_INVALID_BINARY_REPRESENTATION, NULL);
}

/* The cast from bytea.  The one to it needs no function. */
BF_REMEMBERING_FUNCTION(bloomfilter_from_bytea)
{
	return Admit(PG_GETARG_BYTEA_P(0), -1, ERRCODE_INVALID_BINARY_REPRESENTATION, NULL);
}

BF_FUNCTION(bf_to_guava);
Datum
bf_to_guava(PG_FUNCTION_ARGS)
{
	BfFilter buffer;
	const BfFilter *filter = BfFromDatum(PG_GETARG_DATUM(0), &buffer);
	bytea *bytes;

	if (filter->kind != &bf_classic)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("Guava cannot read a %s filter", filter->kind->name),
				filter->kind == &bf_shapeless
					? errhint("Give it a shape first: bf_union(bf_create(capacity, fpr, "
							  "'classic'), filter).")
					: errhint("Build the filter with kind classic."));
	switch (filter->key_type.key_class)
	{
		case BF_CLASS_NONE:
		case BF_CLASS_TEXT:
		case BF_CLASS_BYTEA:
		case BF_CLASS_EXACT_NUMBER:
		case BF_CLASS_GUAVA_INTEGER:
			break;
		default:
			ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("Guava has no funnel for keys of class %s",
						   BfKeyTypeName(&filter->key_type)),
					errhint("Cast the keys to text, bytea or bigint."));
	}

	bytes = NewBytea(BfGuavaSize(filter));
	BfGuavaWrite(filter, (uint8 *) VARDATA(bytes));
	PG_RETURN_BYTEA_P(bytes);
}

/* The class of keys that hash as Guava's funnel for this type does. */
static BfKeyClass
ClassOfFunnel(Oid type)
{
	switch (get_typtype(type) == TYPTYPE_DOMAIN ? getBaseType(type) : type)
	{
		case TEXTOID:
		case VARCHAROID:
			return BF_CLASS_TEXT;
		case BYTEAOID:
			return BF_CLASS_BYTEA;
		case INT8OID:
			return BF_CLASS_EXACT_NUMBER;
		case INT4OID:
			return BF_CLASS_GUAVA_INTEGER;
		default:
			ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
					errmsg("Guava has no funnel for type %s",
						   format_type_extended(type, -1, FORMAT_TYPE_ALLOW_INVALID)),
					errhint("Name the funnel's type: text, bytea, bigint or integer."));
	}
}

BF_REMEMBERING_FUNCTION(bf_from_guava)
{
	BfKeyClass key_class = ClassOfFunnel(PG_GETARG_OID(1));
	bytea *input = PG_GETARG_BYTEA_PP(0);
	const uint8 *bytes = (const uint8 *) VARDATA_ANY(input);
	BfFilter filter;
	const char *problem = BfGuavaReadHeader(&filter, bytes, VARSIZE_ANY_EXHDR(input));

	if (problem)
		ereport(ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
				errmsg("invalid Guava bloom filter: %s", problem),
				errhint("Pass exactly the bytes that BloomFilter.writeTo wrote."));
	BfSetKeyClass(&filter.key_type, key_class);
	BfAllocate(&filter);
	BfGuavaReadData(&filter, bytes);
	PG_RETURN_DATUM(BfToDatum(&filter));
}

BF_FUNCTION(bf_to_parquet);
Datum
bf_to_parquet(PG_FUNCTION_ARGS)
{
	BfFilter buffer;
	const BfFilter *filter = BfFromDatum(PG_GETARG_DATUM(0), &buffer);
	bytea *bytes;

	if (filter->kind != &bf_parquet)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("Parquet cannot hold a %s filter", filter->kind->name),
				filter->kind == &bf_shapeless
					? errhint("Give it a shape first: bf_union(bf_create(capacity, fpr, "
							  "'parquet'), filter).")
					: errhint("Build the filter with kind parquet."));
	bytes = NewBytea(BfParquetSize(filter));
	BfParquetWrite(filter, (uint8 *) VARDATA(bytes));
	PG_RETURN_BYTEA_P(bytes);
}

/* The class of keys that hash as a Parquet column of this type does. */
static BfKeyClass
ClassOfColumn(Oid type)
{
	BfSource source = get_typtype(type) != '\0' ? BfSourceOf(type) : BF_SOURCE_UNSUPPORTED;

	if (source == BF_SOURCE_UNSUPPORTED)
		BfReportNoParquetType(format_type_extended(type, -1, FORMAT_TYPE_ALLOW_INVALID));
	return BfClassInKind(&bf_parquet, source);
}

BF_REMEMBERING_FUNCTION(bf_from_parquet)
{
	BfKeyClass key_class = ClassOfColumn(PG_GETARG_OID(1));
	bytea *input = PG_GETARG_BYTEA_PP(0);
	const uint8 *bytes = (const uint8 *) VARDATA_ANY(input);
	BfFilter filter;
	const char *problem = BfParquetReadHeader(&filter, bytes, VARSIZE_ANY_EXHDR(input));

	if (problem)
		ereport(
			ERROR, errcode(ERRCODE_INVALID_BINARY_REPRESENTATION),
			errmsg("invalid Parquet bloom filter: %s", problem),
			errhint(
				"Pass the bloom_filter_length bytes that lie at a column's bloom_filter_offset."));
	BfSetKeyClass(&filter.key_type, key_class);
	BfAllocate(&filter);
	BfParquetReadData(&filter, bytes, VARSIZE_ANY_EXHDR(input));
	PG_RETURN_DATUM(BfToDatum(&filter));
}
