/*
 * partial.h
 *	  What a builder has collected, as bytes that pass between the processes of one server.
 */
#ifndef BF_AGGREGATE_PARTIAL_H
#define BF_AGGREGATE_PARTIAL_H

#include "aggregate/builder.h"

/* It points into the bytes that it was read from. */
typedef struct BfPartial
{
	BfBuildParameters parameters;
	BfKeyType key_type;
	size_t hash_count;
	const char *hashes;
	const uint8 *times; /* for each hash; NULL unless the kind counts them */
	const uint8 *filter;
	size_t filter_length; /* 0 if there is none */
} BfPartial;

extern bytea *BfWritePartial(BfBuilder *builder);
extern BfPartial *BfReadPartial(const bytea *bytes);

/* The builder must have the same parameters and key type. */
extern void BfMergePartial(BfBuilder *builder, const BfPartial *partial);

#endif
