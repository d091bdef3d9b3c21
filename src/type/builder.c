/*
 * builder.c
 *	  Collects the keys of one group of bf_agg() into a filter.
 */
#include "type/builder.h"

#include "libpq/pqformat.h"
#include "miscadmin.h"

#include "core/format.h"
#include "store/memory.h"
#include "type/parameters.h"

#define FIRST_PENDING_ROOM 4
#define MAX_DISTINCT_KEYS 50000000

/* A filter is allocated once the pending hashes take this fraction of its size. */
#define PENDING_SHARE 8

/* A scalable filter's first layer must fit the keys too, so it is sized last as well. */
static bool
SizesItself(const BfBuilder *builder)
{
	return !builder->parameters.has_capacity || builder->parameters.kind->grows;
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
InsertIntoSet(BfBuilder *builder, const BfHash *hashes, const uint8 *times, size_t count)
{
	MemoryContext caller = MemoryContextSwitchTo(builder->context);

	BfHashSetInsert(&builder->set, hashes, times, count);
	MemoryContextSwitchTo(caller);
	if (builder->set.distinct > MAX_DISTINCT_KEYS)
		ereport(
			ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("bf_agg cannot size a filter for more than %d distinct keys", MAX_DISTINCT_KEYS),
			errhint(
				"Give a capacity, as in bf_agg(key, capacity), and a kind other than scalable."));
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
DrainPending(BfBuilder *builder)
{
	if (SizesItself(builder))
		InsertIntoSet(builder, builder->pending, NULL, builder->pending_count);
	else
	{
		EnsureFilter(builder);
		BfAddHashes(builder->filter, builder->pending, builder->pending_count);
	}
	builder->pending_count = 0;
}

void
BfBuilderMakeRoom(BfBuilder *builder)
{
	size_t room = builder->pending_room * 2;

	if (builder->filter || builder->pending_room >= builder->pending_limit)
	{
		DrainPending(builder);
		room = Min(builder->pending_room, BF_BATCH);
	}
	if (room != builder->pending_room)
		builder->pending = repalloc(builder->pending, room * sizeof(BfHash));
	builder->pending_room = room;
}

static void
ReserveInSet(BfBuilder *builder, size_t more)
{
	MemoryContext caller = MemoryContextSwitchTo(builder->context);

	BfHashSetReserve(&builder->set, more);
	MemoryContextSwitchTo(caller);
}

void
BfBuilderMerge(BfBuilder *builder, const BfBuilder *other)
{
	BfHash hashes[BF_BATCH];
	uint8 times[BF_BATCH];
	size_t position = 0;
	size_t count;

	if (other->filter)
	{
		EnsureFilter(builder);
		CHECK_FOR_INTERRUPTS();
		BfCombine(builder->filter, other->filter, other->filter->kind->unite);
	}
	for (size_t i = 0; i < other->pending_count; i++)
		BfBuilderAdd(builder, other->pending[i]);
	if (other->set.distinct > 0)
		ReserveInSet(builder, other->set.distinct);
	while ((count = BfHashSetNext(&other->set, &position, hashes, times)) > 0)
		InsertIntoSet(builder, hashes, times, count);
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

	/* Draining changes no result, so a window function can go on adding. */
	if (SizesItself(builder) || builder->filter)
		DrainPending(builder);
	if (builder->filter)
		return builder->filter;

	if (!parameters->has_capacity && builder->set.distinct == 0)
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

/* Followed by the pending hashes, then by the filter or by batches of the set. */
typedef struct SerialHeader
{
	BfBuildParameters parameters; /* its kind points into the sender */
	uint8 kind_id;
	bool has_filter;
	size_t pending_count;
	size_t distinct;
	BfKeyType key_type;
} SerialHeader;

bytea *
BfSerializeBuilder(const BfBuilder *builder)
{
	SerialHeader header;
	StringInfoData message;
	BfHash hashes[BF_BATCH];
	uint8 times[BF_BATCH];
	size_t position = 0;
	size_t count;

	memset(&header, 0, sizeof(header));
	header.parameters = builder->parameters;
	header.kind_id = builder->parameters.kind->id;
	header.has_filter = builder->filter != NULL;
	header.pending_count = builder->pending_count;
	header.distinct = builder->set.distinct;
	header.key_type = builder->key_type;

	pq_begintypsend(&message);
	pq_sendbytes(&message, (const char *) &header, sizeof(header));
	pq_sendbytes(&message, (const char *) builder->pending,
				 (int) (builder->pending_count * sizeof(BfHash)));
	if (builder->filter)
	{
		int length = (int) BfStoredSize(builder->filter);

		enlargeStringInfo(&message, length);
		BfAdviseHugePages(message.data + message.len, length);
		BfWrite(builder->filter, (uint8 *) message.data + message.len);
		message.len += length;
	}
	while ((count = BfHashSetNext(&builder->set, &position, hashes, times)) > 0)
	{
		pq_sendbytes(&message, (const char *) hashes, (int) (count * sizeof(BfHash)));
		pq_sendbytes(&message, (const char *) times, (int) count);
	}
	return pq_endtypsend(&message);
}

BfBuilder *
BfDeserializeBuilder(const bytea *bytes)
{
	StringInfoData message = {.data = VARDATA_ANY(bytes), .len = (int) VARSIZE_ANY_EXHDR(bytes)};
	SerialHeader header;
	BfBuilder *builder;

	pq_copymsgbytes(&message, (char *) &header, sizeof(header));
	header.parameters.kind = bf_kinds[header.kind_id];
	builder = BfNewBuilder(&header.parameters, CurrentMemoryContext);
	builder->key_type = header.key_type;
	builder->pending_count = header.pending_count;
	builder->pending = palloc(header.pending_count * sizeof(BfHash));
	pq_copymsgbytes(&message, (char *) builder->pending,
					(int) (header.pending_count * sizeof(BfHash)));

	if (header.has_filter)
	{
		const uint8 *stored = (const uint8 *) message.data + message.cursor;
		BfFilter *filter = palloc(sizeof(BfFilter));

		if (BfReadHeader(filter, stored, message.len - message.cursor) != NULL)
			elog(ERROR, "invalid serialized state of bf_agg");
		BfAttachData(filter, stored);
		builder->filter = filter;
	}
	if (header.distinct > 0)
		ReserveInSet(builder, header.distinct);
	for (size_t done = 0; done < header.distinct; done += BF_BATCH)
	{
		size_t count = Min(header.distinct - done, BF_BATCH);
		BfHash hashes[BF_BATCH];

		CHECK_FOR_INTERRUPTS();
		pq_copymsgbytes(&message, (char *) hashes, (int) (count * sizeof(BfHash)));
		InsertIntoSet(builder, hashes, (const uint8 *) pq_getmsgbytes(&message, (int) count),
					  count);
	}
	return builder;
}
