/*
 * builder.h
 *	  Collects the keys of one group of bf_agg() into a filter.
 *
 * Functions that change a builder allocate in its own memory context.
 */
#ifndef BF_AGGREGATE_BUILDER_H
#define BF_AGGREGATE_BUILDER_H

#include "compat.h"

#include "aggregate/hash_list.h"
#include "value/value.h"

typedef struct BfBuildParameters
{
	const BfKind *kind;
	bool has_capacity;
	int64 capacity; /* 0 without one */
	double fpr;
} BfBuildParameters;

typedef struct BfBuilder
{
	BfBuildParameters parameters;
	MemoryContext context;
	bool sizes_itself;

	/* Hashes wait here: to be added in batches, and to keep a small group small. */
	BfHash *pending;
	size_t pending_count;
	size_t pending_room;
	size_t pending_limit;

	/* In a large group of exact numbers, integers wait here, to be hashed in batches too. */
	int64_t *integers;
	size_t integer_count;

	/* Then they go into the list if the builder sizes itself, and else into the filter. */
	BfFilter *filter;
	BfHashList list;

	BfKeyType key_type;
} BfBuilder;

/* builder.c */

/* Raises an error for parameters that no filter can have. */
extern BfBuilder *BfNewBuilder(const BfBuildParameters *parameters, BfSpill *spill,
							   MemoryContext context);

/* For BfBuilderAdd(). */
extern void BfBuilderMakeRoom(BfBuilder *builder);

/* Empties "integers", as is due when it has BF_BATCH. */
extern void BfBuilderHashIntegers(BfBuilder *builder);

/* Takes in the filter of another builder with the same parameters. */
extern void BfBuilderUnite(BfBuilder *builder, const BfFilter *filter);

/* Leaves hashes pending only in a group that is too small for its filter.  Changes no result. */
extern void BfBuilderSettle(BfBuilder *builder);

/* The filter so far: the builder's own, or one in "buffer" and the current memory context. */
extern const BfFilter *BfBuilderResult(BfBuilder *builder, BfFilter *buffer);

static inline void
BfBuilderAdd(BfBuilder *builder, BfHash hash)
{
	if (unlikely(builder->pending_count == builder->pending_room))
		BfBuilderMakeRoom(builder);

	/* Half by half: the compiler would copy the whole through the stack, and stall. */
	builder->pending[builder->pending_count].first = hash.first;
	builder->pending[builder->pending_count++].second = hash.second;
}

/* partial.c: what a builder has collected, as bytes that pass from a worker to the leader */

/* The start of those bytes, which also stands for them once they are read. */
typedef struct BfPartial
{
	BfBuildParameters parameters; /* the reader sets its kind from "kind_id" */
	uint8 kind_id;
	BfKeyType key_type;

	/* What follows, in this order. */
	bool has_file;
	size_t hash_count;
	size_t filter_length;

	const char *rest; /* the reader points it there */
} BfPartial;

/* With "may_name_file", the reader is in the same query and can be left to read what was spilled.
 */
extern bytea *BfWritePartial(BfBuilder *builder, bool may_name_file);
extern BfPartial *BfReadPartial(const bytea *bytes);

/* The builder must have the same parameters and key type. */
extern void BfMergePartial(BfBuilder *builder, const BfPartial *partial);

#endif
