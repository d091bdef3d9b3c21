/*
 * query.c
 *	  Looks at each query before the planner folds its constants.
 *
 * Folding loses the collations of some keys, and would put the result of
 * bf_create() into the plan, which a cached plan then holds for good.  It is done
 * before a support function is asked.
 */
#include "plan/query.h"

#include <math.h>

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/planner.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "key/key.h"
#include "catalog/catalog.h"
#include "plan/hazards.h"
#include "plan/plan.h"
#include "value/value.h"

/* An empty filter of more bits than this is made when the plan runs. */
#define MAX_FOLDED_BITS (8.0 * 1024 * 1024)

extern PGDLLEXPORT Datum bf_create(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum bf_create_classic(PG_FUNCTION_ARGS);

/* The C function of bf_create() or bf_create_classic() if the call is of one, else NULL. */
static PGFunction
CreatorOf(const FuncExpr *call)
{
	const char *name;

	if (call->funcresulttype < FirstNormalObjectId || call->args == NIL)
		return NULL;

	/* By name first, so as to load no other library. */
	name = get_func_name(call->funcid);
	if (name == NULL || strncmp(name, "bf_create", strlen("bf_create")) != 0)
		return NULL;
	if (BfFunctionIs(call->funcid, bf_create))
		return bf_create;
	return BfFunctionIs(call->funcid, bf_create_classic) ? bf_create_classic : NULL;
}

/* All arguments in their order and folded, or NIL unless they are constants. */
static List *
ConstantArguments(const FuncExpr *call)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(call->funcid));
	List *arguments = expand_function_arguments(call->args, false, call->funcresulttype, tuple);
	ListCell *cell;

	ReleaseSysCache(tuple);
	arguments = (List *) eval_const_expressions(NULL, (Node *) arguments);
	foreach (cell, arguments)
		if (!IsA(lfirst(cell), Const) || lfirst_node(Const, cell)->constisnull)
			return NIL;
	return arguments;
}

/* By the textbook, which is near enough for every kind. */
static double
BitsAskedFor(const List *arguments)
{
	const Const *second = lsecond(arguments);
	double count = (double) DatumGetInt64(linitial_node(Const, arguments)->constvalue);

	if (second->consttype != FLOAT8OID)
		return count;
	return count * -log(DatumGetFloat8(second->constvalue)) / (M_LN2 * M_LN2);
}

/* Exchanges a call that makes a large filter for its stable twin. */
static void
PostponeCreation(FuncExpr *call, const Query *query)
{
	PGFunction creator = CreatorOf(call);
	List *arguments = creator ? ConstantArguments(call) : NIL;
	Oid *types;
	int count;
	Oid twin;

	if (arguments == NIL || !(BitsAskedFor(arguments) > MAX_FOLDED_BITS) ||
		BfIndexHasConstant(query, call->funcresulttype))
		return;
	get_func_signature(call->funcid, &types, &count);
	twin = BfSiblingFunction(call->funcid, "bloomfilter_create_later", types, count, creator);
	if (OidIsValid(twin))
	{
		call->funcid = twin;
		call->args = arguments;
	}
}

/* The support function takes it out again, so only a direct call runs it. */
BF_FUNCTION(bloomfilter_once);
Datum
bloomfilter_once(PG_FUNCTION_ARGS)
{
	PG_RETURN_DATUM(PG_GETARG_DATUM(0));
}

/* The planner asks no support function about "filter @> ANY (keys)", so give it a call that has
 * one. */
static void
MarkFilter(ScalarArrayOpExpr *test)
{
	Oid type;
	Oid marker;

	if (test->opno < FirstNormalObjectId || contain_var_clause(linitial(test->args)) ||
		BfFilterArgument(get_opcode(test->opno)) != 0)
		return;
	type = exprType(linitial(test->args));
	marker =
		BfSiblingFunction(get_opcode(test->opno), "bloomfilter_once", &type, 1, bloomfilter_once);
	if (OidIsValid(marker))
		linitial(test->args) = makeFuncExpr(marker, type, list_make1(linitial(test->args)),
											InvalidOid, InvalidOid, COERCE_EXPLICIT_CALL);
}

/* "level" is the query that holds the node, or NULL if nothing is to be changed. */
static bool
VisitCalls(Node *node, Query *level)
{
	if (node == NULL)
		return false;
	if (IsA(node, Query))
		return query_tree_walker((Query *) node, VisitCalls, level ? node : NULL,
								 QTW_IGNORE_JOINALIASES);
	BfCheckKeysOfCall(node);
	if (level && IsA(node, FuncExpr))
		PostponeCreation((FuncExpr *) node, level);
	if (level && IsA(node, ScalarArrayOpExpr))
		MarkFilter((ScalarArrayOpExpr *) node);
	return expression_tree_walker(node, VisitCalls, level);
}

void
BfCheckKeys(Query *query)
{
	VisitCalls((Node *) query, NULL);
}

void
BfPrepareQuery(Query *query)
{
	VisitCalls((Node *) query, query);
}
