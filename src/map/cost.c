/*
 * cost.c
 *	  What a scan costs the planner.
 *
 * Our scan reads the heap pages itself and tests all their rows, so that is charged here.  The
 * executor then fetches each matching row from a page that has just been read.  We tell
 * cost_index() so by a correlation of 1, and deduct the little that it then charges for those
 * pages.  A bitmap heap scan does read them a second time, and is charged for it.
 */
#include "map/map.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "nodes/nodeFuncs.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "optimizer/plancat.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"
#include "utils/spccache.h"

#include "map/query.h"

/* In calls of an operator, which is how a B-tree counts its 50 for each page. */
#define OPERATORS_PER_INDEX_PAGE 100
#define OFFSETS_PER_OPERATOR 500

/* For a pattern that the planner cannot see: the pieces of an id of some twenty bytes. */
#define KEYS_OF_UNKNOWN_PATTERN 6

/* One path's estimate as it is put together. */
typedef struct Estimate
{
	PlannerInfo *root;
	IndexOptInfo *info;
	RelOptInfo *table;
	Relation index; /* this and the directory are NULL if the index is hypothetical */
	const BfDirectory *directory;
	Selectivity indexed; /* the share of the rows that meet the predicate */

	double keys;      /* that each layer is asked for */
	double share;     /* of the table's pages that the scan reads */
	Cost cost_of_row; /* on those pages */
} Estimate;

/* What one clause asks of the index. */
typedef struct Demand
{
	double keys;
	double terms;
	bool matches_all;
} Demand;

/* The column and the operand of an operator or of "operator ANY"; NIL for a test for NULL. */
static List *
ArgumentsOf(Expr *clause)
{
	if (IsA(clause, NullTest))
		return NIL;
	return IsA(clause, OpExpr) ? ((OpExpr *) clause)->args : ((ScalarArrayOpExpr *) clause)->args;
}

static Oid
OperatorOf(Expr *clause)
{
	return IsA(clause, OpExpr) ? ((OpExpr *) clause)->opno : ((ScalarArrayOpExpr *) clause)->opno;
}

/* Asks condition.c where the answer depends on the operand or on the index, and else guesses. */
static Demand
DemandOf(const Estimate *estimate, int number, Expr *clause)
{
	const IndexOptInfo *info = estimate->info;
	BfMapColumnKind kind = BfMapKindOf(info->opfamily[number], info->opcintype[number]);
	Demand guess = {.keys = 1, .terms = 1};
	ScanKeyData key = {0};
	BfMapCondition condition;
	BfMapColumn column;
	Node *operand;

	/* The scan will report a column that cannot be opened. */
	bool is_open = estimate->index != NULL &&
				   BfMapOpenColumn(&column, estimate->index, number, estimate->directory, DEBUG1);

	if (IsA(clause, NullTest))
	{
		guess.matches_all =
			((NullTest *) clause)->nulltesttype == IS_NOT_NULL || (is_open && !column.files_nulls);
		return guess;
	}

	operand = estimate_expression_value(estimate->root, lsecond(ArgumentsOf(clause)));
	if (IsA(clause, ScalarArrayOpExpr))
	{
		guess.keys = guess.terms = EstimateArrayLength(estimate->root, operand);
		key.sk_flags = SK_SEARCHARRAY;
	}
	if (kind == BF_MAP_TEXT)
		guess.keys *= KEYS_OF_UNKNOWN_PATTERN;
	guess.matches_all = is_open && column.unreliable;
	if (!is_open || kind == BF_MAP_SCALAR || !IsA(operand, Const) ||
		((Const *) operand)->constisnull)
		return guess;

	key.sk_strategy = get_op_opfamily_strategy(OperatorOf(clause), info->opfamily[number]);
	key.sk_argument = ((Const *) operand)->constvalue;
	condition = BfMapConditionOf(&column, &key);
	return (Demand){(double) condition.list.count, (double) condition.terms, condition.matches_all};
}

static double
RowsPerPage(const RelOptInfo *table)
{
	return fmax(table->tuples / Max(table->pages, 1), 1);
}

/* The share of the table's pages that have one of this share of its rows, if those lie at random.
 */
static double
ShareOfPages(const RelOptInfo *table, Selectivity rows)
{
	return 1 - pow(1 - fmin(rows, 1), RowsPerPage(table));
}

/* The entries that a scalar column would have on each heap page if its rows lay at random. */
static double
EntriesIfScattered(const Estimate *estimate, Node *column)
{
	VariableStatData statistics;
	AttStatsSlot common;
	double entries = 0;
	double rest;
	double distinct;
	bool is_default;

	examine_variable(estimate->root, column, (int) estimate->table->relid, &statistics);
	if (HeapTupleIsValid(statistics.statsTuple))
	{
		distinct = get_variable_numdistinct(&statistics, &is_default);
		rest = 1 - ((Form_pg_statistic) GETSTRUCT(statistics.statsTuple))->stanullfrac;
		if (get_attstatsslot(&common, statistics.statsTuple, STATISTIC_KIND_MCV, InvalidOid,
							 ATTSTATSSLOT_NUMBERS))
		{
			for (int i = 0; i < common.nnumbers; i++, distinct--)
			{
				entries += ShareOfPages(estimate->table, common.numbers[i]);
				rest -= common.numbers[i];
			}
			free_attstatsslot(&common);
		}
		if (rest > 0 && distinct >= 1)
			entries += distinct * ShareOfPages(estimate->table, rest / distinct);
	}
	ReleaseVariableStats(statistics);
	return entries;
}

