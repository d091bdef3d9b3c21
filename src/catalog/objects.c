/*
 * objects.c
 *	  Finds the extension's own objects, whatever schema they are in.
 */
#include "catalog/catalog.h"

#include "access/transam.h"
#include "catalog/pg_proc.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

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
