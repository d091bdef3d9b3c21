/*
 * builder.h
 *	  Collects the keys of one group of bf_agg() into a filter.
 *
 * Functions that change a builder allocate in its own memory context.
 */
#ifndef BF_BUILDER_H
#define BF_BUILDER_H

#include "compat.h"

#include "core/filter.h"
#include "type/hash_set.h"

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

	/* Hashes wait here: to be added in batches, and to keep a small group small. */
	BfHash *pending;
	size_t pending_count;
	size_t pending_room;
	size_t pending_limit;

	/* Then they go into the filter if its size is known, else into the set. */
	BfFilter *filter;
	BfHashSet set;

	BfKeyType key_type;
} BfBuilder;

extern BfBuilder *BfNewBuilder(const BfBuildParameters *parameters, MemoryContext context);
extern void BfBuilderMakeRoom(BfBuilder *builder);

/* Takes in the keys of another builder with the same parameters and key type. */
extern void BfBuilderMerge(BfBuilder *builder, const BfBuilder *other);

/* The filter so far: the builder's own, or one in "buffer" and the current memory context. */
extern const BfFilter *BfBuilderResult(BfBuilder *builder, BfFilter *buffer);

/*
 * For passing between the processes of one server.  A deserialized builder points
 * into the bytes, and is good only for merging into another.
 */
extern bytea *BfSerializeBuilder(const BfBuilder *builder);
extern BfBuilder *BfDeserializeBuilder(const bytea *bytes);

static inline void
BfBuilderAdd(BfBuilder *builder, BfHash hash)
{
	if (unlikely(builder->pending_count == builder->pending_room))
		BfBuilderMakeRoom(builder);

	/* Half by half: the compiler would copy the whole through the stack, and stall. */
	builder->pending[builder->pending_count].first = hash.first;
	builder->pending[builder->pending_count++].second = hash.second;
}

#endif
