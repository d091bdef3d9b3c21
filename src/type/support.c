/*
 * support.c
 *	  The planner's ways in: the support functions and the operators' estimator.
 */
#include "compat.h"

#include <math.h>

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "nodes/supportnodes.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"

#include "key/collation.h"
#include "type/functions.h"
#include "type/once.h"
#include "type/selectivity.h"

/* An empty filter of more bits than this is made when it is needed, and not kept in a plan. */
#define MAX_FOLDED_BITS (8.0 * 1024 * 1024)

static Node *
Simplify(const SupportRequestSimplify *request)
{
	ListCell *cell;

	if (request->root == NULL || request->root->parse == NULL)
		return NULL;

	/* The planner hook that checks this was not yet there, if this query loaded the library. */
	foreach (cell, request->fcall->args)
		if (exprType(lfirst(cell)) == RECORDOID || exprType(lfirst(cell)) == RECORDARRAYOID)
			BfCheckRowKeys(request->root->parse);
	return BfComputeOnce(request->root, request->fcall);
}

/* Serves every function that takes a filter and something else, and bf_index_contains(). */
BF_FUNCTION(bloomfilter_contains_support);
Datum
bloomfilter_contains_support(PG_FUNCTION_ARGS)
{
	Node *node = (Node *) PG_GETARG_POINTER(0);
	SupportRequestSelectivity *request = (SupportRequestSelectivity *) node;

	if (IsA(node, SupportRequestSimplify))
		PG_RETURN_POINTER(Simplify((SupportRequestSimplify *) node));
	if (!IsA(node, SupportRequestSelectivity))
		PG_RETURN_POINTER(NULL);
	request->selectivity = request->is_join ? BF_UNKNOWN_SELECTIVITY
											: BfProbeSelectivity(request->root, request->funcid,
																 request->args, request->varRelid);
	PG_RETURN_POINTER(request);
}

BF_FUNCTION(bloomfilter_contains_sel);
Datum
bloomfilter_contains_sel(PG_FUNCTION_ARGS)
{
	PG_RETURN_FLOAT8(BfProbeSelectivity((PlannerInfo *) PG_GETARG_POINTER(0),
										get_opcode(PG_GETARG_OID(1)), (List *) PG_GETARG_POINTER(2),
										PG_GETARG_INT32(3)));
}

/* Roughly, for the constant arguments of bf_create() or bf_create_classic(). */
static double
BitsAskedFor(const List *arguments)
{
	const Const *second = lsecond(arguments);
	double count = (double) DatumGetInt64(linitial_node(Const, arguments)->constvalue);

	if (second->consttype != FLOAT8OID)
		return count;
	return count * -log(DatumGetFloat8(second->constvalue)) / (M_LN2 * M_LN2);
}

/*
 * PostgreSQL folds an immutable call with constant arguments before it asks us, and
 * a cached plan would then hold the empty filter for good.  So bf_create() is
 * declared stable, and here becomes its immutable twin wherever that is harmless,
 * or needed: outside a query, in an index or a generated column.
 */
BF_FUNCTION(bloomfilter_create_support);
Datum
bloomfilter_create_support(PG_FUNCTION_ARGS)
{
	SupportRequestSimplify *request = (SupportRequestSimplify *) PG_GETARG_POINTER(0);
	const FuncExpr *call;
	bool constant = true;
	ListCell *cell;
	Oid *types;
	int count;
	Oid twin;

	if (!IsA(request, SupportRequestSimplify))
		PG_RETURN_POINTER(NULL);
	call = request->fcall;
	foreach (cell, call->args)
		constant &= IsA(lfirst(cell), Const);

	if (request->root != NULL && request->root->parse != NULL &&
		(!constant || BitsAskedFor(call->args) > MAX_FOLDED_BITS) &&
		!BfIndexHasConstant(request->root->parse, call->funcresulttype))
		PG_RETURN_POINTER(NULL);

	get_func_signature(call->funcid, &types, &count);
	twin = BfSiblingFunction(call->funcid, "bloomfilter_create", types, count);
	if (!OidIsValid(twin))
		PG_RETURN_POINTER(NULL);
	PG_RETURN_POINTER(eval_const_expressions(
		NULL, (Node *) makeFuncExpr(twin, call->funcresulttype, call->args, call->funccollid,
									call->inputcollid, COERCE_EXPLICIT_CALL)));
}
