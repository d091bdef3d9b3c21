/*
 * cost.c
 *	  What a scan costs the planner.
 *
 * The planner takes a bitmap to name rows: it turns the selectivity into heap pages,
 * and charges for the selected rows alone.  Ours names pages.  So we report the
 * selectivity that gives the right number of pages, and charge here for their other rows.
 */
#include "map/am.h"

#include <math.h>

#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"
#include "utils/spccache.h"

#include "map/keys.h"

/* In calls of an operator, which is how a B-tree counts its 50 for each page. */
#define OPERATORS_PER_INDEX_PAGE 100
#define OFFSETS_PER_OPERATOR 500

/* What one clause asks of the index. */
typedef struct Demand
{
	double keys;
	double terms;
	bool matches_all;
} Demand;

static Demand
DemandOf(PlannerInfo *root, IndexOptInfo *info, Relation index, int number, Expr *clause)
{
	bool is_list = IsA(clause, ScalarArrayOpExpr);
	Oid operator_id = is_list ? ((ScalarArrayOpExpr *) clause)->opno : ((OpExpr *) clause)->opno;
	List *arguments = is_list ? ((ScalarArrayOpExpr *) clause)->args : ((OpExpr *) clause)->args;
	Node *operand = estimate_expression_value(root, lsecond(arguments));
	double count = is_list ? EstimateArrayLength(root, operand) : 1;
	ScanKeyData key = {.sk_flags = is_list ? SK_SEARCHARRAY : 0};
	BfMapCondition condition;
	BfMapColumn column;

	if (index == NULL || BfMapKindOf(info->opcintype[number]) == BF_MAP_SCALAR ||
		!IsA(operand, Const) || ((Const *) operand)->constisnull ||
		!BfMapInitColumn(&column, index, number))
		return (Demand){.keys = count, .terms = count};

	key.sk_strategy = get_op_opfamily_strategy(operator_id, info->opfamily[number]);
	key.sk_argument = ((Const *) operand)->constvalue;
	condition = BfMapConditionOf(&column, &key);
	return (Demand){(double) condition.list.count, (double) condition.terms, condition.matches_all};
}

/* The share of the table's pages that have one of this share of its rows. */
static double
ShareOfPages(const RelOptInfo *table, Selectivity rows)
{
	return 1 - pow(1 - rows, fmax(table->tuples / Max(table->pages, 1), 1));
}

/* The heap pages that the scan gives.  Clauses can meet on a page in different rows. */
static double
EstimateHeapPages(PlannerInfo *root, IndexPath *path, Relation index, double fpr, double *keys)
{
	IndexOptInfo *info = path->indexinfo;
	Selectivity indexed =
		clauselist_selectivity(root, info->indpred, (int) info->rel->relid, JOIN_INNER, NULL);
	double share = 1;
	ListCell *outer;
	ListCell *inner;

	*keys = 0;
	foreach (outer, path->indexclauses)
	{
		IndexClause *clause = lfirst_node(IndexClause, outer);

		foreach (inner, clause->indexquals)
		{
			RestrictInfo *qual = lfirst_node(RestrictInfo, inner);
			Demand demand = DemandOf(root, info, index, clause->indexcol, qual->clause);
			Selectivity rows =
				clause_selectivity(root, (Node *) qual, (int) info->rel->relid, JOIN_INNER, NULL);

			if (demand.matches_all)
				continue;
			*keys += demand.keys;
			share *= fmin(ShareOfPages(info->rel, rows * indexed) + demand.terms * fpr, 1);
		}
	}
	return share * info->rel->pages;
}

/* The inverse of the formula in compute_bitmap_pages(). */
static Selectivity
SelectivityForPages(const RelOptInfo *table, double pages)
{
	double all = Max(table->pages, 1);

	return fmin(2 * all * pages / (2 * all - pages) / fmax(table->tuples, 1), 1);
}

static Cost
CostOfIndexPages(PlannerInfo *root, IndexOptInfo *info, double visits, double loop_count)
{
	double random_cost;

	get_tablespace_page_costs(info->reltablespace, &random_cost, NULL);
	return visits * OPERATORS_PER_INDEX_PAGE * cpu_operator_cost +
		   index_pages_fetched(visits * loop_count, info->pages, info->pages, root) * random_cost /
			   loop_count;
}

void
BfMapCostEstimate(PlannerInfo *root, IndexPath *path, double loop_count, Cost *startup_cost,
				  Cost *total_cost, Selectivity *selectivity, double *correlation, double *pages)
{
	IndexOptInfo *info = path->indexinfo;
	RelOptInfo *table = info->rel;
	Relation index = info->hypothetical ? NULL : index_open(info->indexoid, NoLock);
	BfMapDirectory *directory = index ? BfMapReadDirectory(index, ERROR) : NULL;
	List *quals = get_quals_from_indexclauses(path->indexclauses);
	List *rechecked = add_predicate_to_index_quals(info, quals);
	double segments = ceil((double) Max(table->pages, 1) / BF_MAP_SEGMENT);
	double keys;
	double heap_pages = EstimateHeapPages(root, path, index,
										  directory ? directory->fpr : BF_MAP_DEFAULT_FPR, &keys);
	double visits = keys * fmax(directory ? directory->layer_count : 0, segments);
	double rows_read;
	QualCost recheck;

	if (index)
		index_close(index, NoLock);

	*selectivity = clauselist_selectivity(root, rechecked, (int) table->relid, JOIN_INNER, NULL);
	heap_pages = fmax(heap_pages, ShareOfPages(table, *selectivity) * table->pages);
	*selectivity = fmax(*selectivity, SelectivityForPages(table, heap_pages));
	rows_read = table->tuples * fmax(heap_pages, 1) / Max(table->pages, 1);

	/* A crowded key has an index page for each of its windows. */
	if (keys > 0 && heap_pages > keys * segments * BF_MAP_CROWD)
		visits += fmin(heap_pages, keys * table->pages / BfMapWindow(BF_MAP_LAST_LEVEL));

	cost_qual_eval(&recheck, rechecked, root);
	*startup_cost = index_other_operands_eval_cost(root, quals);
	*total_cost =
		*startup_cost + CostOfIndexPages(root, info, visits, loop_count) +
		(keys * table->pages / OFFSETS_PER_OPERATOR + heap_pages) * cpu_operator_cost +
		fmax(rows_read - *selectivity * table->tuples, 0) * (cpu_tuple_cost + recheck.per_tuple);
	*correlation = 0;
	*pages = visits;
}
