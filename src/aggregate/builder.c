/*
 * builder.c
 *	  Collects the keys of one group of bf_agg() into a filter.
 */
#include "aggregate/builder.h"

#include "miscadmin.h"

#include "value/value.h"

#define FIRST_PENDING_ROOM 4
#define MAX_DISTINCT_KEYS 50000000

/* A filter is allocated once the pending hashes take this fraction of its size. */
#define PENDING_SHARE 8

static bool
IsStatic(const BfBuilder *builder)
{
	return builder->parameters.kind == &bf_static;
}

/* A scalable filter's first layer must fit the keys too, so it is sized last as well. */
static bool
SizesItself(const BfBuilder *builder)
{
	return !builder->parameters.has_capacity || builder->parameters.kind->grows ||
		   IsStatic(builder);
}

BfBuilder *
BfNewBuilder(const BfBuildParameters *parameters, MemoryContext context)
{
	BfBuilder *builder = MemoryContextAllocZero(context, sizeof(BfBuilder));
	BfFilter plan;

	BfPlanChecked(&plan, parameters->kind, parameters->has_capacity ? parameters->capacity : 1,
				  parameters->fpr);
	builder->parameters = *parameters;
	builder->context = context;
	builder->set.wide = parameters->kind->wide_hash;
	builder->pending_room = FIRST_PENDING_ROOM;
	builder->pending = MemoryContextAlloc(context, builder->pending_room * sizeof(BfHash));
	builder->pending_limit =
		SizesItself(builder) ? BF_BATCH : BfStoredSize(&plan) / PENDING_SHARE / sizeof(BfHash);
	return builder;
}

static void
NewFilter(const BfBuilder *builder, BfFilter *filter, int64 capacity)
{
	BfPlanChecked(filter, builder->parameters.kind, capacity, builder->parameters.fpr);
	BfAllocate(filter);
	filter->key_type = builder->key_type;
}

static void
CheckDistinct(const BfBuilder *builder)
{
	uint64 limit = IsStatic(builder) ? Max(builder->parameters.capacity, MAX_DISTINCT_KEYS)
									 : MAX_DISTINCT_KEYS;

	if (builder->set.distinct + builder->list.distinct > limit)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("bf_agg cannot size a filter for more than %llu distinct keys",
				   (unsigned long long) limit),
			IsStatic(builder)
				? errhint(
					  "Give a larger capacity, which lifts the limit and does not change the size.")
				: errhint("Give a capacity, as in bf_agg(key, capacity), and a kind other than "
						  "scalable."));
}

/* For a builder that sizes itself. */
static void
Collect(BfBuilder *builder, const BfHash *hashes, const uint8 *times, size_t count)
{
	MemoryContext caller = MemoryContextSwitchTo(builder->context);

	if (IsStatic(builder))
		BfHashListAppend(&builder->list, hashes, count);
	else
		BfHashSetInsert(&builder->set, hashes, times, count);
	MemoryContextSwitchTo(caller);
	CheckDistinct(builder);
}

static void
EnsureFilter(BfBuilder *builder)
{
	MemoryContext caller;
	BfFilter *filter;

	if (builder->filter)
		return;
	caller = MemoryContextSwitchTo(builder->context);
	filter = palloc(sizeof(BfFilter));
	NewFilter(builder, filter, builder->parameters.capacity);
	builder->filter = filter;
	MemoryContextSwitchTo(caller);
}

static void
Drain(BfBuilder *builder, const BfHash *hashes, size_t count)
{
	if (SizesItself(builder))
		Collect(builder, hashes, NULL, count);
	else
	{
		EnsureFilter(builder);
		BfAddHashes(builder->filter, hashes, count);
	}
}

static void
DrainPending(BfBuilder *builder)
{
	Drain(builder, builder->pending, builder->pending_count);
	builder->pending_count = 0;
}

