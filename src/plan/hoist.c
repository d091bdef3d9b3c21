/*
 * hoist.c
 *	  Moves the filters that a query is given into InitPlans, where a plan needs that.
 *
 * There are two reasons.  PostgreSQL copies a constant into the scan of every
 * partition, and ExecSerializePlan() spells each copy out in decimal for parallel
 * workers: a 12 MB filter over 32 partitions would pass 1 GB.  An InitPlan's result
 * exists once, and reaches workers as bytes.
 *
 * And workers get a parameter or a subselect's result as it is, TOAST pointer and
 * all, whereas only the leader can read its temporary tables.  So in a session that
 * has any, an InitPlan fetches such a filter for them.
 *
 * Gather runs InitPlans before it starts workers, whether or not a row needs them.
 * Hence only what cannot fail is moved: constants, parameters, and subselects that
 * are InitPlans anyway.  An expression that computes a filter stays where it is.
 */
#include "plan/plan.h"

#include "access/detoast.h"
#include "access/genam.h"
#include "access/relation.h"
#include "access/xact.h"
#include "catalog/namespace.h"
#include "catalog/pg_type.h"
#include "nodes/makefuncs.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/optimizer.h"
#include "optimizer/subselect.h"
#include "rewrite/rewriteManip.h"
#include "utils/lsyscache.h"

#include "catalog/catalog.h"

/* A smaller constant is cheaper to copy than an InitPlan is to run. */
#define LARGE_CONSTANT 2048

typedef struct Hoisting
{
	PlannerInfo *root;
	Oid filter_type;
	Oid for_workers; /* bloomfilter_for_workers(), if the query may need it */
	bool may_add_init_plan;
	bool changed;
} Hoisting;

/*
 * Fetches a filter that lies in a temporary table, if workers are about to start.  Any other is
 * returned as it is, or as NULL if the second argument says so.
 */
BF_FUNCTION(bloomfilter_for_workers);
Datum
bloomfilter_for_workers(PG_FUNCTION_ARGS)
{
	Datum value = PG_GETARG_DATUM(0);

	if (IsInParallelMode() && VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(value)))
	{
		varatt_external pointer;

		VARATT_EXTERNAL_GET_POINTER(pointer, DatumGetPointer(value));
		if (get_rel_persistence(pointer.va_toastrelid) == RELPERSISTENCE_TEMP)
			PG_RETURN_POINTER(PG_DETOAST_DATUM(value));
	}
	if (PG_GETARG_BOOL(1))
		PG_RETURN_NULL();
	PG_RETURN_DATUM(value);
}

bool
BfReadsRows(const Query *query)
{
	ListCell *cell;

	foreach (cell, query->rtable)
		if (lfirst_node(RangeTblEntry, cell)->rtekind != RTE_RESULT &&
			(query->commandType != CMD_INSERT ||
			 foreach_current_index(cell) + 1 != query->resultRelation))
			return true;
	return false;
}

/*
 * Is subquery_planner() preparing the expressions of a query that reads rows?  Constants are also
 * folded for indexes, for estimates and after the paths are made, when no InitPlan can be added.
 * And PL/pgSQL's exec_save_simple_expr() expects none in a query that reads nothing.
 */
static bool
IsPreparingQuery(const PlannerInfo *root)
{
	return root != NULL && root->parse != NULL && root->planner_cxt == CurrentMemoryContext &&
		   root->simple_rel_array == NULL &&
		   (root->parent_root != NULL || BfReadsRows(root->parse));
}

/*
 * pull_up_simple_subquery() folds the functions in a subquery's FROM under a PlannerInfo that
 * looks like the top level's, and then discards it with its InitPlans.  We cannot be there if the
 * query has no such function, if the call names a column and none of them is lateral, or once
 * subquery_planner() has set hasLateralRTEs, which it does afterwards.
 */
static bool
MayAddInitPlan(const PlannerInfo *root, bool names_column)
{
	ListCell *cell;

	if (root->parent_root != NULL || root->hasLateralRTEs)
		return true;
	foreach (cell, root->parse->rtable)
	{
		const RangeTblEntry *entry = lfirst(cell);

		if (entry->rtekind == RTE_FUNCTION && (entry->lateral || !names_column))
			return false;
	}
	return true;
}

