/*
 * aggregate.c
 *	  The support functions of bf_agg() and bf_union_agg().
 */
#include "compat.h"

#include "miscadmin.h"
#include "optimizer/clauses.h"
#include "optimizer/optimizer.h"

#include "aggregate/builder.h"
#include "key/key.h"
#include "value/value.h"

enum TransitionArgument
{
	ARG_STATE,
	ARG_KEY,
	ARG_CAPACITY,
	ARG_FPR,
	ARG_KIND
};

#define STATE_ARGUMENT(n) (PG_ARGISNULL(n) ? NULL : (void *) PG_GETARG_POINTER(n))

/* The fn_extra of the transition function, and without an encoder that of the combine function. */
typedef struct CallSite
{
	bool fixed_parameters; /* the arguments after the key are the same for every row */
	BfEncoder encoder;
	BfSpill spill;
} CallSite;

/* Where the state of the current group belongs. */
static MemoryContext
AggregateContext(FunctionCallInfo fcinfo)
{
	MemoryContext context;

	if (!AggCheckCallContext(fcinfo, &context))
		elog(ERROR, "aggregate function called in non-aggregate context");
	return context;
}

/* A state that is NULL in C is NULL in SQL. */
static Datum
ReturnState(FunctionCallInfo fcinfo, void *state)
{
	fcinfo->isnull = state == NULL;
	PG_RETURN_POINTER(state);
}

/* An aggregate's result; NULL stands for no rows. */
static Datum
Finish(FunctionCallInfo fcinfo, const BfFilter *filter)
{
	BfFilter shapeless;

	if (filter == NULL)
	{
		BfInitFilter(&shapeless, &bf_shapeless, 0, 0);
		return BfToDatum(&shapeless);
	}
	BfWarnOnceIfOverfull(filter, fcinfo->flinfo->fn_mcxt);
	return BfToDatum(filter);
}

static pg_attribute_cold void
ReportBadParameters(bool is_null)
{
	if (is_null)
		ereport(ERROR, errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				errmsg("fpr and kind of bf_agg must not be NULL"),
				errhint("Leave them out to get 0.01 and blocked."));
	ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("capacity, fpr and kind of bf_agg must not vary within a group"),
			errhint("Pass constants, or columns that the query groups by."));
}

/* BfParseKind(), but quick if the name is just that of the kind that the last row had. */
static inline const BfKind *
ReadKind(Datum argument, const BfKind *likely_kind)
{
	const text *name = DatumGetTextPP(argument);
	size_t length = VARSIZE_ANY_EXHDR(name);

	if (strncmp(likely_kind->name, VARDATA_ANY(name), length) == 0 &&
		likely_kind->name[length] == '\0')
		return likely_kind;
	return BfParseKind(name);
}

/* The arguments after the key, with defaults for those that this variant of bf_agg() lacks. */
static pg_attribute_always_inline BfBuildParameters
ReadParameters(FunctionCallInfo fcinfo, const BfKind *likely_kind)
{
	BfBuildParameters parameters = {.kind = &bf_blocked, .fpr = BF_DEFAULT_FPR};

	if (PG_NARGS() > ARG_CAPACITY && !PG_ARGISNULL(ARG_CAPACITY))
	{
		parameters.has_capacity = true;
		parameters.capacity = PG_GETARG_INT64(ARG_CAPACITY);
	}
	if (PG_NARGS() > ARG_FPR)
	{
		if (PG_ARGISNULL(ARG_FPR) || (PG_NARGS() > ARG_KIND && PG_ARGISNULL(ARG_KIND)))
			ReportBadParameters(true);
		parameters.fpr = PG_GETARG_FLOAT8(ARG_FPR);
		if (PG_NARGS() > ARG_KIND)
			parameters.kind = ReadKind(PG_GETARG_DATUM(ARG_KIND), likely_kind);
	}
	return parameters;
}

static inline void
CheckSameParameters(const BfBuildParameters *a, const BfBuildParameters *b)
{
	if (unlikely(a->kind != b->kind || a->has_capacity != b->has_capacity ||
				 a->capacity != b->capacity || a->fpr != b->fpr))
		ReportBadParameters(false);
}

/* The caller is an AggState or a WindowAggState, once AggCheckCallContext() has said so. */
static CallSite *
NewCallSite(FunctionCallInfo fcinfo)
{
	CallSite *site = MemoryContextAllocZero(fcinfo->flinfo->fn_mcxt, sizeof(CallSite));

	AggregateContext(fcinfo);
	site->spill.estate = ((PlanState *) fcinfo->context)->state;
	return site;
}

