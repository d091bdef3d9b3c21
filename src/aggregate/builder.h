/*
 * builder.h
 *	  Collects the keys of one group of bf_agg() into a filter.
 *
 * Functions that change a builder allocate in its own memory context.
 */
#ifndef BF_AGGREGATE_BUILDER_H
#define BF_AGGREGATE_BUILDER_H

#include "compat.h"

#include "value/value.h"
#include "aggregate/hash_list.h"
#include "aggregate/hash_set.h"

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

	/* In a large group of exact numbers, integers wait here, to be hashed in batches too. */
	int64_t *integers;
	size_t integer_count;

	/* Then they go into the filter if its size is known, else into the set, or for static the list.
	 */
	BfFilter *filter;
	BfHashSet set;
	BfHashList list;

	BfKeyType key_type;
} BfBuilder;

extern BfBuilder *BfNewBuilder(const BfBuildParameters *parameters, MemoryContext context);
extern void BfBuilderMakeRoom(BfBuilder *builder);
extern void BfBuilderHashIntegers(BfBuilder *builder);

/* For taking in what another builder has collected: its filter, and hashes that came "times" times.
 */
extern void BfBuilderUnite(BfBuilder *builder, const BfFilter *filter);
extern void BfBuilderExpect(BfBuilder *builder, size_t count);
extern void BfBuilderAddBatch(BfBuilder *builder, const BfHash *hashes, const uint8 *times,
							  size_t count);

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

/* Only for a builder that has "integers". */
static inline void
BfBuilderAddInteger(BfBuilder *builder, int64 key)
{
	builder->integers[builder->integer_count++] = key;
	if (unlikely(builder->integer_count == BF_BATCH))
		BfBuilderHashIntegers(builder);
}

#endif