/* At most how many entries the whole index has for each heap page. */
static double
MostEntriesPerPage(const Estimate *estimate)
{
	const BfDirectory *directory = estimate->directory;
	double room = 0;

	if (BfMapSettingsOf(directory)->entries_per_row > 0)
		return BfMapSettingsOf(directory)->entries_per_row * RowsPerPage(estimate->table);
	for (uint32 i = 0; i < directory->layer_count; i++)
		room += directory->layers[i].run.pages * BfMapPageCapacity(&directory->layers[i]);
	return room / Max(estimate->table->pages, 1) / fmax(estimate->indexed, 1e-9);
}

/*
 * The share of the table's pages that have the rows of a clause.  The rows of one key often lie
 * together, as the spans of a trace do.  The server's statistics cannot show that, but the index
 * does, by having fewer entries than scattered rows would give it.
 */
static double
ShareOfClause(const Estimate *estimate, int number, RestrictInfo *qual, double terms)
{
	const IndexOptInfo *info = estimate->info;
	RelOptInfo *table = estimate->table;
	Selectivity rows = estimate->indexed * clause_selectivity(estimate->root, (Node *) qual,
															  (int) table->relid, JOIN_INNER, NULL);
	Selectivity one_each = terms / fmax(table->tuples, 1);
	double scattered;
	double together;

	if (rows < 2 * one_each || estimate->directory == NULL || IsA(qual->clause, NullTest) ||
		BfMapKindOf(info->opfamily[number], info->opcintype[number]) != BF_MAP_SCALAR)
		return ShareOfPages(table, rows);

	scattered = EntriesIfScattered(estimate, linitial(ArgumentsOf(qual->clause)));
	together = scattered > 0 ? fmin(MostEntriesPerPage(estimate) / scattered, 1) : 1;
	return fmax(ShareOfPages(table, fmax(rows * together, one_each)), rows);
}

/* What rows.c spends on a row for this clause.  The operand is not evaluated again. */
static Cost
CostOfTest(const Estimate *estimate, Expr *clause, Demand demand)
{
	QualCost cost = {0};
	QualCost call = {0};

	if (IsA(clause, NullTest))
	{
		cost_qual_eval_node(&cost, (Node *) clause, estimate->root);
		return cost.per_tuple;
	}
	cost_qual_eval_node(&cost, linitial(ArgumentsOf(clause)), estimate->root);
	add_function_cost(estimate->root, get_opcode(OperatorOf(clause)), NULL, &call);

	/* Without keys, a list must be searched as the server would. */
	if (demand.matches_all && IsA(clause, ScalarArrayOpExpr))
		call.per_tuple *=
			fmax(EstimateArrayLength(estimate->root, lsecond(ArgumentsOf(clause))) / 2.0, 1);
	return cost.per_tuple + call.per_tuple;
}

/* Clauses can be met by different rows of a page, so it is their shares of pages that multiply. */
static void
AddClause(Estimate *estimate, int number, RestrictInfo *qual)
{
	const double fpr =
		estimate->directory ? BfMapSettingsOf(estimate->directory)->fpr : BF_MAP_DEFAULT_FPR;
	Demand demand = DemandOf(estimate, number, qual->clause);

	estimate->cost_of_row += CostOfTest(estimate, qual->clause, demand);
	if (demand.matches_all)
		return;
	estimate->keys += demand.keys;
	estimate->share *=
		fmin(ShareOfClause(estimate, number, qual, demand.terms) + demand.terms * fpr, 1);
}

/* For one of "loops" scans, which find in the cache what the earlier ones have read. */
static Cost
CostOfRandomPages(const Estimate *estimate, double pages, double loops, BlockNumber among,
				  Oid tablespace)
{
	double random_cost;

	get_tablespace_page_costs(tablespace, &random_cost, NULL);
	return index_pages_fetched(pages * loops, among, estimate->info->pages, estimate->root) *
		   random_cost / loops;
}

/* Pages are read in order, so the more there are the less each costs, as in a bitmap heap scan. */
static Cost
CostOfHeapPages(const Estimate *estimate, double pages, double loops)
{
	const RelOptInfo *table = estimate->table;
	double random_cost;
	double sequential_cost;
	Cost in_order;

	get_tablespace_page_costs(table->reltablespace, &random_cost, &sequential_cost);
	if (pages >= 2)
		random_cost -= (random_cost - sequential_cost) * sqrt(pages / Max(table->pages, 2));
	in_order = pages * random_cost;
	if (loops <= 1)
		return in_order;
	return fmin(in_order,
				CostOfRandomPages(estimate, pages, loops, table->pages, table->reltablespace));
}

