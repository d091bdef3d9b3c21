/*
 * keys.c
 *	  An index's columns as one key.
 */
#include "live/live.h"

#include "utils/lsyscache.h"
#include "utils/typcache.h"

void
BfInitIndexEncoder(BfEncoder *encoder, Relation index, MemoryContext home)
{
	TupleDesc columns = RelationGetDescr(index);
	BfSource sources[INDEX_MAX_KEYS] = {BF_SOURCE_UNSUPPORTED};

	for (int i = 0; i < columns->natts; i++)
		sources[i] = BfRequireSource(TupleDescAttr(columns, i)->atttypid,
									 TupleDescAttr(columns, i)->attcollation, columns->natts > 1);

	BfInitEncoder(encoder, columns->natts > 1 ? BF_SOURCE_ROW : sources[0], home);
	if (columns->natts > 1)
		BfSetFields(encoder, sources, columns->natts);
	else if (sources[0] == BF_SOURCE_ROW)
	{
		TupleDesc fields =
			lookup_rowtype_tupdesc(getBaseType(TupleDescAttr(columns, 0)->atttypid), -1);

		BfSetFieldsFrom(encoder, fields);
		ReleaseTupleDesc(fields);
	}
}

bool
BfHashIndexRow(BfEncoder *encoder, Relation index, const Datum *values, const bool *nulls,
			   uint64 *hash)
{
	BfHash full;

	if (RelationGetDescr(index)->natts > 1)
		BfRequireKey(BfHashFields(encoder, values, nulls, &encoder->type, BfHashXxh3, &full));
	else if (nulls[0])
		return false;
	else
		BfRequireKey(BfHashKey(encoder, values[0], &encoder->type, BfHashXxh3, &full));
	*hash = full.first;
	return true;
}
