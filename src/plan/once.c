/*
 * once.c
 *	  Has a plan hold and compute a filter once, however many rows, scans and workers use it.
 *
 * PostgreSQL copies a constant into every plan node that names it, and spells each
 * copy out in decimal for parallel workers.  It evaluates any other expression for
 * every row.  Only an InitPlan's result exists once and reaches workers as bytes,
 * so we move filters into InitPlans, as if the user had written a subselect.
 *
 * This runs while the planner folds constants.  It does that in many places, and
 * only some can take an InitPlan: hazards.c says which.
 */
#include "plan/once.h"

#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/subselect.h"
#include "rewrite/rewriteManip.h"

#include "catalog/catalog.h"
#include "plan/hazards.h"
#include "plan/workers.h"

/* A smaller constant is cheaper to copy than an InitPlan is to run. */
#define LARGE_CONSTANT 2048

typedef struct Rewrite
{
	PlannerInfo *root;
	Oid filter_type;
	Oid for_workers; /* valid if a filter may lie where workers cannot read it */
	bool may_add_init_plan;
	bool guarded; /* what could raise an error must stay where it is */
	bool changed;
} Rewrite;

/* Is the expression made of anything but what we know to be the same for every row? */
static bool
MayVary(Node *node, void *context)
{
	if (node == NULL)
		return false;
	switch (nodeTag(node))
	{
		case T_Param:
			return ((Param *) node)->paramkind != PARAM_EXTERN;
		case T_SubLink:
			return (((SubLink *) node)->subLinkType != EXPR_SUBLINK &&
					((SubLink *) node)->subLinkType != ARRAY_SUBLINK) ||
				   contain_vars_of_level(node, 0) || contain_aggs_of_level(node, 0);
		case T_ArrayCoerceExpr:
			return MayVary((Node *) ((ArrayCoerceExpr *) node)->arg, context);
		case T_CoerceToDomain:
		case T_CoerceViaIO:
		case T_CoalesceExpr:
		case T_ArrayExpr:
		case T_Const:
		case T_FieldSelect:
		case T_FuncExpr:
		case T_List:
		case T_OpExpr:
		case T_RelabelType:
		case T_SQLValueFunction:
		case T_SubscriptingRef:
			return expression_tree_walker(node, MayVary, context);
		default:
			return true;
	}
}

static bool
IsInvariant(Node *node)
{
	return !MayVary(node, NULL) && !expression_returns_set(node) &&
		   !contain_volatile_functions(node);
}

static List *
OneColumn(Node *expression)
{
	return list_make1(makeTargetEntry((Expr *) expression, 1, NULL, false));
}

static Node *
FirstColumn(const List *columns)
{
	return (Node *) linitial_node(TargetEntry, columns)->expr;
}

/* The planner state of an InitPlan that we made, or NULL.  Any other has a join tree. */
static PlannerInfo *
OurSubroot(const PlannerInfo *root, const SubPlan *init_plan)
{
	PlannerInfo *subroot = list_nth(root->glob->subroots, init_plan->plan_id - 1);

	return subroot->parse->jointree == NULL ? subroot : NULL;
}

static Node *
ResultOf(const SubPlan *init_plan)
{
	Param *result = makeNode(Param);

	result->paramkind = PARAM_EXEC;
	result->paramid = linitial_int(init_plan->setParam);
	result->paramtype = init_plan->firstColType;
	result->paramtypmod = init_plan->firstColTypmod;
	result->paramcollid = init_plan->firstColCollation;
	result->location = -1;
	return (Node *) result;
}

/* Equal expressions get the same parameter, or GROUP BY would no longer match its uses. */
static Node *
AsInitPlan(PlannerInfo *root, Node *expression)
{
	PlannerInfo *subroot;
	Plan *plan;
	ListCell *cell;

	while (root->parent_root != NULL)
		root = root->parent_root;
	foreach (cell, root->init_plans)
	{
		SubPlan *init_plan = lfirst(cell);

		if (OurSubroot(root, init_plan) &&
			equal(FirstColumn(planner_subplan_get_plan(root, init_plan)->targetlist), expression))
			return ResultOf(init_plan);
	}

	subroot = makeNode(PlannerInfo);
	subroot->parse = makeNode(Query);
	subroot->glob = root->glob;
	subroot->parent_root = root;
	subroot->query_level = root->query_level + 1;
	subroot->planner_cxt = root->planner_cxt;

	/* It is not marked parallel safe, and so is left out of the plan that workers get. */
	plan = (Plan *) makeNode(Result);
	plan->targetlist = OneColumn(expression);
	plan->plan_rows = 1;
	plan->total_cost = cpu_tuple_cost;
	SS_make_initplan_from_plan(root, subroot, plan,
							   SS_make_initplan_output_param(root, exprType(expression),
															 exprTypmod(expression),
															 exprCollation(expression)));
	return ResultOf(llast(root->init_plans));
}

