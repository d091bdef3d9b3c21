/*
 * selectivity.c
 *	  Estimates the share of rows that pass a filter.
 *
 * A column's commonest values are probed.  For its other rows we assume, as the
 * planner does for a join, that the filter's keys all occur in the column, and add
 * the false positives.  The histogram's bounds are a sample of those rows, and
 * overrule the assumption if they clearly disagree with it.
 */
#include "plan/plan.h"

#include <math.h>

#include "access/htup_details.h"
#include "catalog/pg_statistic.h"
#include "nodes/nodeFuncs.h"
#include "nodes/supportnodes.h"
#include "optimizer/pathnode.h"
#include "utils/lsyscache.h"
#include "utils/selfuncs.h"

#include "core/estimate.h"
#include "key/key.h"
#include "value/value.h"

/* A filter pays when most keys are absent, so expect few to pass.  It equals contjoinsel(). */
#define UNKNOWN_SELECTIVITY 0.001

/* A histogram with fewer bounds says too little. */
#define MIN_SAMPLE 10

/*
 * ANALYZE reads 300 rows for each bound.  If those are most of the table, the
 * bounds of a serial column are round numbers, and no sample.
 */
#define MIN_ROWS_PER_BOUND 400

typedef struct Estimate
{
	const BfFilter *filter;
	VariableStatData column;
	BfEncoder encoder;
	double keys;     /* of the filter, not yet accounted for */
	double distinct; /* likewise, values of the column ... */
	double rest;     /* ... and its share of rows */
} Estimate;

/* Only keys that need no parsing: a value of a row that the query never meets must not fail it. */
static bool
PrepareToProbe(Estimate *estimate, Oid key_type)
{
	const BfKeyType *target = &estimate->filter->key_type;
	BfSource source = BfSourceOf(key_type);

	if (source == BF_SOURCE_UNSUPPORTED || source == BF_SOURCE_ROW ||
		!BfSourceFits(source, target->key_class, false))
		return false;
	BfInitEncoder(&estimate->encoder, source, CurrentMemoryContext);
	return estimate->encoder.type.folding == target->folding;
}

/* For a value from the statistics, after PrepareToProbe(). */
static bool
Passes(Estimate *estimate, Datum key)
{
	const BfFilter *filter = estimate->filter;
	BfHash hash;

	return BfHashKey(&estimate->encoder, key, &filter->key_type, filter->kind->hash, &hash) ==
			   BF_KEY_OK &&
		   BfContains(filter, hash);
}

/* Returns the share of rows that pass with one of the commonest values, and sets those aside. */
static Selectivity
ProbeCommonValues(Estimate *estimate)
{
	Selectivity passing = 0;
	AttStatsSlot slot;

	if (!get_attstatsslot(&slot, estimate->column.statsTuple, STATISTIC_KIND_MCV, InvalidOid,
						  ATTSTATSSLOT_VALUES | ATTSTATSSLOT_NUMBERS))
		return 0;
	for (int i = 0; i < slot.nvalues; i++)
	{
		estimate->distinct--;
		estimate->rest -= slot.numbers[i];
		if (Passes(estimate, slot.values[i]))
		{
			estimate->keys--;
			passing += slot.numbers[i];
		}
	}
	free_attstatsslot(&slot);
	return passing;
}

/* The least and the greatest value are left out, as they were not drawn by chance. */
static double
CheckAgainstHistogram(Estimate *estimate, double share, double rate)
{
	AttStatsSlot slot;
	int sample;
	int hits = 0;

	if (!get_attstatsslot(&slot, estimate->column.statsTuple, STATISTIC_KIND_HISTOGRAM, InvalidOid,
						  ATTSTATSSLOT_VALUES))
		return share;
	sample = slot.nvalues - 2;
	if (sample >= MIN_SAMPLE && estimate->column.rel->tuples > (double) sample * MIN_ROWS_PER_BOUND)
	{
		for (int i = 1; i <= sample; i++)
			hits += Passes(estimate, slot.values[i]);
		if (fabs(hits - share * sample) > 1 + 2.5 * sqrt(sample * share * (1 - share)))
			share = Max(rate, (hits + 0.25) / (sample + 0.5));
	}
	free_attstatsslot(&slot);
	return share;
}

/* How many partitions the keys are spread over, if the relation is one. */
static double
Spread(PlannerInfo *root, const RelOptInfo *relation)
{
	double spread = 1;

	while (relation->reloptkind == RELOPT_OTHER_MEMBER_REL)
	{
		relation = find_base_rel(root, (int) root->append_rel_array[relation->relid]->parent_relid);
		spread *= Max(relation->nparts, 1);
	}
	return spread;
}

