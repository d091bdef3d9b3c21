/*
 * postpone.c
 *	  Keeps a large empty filter out of a cached plan.
 *
 * bf_create() is immutable, so the planner would fold "f := bf_create(50000000)"
 * into a constant, which the session then holds for good.  simplify_function() does
 * that before it asks a support function.  So before planning we exchange the call
 * for one of bloomfilter_create_later(), which is the same function marked stable.
 *
 * Nothing is evaluated here, as the planner may never come to the call.
 */
#include "plan/plan.h"

#include "access/transam.h"
#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

#include "catalog/catalog.h"

/* A filter for so few keys, or of so few bits, is better folded than made at each run. */
#define SMALL_SIZE 500000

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

/* Any other size may be large, and we must not evaluate it to find out. */
static bool
IsSmallLiteral(Node *size)
{
	const Const *literal = (Const *) strip_implicit_coercions(size);

	return IsA(literal, Const) && literal->consttype == INT4OID && !literal->constisnull &&
		   DatumGetInt32(literal->constvalue) <= SMALL_SIZE;
}

/* Changes the call in place.  The stable function has no names or defaults for its arguments. */
static void
Postpone(FuncExpr *call, PGFunction creator)
{
	HeapTuple tuple = SearchSysCache1(PROCOID, ObjectIdGetDatum(call->funcid));
	List *arguments = expand_function_arguments(call->args, false, call->funcresulttype, tuple);
	Oid *types;
	int count;
	Oid later;

	ReleaseSysCache(tuple);
	if (IsSmallLiteral(linitial(arguments)))
		return;
	get_func_signature(call->funcid, &types, &count);
	later = BfSiblingFunction(call->funcid, "bloomfilter_create_later", types, count, creator);
	if (OidIsValid(later))
	{
		call->funcid = later;
		call->args = arguments;
	}
}

/* A walker that leaves subqueries alone. */
static bool
PostponeCalls(Node *node, void *context)
{
	PGFunction creator = node && IsA(node, FuncExpr) ? CreatorOf((FuncExpr *) node) : NULL;

	if (creator)
		Postpone((FuncExpr *) node, creator);
	return expression_tree_walker(node, PostponeCalls, context);
}

/*
 * A stable call is run again for each row, with all that is computed from it.  That is harmless
 * only where there is one row, or where each row stores a filter anyway.
 */
void
BfPrepareQuery(Query *query)
{
	ListCell *cell;

	if (!BfReadsRows(query) && !query->hasTargetSRFs)
		PostponeCalls((Node *) query->targetList, NULL);
	else if (query->commandType == CMD_INSERT || query->commandType == CMD_UPDATE)
		foreach (cell, query->targetList)
			if (exprType((Node *) lfirst_node(TargetEntry, cell)->expr) >= FirstNormalObjectId)
				PostponeCalls(lfirst(cell), NULL);
}
