/*
 * encoder.c
 *	  Turns the keys of one call site or index into hashes.
 */
#include "key/bytes.h"

#include "access/htup_details.h"
#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"
#include "utils/typcache.h"

#define NULL_FIELD_LENGTH UINT32_MAX

/* "home" must last as long as the encoder.  A row's fields are learnt from the first key. */
void
BfInitEncoder(BfEncoder *encoder, BfSource source, MemoryContext home)
{
	encoder->source = source;
	encoder->literals = true;
	encoder->text_is_utf8 = GetDatabaseEncoding() == PG_UTF8;
	encoder->has_warned = false;
	encoder->home = home;
	encoder->scratch = NULL;
	encoder->row_identifier = INVALID_TUPLEDESC_IDENTIFIER;
	encoder->row_attributes = 0;
	BfSetKeyClass(&encoder->type, BfClassOf(source));
	if (source == BF_SOURCE_CITEXT)
		encoder->type.folding = BfFoldingFingerprint();
}

/* For the key argument of an SQL function, or with "elements" for its array of keys. */
void
BfInitArgumentEncoder(BfEncoder *encoder, FunctionCallInfo fcinfo, int argument, bool elements)
{
	Oid type = get_fn_expr_argtype(fcinfo->flinfo, argument);

	if (elements && OidIsValid(type))
		type = get_base_element_type(type);
	if (!OidIsValid(type))
		ereport(ERROR, errcode(ERRCODE_INDETERMINATE_DATATYPE),
				errmsg("could not determine the type of the key"));
	BfInitEncoder(encoder, BfRequireSource(type, PG_GET_COLLATION(), false),
				  fcinfo->flinfo->fn_mcxt);
}

/* Makes the encoder's keys rows of these fields. */
void
BfSetFields(BfEncoder *encoder, const BfSource *sources, int count)
{
	if (count < 1 || count > BF_MAX_FIELDS)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("a row key must have between 1 and %d fields, not %d", BF_MAX_FIELDS, count));

	encoder->row_identifier = INVALID_TUPLEDESC_IDENTIFIER;
	BfSetKeyClass(&encoder->type, BF_CLASS_ROW);
	encoder->type.field_count = (uint8) count;
	encoder->row_attributes = count;
	for (int i = 0; i < count; i++)
	{
		encoder->field_sources[i] = (uint8) sources[i];
		encoder->type.fields[i] = (uint8) BfClassOf(sources[i]);
		if (sources[i] == BF_SOURCE_CITEXT)
			encoder->type.folding = BfFoldingFingerprint();
	}
}

/* The same for the columns of a descriptor, each of which must be able to be a field. */
void
BfSetFieldsFrom(BfEncoder *encoder, TupleDesc descriptor)
{
	BfSource *sources = palloc(descriptor->natts * sizeof(BfSource));
	int count = 0;

	for (int i = 0; i < descriptor->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(descriptor, i);

		if (!column->attisdropped)
			sources[count++] = BfRequireSource(column->atttypid, column->attcollation, true);
	}
	BfSetFields(encoder, sources, count);
	encoder->row_attributes = descriptor->natts;
	pfree(sources);
}

static void
ReportMismatch(const BfEncoder *encoder, const BfKeyType *target)
{
	ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("key of class %s does not match filter of class %s",
				   BfKeyTypeName(&encoder->type), BfKeyTypeName(target)),
			errhint("Cast the key to the type that the filter was built from."));
}

/* Case-blind keys that were folded under another locale could not be found. */
static void
CheckFolding(const BfKeyType *target)
{
	if (target->folding != 0 && target->folding != BfFoldingFingerprint())
		ereport(
			ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
			errmsg("filter of class %s was built under a locale that folds letter case differently",
				   BfKeyTypeName(target)),
			errhint("Rebuild the filter in this database."));
}

/* Raises the error that any key would, unless it is a row.  For calls that may have no key. */
void
BfCheckTarget(const BfEncoder *encoder, const BfKeyType *target)
{
	if (target->key_class != BF_CLASS_NONE &&
		!BfSourceFits(encoder->source, target->key_class, encoder->literals))
		ReportMismatch(encoder, target);
	CheckFolding(target);
}