/* Is the call, known by its list of arguments, directly under a NOT? */
static bool
IsNegated(const RelOptInfo *relation, const List *arguments)
{
	ListCell *cell;

	foreach (cell, relation->baserestrictinfo)
	{
		Expr *clause = lfirst_node(RestrictInfo, cell)->clause;
		Expr *call = is_notclause(clause) ? get_notclausearg(clause) : NULL;

		if ((is_funcclause(call) && ((FuncExpr *) call)->args == arguments) ||
			(is_opclause(call) && ((OpExpr *) call)->args == arguments))
			return true;
	}
	return false;
}

/* For a key that is a column, or an expression, of one relation. */
static Selectivity
EstimateForColumn(PlannerInfo *root, Estimate *estimate, Oid function, List *arguments, Node *key)
{
	VariableStatData *column = &estimate->column;
	Form_pg_statistic statistics =
		column->statsTuple ? (Form_pg_statistic) GETSTRUCT(column->statsTuple) : NULL;
	double nulls = statistics ? statistics->stanullfrac : 0;
	double rate = BfEstimateRate(estimate->filter);
	Selectivity passing = 0;
	bool is_guess;
	bool may_probe;
	double share;

	/* The estimate would tell the filter's author which values the column holds. */
	may_probe = statistics && statistic_proc_security_check(column, function) &&
				PrepareToProbe(estimate, exprType(key));

	estimate->rest = 1 - nulls;
	estimate->distinct = get_variable_numdistinct(column, &is_guess);
	if (is_guess)
		estimate->distinct = Max(estimate->distinct, column->rel->tuples);

	/* A value that is rare in one partition is probably not in the others. */
	if (statistics == NULL || statistics->stadistinct < 0)
		estimate->keys /= Spread(root, column->rel);

	if (may_probe)
		passing = ProbeCommonValues(estimate);
	share = Min(1, Max(estimate->keys, 0) / Max(estimate->distinct, 1));
	share += (1 - share) * rate;
	if (may_probe)
		share = CheckAgainstHistogram(estimate, share, rate);
	passing += share * Max(estimate->rest, 0);

	/* The planner takes NOT to pass all other rows, but a NULL passes neither. */
	return IsNegated(column->rel, arguments) ? passing + nulls : passing;
}

/* For a call of any function with these arguments; "relid" is as for examine_variable(). */
static Selectivity
EstimateCall(PlannerInfo *root, Oid function, List *arguments, int relid)
{
	int at = BfFilterArgument(function);
	const Const *value = at < 0 ? NULL : BfValueAtPlanning(root, list_nth(arguments, at));
	Selectivity selectivity = UNKNOWN_SELECTIVITY;
	Estimate estimate = {.keys = 0};
	BfFilter buffer;
	Node *key;

	if (value == NULL || value->constisnull)
		return UNKNOWN_SELECTIVITY;
	estimate.filter = BfFromDatum(value->constvalue, &buffer);
	for (int i = 0; i < estimate.filter->layer_count; i++)
		estimate.keys += BfEstimateKeys(estimate.filter->kind, &estimate.filter->layers[i]);

	key = list_nth(arguments, 1 - at);
	examine_variable(root, key, relid, &estimate.column);
	if (estimate.column.rel != NULL)
		selectivity = EstimateForColumn(root, &estimate, function, arguments, key);
	ReleaseVariableStats(estimate.column);
	CLAMP_PROBABILITY(selectivity);
	return selectivity;
}

/*
 * The support function of bf_index_contains(), and of every function that takes a filter and
 * another argument.
 */
BF_FUNCTION(bloomfilter_contains_support);
Datum
bloomfilter_contains_support(PG_FUNCTION_ARGS)
{
	Node *node = (Node *) PG_GETARG_POINTER(0);

	if (IsA(node, SupportRequestSimplify))
	{
		const SupportRequestSimplify *request = (SupportRequestSimplify *) node;

		PG_RETURN_POINTER(BfHoistFilters(request->root, request->fcall));
	}
	if (IsA(node, SupportRequestSelectivity))
	{
		SupportRequestSelectivity *request = (SupportRequestSelectivity *) node;

		request->selectivity = request->is_join ? UNKNOWN_SELECTIVITY
												: EstimateCall(request->root, request->funcid,
															   request->args, request->varRelid);
		PG_RETURN_POINTER(request);
	}
	PG_RETURN_POINTER(NULL);
}

/* The restriction estimator of @> and <@. */
BF_FUNCTION(bloomfilter_contains_sel);
Datum
bloomfilter_contains_sel(PG_FUNCTION_ARGS)
{
	PG_RETURN_FLOAT8(EstimateCall((PlannerInfo *) PG_GETARG_POINTER(0),
								  get_opcode(PG_GETARG_OID(1)), (List *) PG_GETARG_POINTER(2),
								  PG_GETARG_INT32(3)));
}
