/*
 * builder.c
 *	  Collects the keys of one group of bf_agg() into a filter.
 */
#include "aggregate/builder.h"

#include "miscadmin.h"

#define FIRST_PENDING_ROOM 4

/* A filter is allocated once the pending hashes take this fraction of its size. */
#define PENDING_SHARE 8

BfBuilder *
BfNewBuilder(const BfBuildParameters *parameters, BfSpill *spill, MemoryContext context)
{
	BfBuilder *builder = MemoryContextAllocZero(context, sizeof(BfBuilder));
	BfFilter plan;

	BfPlanChecked(&plan, parameters->kind, parameters->has_capacity ? parameters->capacity : 1,
				  parameters->fpr);
	builder->parameters = *parameters;
	builder->context = context;

	/* A scalable filter's first layer must fit the keys too, so it is sized last as well. */
	builder->sizes_itself =
		!parameters->has_capacity || parameters->kind->grows || parameters->kind == &bf_static;
	BfInitHashList(&builder->list, parameters->kind, spill, context);
	builder->pending_room = FIRST_PENDING_ROOM;
	builder->pending = MemoryContextAlloc(context, builder->pending_room * sizeof(BfHash));
	builder->pending_limit =
		builder->sizes_itself ? BF_BATCH : BfStoredSize(&plan) / PENDING_SHARE / sizeof(BfHash);
	return builder;
}

/* An empty filter of the builder's kind and rate, in the current memory context. */
static void
NewFilter(const BfBuilder *builder, BfFilter *filter, int64 capacity)
{
	const BfKind *kind = builder->parameters.kind;
	double fpr = builder->parameters.fpr;

	/* BfNewBuilder() has checked a capacity that was given. */
	if (!BfPlanFilter(filter, kind, capacity, fpr))
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("bf_agg got %lld distinct keys, but a %s filter at fpr %g holds at most %llu",
				   (long long) capacity, kind->name, fpr,
				   (unsigned long long) BfMaxCapacity(BfPlanFilter, kind, fpr)),
			errhint("Raise fpr, or split the keys among several filters."));
	BfAllocate(filter);
	filter->key_type = builder->key_type;
}

/* For a builder that does not size itself. */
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

/* Moves hashes to the filter, or at most BF_BATCH of them to the list. */
static void
Drain(BfBuilder *builder, const BfHash *hashes, size_t count)
{
	uint64 firsts[BF_BATCH];

	if (!builder->sizes_itself)
	{
		EnsureFilter(builder);
		BfAddHashes(builder->filter, hashes, count);
	}
	else if (builder->parameters.kind->wide_hash)
		BfAppendHashes(&builder->list, hashes, count);
	else
	{
		for (size_t i = 0; i < count; i++)
			firsts[i] = hashes[i].first;
		BfAppendHashes(&builder->list, firsts, count);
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

/* Doubles the room for pending hashes up to their limit, and from then on drains them. */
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
BfBuilderSettle(BfBuilder *builder)
{
	if (builder->integer_count > 0)
		BfBuilderHashIntegers(builder);
	if (builder->sizes_itself || builder->filter)
		DrainPending(builder);
}

/* A BfHashVisitor.  A duplicate changes no bit, and in a counting filter it is meant to count. */
static void
AddToFilter(void *argument, const uint64 *words, size_t count)
{
	BfFilter *filter = argument;
	BfHash hashes[BF_BATCH] = {0};

	if (filter->kind->wide_hash)
	{
		BfAddHashes(filter, (const BfHash *) words, count);
		return;
	}
	for (size_t done = 0; done < count; done += BF_BATCH)
	{
		size_t batch = Min(count - done, BF_BATCH);

		for (size_t i = 0; i < batch; i++)
			hashes[i].first = words[done + i];
		BfAddHashes(filter, hashes, batch);
	}
}

/* The builder stays as good as it was, since a window function goes on adding afterwards. */
const BfFilter *
BfBuilderResult(BfBuilder *builder, BfFilter *buffer)
{
	const BfBuildParameters *parameters = &builder->parameters;
	const BfKind *kind = parameters->kind;
	uint64 distinct;

	BfBuilderSettle(builder);
	if (builder->filter)
		return builder->filter;
	distinct = BfVisitDistinct(&builder->list, NULL, NULL);

	if (distinct == 0 && kind->grows && !parameters->has_capacity)
		BfInitFilter(buffer, kind, BF_DEFAULT_FIRST_CAPACITY, parameters->fpr);
	else if (distinct == 0 && (kind == &bf_static || !parameters->has_capacity))
		BfInitFilter(buffer, &bf_shapeless, 0, 0);
	else if (kind == &bf_static)
	{
		BfBuildStatic(buffer, &builder->list, distinct, parameters->fpr);
		buffer->key_type = builder->key_type;
	}
	else
	{
		NewFilter(builder, buffer, Max(parameters->capacity, (int64) distinct));
		BfAddHashes(buffer, builder->pending, builder->pending_count);
		BfVisitHashes(&builder->list, AddToFilter, buffer);

		/* Which keys tested present when added depends on their order; their number does not. */
		if (kind->grows)
			buffer->layers[0].keys = distinct;
	}
	return buffer;
}
