/*
 * collation.c
 *	  Refuses keys whose collation calls strings with different bytes equal.
 *
 * A call keeps the collation that the parser found for its arguments, but ROW()
 * keeps none for its fields.  When the planner folds a CASE or COALESCE to one
 * branch, the collation that another branch gave it is lost.  So rows are checked
 * before planning too, as is the key of an aggregate, whose call can take its collation from
 * another argument.
 */
#include "key/key.h"

#include "access/htup_details.h"
#include "catalog/pg_aggregate.h"
#include "catalog/pg_collation.h"
#include "nodes/execnodes.h"
#include "nodes/nodeFuncs.h"
#include "utils/lsyscache.h"

#include "catalog/catalog.h"
#include "utils/syscache.h"

static bool
IsNondeterministic(Oid collation)
{
	return OidIsValid(collation) && collation != DEFAULT_COLLATION_OID &&
		   !get_collation_isdeterministic(collation);
}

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

static void
CheckArguments(Oid function, List *arguments)
{
	ListCell *cell;
	ListCell *field;

	foreach (cell, arguments)
	{
		Node *argument = lfirst(cell);

		if (IsA(argument, TargetEntry))
			argument = (Node *) ((TargetEntry *) argument)->expr;
		if (IsA(argument, NamedArgExpr))
			argument = (Node *) ((NamedArgExpr *) argument)->arg;
		if (IsA(argument, ArrayExpr))
			CheckArguments(function, ((ArrayExpr *) argument)->elements);

		/* A named row type has collations of its own. */
		if (!IsA(argument, RowExpr) || ((RowExpr *) argument)->row_typeid != RECORDOID)
			continue;
		foreach (field, ((RowExpr *) argument)->args)
			if (IsNondeterministic(exprCollation(lfirst(field))) && BfIsOurFunction(function))
				BfCheckCollation(exprCollation(lfirst(field)));
	}
}

static void
CheckAggregate(Oid aggregate, List *arguments)
{
	Node *key = arguments != NIL ? linitial(arguments) : NULL;

	if (key && IsA(key, TargetEntry))
		key = (Node *) ((TargetEntry *) key)->expr;
	if (IsNondeterministic(exprCollation(key)) && BfIsOurFunction(aggregate))
		BfCheckCollation(exprCollation(key));
	CheckArguments(aggregate, arguments);
}

void
BfCheckKeysOfCall(Node *node)
{
	if (IsA(node, FuncExpr))
		CheckArguments(((FuncExpr *) node)->funcid, ((FuncExpr *) node)->args);
	else if (IsA(node, OpExpr))
		CheckArguments(((OpExpr *) node)->opfuncid, ((OpExpr *) node)->args);
	else if (IsA(node, Aggref))
		CheckAggregate(((Aggref *) node)->aggfnoid, ((Aggref *) node)->args);
	else if (IsA(node, WindowFunc))
		CheckAggregate(((WindowFunc *) node)->winfnoid, ((WindowFunc *) node)->args);
}
