/*
 * support.c
 *	  The planner's ways in: the support function and the operators' estimator.
 */
#include "compat.h"

#include "catalog/pg_type.h"
#include "nodes/nodeFuncs.h"
#include "nodes/supportnodes.h"
#include "utils/lsyscache.h"

#include "plan/query.h"
#include "plan/once.h"
#include "plan/selectivity.h"

static Node *
Simplify(const SupportRequestSimplify *request)
{
	ListCell *cell;

	if (list_length(request->fcall->args) == 1)
		return BfComputeArgumentOnce(request->root, request->fcall);
	if (request->root == NULL || request->root->parse == NULL)
		return NULL;

	/* The planner hook that checks this was not yet there, if this query loaded the library. */
	foreach (cell, request->fcall->args)
		if (exprType(lfirst(cell)) == RECORDOID || exprType(lfirst(cell)) == RECORDARRAYOID)
			BfCheckKeys(request->root->parse);
	return BfComputeOnce(request->root, request->fcall);
}

/* Serves every function that takes a filter and more, bloomfilter_once() and bf_index_contains().
 */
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