/* False may also mean that it is not known, as in a window. */
static bool
HasFixedParameters(FunctionCallInfo fcinfo)
{
	const Aggref *aggregate = AggGetAggref(fcinfo);
	Node *parameters = aggregate ? (Node *) list_copy_tail(aggregate->args, 1) : NULL;

	return aggregate && !contain_var_clause(parameters) && !contain_subplans(parameters) &&
		   !contain_volatile_functions(parameters);
}

/* Returns the builder for a group's first row. */
static pg_noinline BfBuilder *
StartGroup(FunctionCallInfo fcinfo)
{
	CallSite *site = fcinfo->flinfo->fn_extra;
	BfBuildParameters parameters;

	if (site == NULL)
	{
		site = NewCallSite(fcinfo);
		site->fixed_parameters = HasFixedParameters(fcinfo);
		fcinfo->fncollation = BfAggregateKeyCollation(fcinfo);
		BfInitArgumentEncoder(&site->encoder, fcinfo, ARG_KEY, false);
		fcinfo->flinfo->fn_extra = site;
	}
	parameters = ReadParameters(fcinfo, &bf_blocked);
	return BfNewBuilder(&parameters, &site->spill, AggregateContext(fcinfo));
}

/* Adds a key that is not NULL. */
static pg_noinline Datum
AddKey(BfBuilder *builder, BfEncoder *encoder, Datum key)
{
	const BfKind *kind = builder->parameters.kind;
	BfHash hash;

	if (unlikely(builder->key_type.key_class == BF_CLASS_NONE))
		hash = BfHashFirstKey(encoder, key, kind, &builder->key_type);
	else
		BfRequireKey(BfHashKey(encoder, key, &builder->key_type, kind->hash, &hash));
	BfBuilderAdd(builder, hash);
	PG_RETURN_POINTER(builder);
}

static pg_noinline Datum
HashIntegers(BfBuilder *builder)
{
	BfBuilderHashIntegers(builder);
	PG_RETURN_POINTER(builder);
}

/* Every call in here is a tail call, so that an integer needs no frame on the stack. */
static pg_attribute_always_inline Datum
AddRow(FunctionCallInfo fcinfo, BfBuilder *builder)
{
	BfEncoder *encoder = &((CallSite *) fcinfo->flinfo->fn_extra)->encoder;

	if (PG_ARGISNULL(ARG_KEY))
		PG_RETURN_POINTER(builder);
	if (builder->integers == NULL ||
		(encoder->source != BF_SOURCE_INT8 && encoder->source != BF_SOURCE_INT4))
		return AddKey(builder, encoder, PG_GETARG_DATUM(ARG_KEY));

	builder->integers[builder->integer_count++] =
		encoder->source == BF_SOURCE_INT8 ? PG_GETARG_INT64(ARG_KEY) : PG_GETARG_INT32(ARG_KEY);
	if (unlikely(builder->integer_count == BF_BATCH))
		return HashIntegers(builder);
	PG_RETURN_POINTER(builder);
}

/* For a group's first row, and for every row if the parameters could vary. */
static pg_noinline Datum
CheckAndAddRow(FunctionCallInfo fcinfo)
{
	BfBuilder *builder =
		PG_ARGISNULL(ARG_STATE) ? StartGroup(fcinfo) : (BfBuilder *) PG_GETARG_POINTER(ARG_STATE);
	BfBuildParameters parameters = ReadParameters(fcinfo, builder->parameters.kind);

	CheckSameParameters(&parameters, &builder->parameters);
	return AddRow(fcinfo, builder);
}

BF_FUNCTION(bloomfilter_agg_transition);
Datum
bloomfilter_agg_transition(PG_FUNCTION_ARGS)
{
	const CallSite *site = fcinfo->flinfo->fn_extra;

	if (PG_ARGISNULL(ARG_STATE) || !site->fixed_parameters)
		return CheckAndAddRow(fcinfo);
	return AddRow(fcinfo, (BfBuilder *) PG_GETARG_POINTER(ARG_STATE));
}

