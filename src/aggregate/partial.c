/*
 * partial.c
 *	  What a builder has collected, as bytes that pass from a worker to the leader.
 *
 * A builder that sizes itself passes its hashes or, if it has spilled, the name of its
 * file and where its partitions end.  Any other passes its filter, or the few hashes
 * for which it has made none.
 */
#include "aggregate/builder.h"

#include "miscadmin.h"
#include "utils/memutils.h"

#include "core/format.h"

/* What a row of states leaves to its other columns, and to the tuple's header. */
#define ROW_MARGIN ((size_t) 16 << 20)

#define FILE_BYTES (BF_SPILL_PATH_BYTES + BF_PARTITIONS * sizeof(BfPiece))

/* A visitor's place in the bytes.  It only counts while "next" is NULL. */
typedef struct Writer
{
	size_t hash_bytes;
	size_t count;
	char *next;
} Writer;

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
				errhint("Use fewer in one query, or set max_parallel_workers_per_gather to 0."));
}

/* A list has hashes in as few words as their kind needs.  Pending ones are whole. */
static size_t
HashBytes(const BfBuilder *builder)
{
	return builder->sizes_itself ? builder->list.width * sizeof(uint64) : sizeof(BfHash);
}

/* A BfHashVisitor. */
static void
WriteHashes(void *argument, const uint64 *words, size_t count)
{
	Writer *writer = argument;

	writer->count += count;
	if (writer->next == NULL || count == 0)
		return;
	memcpy(writer->next, words, count * writer->hash_bytes);
	writer->next += count * writer->hash_bytes;
}

/* A builder has pending hashes or listed ones, but not both once it is settled. */
static void
WriteAllHashes(Writer *writer, BfBuilder *builder)
{
	WriteHashes(writer, (const uint64 *) builder->pending, builder->pending_count);
	BfVisitHashes(&builder->list, WriteHashes, writer);
}

bytea *
BfWritePartial(BfBuilder *builder, bool may_name_file)
{
	BfHashList *list = &builder->list;
	Writer writer = {.hash_bytes = HashBytes(builder)};
	BfPartial partial;
	size_t length;
	bytea *bytes;

	BfBuilderSettle(builder);
	BfFlushHashList(list);
	memset(&partial, 0, sizeof(partial));
	partial.parameters = builder->parameters;
	partial.kind_id = builder->parameters.kind->id;
	partial.key_type = builder->key_type;
	partial.has_file = may_name_file && list->own && list_length(list->spilled) == 1;
	if (!partial.has_file)
		WriteAllHashes(&writer, builder);
	partial.hash_count = writer.count;
	partial.filter_length = builder->filter ? BfStoredSize(builder->filter) : 0;

	length = VARHDRSZ + sizeof(partial) + (partial.has_file ? FILE_BYTES : 0) +
			 partial.hash_count * writer.hash_bytes + partial.filter_length;
	CheckRowFits(length);
	bytes = palloc(length);
	BfAdviseHugePages(bytes, length);
	SET_VARSIZE(bytes, length);
	memcpy(VARDATA(bytes), &partial, sizeof(partial));
	writer.next = VARDATA(bytes) + sizeof(partial);

	if (partial.has_file)
	{
		list->own->file->handed_on = true;
		memcpy(writer.next, list->own->file->path, BF_SPILL_PATH_BYTES);
		memcpy(writer.next + BF_SPILL_PATH_BYTES, list->own->last, sizeof(list->own->last));
		return bytes;
	}
	WriteAllHashes(&writer, builder);
	if (builder->filter)
		BfWrite(builder->filter, (uint8 *) writer.next);
	return bytes;
}

BfPartial *
BfReadPartial(const bytea *bytes)
{
	BfPartial *partial = palloc(sizeof(BfPartial));

	memcpy(partial, VARDATA_ANY(bytes), sizeof(BfPartial));
	partial->parameters.kind = bf_kinds[partial->kind_id];
	partial->rest = VARDATA_ANY(bytes) + sizeof(BfPartial);
	return partial;
}

void
BfMergePartial(BfBuilder *builder, const BfPartial *partial)
{
	const char *next = partial->rest;
	BfFilter filter;

	if (partial->has_file)
		BfAdoptSpilled(&builder->list, next, next + BF_SPILL_PATH_BYTES);
	else if (builder->sizes_itself)
		BfAppendHashes(&builder->list, next, partial->hash_count);
	else
		for (size_t i = 0; i < partial->hash_count; i++, next += sizeof(BfHash))
		{
			BfHash hash;

			memcpy(&hash, next, sizeof(hash));
			BfBuilderAdd(builder, hash);
		}

	if (partial->filter_length == 0)
		return;
	if (BfReadHeader(&filter, (const uint8 *) next, partial->filter_length) != NULL)
		elog(ERROR, "invalid serialized state of bf_agg");
	BfAttachData(&filter, (const uint8 *) next);
	BfBuilderUnite(builder, &filter);
}
