/*
 * partial.c
 *	  What a builder has collected, as bytes that pass between the processes of one server.
 *
 * They are a header, the hashes that are not in a filter yet, how often each came, and the filter.
 */
#include "aggregate/partial.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/format.h"
#include "value/value.h"

/* What a row of states leaves to its other columns, and to the tuple's header. */
#define ROW_MARGIN ((size_t) 16 << 20)

typedef struct Header
{
	BfBuildParameters parameters; /* its kind points into the sender */
	uint8 kind_id;
	size_t hash_count;
	BfKeyType key_type;
} Header;

static size_t
HashBytes(const BfKind *kind)
{
	return kind->wide_hash ? sizeof(BfHash) : sizeof(uint64);
}

static size_t
TimesBytes(const BfKind *kind, size_t count)
{
	return kind->remove ? count : 0;
}

/*
 * A row's states travel in one tuple, which the server limits to 1 GB by an internal error.  Those
 * that were written before this one are still in the current memory context.
 */
static void
CheckRowFits(size_t length)
{
	if (MemoryContextMemAllocated(CurrentMemoryContext, false) + length > MaxAllocSize - ROW_MARGIN)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("the partial results of bf_agg for one row take more than 1 GB"),
				errhint("Give each bf_agg a capacity, use fewer in one query, or set "
						"max_parallel_workers_per_gather to 0."));
}

typedef struct Writer
{
	const BfKind *kind;
	uint8 *hashes;
	uint8 *times;
} Writer;

static void
WriteHashes(Writer *writer, const BfHash *hashes, const uint8 *times, size_t count)
{
	size_t width = HashBytes(writer->kind);

	for (size_t i = 0; i < count; i++, writer->hashes += width)
	{
		memcpy(writer->hashes, &hashes[i].first, sizeof(uint64));
		if (width > sizeof(uint64))
			memcpy(writer->hashes + sizeof(uint64), &hashes[i].second, sizeof(uint64));
	}
	for (size_t i = 0; i < TimesBytes(writer->kind, count); i++)
		*writer->times++ = times ? times[i] : 1;
}

bytea *
BfWritePartial(BfBuilder *builder)
{
	const BfKind *kind = builder->parameters.kind;
	Writer writer = {kind};
	BfHash hashes[BF_BATCH];
	uint8 times[BF_BATCH];
	size_t position = 0;
	size_t count;
	size_t length;
	Header header;
	bytea *bytes;

	BfBuilderSettle(builder);
	memset(&header, 0, sizeof(header));
	header.parameters = builder->parameters;
	header.kind_id = kind->id;
	header.hash_count = builder->list.count + builder->pending_count + builder->set.distinct;
	header.key_type = builder->key_type;

	length = VARHDRSZ + sizeof(header) + header.hash_count * HashBytes(kind) +
			 TimesBytes(kind, header.hash_count) +
			 (builder->filter ? BfStoredSize(builder->filter) : 0);
	CheckRowFits(length);
	bytes = palloc(length);
	BfAdviseHugePages(bytes, length);
	SET_VARSIZE(bytes, length);
	memcpy(VARDATA(bytes), &header, sizeof(header));
	writer.hashes = (uint8 *) VARDATA(bytes) + sizeof(header);
	writer.times = writer.hashes + header.hash_count * HashBytes(kind);

	if (builder->list.count > 0)
		memcpy(writer.hashes, builder->list.hashes, builder->list.count * sizeof(uint64));
	writer.hashes += builder->list.count * sizeof(uint64);
	WriteHashes(&writer, builder->pending, NULL, builder->pending_count);
	while ((count = BfHashSetNext(&builder->set, &position, hashes, times)) > 0)
		WriteHashes(&writer, hashes, times, count);
	if (builder->filter)
		BfWrite(builder->filter, writer.times);
	return bytes;
}

BfPartial *
BfReadPartial(const bytea *bytes)
{
	BfPartial *partial = palloc(sizeof(BfPartial));
	const uint8 *start = (const uint8 *) VARDATA_ANY(bytes);
	const uint8 *times;
	const BfKind *kind;
	Header header;

	memcpy(&header, start, sizeof(header));
	kind = header.parameters.kind = bf_kinds[header.kind_id];
	times = start + sizeof(header) + header.hash_count * HashBytes(kind);

	partial->parameters = header.parameters;
	partial->key_type = header.key_type;
	partial->hash_count = header.hash_count;
	partial->hashes = (const char *) start + sizeof(header);
	partial->times = kind->remove ? times : NULL;
	partial->filter = times + TimesBytes(kind, header.hash_count);
	partial->filter_length = start + VARSIZE_ANY_EXHDR(bytes) - partial->filter;
	return partial;
}

void
BfMergePartial(BfBuilder *builder, const BfPartial *partial)
{
	size_t width = HashBytes(builder->parameters.kind);
	const char *next = partial->hashes;

	if (partial->filter_length > 0)
	{
		BfFilter filter;

		if (BfReadHeader(&filter, partial->filter, partial->filter_length) != NULL)
			elog(ERROR, "invalid serialized state of bf_agg");
		BfAttachData(&filter, partial->filter);
		BfBuilderUnite(builder, &filter);
	}

	BfBuilderExpect(builder, partial->hash_count);
	for (size_t done = 0; done < partial->hash_count; done += BF_BATCH)
	{
		size_t count = Min(partial->hash_count - done, BF_BATCH);
		BfHash hashes[BF_BATCH];

		for (size_t i = 0; i < count; i++, next += width)
		{
			memcpy(&hashes[i].first, next, sizeof(uint64));
			hashes[i].second = 0;
			if (width > sizeof(uint64))
				memcpy(&hashes[i].second, next + sizeof(uint64), sizeof(uint64));
		}
		BfBuilderAddBatch(builder, hashes, partial->times ? partial->times + done : NULL, count);
	}
}