/* The second argument is a BfPartial, as it always comes from the deserial function. */
BF_FUNCTION(bloomfilter_agg_combine);
Datum
bloomfilter_agg_combine(PG_FUNCTION_ARGS)
{
	BfBuilder *builder = STATE_ARGUMENT(0);
	const BfPartial *other = STATE_ARGUMENT(1);

	if (other == NULL)
		return ReturnState(fcinfo, builder);
	if (fcinfo->flinfo->fn_extra == NULL)
		fcinfo->flinfo->fn_extra = NewCallSite(fcinfo);
	if (builder == NULL)
		builder = BfNewBuilder(&other->parameters, &((CallSite *) fcinfo->flinfo->fn_extra)->spill,
							   AggregateContext(fcinfo));
	CheckSameParameters(&builder->parameters, &other->parameters);

	if (builder->key_type.key_class == BF_CLASS_NONE)
		builder->key_type = other->key_type;
	else if (other->key_type.key_class != BF_CLASS_NONE &&
			 !BfSameKeyType(&builder->key_type, &other->key_type))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("bf_agg got keys of class %s and of class %s",
					   BfKeyTypeName(&builder->key_type), BfKeyTypeName(&other->key_type)),
				errhint("Cast all keys to one type."));
	BfMergePartial(builder, other);
	PG_RETURN_POINTER(builder);
}

BF_FUNCTION(bloomfilter_agg_serialize);
Datum
bloomfilter_agg_serialize(PG_FUNCTION_ARGS)
{
	/* Another extension may call this from an aggregate of its own, to ship the state elsewhere. */
	bool in_split_plan = AggCheckCallContext(fcinfo, NULL) == AGG_CONTEXT_AGGREGATE &&
						 DO_AGGSPLIT_SERIALIZE(((AggState *) fcinfo->context)->aggsplit);

	PG_RETURN_BYTEA_P(BfWritePartial((BfBuilder *) PG_GETARG_POINTER(0), in_split_plan));
}

/* The result points into the bytes, which last until the combine function has run. */
BF_FUNCTION(bloomfilter_agg_deserialize);
Datum
bloomfilter_agg_deserialize(PG_FUNCTION_ARGS)
{
	AggregateContext(fcinfo);
	PG_RETURN_POINTER(BfReadPartial(PG_GETARG_BYTEA_PP(0)));
}

/* Leaves the state usable, as a window function needs. */
BF_FUNCTION(bloomfilter_agg_final);
Datum
bloomfilter_agg_final(PG_FUNCTION_ARGS)
{
	BfBuilder *builder = STATE_ARGUMENT(0);
	BfFilter buffer;

	return Finish(fcinfo, builder ? BfBuilderResult(builder, &buffer) : NULL);
}

/*
 * The state of bf_union_agg() is a filter.  It is replaced at most twice: when
 * it first gets a shape, and when it first gets keys.
 */
static BfFilter *
UniteIntoState(FunctionCallInfo fcinfo, BfFilter *state, const BfFilter *other)
{
	const BfFilter *unchanged = state ? BfTrivialUnion(state, other) : other;

	if (unchanged == NULL)
	{
		BfCheckCombinable(state, other, "unite");
		CHECK_FOR_INTERRUPTS();
		BfCombine(state, other, state->kind->unite);
	}
	else if (unchanged != state && other->kind != &bf_shapeless)
	{
		MemoryContext caller = MemoryContextSwitchTo(AggregateContext(fcinfo));

		state = palloc(sizeof(BfFilter));
		BfCopy(state, other);
		MemoryContextSwitchTo(caller);
	}
	return state;
}

BF_FUNCTION(bloomfilter_union_transition);
Datum
bloomfilter_union_transition(PG_FUNCTION_ARGS)
{
	BfFilter *state = STATE_ARGUMENT(0);
	BfFilter buffer;

	if (!PG_ARGISNULL(1))
		state = UniteIntoState(fcinfo, state, BfFromDatum(PG_GETARG_DATUM(1), &buffer));
	return ReturnState(fcinfo, state);
}

BF_FUNCTION(bloomfilter_union_combine);
Datum
bloomfilter_union_combine(PG_FUNCTION_ARGS)
{
	BfFilter *state = STATE_ARGUMENT(0);

	if (!PG_ARGISNULL(1))
		state = UniteIntoState(fcinfo, state, (BfFilter *) PG_GETARG_POINTER(1));
	return ReturnState(fcinfo, state);
}

/* The state of bf_union_agg() travels as a filter value. */
BF_FUNCTION(bloomfilter_union_serialize);
Datum
bloomfilter_union_serialize(PG_FUNCTION_ARGS)
{
	return BfToDatum((BfFilter *) PG_GETARG_POINTER(0));
}

BF_FUNCTION(bloomfilter_union_deserialize);
Datum
bloomfilter_union_deserialize(PG_FUNCTION_ARGS)
{
	AggregateContext(fcinfo);
	PG_RETURN_POINTER(BfFromDatum(PG_GETARG_DATUM(0), palloc(sizeof(BfFilter))));
}

BF_FUNCTION(bloomfilter_union_final);
Datum
bloomfilter_union_final(PG_FUNCTION_ARGS)
{
	return Finish(fcinfo, STATE_ARGUMENT(0));
}