/* For an expression with subqueries, which the planner has yet to turn into plans. */
static Node *
AsSubLink(Node *expression)
{
	Query *query = makeNode(Query);
	SubLink *link = makeNode(SubLink);

	expression = copyObject(expression);
	IncrementVarSublevelsUp(expression, 1, 0);
	query->commandType = CMD_SELECT;
	query->canSetTag = true;
	query->hasSubLinks = true;
	query->jointree = makeFromExpr(NIL, NULL);
	query->targetList = OneColumn(expression);
	link->subLinkType = EXPR_SUBLINK;
	link->subselect = (Node *) query;
	link->location = -1;
	return (Node *) link;
}

static Node *
ForWorkers(const Rewrite *rewrite, Node *filter, bool else_null)
{
	if (!OidIsValid(rewrite->for_workers) || IsA(filter, Const))
		return filter;
	return (Node *) makeFuncExpr(rewrite->for_workers, rewrite->filter_type,
								 list_make2(filter, makeBoolConst(else_null, false)), InvalidOid,
								 InvalidOid, COERCE_EXPLICIT_CALL);
}

/*
 * An InitPlan copies its result, which a variable must be spared.  So this one
 * gives NULL unless it has fetched the filter.  postgres_fdw would not ship COALESCE.
 */
static Node *
ParameterForWorkers(const Rewrite *rewrite, Node *parameter)
{
	Node *fetched = AsInitPlan(rewrite->root, ForWorkers(rewrite, parameter, true));
	NullTest *test = makeNode(NullTest);
	CaseWhen *when = makeNode(CaseWhen);
	CaseExpr *choice = makeNode(CaseExpr);

	test->arg = (Expr *) copyObject(fetched);
	test->nulltesttype = IS_NULL;
	when->expr = (Expr *) test;
	when->result = (Expr *) parameter;
	choice->casetype = rewrite->filter_type;
	choice->args = list_make1(when);
	choice->defresult = (Expr *) fetched;
	test->location = when->location = choice->location = -1;
	return (Node *) choice;
}

static bool
IsParameter(const void *node, ParamKind kind)
{
	return IsA(node, Param) && ((const Param *) node)->paramkind == kind;
}

/* Could the subselect's result be a pointer into a temporary table? */
static bool
MayPointToDisk(const Rewrite *rewrite, const SubLink *link)
{
	Node *column = FirstColumn(castNode(Query, link->subselect)->targetList);

	return OidIsValid(rewrite->for_workers) && !IsA(column, Aggref) &&
		   !(IsA(column, FuncExpr) && ((FuncExpr *) column)->funcid == rewrite->for_workers);
}

/* Is it a value as it stands, which takes no computing? */
static bool
IsPlain(Node *node)
{
	if (IsA(node, RelabelType))
		node = (Node *) ((RelabelType *) node)->arg;
	return IsA(node, Const) || IsA(node, Param) || IsA(node, SubLink);
}

/* For a filter that is the same for every row. */
static Node *
MoveFilter(const Rewrite *rewrite, Node *filter)
{
	if (IsA(filter, SubLink) && !MayPointToDisk(rewrite, (SubLink *) filter))
		return filter;
	if (checkExprHasSubLink(filter))
		return AsSubLink(ForWorkers(rewrite, filter, false));
	if (!rewrite->may_add_init_plan)
		return filter;

	if (IsPlain(filter) && !IsA(filter, Const))
		return OidIsValid(rewrite->for_workers) ? ParameterForWorkers(rewrite, filter) : filter;
	if (IsA(filter, Const) &&
		(((Const *) filter)->constisnull ||
		 VARSIZE_ANY(DatumGetPointer(((Const *) filter)->constvalue)) < LARGE_CONSTANT ||
		 BfIndexHasConstant(rewrite->root->parse, rewrite->filter_type)))
		return filter;
	return AsInitPlan(rewrite->root, ForWorkers(rewrite, filter, false));
}

