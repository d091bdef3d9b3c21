/*
 * declared.c
 *	  The declared key type: bloomfilter(uuid).
 *
 * The type modifier is the OID of a built-in type, which never changes.  A value
 * meets it in the cast, or, where PostgreSQL applies none (COPY, and the text of
 * an array, a row or a domain), in an input function.
 */
#include "compat.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "key/key.h"
#include "value/value.h"

/* citext has no fixed OID, and no type has this one.  It is stored in catalogs. */
#define CITEXT_MODIFIER 1

/* Raises an error for a number that bloomfilter_typmod_in() cannot have given. */
static BfSource
SourceOfModifier(int32 modifier)
{
	BfSource source = BF_SOURCE_UNSUPPORTED;

	if (modifier == CITEXT_MODIFIER)
		return BF_SOURCE_CITEXT;
	if (SearchSysCacheExists1(TYPEOID, ObjectIdGetDatum(modifier)))
		source = BfSourceOf((Oid) modifier);
	if (source == BF_SOURCE_UNSUPPORTED || source == BF_SOURCE_ROW)
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("invalid type modifier %d for type bloomfilter", modifier));
	return source;
}

/* One word, as the grammar takes no more. */
static const char *
NameOfModifier(int32 modifier)
{
	char *name;

	if (SourceOfModifier(modifier) == BF_SOURCE_CITEXT)
		return "citext";
	name = format_type_extended((Oid) modifier, -1, FORMAT_TYPE_FORCE_QUALIFY);
	if (strchr(name, ' ') != NULL)
	{
		HeapTuple type = SearchSysCache1(TYPEOID, ObjectIdGetDatum(modifier));

		name = pstrdup(NameStr(((Form_pg_type) GETSTRUCT(type))->typname));
		ReleaseSysCache(type);
	}
	return strchr(name, '.') ? strchr(name, '.') + 1 : name;
}

/* Takes the name of the keys' type.  A domain stands for its base type. */
BF_FUNCTION(bloomfilter_typmod_in);
Datum
bloomfilter_typmod_in(PG_FUNCTION_ARGS)
{
	Datum *words;
	int count;
	char *name;
	Oid type;
	BfSource source;

	deconstruct_array(PG_GETARG_ARRAYTYPE_P(0), CSTRINGOID, -2, false, TYPALIGN_CHAR, &words, NULL,
					  &count);
	name = count == 1 ? DatumGetCString(words[0]) : "";
	if (name[strspn(name, "0123456789.-")] == '\0')
		ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				errmsg("type bloomfilter takes one modifier, the name of its keys' type"),
				errhint("Write bloomfilter(uuid), for example. Capacity and rate are arguments of "
						"bf_create."));

	/* A restore has no search path to find citext on. */
	if (pg_strcasecmp(name, "citext") == 0)
		PG_RETURN_INT32(CITEXT_MODIFIER);

	type = DatumGetObjectId(DirectFunctionCall1(regtypein, CStringGetDatum(name)));
	source = BfSourceOf(type);
	if (source == BF_SOURCE_UNSUPPORTED || source == BF_SOURCE_ROW || source == BF_SOURCE_UNTYPED)
		ereport(
			ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("type %s cannot be declared as a bloom filter's key type", format_type_be(type)),
			source == BF_SOURCE_ROW
				? errhint("For row keys write bloomfilter alone: the first key decides.")
				: errhint("Declare a supported type, such as text, and cast the keys to it."));
	PG_RETURN_INT32(source == BF_SOURCE_CITEXT ? CITEXT_MODIFIER : (int32) getBaseType(type));
}

BF_FUNCTION(bloomfilter_typmod_out);
Datum
bloomfilter_typmod_out(PG_FUNCTION_ARGS)
{
	PG_RETURN_CSTRING(psprintf("(%s)", NameOfModifier(PG_GETARG_INT32(0))));
}

/* A copy of a filter that has no class yet, with that of the source. */
static Datum
WithClass(Datum value, BfSource source)
{
	BfFilter buffer;
	BfFilter filter = *BfFromDatum(value, &buffer);
	BfEncoder encoder;

	BfInitEncoder(&encoder, source, CurrentMemoryContext);
	filter.key_type = encoder.type;
	filter.key_type.key_class = BfClassInKind(filter.kind, source);
	return BfToDatum(&filter);
}

/*
 * A filter that has the class already is returned as it came, so that a variable
 * stays expanded and a column is not rewritten.  The shapeless filter can hold no
 * key, nor a class.
 */
Datum
BfDeclare(Datum value, int32 modifier, Node *soft_errors)
{
	BfCacheSite site = {0};
	BfFilter buffer;
	const BfFilter *filter;
	BfSource source;
	bool loaded;

	if (modifier < 0)
		return value;
	source = SourceOfModifier(modifier);
	filter = VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(value))
				 ? BfOpenStored(value, 0, &site, &loaded)
				 : BfFromDatum(value, &buffer);

	if (filter->key_type.key_class == BF_CLASS_NONE)
		return filter->kind == &bf_shapeless ? value : WithClass(value, source);
	if (!BfSourceFits(source, filter->key_type.key_class, false))
		ereturn(soft_errors, (Datum) 0, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("filter of class %s does not match type bloomfilter(%s)",
					   BfKeyTypeName(&filter->key_type), NameOfModifier(modifier)),
				errhint("Build the filter from keys of that type, or declare it before its first "
						"key: bf_create(capacity)::bloomfilter(%s).",
						NameOfModifier(modifier)));
	return value;
}

/* The cast that applies a type modifier. */
BF_FUNCTION(bloomfilter_declare);
Datum
bloomfilter_declare(PG_FUNCTION_ARGS)
{
	return BfDeclare(PG_GETARG_DATUM(0), PG_GETARG_INT32(1), NULL);
}