/* What cost_index() adds for heap pages at a correlation of 1. */
static Cost
CostOfFetches(const Estimate *estimate, Selectivity rows, double loops)
{
	const RelOptInfo *table = estimate->table;
	double pages = ceil(rows * table->pages);
	double random_cost;
	double sequential_cost;

	if (loops > 1)
		return CostOfRandomPages(estimate, pages, loops, table->pages, table->reltablespace);
	get_tablespace_page_costs(table->reltablespace, &random_cost, &sequential_cost);
	return pages > 0 ? random_cost + (pages - 1) * sequential_cost : 0;
}

static Cost
CostOfIndexPages(const Estimate *estimate, double visits, double loops)
{
	const IndexOptInfo *info = estimate->info;

	return visits * OPERATORS_PER_INDEX_PAGE * cpu_operator_cost +
		   CostOfRandomPages(estimate, visits, loops, info->pages, info->reltablespace);
}

/*
 * A crowded key has an index page for each of its windows.  These are priced as cached, at no more
 * than a page of a sequential scan: hashing keeps all pages of so small an index in use.  At the
 * price of random reads, those of a phrase would outweigh a scan that takes five times as long.
 */
static Cost
CostOfWindows(const Estimate *estimate, double windows, double loops)
{
	double sequential_cost;

	if (windows == 0)
		return 0;
	get_tablespace_page_costs(estimate->info->reltablespace, NULL, &sequential_cost);
	return fmin(CostOfIndexPages(estimate, windows, loops),
				windows * (sequential_cost + OPERATORS_PER_INDEX_PAGE * cpu_operator_cost));
}

static Estimate
EstimateClauses(PlannerInfo *root, const IndexPath *path, Relation index)
{
	IndexOptInfo *info = path->indexinfo;
	Estimate estimate = {
		.root = root, .info = info, .table = info->rel, .index = index, .share = 1};
	ListCell *outer;
	ListCell *inner;

	estimate.directory = index ? BfCopyDirectory(index, &bf_map_kind, ERROR) : NULL;
	estimate.indexed =
		clauselist_selectivity(root, info->indpred, (int) info->rel->relid, JOIN_INNER, NULL);
	estimate.cost_of_row = cpu_tuple_cost;

	foreach (outer, path->indexclauses)
	{
		IndexClause *clause = lfirst_node(IndexClause, outer);

		foreach (inner, clause->indexquals)
			AddClause(&estimate, clause->indexcol, lfirst_node(RestrictInfo, inner));
	}
	return estimate;
}

void
BfMapCostEstimate(PlannerInfo *root, IndexPath *path, double loop_count, Cost *startup_cost,
				  Cost *total_cost, Selectivity *selectivity, double *correlation, double *pages)
{
	IndexOptInfo *info = path->indexinfo;
	const RelOptInfo *table = info->rel;
	Relation index = info->hypothetical ? NULL : index_open(info->indexoid, NoLock);
	Estimate estimate = EstimateClauses(root, path, index);
	List *quals = get_quals_from_indexclauses(path->indexclauses);
	double segments = ceil((double) Max(table->pages, 1) / BF_MAP_SEGMENT);
	double visits = estimate.keys * fmax(index ? estimate.directory->layer_count : 0, segments);
	double heap_pages = fmax(estimate.share * table->pages, 1);
	Cost offsets = estimate.keys * table->pages / OFFSETS_PER_OPERATOR * cpu_operator_cost;
	Cost operands = index_other_operands_eval_cost(root, quals);
	double windows = 0;
	Cost heap;

	if (index)
		index_close(index, NoLock);
	*selectivity = clauselist_selectivity(root, add_predicate_to_index_quals(info, quals),
										  (int) table->relid, JOIN_INNER, NULL);
	*correlation = 1;

	/* The first row needs the first segment searched. */
	*startup_cost =
		operands + (CostOfIndexPages(&estimate, visits, loop_count) + offsets) / segments;

	if (heap_pages > estimate.keys * segments * BF_MAP_CROWD)
		windows = fmin(heap_pages, estimate.keys * table->pages / BfMapWindow(BF_MAP_LAST_LEVEL));
	*pages = visits + windows;

	heap = CostOfHeapPages(&estimate, heap_pages, loop_count);
	if (path->path.pathtype != T_IndexOnlyScan)
		heap = fmax(heap - CostOfFetches(&estimate, *selectivity, loop_count), 0);
	*total_cost = operands + CostOfIndexPages(&estimate, visits, loop_count) + offsets + heap +
				  CostOfWindows(&estimate, windows, loop_count) +
				  heap_pages * RowsPerPage(table) * estimate.cost_of_row;
}
