/*
 * workers.c
 *	  Gets a filter that is stored in a temporary table to parallel workers.
 *
 * Workers get a parameter as it is, TOAST pointer and all, and only the leader can
 * read its own temporary tables.  So the leader fetches such a filter for them.
 */
#include "plan/workers.h"

#include "access/detoast.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_class.h"
#include "catalog/pg_type.h"
#include "utils/lsyscache.h"

#include "catalog/catalog.h"

static bool
IsTemporary(Datum value)
{
	varatt_external pointer;

	if (!VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(value)))
		return false;
	VARATT_EXTERNAL_GET_POINTER(pointer, DatumGetPointer(value));
	return get_rel_persistence(pointer.va_toastrelid) == RELPERSISTENCE_TEMP;
}

BF_FUNCTION(bloomfilter_for_workers);
Datum
bloomfilter_for_workers(PG_FUNCTION_ARGS)
{
	Datum value = PG_GETARG_DATUM(0);

	if (IsInParallelMode() && IsTemporary(value))
		PG_RETURN_POINTER(PG_DETOAST_DATUM(value));
	if (PG_GETARG_BOOL(1))
		PG_RETURN_NULL();
	PG_RETURN_DATUM(value);
}

Oid
BfWorkersFunction(Oid sibling, Oid filter_type)
{
	Oid types[] = {filter_type, BOOLOID};
	Oid schema;
	Oid toast_schema;

	/* A session's first temporary table changes its search path, so cached plans are made anew. */
	GetTempNamespaceState(&schema, &toast_schema);
	if (!OidIsValid(schema))
		return InvalidOid;
	return BfSiblingFunction(sibling, "bloomfilter_for_workers", types, lengthof(types),
							 bloomfilter_for_workers);
}
