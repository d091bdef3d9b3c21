/*
 * objects.c
 *	  Says whether an object is the extension's own, whatever schema that is in.
 */
#include "catalog/catalog.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "access/transam.h"
#include "catalog/dependency.h"
#include "catalog/pg_extension.h"
#include "catalog/pg_proc.h"
#include "commands/defrem.h"
#include "commands/extension.h"
#include "utils/builtins.h"
#include "utils/fmgroids.h"
#include "utils/inval.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

/* Access methods have no schema and cannot be renamed, and only a superuser can create one. */
static const char *const method_names[] = {[BF_METHOD_LIVE] = "bloomfilter",
										   [BF_METHOD_MAP] = "bloommap",
										   [BF_METHOD_SHARED] = "bloomfilter_shared"};

static Oid method_ids[lengthof(method_names)];
static uint64 method_changes = 1; /* counts the invalidations of pg_am */
static uint64 method_ids_as_of;

static void
MethodChanged(Datum argument, int cache, uint32 hash)
{
	method_changes++;
}

void
BfListenForMethodChanges(void)
{
	CacheRegisterSyscacheCallback(AMOID, MethodChanged, (Datum) 0);
}

const char *
BfMethodName(BfMethod method)
{
	return method_names[method];
}

bool
BfIsMethod(Oid relam, BfMethod method)
{
	if (relam < FirstNormalObjectId)
		return false;
	if (method_ids_as_of != method_changes)
	{
		/* A look-up can itself take in an invalidation, and the next call must then look again. */
		uint64 changes = method_changes;

		for (size_t i = 0; i < lengthof(method_names); i++)
			method_ids[i] = get_am_oid(method_names[i], true);
		method_ids_as_of = changes;
	}
	return relam == method_ids[method];
}

bool
BfAwaitsUpdate(void)
{
	Relation catalog = table_open(ExtensionRelationId, AccessShareLock);
	ScanKeyData key;
	SysScanDesc scan;
	HeapTuple row;
	bool precedes = true;

	ScanKeyInit(&key, Anum_pg_extension_extname, BTEqualStrategyNumber, F_NAMEEQ,
				CStringGetDatum("bloomfilter"));
	scan = systable_beginscan(catalog, ExtensionNameIndexId, true, NULL, 1, &key);
	if ((row = systable_getnext(scan)) != NULL)
	{
		bool isnull;
		const char *version = TextDatumGetCString(
			heap_getattr(row, Anum_pg_extension_extversion, RelationGetDescr(catalog), &isnull));

		precedes = strcmp(version, "1.0") == 0 || strcmp(version, "1.1") == 0;
	}
	systable_endscan(scan);
	table_close(catalog, AccessShareLock);
	return precedes;
}

Oid
BfFilterTypeOf(Oid function)
{
	Oid *types;
	int count;

	/* It is the only type that we define. */
	get_func_signature(function, &types, &count);
	for (int i = 0; i < count; i++)
		if (types[i] >= FirstNormalObjectId)
			return types[i];
	return InvalidOid;
}

bool
BfFunctionIs(Oid function, PGFunction address)
{
	FmgrInfo info;

	if (function < FirstNormalObjectId)
		return false;
	fmgr_info(function, &info);
	return info.fn_addr == address;
}

Oid
BfSiblingFunction(Oid function, const char *name, const Oid *types, int count, PGFunction address)
{
	Oid sibling = GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
								  PointerGetDatum(buildoidvector(types, count)),
								  ObjectIdGetDatum(get_func_namespace(function)));

	return OidIsValid(sibling) && BfFunctionIs(sibling, address) ? sibling : InvalidOid;
}

char *
BfQualifiedName(Oid relation)
{
	return quote_qualified_identifier(get_namespace_name_or_temp(get_rel_namespace(relation)),
									  get_rel_name(relation));
}
