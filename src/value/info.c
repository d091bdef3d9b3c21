/*
 * info.c
 *	  bf_info(): what a filter's header says about it.
 */
#include "value/value.h"

#include <math.h>

#include "funcapi.h"
#include "utils/builtins.h"

#include "core/estimate.h"
#include "core/format.h"
#include "key/key.h"

enum InfoColumn
{
	KIND,
	KEY_TYPE,
	CAPACITY,
	FPR,
	BITS,
	HASHES,
	LAYERS,
	BYTES,
	FILL,
	ESTIMATED_KEYS,
	CURRENT_FPR
};

void
BfDescribe(const BfFilter *filter, uint64 bytes, Datum *values, bool *nulls)
{
	uint64 cells = 0;
	uint64 set = 0;
	double keys = 0;
	int hashes = 0;

	for (int i = 0; i < filter->layer_count; i++)
	{
		cells += BfLayerCells(&filter->layers[i]);
		set += filter->layers[i].set;
		keys += BfEstimateKeys(filter->kind, &filter->layers[i]);
		hashes = filter->layers[i].hashes;
	}

	values[KIND] = CStringGetTextDatum(filter->kind->name);
	values[KEY_TYPE] = CStringGetTextDatum(BfKeyTypeName(&filter->key_type));
	values[CAPACITY] = Int64GetDatum((int64) filter->capacity);
	values[FPR] = Float8GetDatum(filter->fpr);
	values[BITS] = Int64GetDatum((int64) cells);
	values[HASHES] = Int32GetDatum(hashes);
	values[LAYERS] = Int32GetDatum(filter->layer_count);
	values[BYTES] = Int64GetDatum((int64) bytes);
	values[FILL] = Float8GetDatum(cells == 0 ? 0 : (double) set / (double) cells);
	values[ESTIMATED_KEYS] = Int64GetDatum((int64) rint(keys));
	values[CURRENT_FPR] = Float8GetDatum(BfEstimateRate(filter));

	memset(nulls, false, BF_INFO_COLUMNS * sizeof(bool));
	nulls[KIND] = filter->kind == &bf_shapeless;
	nulls[KEY_TYPE] = filter->key_type.key_class == BF_CLASS_NONE;
	nulls[CAPACITY] = filter->capacity == 0;
	nulls[FPR] = filter->fpr == 0;
}

BF_FUNCTION(bf_info);
Datum
bf_info(PG_FUNCTION_ARGS)
{
	BfFilter buffer;
	const BfFilter *filter = BfHeaderFromDatum(PG_GETARG_DATUM(0), &buffer);
	TupleDesc descriptor;
	Datum values[BF_INFO_COLUMNS];
	bool nulls[BF_INFO_COLUMNS];

	BfDescribe(filter, BfStoredSize(filter), values, nulls);
	get_call_result_type(fcinfo, NULL, &descriptor);
	PG_RETURN_DATUM(HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(descriptor), values, nulls)));
}