/* What is wanted for one key: the reading to add it under, or every one for a probe. */
typedef struct Request
{
	BfEncoder *encoder;
	const BfKeyType *target;
	BfHashFunction function;
	bool every_reading;
	BfReadings *result;
} Request;

/* The bytes of a value or a field: all its readings, or only the one to add it under. */
static BfKeyStatus
EncodeReadings(const Request *request, Datum value, BfSource source, BfKeyClass key_class,
			   BfValueReadings *readings)
{
	BfKeyStatus status;

	if (request->every_reading)
		return BfReadValue(value, source, key_class, readings);
	readings->count = 1;
	readings->countless = false;
	status = BfEncodeValue(value, source, key_class, &readings->bytes[0]);
	if (!request->encoder->has_warned)
		request->encoder->has_warned = BfWarnIfAmbiguous(value, source, key_class);
	return status;
}

static void
AddReading(const Request *request, const void *bytes, size_t length)
{
	request->result->hashes[request->result->count++] = request->function(bytes, length);
}

static BfKeyStatus
HashValue(const Request *request, Datum value)
{
	BfValueReadings readings;
	BfKeyStatus status;

	BfCheckTarget(request->encoder, request->target);
	status = EncodeReadings(request, value, request->encoder->source, request->target->key_class,
							&readings);
	request->result->countless = readings.countless;
	for (int i = 0; status == BF_KEY_OK && !readings.countless && i < readings.count; i++)
		AddReading(request, readings.bytes[i].data, readings.bytes[i].length);
	return status;
}

/*
 * Hashes one reading of a row: each field's length and bytes.  "choice" picks a reading of
 * each field, as the digits of a number do.  A NULL has none.
 */
static void
HashChoice(const Request *request, const BfValueReadings *fields, int choice)
{
	StringInfoData row;

	initStringInfo(&row);
	for (int i = 0; i < request->target->field_count; i++)
	{
		int count = fields[i].count;
		const BfKeyBytes *field = count > 0 ? &fields[i].bytes[choice % count] : NULL;
		uint8 length[sizeof(uint32)];

		BfStore32(length, field ? (uint32) field->length : NULL_FIELD_LENGTH);
		appendBinaryStringInfoNT(&row, (const char *) length, sizeof(length));
		if (field && field->length > 0)
			appendBinaryStringInfoNT(&row, (const char *) field->data, (int) field->length);
		choice /= Max(count, 1);
	}
	AddReading(request, row.data, row.len);
}

/* A row has a reading for each combination of its fields' readings. */
static BfKeyStatus
HashFields(const Request *request, const Datum *values, const bool *nulls)
{
	const BfEncoder *encoder = request->encoder;
	const BfKeyType *target = request->target;
	BfValueReadings *fields = palloc(target->field_count * sizeof(BfValueReadings));
	int choices = 1;

	if (target->field_count != encoder->type.field_count)
		ReportMismatch(encoder, target);
	CheckFolding(target);

	for (int i = 0; i < target->field_count; i++)
	{
		BfSource source = encoder->field_sources[i];
		BfKeyStatus status;

		/* A bare NULL has no type to disagree with. */
		if (!BfSourceFits(source, target->fields[i], encoder->literals) &&
			!(nulls[i] && source == BF_SOURCE_UNTYPED))
			ReportMismatch(encoder, target);
		fields[i].count = 0;
		if (nulls[i])
			continue;
		status = EncodeReadings(request, values[i], source, target->fields[i], &fields[i]);
		if (status != BF_KEY_OK)
			return status;
		choices = Min(choices * fields[i].count, BF_MAX_READINGS + 1);
		request->result->countless |= fields[i].countless || choices > BF_MAX_READINGS;
	}
	for (int choice = 0; !request->result->countless && choice < choices; choice++)
		HashChoice(request, fields, choice);
	return BF_KEY_OK;
}

