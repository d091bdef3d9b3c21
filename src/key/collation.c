/*
 * collation.c
 *	  Refuses keys whose collation calls strings with different bytes equal.
 *
 * The fields of a ROW() are checked by the collations that they have once the planner
 * has folded constants, which are those that record_eq() compares them by.
 */
#include "key/bytes.h"

#include "access/htup_details.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_collation.h"
#include "nodes/execnodes.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

static bool
IsNondeterministic(Oid collation)
{
	return OidIsValid(collation) && collation != DEFAULT_COLLATION_OID &&
		   !get_collation_isdeterministic(collation);
}

/* For a key of a collatable type.  InvalidOid means that its inputs had conflicting collations. */
void
BfCheckCollation(Oid collation)
{
	if (!OidIsValid(collation))
		ereport(ERROR, errcode(ERRCODE_INDETERMINATE_COLLATION),
				errmsg("could not determine the collation of the key"),
				errhint("Use the COLLATE clause to set the collation explicitly."));
	if (IsNondeterministic(collation))
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("nondeterministic collation \"%s\" is not supported for bloom filter keys",
					   get_collation_name(collation)),
				errdetail("Strings that it calls equal can have different bytes."),
				errhint("Write key::citext COLLATE \"C\", or lower(key) COLLATE \"C\"."));
}

/* Is it an aggregate with this transition function? */
static bool
HasTransition(Oid aggregate, Oid transition)
{
	HeapTuple tuple = SearchSysCache1(AGGFNOID, ObjectIdGetDatum(aggregate));
	bool has;

	if (!HeapTupleIsValid(tuple))
		return false;
	has = ((Form_pg_aggregate) GETSTRUCT(tuple))->aggtransfn == transition;
	ReleaseSysCache(tuple);
	return has;
}

/* Nothing says which of a window's functions is calling, so all that could be are checked. */
static Oid
WindowKeyCollation(const WindowAggState *window, Oid transition)
{
	ListCell *cell;

	foreach (cell, window->funcs)
	{
		const WindowFunc *call = ((WindowFuncExprState *) lfirst(cell))->wfunc;
		Node *key = HasTransition(call->winfnoid, transition) ? linitial(call->args) : NULL;

		if (key && type_is_collatable(exprType(key)))
			BfCheckCollation(exprCollation(key));
	}
	return DEFAULT_COLLATION_OID;
}

/*
 * For a transition function: the collation to check its key by.  The call's own is not enough,
 * as it could be that of another argument.
 */
Oid
BfAggregateKeyCollation(FunctionCallInfo fcinfo)
{
	const Aggref *aggregate = AggGetAggref(fcinfo);

	if (IsNondeterministic(PG_GET_COLLATION()))
		return PG_GET_COLLATION();
	if (aggregate)
		return exprCollation((Node *) linitial_node(TargetEntry, aggregate->args)->expr);
	if (AggCheckCallContext(fcinfo, NULL) == AGG_CONTEXT_WINDOW)
		return WindowKeyCollation((WindowAggState *) fcinfo->context, fcinfo->flinfo->fn_oid);
	return PG_GET_COLLATION();
}
