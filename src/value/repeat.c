/*
 * repeat.c
 *	  Spares a costly function from being run again on the arguments that it last had.
 *
 * In "JOIN ... ON k = ANY (bf_screen(f, keys))" PostgreSQL screens the array anew for
 * every k.  So when a call site gets the same arguments twice running, it keeps the
 * result until it gets others.
 *
 * An address says nothing about an argument, as the next row may reuse it.  What
 * stands for one is:
 *
 *	- on disk, its TOAST pointer;
 *	- for an expanded filter, its serial number;
 *	- for a filter too large for a table's row, its size and its last bytes, which
 *	  hold a 64-bit checksum of all the others;
 *	- else, all its bytes.
 */
#include "value/value.h"

#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/lsyscache.h"
#include "utils/memutils.h"

#include "catalog/catalog.h"
#include "value/expanded.h"

#define MAX_ARGUMENTS 2

/* So many bytes at the end of a large filter stand for it. */
#define FILTER_TAIL 256

/* What stands for an argument: a number, and "length" bytes. */
typedef struct Identity
{
	enum
	{
		IS_NULL_ARGUMENT,
		IS_NUMBER,
		IS_BYTES
	} form;
	uint64 number;
	const char *bytes;
	size_t length;
} Identity;

typedef struct Site
{
	FmgrInfo inner; /* gives the function an fn_extra of its own */
	bool by_value[MAX_ARGUMENTS];
	bool is_filter[MAX_ARGUMENTS];

	MemoryContext context; /* of the last arguments' bytes and the result; NULL if none */
	Identity last[MAX_ARGUMENTS];
	void *result;
	MemoryContext caller; /* in which the result is being used */
} Site;

/* Looks the arguments' types up, once. */
static Site *
NewSite(FunctionCallInfo fcinfo)
{
	FmgrInfo *outer = fcinfo->flinfo;
	Site *site = MemoryContextAllocZero(outer->fn_mcxt, sizeof(Site));
	Oid filter_type = BfFilterTypeOf(outer->fn_oid);
	Oid *types;
	int count;

	fmgr_info_copy(&site->inner, outer, outer->fn_mcxt);
	get_func_signature(outer->fn_oid, &types, &count);
	for (int i = 0; i < count; i++)
	{
		site->by_value[i] = get_typbyval(types[i]);
		site->is_filter[i] = types[i] == filter_type;
	}
	outer->fn_extra = site;
	return site;
}

/* Returns false if the argument is too long to be worth a copy. */
static bool
Identify(const Site *site, int nth, NullableDatum argument, Identity *identity)
{
	const char *bytes = DatumGetPointer(argument.value);
	size_t size;

	*identity = (Identity){.form = argument.isnull ? IS_NULL_ARGUMENT : IS_NUMBER, .bytes = ""};
	if (argument.isnull)
		return true;
	if (site->by_value[nth] || (site->is_filter[nth] && VARATT_IS_EXTERNAL_EXPANDED(bytes)))
	{
		identity->number = site->by_value[nth] ? argument.value : BfExpandedSerial(argument.value);
		return true;
	}

	if (VARATT_IS_EXTERNAL_NON_EXPANDED(bytes) ? !VARATT_IS_EXTERNAL_ONDISK(bytes)
											   : VARATT_IS_EXTERNAL(bytes))
		bytes = (const char *) PG_DETOAST_DATUM(argument.value);
	size = VARSIZE_ANY(bytes);
	*identity = (Identity){IS_BYTES, size, bytes, size};
	if (site->is_filter[nth] && size > BLCKSZ && !VARATT_IS_COMPRESSED(bytes))
		*identity = (Identity){IS_BYTES, size, bytes + size - FILTER_TAIL, FILTER_TAIL};
	return identity->length <= (size_t) work_mem * 1024;
}

static bool
IsSame(const Identity *a, const Identity *b)
{
	return a->form == b->form && a->number == b->number && a->length == b->length &&
		   memcmp(a->bytes, b->bytes, a->length) == 0;
}

/* Forgets the last call, and notes the arguments of this one. */
static void
NoteArguments(Site *site, const Identity *arguments, int count)
{
	MemoryContext context = site->context;

	/* The caller may still hold the result, as a cast of an array does for each element. */
	site->context = NULL;
	if (site->result)
	{
		MemoryContextSetParent(context, CurrentMemoryContext);
		context = NULL;
		site->result = NULL;
	}
	if (context)
		MemoryContextReset(context);
	else
		context = AllocSetContextCreate(site->inner.fn_mcxt, "bloomfilter last call",
										ALLOCSET_SMALL_SIZES);
	for (int i = 0; i < count; i++)
	{
		site->last[i] = arguments[i];
		site->last[i].bytes = memcpy(MemoryContextAlloc(context, arguments[i].length),
									 arguments[i].bytes, arguments[i].length);
	}
	site->context = context;
}

/* A flat copy of the result, or of its TOAST pointer, in the site's memory. */
static void
KeepResult(Site *site, Datum result)
{
	MemoryContext caller = MemoryContextSwitchTo(site->context);

	site->caller = caller;
	site->result = DatumGetPointer(datumCopy(result, false, -1));
	MemoryContextSwitchTo(caller);
}

Datum
BfCallOrRemember(FunctionCallInfo fcinfo, PGFunction function)
{
	LOCAL_FCINFO(inner, MAX_ARGUMENTS);
	Site *site = fcinfo->flinfo->fn_extra ? fcinfo->flinfo->fn_extra : NewSite(fcinfo);
	Identity arguments[MAX_ARGUMENTS];
	bool repeated = site->context != NULL;

	/* Recursion in PL/pgSQL shares a site, and must not free a result that an outer call holds. */
	bool identified = site->result == NULL || site->caller == CurrentMemoryContext;
	Datum result;

	Assert(PG_NARGS() <= MAX_ARGUMENTS);
	for (int i = 0; i < PG_NARGS(); i++)
	{
		identified = identified && Identify(site, i, fcinfo->args[i], &arguments[i]);
		repeated = repeated && identified && IsSame(&arguments[i], &site->last[i]);
	}
	if (repeated && site->result)
		PG_RETURN_POINTER(site->result);
	if (identified && !repeated)
		NoteArguments(site, arguments, PG_NARGS());

	memcpy(inner, fcinfo, SizeForFunctionCallInfo(PG_NARGS()));
	inner->flinfo = &site->inner;
	result = function(inner);
	fcinfo->isnull = inner->isnull;
	if (repeated && !inner->isnull && !VARATT_IS_EXTERNAL_INDIRECT(DatumGetPointer(result)))
		KeepResult(site, result);
	return result;
}