/* A value of type record carries its own row type, which can change from key to key. */
static BfKeyStatus
HashRow(const Request *request, Datum row)
{
	BfEncoder *encoder = request->encoder;
	HeapTupleHeader header = DatumGetHeapTupleHeader(row);
	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header};
	Oid type = HeapTupleHeaderGetTypeId(header);
	int32 typmod = HeapTupleHeaderGetTypMod(header);
	TupleDesc descriptor = lookup_rowtype_tupdesc(type, typmod);
	uint64 identifier = assign_record_type_identifier(type, typmod);
	Datum *values = palloc(descriptor->natts * sizeof(Datum));
	bool *nulls = palloc(descriptor->natts * sizeof(bool));
	int count = 0;

	if (identifier != encoder->row_identifier)
	{
		BfSetFieldsFrom(encoder, descriptor);
		encoder->row_identifier = identifier;
	}

	heap_deform_tuple(&tuple, descriptor, values, nulls);
	for (int i = 0; i < descriptor->natts; i++)
	{
		if (TupleDescAttr(descriptor, i)->attisdropped)
			continue;
		values[count] = values[i];
		nulls[count++] = nulls[i];
	}
	ReleaseTupleDesc(descriptor);
	return HashFields(request, values, nulls);
}

/* Callers loop over millions of keys, so whatever one key allocates is freed with the next. */
static MemoryContext
EnterScratch(BfEncoder *encoder)
{
	if (encoder->scratch == NULL)
		encoder->scratch =
			AllocSetContextCreate(encoder->home, "bloomfilter key", ALLOCSET_DEFAULT_SIZES);
	else
		MemoryContextReset(encoder->scratch);
	return MemoryContextSwitchTo(encoder->scratch);
}

/* Without "nulls", "values" points at the key itself.  With them, at the fields of a row. */
static BfKeyStatus
HashRequest(Request request, const Datum *values, const bool *nulls)
{
	MemoryContext caller = EnterScratch(request.encoder);
	BfKeyStatus status;

	request.result->count = 0;
	request.result->countless = false;
	request.result->hashes[0] = (BfHash){0, 0};
	if (request.target->key_class == BF_CLASS_NONE)
		request.target = &request.encoder->type;
	if (nulls)
		status = HashFields(&request, values, nulls);
	else if (request.encoder->source == BF_SOURCE_ROW)
		status = HashRow(&request, *values);
	else
		status = HashValue(&request, *values);
	MemoryContextSwitchTo(caller);
	return status;
}

/* For a row key whose fields are at hand, and not in a tuple. */
BfKeyStatus
BfHashFields(BfEncoder *encoder, const Datum *values, const bool *nulls, const BfKeyType *target,
			 BfHashFunction function, BfHash *hash)
{
	BfReadings readings;
	BfKeyStatus status =
		HashRequest((Request){encoder, target, function, false, &readings}, values, nulls);

	*hash = readings.hashes[0];
	return status;
}

/* The slow path of BfHashKey(). */
BfKeyStatus
BfHashAnyKey(BfEncoder *encoder, Datum key, const BfKeyType *target, BfHashFunction function,
			 BfHash *hash)
{
	return BfHashFields(encoder, &key, NULL, target, function, hash);
}

/* The slow path of BfHashReadings().  A key that the target cannot hold has no readings. */
void
BfHashAnyReadings(BfEncoder *encoder, Datum key, const BfKeyType *target, BfHashFunction function,
				  BfReadings *readings)
{
	BfKeyIsPossible(HashRequest((Request){encoder, target, function, true, readings}, &key, NULL));
}

/* Raises the error for any status but BF_KEY_OK. */
void
BfReportKeyStatus(BfKeyStatus status)
{
	if (status == BF_KEY_NOT_INTEGER)
		ereport(
			ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
			errmsg("key does not fit a filter of class integer"),
			errhint(
				"It holds whole numbers of 32 bits only. For more, build it from bigint keys."));
	if (status == BF_KEY_NOT_REAL)
		ereport(ERROR, errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
				errmsg("key does not fit a filter of class real"), errhint("Cast it to real."));
	ereport(ERROR, errcode(ERRCODE_UNTRANSLATABLE_CHARACTER),
			errmsg("key in encoding \"%s\" has no UTF-8 form", GetDatabaseEncodingName()),
			errhint("Text is hashed as UTF-8. Use a bytea key for other bytes."));
}
