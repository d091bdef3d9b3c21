/*
 * checks.c
 *	  The errors and warnings that the type's functions and aggregates share.
 */
#include "value/value.h"

#include "lib/ilist.h"

#include "core/estimate.h"

typedef struct WarnedQuery
{
	dlist_node link;
	MemoryContext memory;
	MemoryContextCallback on_end;
} WarnedQuery;

static dlist_head warned_queries = DLIST_STATIC_INIT(warned_queries);

BfKeyClass
BfClassInKind(const BfKind *kind, BfSource source)
{
	if (kind != &bf_parquet)
		return BfClassOf(source);

	/* A column's physical type decides the bytes that Parquet hashes. */
	if (source == BF_SOURCE_INT2 || source == BF_SOURCE_INT4)
		return BF_CLASS_GUAVA_INTEGER;
	if (source == BF_SOURCE_FLOAT4)
		return BF_CLASS_PARQUET_REAL;
	if (source == BF_SOURCE_FLOAT8)
		return BF_CLASS_PARQUET_DOUBLE;
	if (source == BF_SOURCE_NUMERIC || !BfKindTakes(kind, BfClassOf(source)))
		BfReportNoParquetType(BfSourceName(source));
	return BfClassOf(source);
}

void
BfReportNoParquetType(const char *type_name)
{
	ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
			errmsg("a parquet filter cannot hold keys of type %s", type_name),
			errhint("Use the type that the file stores: integer, bigint, real, double precision, "
					"text, bytea or uuid."));
}

BfHash
BfHashFirstKey(BfEncoder *encoder, Datum key, const BfKind *kind, BfKeyType *type)
{
	BfKeyClass key_class = BfClassInKind(kind, encoder->source);
	const BfKeyType *target = &encoder->type; /* a row's fields are known once it is hashed */
	BfKeyType own;
	BfHash hash;

	if (key_class != target->key_class)
	{
		memset(&own, 0, sizeof(own));
		BfSetKeyClass(&own, key_class);
		target = &own;
	}
	BfRequireKey(BfHashKey(encoder, key, target, kind->hash, &hash));
	*type = *target;
	return hash;
}

void
BfRefuseStatic(const BfKind *kind, const char *action)
{
	if (kind == &bf_static)
		ereport(ERROR, errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
				errmsg("cannot %s a static filter", action),
				errhint("Build it from all its keys at once, by bf_agg(key, NULL, fpr, 'static'), "
						"or choose another kind."));
}

/* For an error message.  The filter must have a layer. */
static char *
DescribeShape(const BfFilter *filter)
{
	uint64 bits = 0;

	for (int i = 0; i < filter->layer_count; i++)
		bits += BfLayerCells(&filter->layers[i]);
	return psprintf("%s (%llu bits, %d hashes%s)", filter->kind->name, (unsigned long long) bits,
					filter->layers[filter->layer_count - 1].hashes,
					filter->fpr == 0
						? ""
						: psprintf(", capacity %llu, fpr %g", (unsigned long long) filter->capacity,
								   filter->fpr));
}

void
BfCheckCombinable(const BfFilter *a, const BfFilter *b, const char *operation)
{
	BfRefuseStatic(a->kind, operation);
	BfRefuseStatic(b->kind, operation);
	if (a->kind->grows || !BfSameShape(a, b))
		ereport(
			ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
			errmsg("cannot %s filters %s and %s", operation, DescribeShape(a), DescribeShape(b)),
			errhint("Build both with the same capacity and rate, and the same kind other than "
					"scalable."));
	if (!BfSameKeyType(&a->key_type, &b->key_type))
		ereport(ERROR, errcode(ERRCODE_DATATYPE_MISMATCH),
				errmsg("cannot %s filters of class %s and class %s", operation,
					   BfKeyTypeName(&a->key_type), BfKeyTypeName(&b->key_type)),
				a->key_type.folding != 0 && b->key_type.folding != 0
					? errhint("Build both from keys of the same type, under the same locale.")
					: errhint("Build both from keys of the same type."));
}

const BfFilter *
BfTrivialUnion(const BfFilter *a, const BfFilter *b)
{
	if (!BfHasKeys(b) && a->kind != &bf_shapeless)
		return a;
	return BfHasKeys(a) ? NULL : b;
}

void
BfWarnOverfull(const BfFilter *filter)
{
	ereport(WARNING,
			errmsg("bloom filter is overfull: its estimated false-positive rate is %.3g, not %g",
				   BfEstimateRate(filter), filter->fpr),
			errdetail("It holds about %.0f keys, and its capacity is %llu.",
					  BfEstimateKeys(filter->kind, &filter->layers[0]),
					  (unsigned long long) filter->capacity),
			errhint("Rebuild it with a larger capacity, or as a scalable filter."));
}

/* Runs when the query's memory is freed. */
static void
ForgetQuery(void *query)
{
	dlist_delete(&((WarnedQuery *) query)->link);
}

void
BfWarnOnceIfOverfull(const BfFilter *filter, MemoryContext query)
{
	WarnedQuery *warned;
	dlist_iter iterator;

	dlist_foreach (iterator, &warned_queries)
	{
		if (dlist_container(WarnedQuery, link, iterator.cur)->memory == query)
			return;
	}
	if (!BfIsOverfull(filter))
		return;

	warned = MemoryContextAlloc(query, sizeof(WarnedQuery));
	warned->memory = query;
	warned->on_end = (MemoryContextCallback){.func = ForgetQuery, .arg = warned};
	MemoryContextRegisterResetCallback(query, &warned->on_end);
	dlist_push_head(&warned_queries, &warned->link);
	BfWarnOverfull(filter);
}