/* A walker that looks for a constant of the type. */
static bool
HasConstant(Node *node, Oid *type)
{
	if (node == NULL)
		return false;
	if (IsA(node, Const))
		return ((Const *) node)->consttype == *type;
	return expression_tree_walker(node, HasConstant, type);
}

/* If an index has a filter in its definition, the query's must stay constants to match it. */
static bool
IndexHasConstant(const Query *query, Oid type)
{
	bool found = false;
	ListCell *cell;
	ListCell *index_cell;

	foreach (cell, query->rtable)
	{
		const RangeTblEntry *entry = lfirst(cell);
		Relation table;

		if (entry->rtekind != RTE_RELATION)
			continue;

		/* get_relation_info() is about to take the same locks. */
		table = relation_open(entry->relid, NoLock);
		foreach (index_cell, RelationGetIndexList(table))
		{
			Relation index = index_open(lfirst_oid(index_cell), entry->rellockmode);

			found |= HasConstant((Node *) RelationGetIndexPredicate(index), &type) ||
					 HasConstant((Node *) RelationGetIndexExpressions(index), &type);
			index_close(index, NoLock);
		}
		relation_close(table, NoLock);
	}
	return found;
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

/* The expression of an InitPlan that is just "SELECT expression", else NULL. */
static Node *
InitPlanExpression(PlannerInfo *root, const SubPlan *init_plan)
{
	Plan *plan = planner_subplan_get_plan(root, init_plan);

	if (init_plan->subLinkType != EXPR_SUBLINK || !IsA(plan, Result) || plan->lefttree != NULL ||
		((Result *) plan)->resconstantqual != NULL)
		return NULL;
	return FirstColumn(plan->targetlist);
}

/* The parameter in which an InitPlan leaves its result. */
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

/*
 * Adds an InitPlan to the top query level, as create_minmaxagg_plan() does, and returns its result.
 * Equal expressions get the same parameter, or GROUP BY would no longer match its uses.
 */
static Node *
AsInitPlan(PlannerInfo *root, Node *expression)
{
	PlannerInfo *subroot;
	Plan *plan;
	ListCell *cell;

	while (root->parent_root != NULL)
		root = root->parent_root;
	foreach (cell, root->init_plans)
		if (equal(InitPlanExpression(root, lfirst(cell)), expression))
			return ResultOf(lfirst(cell));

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

static Node *
CallForWorkers(const Hoisting *hoisting, Node *filter, bool else_null)
{
	return (Node *) makeFuncExpr(hoisting->for_workers, hoisting->filter_type,
								 list_make2(filter, makeBoolConst(else_null, false)), InvalidOid,
								 InvalidOid, COERCE_EXPLICIT_CALL);
}

/* Makes "(SELECT bloomfilter_for_workers(filter))", unless that would do nothing. */
static Node *
SubselectForWorkers(const Hoisting *hoisting, Node *filter, const SubLink *link)
{
	Node *column = FirstColumn(castNode(Query, link->subselect)->targetList);
	Query *query;
	SubLink *outer;

	/* An expression can be folded twice.  One that depends on the row is run in the leader. */
	if (IsA(column, Aggref) ||
		(IsA(column, FuncExpr) && ((FuncExpr *) column)->funcid == hoisting->for_workers) ||
		contain_vars_of_level(filter, 0) || contain_aggs_of_level(filter, 0))
		return filter;

	filter = copyObject(filter);
	IncrementVarSublevelsUp(filter, 1, 0);
	query = makeNode(Query);
	query->commandType = CMD_SELECT;
	query->canSetTag = true;
	query->hasSubLinks = true;
	query->jointree = makeFromExpr(NIL, NULL);
	query->targetList = OneColumn(CallForWorkers(hoisting, filter, false));
	outer = makeNode(SubLink);
	outer->subLinkType = EXPR_SUBLINK;
	outer->subselect = (Node *) query;
	outer->location = -1;
	return (Node *) outer;
}

/*
 * Makes "CASE WHEN fetched IS NULL THEN parameter ELSE fetched END".  An InitPlan copies its
 * result, so it must not simply hand a variable on.  postgres_fdw would not ship COALESCE.
 */
static Node *
ParameterForWorkers(const Hoisting *hoisting, Node *parameter)
{
	Node *fetched = AsInitPlan(hoisting->root, CallForWorkers(hoisting, parameter, true));
	NullTest *test = makeNode(NullTest);
	CaseWhen *when = makeNode(CaseWhen);
	CaseExpr *choice = makeNode(CaseExpr);

	test->arg = (Expr *) copyObject(fetched);
	test->nulltesttype = IS_NULL;
	when->expr = (Expr *) test;
	when->result = (Expr *) parameter;
	choice->casetype = hoisting->filter_type;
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

static bool
IsLargeConstant(const Node *node)
{
	const Const *constant = (const Const *) node;

	return IsA(node, Const) && !constant->constisnull &&
		   VARSIZE_ANY(DatumGetPointer(constant->constvalue)) >= LARGE_CONSTANT;
}

/* Returns what is to take the place of an expression of our type, which may be itself. */
static Node *
HoistFilter(const Hoisting *hoisting, Node *filter)
{
	Node *bare = IsA(filter, RelabelType) ? (Node *) ((RelabelType *) filter)->arg : filter;
	bool for_workers = OidIsValid(hoisting->for_workers);

	if (IsA(bare, SubLink) && for_workers)
		return SubselectForWorkers(hoisting, filter, (SubLink *) bare);
	if (!hoisting->may_add_init_plan)
		return filter;
	if (IsParameter(bare, PARAM_EXTERN) && for_workers)
		return ParameterForWorkers(hoisting, filter);
	if (IsLargeConstant(filter) && !IndexHasConstant(hoisting->root->parse, hoisting->filter_type))
		return AsInitPlan(hoisting->root, filter);
	return filter;
}

/* A mutator for a call's arguments.  It looks into what can hand a filter on unchanged. */
static Node *
HoistFilters(Node *node, Hoisting *hoisting)
{
	Node *moved;

	if (node == NULL)
		return NULL;
	if (IsA(node, List) || IsA(node, CaseWhen))
		return expression_tree_mutator(node, HoistFilters, hoisting);
	if (exprType(node) != hoisting->filter_type)
		return node;

	/*
	 * A CASE that ends in an InitPlan's result is the work of ParameterForWorkers().  And with
	 * grouping sets, an expression that no longer matched its group would not become NULL.
	 */
	if (hoisting->root->parse->groupingSets == NIL &&
		(IsA(node, CoalesceExpr) || IsA(node, FuncExpr) ||
		 (IsA(node, CaseExpr) && !IsParameter(((CaseExpr *) node)->defresult, PARAM_EXEC))))
		return expression_tree_mutator(node, HoistFilters, hoisting);
	moved = HoistFilter(hoisting, node);
	hoisting->changed |= moved != node;
	return moved;
}

Node *
BfHoistFilters(PlannerInfo *root, const FuncExpr *call)
{
	Hoisting hoisting = {.root = root, .filter_type = BfFilterTypeOf(call->funcid)};
	Oid types[] = {hoisting.filter_type, BOOLOID};
	Oid temporary_schema;
	Oid toast_schema;
	List *arguments;

	if (!OidIsValid(hoisting.filter_type) || !IsPreparingQuery(root))
		return NULL;
	hoisting.may_add_init_plan = MayAddInitPlan(root, contain_var_clause((Node *) call->args));

	/* A session's first temporary table changes its search path, so cached plans are made anew. */
	GetTempNamespaceState(&temporary_schema, &toast_schema);
	if (root->glob->parallelModeOK && OidIsValid(temporary_schema))
		hoisting.for_workers = BfSiblingFunction(call->funcid, "bloomfilter_for_workers", types,
												 lengthof(types), bloomfilter_for_workers);

	arguments = (List *) HoistFilters((Node *) call->args, &hoisting);
	if (!hoisting.changed)
		return NULL;
	return (Node *) makeFuncExpr(call->funcid, call->funcresulttype, arguments, call->funccollid,
								 call->inputcollid, COERCE_EXPLICIT_CALL);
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
				value = InitPlanExpression(level, lfirst(cell));
				return value && IsA(value, Const) ? (Const *) value : NULL;
			}
	return NULL;
}
