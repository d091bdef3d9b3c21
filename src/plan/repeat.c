/*
 * repeat.c
 *	  Spares a costly function from being run again on the same arguments.
 *
 * In "WHERE (a | b) @> id", with a and b from a joined row, PostgreSQL unites the
 * filters for every id.  So the second time that a function meets the same
 * arguments, its result goes into the cache.
 *
 * An address says nothing about an argument, as the next row may reuse it.  What
 * stands for one is:
 *
 *	- on disk, its TOAST pointer;
 *	- if it cannot change while the call site lives, the site's serial number;
 *	- for an expanded filter, its serial number;
 *	- for a filter too large for a table's row, its size and its last bytes, which
 *	  hold a 64-bit checksum of all the others;
 *	- else, all its bytes.
 */
#include "plan/repeat.h"

#include "nodes/nodeFuncs.h"
#include "utils/expandeddatum.h"
#include "utils/lsyscache.h"

#include "value/value.h"
#include "value/expanded.h"
#include "catalog/catalog.h"

#define MAX_ARGUMENTS 3

/* Comparing this many bytes costs nothing, and lets call sites share a result. */
#define SHORT_VALUE 256

/* A result is kept the second time that it is computed. */
#define PRICE 2

typedef enum Identity
{
	BY_NULL,
	BY_VALUE,
	BY_SITE,
	BY_SERIAL,
	BY_BYTES
} Identity;

/* The first part of a key.  It has no padding. */
typedef struct Call
{
	uint64 function;
	uint64 words[MAX_ARGUMENTS];
	Oid types[MAX_ARGUMENTS];
	Oid collation;
	uint8 identities[8];
} Call;

typedef struct Site
{
	FmgrInfo inner;
	BfCacheSite cached;
	uint64 serial;
	Call call;
	struct
	{
		bool by_value;
		bool is_varlena;
		bool is_filter;
		bool is_fixed;
	} arguments[MAX_ARGUMENTS];
} Site;

static uint64 last_site_serial;

/*
 * An outside parameter keeps its value while a plan runs, but not from one
 * evaluation of a simple PL/pgSQL expression to the next.  That has no columns.
 */
static bool
IsPartOfPlan(Node *node, void *context)
{
	if (node == NULL)
		return false;
	if (IsA(node, Var) || (IsA(node, Param) && ((Param *) node)->paramkind == PARAM_EXEC))
		return true;
	return expression_tree_walker(node, IsPartOfPlan, context);
}

static pg_noinline Site *
NewSite(FunctionCallInfo fcinfo, PGFunction function)
{
	FmgrInfo *outer = fcinfo->flinfo;
	Site *site = MemoryContextAllocZero(outer->fn_mcxt, sizeof(Site));
	bool in_plan = IsPartOfPlan(outer->fn_expr, NULL);
	Oid filter_type = BfFilterTypeOf(outer->fn_oid);

	fmgr_info_copy(&site->inner, outer, outer->fn_mcxt);
	site->serial = ++last_site_serial;
	site->call.function = (uintptr_t) function;
	site->call.collation = PG_GET_COLLATION();
	for (int i = 0; i < PG_NARGS(); i++)
	{
		Oid type = get_fn_expr_argtype(outer, i);
		int16 length = 0;

		if (OidIsValid(type))
			get_typlenbyval(type, &length, &site->arguments[i].by_value);
		site->call.types[i] = type;
		site->arguments[i].is_varlena = length == -1;
		site->arguments[i].is_filter = type == filter_type;
		site->arguments[i].is_fixed = in_plan && get_fn_expr_arg_stable(outer, i);
	}
	outer->fn_extra = site;
	return site;
}

/* Fills in what stands for an argument.  Returns false if nothing can. */
static inline bool
Identify(Site *site, int nth, NullableDatum argument, BfKeyPart *part)
{
	const char *bytes = DatumGetPointer(argument.value);
	uint8 *identity = &site->call.identities[nth];
	uint64 *word = &site->call.words[nth];

	*part = (BfKeyPart){word, 0};
	if (argument.isnull || site->arguments[nth].by_value)
	{
		*identity = argument.isnull ? BY_NULL : BY_VALUE;
		*word = argument.isnull ? 0 : argument.value;
		return true;
	}
	if (!site->arguments[nth].is_varlena || VARATT_IS_EXTERNAL_INDIRECT(bytes))
		return false;

	*identity = BY_BYTES;
	*word = VARSIZE_ANY(bytes);
	if (VARATT_IS_EXTERNAL_EXPANDED(bytes) && site->arguments[nth].is_filter)
	{
		*identity = BY_SERIAL;
		*word = BfExpandedSerial(argument.value);
	}
	else if (*word > BLCKSZ && site->arguments[nth].is_filter && !VARATT_IS_COMPRESSED(bytes))
		*part = (BfKeyPart){bytes + *word - SHORT_VALUE, SHORT_VALUE};
	else if (site->arguments[nth].is_fixed &&
			 (*word > SHORT_VALUE || VARATT_IS_EXTERNAL_EXPANDED(bytes)))
	{
		*identity = BY_SITE;
		*word = site->serial;
	}
	else if (VARATT_IS_EXTERNAL_EXPANDED(bytes) || (*word > BLCKSZ && *word > BfLongestCacheKey()))
		return false;
	else
		*part = (BfKeyPart){bytes, *word};
	return true;
}

static void
Remember(Site *site, const BfKeyPart *key, int parts, Datum result)
{
	struct varlena *value = (struct varlena *) DatumGetPointer(result);
	bool expanded = VARATT_IS_EXTERNAL_EXPANDED(value);
	BfCacheEntry *entry = BfFindEntry(&site->cached, key, parts);
	size_t size = expanded ? EOH_get_flat_size(DatumGetEOHP(result)) : VARSIZE_ANY(value);

	if (entry == NULL)
		entry = BfAddEntry(&site->cached, key, parts, NULL, 0);
	BfPayRent(&site->cached, 1);
	if (entry->kept || VARATT_IS_EXTERNAL_INDIRECT(value) ||
		!BfShouldKeep(&site->cached, 0, PRICE, size))
		return;
	if (expanded)
		EOH_flatten_into(DatumGetEOHP(result), BfStartKeeping(size, 0), size);
	else
		memcpy(BfStartKeeping(size, 0), value, size);
	BfFinishKeeping(entry);
}

Datum
BfCallOrRemember(FunctionCallInfo fcinfo, PGFunction function)
{
	LOCAL_FCINFO(inner, MAX_ARGUMENTS);
	Site *site = fcinfo->flinfo->fn_extra ? fcinfo->flinfo->fn_extra : NewSite(fcinfo, function);
	BfKeyPart key[1 + MAX_ARGUMENTS] = {{&site->call, sizeof(Call)}};
	bool identified = true;
	BfCacheEntry *entry;
	Datum result;

	Assert(PG_NARGS() <= MAX_ARGUMENTS);
	for (int i = 0; identified && i < PG_NARGS(); i++)
		identified = Identify(site, i, fcinfo->args[i], &key[1 + i]);
	entry = identified ? BfFindEntry(&site->cached, key, 1 + PG_NARGS()) : NULL;
	if (entry && entry->kept)
		return PointerGetDatum(BfBorrowKept(entry));

	memcpy(inner, fcinfo, SizeForFunctionCallInfo(PG_NARGS()));
	inner->flinfo = &site->inner;
	result = function(inner);
	fcinfo->isnull = inner->isnull;
	if (identified && !inner->isnull)
		Remember(site, key, 1 + PG_NARGS(), result);
	return result;
}