void
BfBuilderHashIntegers(BfBuilder *builder)
{
	BfHash hashes[BF_BATCH];

	BfHashIntegers(builder->parameters.kind->hash, builder->integers, builder->integer_count,
				   hashes);
	Drain(builder, hashes, builder->integer_count);
	builder->integer_count = 0;
}

void
BfBuilderMakeRoom(BfBuilder *builder)
{
	size_t room = builder->pending_room * 2;

	if (builder->filter || builder->pending_room >= builder->pending_limit)
	{
		DrainPending(builder);
		room = Min(builder->pending_room, BF_BATCH);
		if (room == BF_BATCH && builder->key_type.key_class == BF_CLASS_EXACT_NUMBER &&
			!builder->integers)
			builder->integers = MemoryContextAlloc(builder->context, BF_BATCH * sizeof(int64));
	}
	if (room != builder->pending_room)
		builder->pending = repalloc(builder->pending, room * sizeof(BfHash));
	builder->pending_room = room;
}

void
BfBuilderUnite(BfBuilder *builder, const BfFilter *filter)
{
	EnsureFilter(builder);
	CHECK_FOR_INTERRUPTS();
	BfCombine(builder->filter, filter, filter->kind->unite);
}

void
BfBuilderExpect(BfBuilder *builder, size_t count)
{
	MemoryContext caller = MemoryContextSwitchTo(builder->context);

	if (SizesItself(builder) && !IsStatic(builder))
		BfHashSetReserve(&builder->set, count);
	MemoryContextSwitchTo(caller);
}

void
BfBuilderAddBatch(BfBuilder *builder, const BfHash *hashes, const uint8 *times, size_t count)
{
	CHECK_FOR_INTERRUPTS();
	if (SizesItself(builder))
		Collect(builder, hashes, times, count);
	else
		for (size_t i = 0; i < count; i++)
			BfBuilderAdd(builder, hashes[i]);
}

void
BfBuilderSettle(BfBuilder *builder)
{
	if (builder->integer_count > 0)
		BfBuilderHashIntegers(builder);
	if (SizesItself(builder) || builder->filter)
		DrainPending(builder);
	BfHashListCompact(&builder->list);
	CheckDistinct(builder);
}

static void
FillFromSet(BfFilter *filter, const BfHashSet *set)
{
	BfHash hashes[BF_BATCH];
	uint8 times[BF_BATCH];
	size_t position = 0;
	size_t count;

	while ((count = BfHashSetNext(set, &position, hashes, times)) > 0)
	{
		BfAddHashes(filter, hashes, count);

		/* A key that came twice must survive one removal. */
		for (size_t i = 0; filter->kind->remove && i < count; i++)
			for (int added = 1; added < times[i]; added++)
				BfAddHashes(filter, &hashes[i], 1);
	}

	/* Which keys tested present when added depends on their order; their number does not. */
	if (filter->kind->grows)
		filter->layers[0].keys = set->distinct;
}

const BfFilter *
BfBuilderResult(BfBuilder *builder, BfFilter *buffer)
{
	const BfBuildParameters *parameters = &builder->parameters;

	/* A window function goes on adding afterwards. */
	BfBuilderSettle(builder);
	if (builder->filter)
		return builder->filter;
	if (builder->list.count > 0)
	{
		BfBuildStatic(buffer, &builder->list, parameters->fpr);
		buffer->key_type = builder->key_type;
		return buffer;
	}

	if (IsStatic(builder) || (!parameters->has_capacity && builder->set.distinct == 0))
	{
		if (parameters->kind->grows)
			BfInitFilter(buffer, parameters->kind, BF_DEFAULT_FIRST_CAPACITY, parameters->fpr);
		else
			BfInitFilter(buffer, &bf_shapeless, 0, 0);
		return buffer;
	}
	NewFilter(builder, buffer, Max(parameters->capacity, (int64) builder->set.distinct));
	BfAddHashes(buffer, builder->pending, builder->pending_count);
	FillFromSet(buffer, &builder->set);
	return buffer;
}