/* Looks into what merely chooses a filter.  A function that makes one has had its own turn. */
static Node *
MoveFilters(Node *node, Rewrite *rewrite)
{
	bool guarded = rewrite->guarded;
	Node *moved;

	if (node == NULL)
		return NULL;
	if (IsA(node, List) || IsA(node, CaseWhen))
		return expression_tree_mutator(node, MoveFilters, rewrite);
	if (exprType(node) != rewrite->filter_type)
		return node;
	if (IsInvariant(node) && (!guarded || IsPlain(node)))
	{
		moved = MoveFilter(rewrite, node);
		rewrite->changed |= moved != node;
		return moved;
	}

	/* An expression can be folded twice, and so hold the work of ParameterForWorkers(). */
	if (IsA(node, CaseExpr) ? IsParameter(((CaseExpr *) node)->defresult, PARAM_EXEC)
							: !IsA(node, CoalesceExpr) && !IsInvariant(node))
		return node;
	rewrite->guarded = rewrite->root->glob->parallelModeOK;
	moved = expression_tree_mutator(node, MoveFilters, rewrite);
	rewrite->guarded = guarded;
	return moved;
}

/* Returns false if nothing is to be moved. */
static bool
StartRewrite(Rewrite *rewrite, PlannerInfo *root, const FuncExpr *call)
{
	*rewrite = (Rewrite){.root = root, .filter_type = BfFilterTypeOf(call->funcid)};
	if (!OidIsValid(rewrite->filter_type) || !BfIsRepeatingQuery(root))
		return false;
	rewrite->may_add_init_plan = BfMayAddInitPlan(root, contain_var_clause((Node *) call->args));
	if (root->glob->parallelModeOK)
	{
		rewrite->guarded = BfMayBeGuarded(root->parse, call->funcid);
		rewrite->for_workers = BfWorkersFunction(call->funcid, rewrite->filter_type);
	}
	return true;
}

Node *
BfComputeOnce(PlannerInfo *root, const FuncExpr *call)
{
	Rewrite rewrite;
	FuncExpr *copy;

	if (!StartRewrite(&rewrite, root, call))
		return NULL;
	copy = makeFuncExpr(call->funcid, call->funcresulttype, call->args, call->funccollid,
						call->inputcollid, COERCE_EXPLICIT_CALL);

	if (!rewrite.guarded && IsInvariant((Node *) copy))
	{
		/*
		 * A filter is moved by the call that uses it, with all that it is made from.  A
		 * query that reads no rows may be the subselect that the call was moved to.
		 */
		if (copy->funcresulttype == rewrite.filter_type || !BfReadsRows(root->parse))
			return NULL;
		if (checkExprHasSubLink((Node *) copy))
			return AsSubLink((Node *) copy);
		return rewrite.may_add_init_plan ? AsInitPlan(root, (Node *) copy) : NULL;
	}
	copy->args = (List *) MoveFilters((Node *) call->args, &rewrite);
	return rewrite.changed ? (Node *) copy : NULL;
}

Node *
BfComputeArgumentOnce(PlannerInfo *root, const FuncExpr *call)
{
	Rewrite rewrite;

	return StartRewrite(&rewrite, root, call) ? MoveFilters(linitial(call->args), &rewrite)
											  : linitial(call->args);
}

/* What an InitPlan that reads nothing computes, or NULL. */
static Node *
InitPlanValue(PlannerInfo *root, const SubPlan *init_plan)
{
	Plan *plan = planner_subplan_get_plan(root, init_plan);
	PlannerInfo *subroot = OurSubroot(root, init_plan);

	if (init_plan->subLinkType != EXPR_SUBLINK || !IsA(plan, Result) || plan->lefttree != NULL)
		return NULL;
	if (subroot == NULL)
		return FirstColumn(plan->targetlist);

	/* Each partition asks, and a stable function can be slow. */
	if (subroot->parse->targetList == NIL)
	{
		MemoryContext caller = MemoryContextSwitchTo(root->planner_cxt);

		subroot->parse->targetList =
			OneColumn(estimate_expression_value(root, FirstColumn(plan->targetlist)));
		MemoryContextSwitchTo(caller);
	}
	return FirstColumn(subroot->parse->targetList);
}

const Const *
BfValueAtPlanning(PlannerInfo *root, Node *argument)
{
	Node *value = estimate_expression_value(root, argument);
	ListCell *cell;

	if (!IsParameter(value, PARAM_EXEC))
		return IsA(value, Const) ? (Const *) value : NULL;
	for (PlannerInfo *level = root; level != NULL; level = level->parent_root)
		foreach (cell, level->init_plans)
			if (list_member_int(lfirst_node(SubPlan, cell)->setParam, ((Param *) value)->paramid))
			{
				value = InitPlanValue(level, lfirst(cell));
				return value && IsA(value, Const) ? (Const *) value : NULL;
			}
	return NULL;
}
