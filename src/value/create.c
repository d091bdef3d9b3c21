/*
 * create.c
 *	  The functions that make an empty filter, or say what one would be like.
 */
#include "compat.h"

#include "funcapi.h"

#include "core/format.h"
#include "value/value.h"

/* Serves bf_create() with no arguments, and with three. */
BF_FUNCTION(bf_create);
Datum
bf_create(PG_FUNCTION_ARGS)
{
	BfFilter filter;

	if (PG_NARGS() == 0)
		BfInitFilter(&filter, &bf_scalable, BF_DEFAULT_FIRST_CAPACITY, BF_DEFAULT_FPR);
	else
	{
		const BfKind *kind = BfParseKind(PG_GETARG_TEXT_PP(2));

		BfRefuseStatic(kind, "call bf_create for");
		BfPlanChecked(&filter, kind, PG_GETARG_INT64(0), PG_GETARG_FLOAT8(1));
	}
	BfAllocate(&filter);
	PG_RETURN_DATUM(BfToDatum(&filter));
}

BF_FUNCTION(bf_create_classic);
Datum
bf_create_classic(PG_FUNCTION_ARGS)
{
	int64 bits = PG_GETARG_INT64(0);
	int32 hashes = PG_GETARG_INT32(1);
	BfFilter filter;

	BfInitFilter(&filter, &bf_classic, 0, 0);
	BfCheckRange("bits", bits, 1, (BfSpareBytes(&filter) - BF_LAYER_HEADER_BYTES) / 8 * 64);
	BfCheckRange("hashes", hashes, 1, BF_MAX_HASHES);
	BfPlanClassic(&filter, (bits + 63) / 64, (uint8) hashes);
	BfAllocate(&filter);
	PG_RETURN_DATUM(BfToDatum(&filter));
}

/* Says what bf_create() would make, without allocating it. */
BF_FUNCTION(bf_plan);
Datum
bf_plan(PG_FUNCTION_ARGS)
{
	BfFilter filter;
	const BfLayer *layer = &filter.layers[0];
	TupleDesc descriptor;
	Datum values[4];
	bool nulls[lengthof(values)] = {false};

	BfPlanAnySize(&filter, BfParseKind(PG_GETARG_TEXT_PP(2)), PG_GETARG_INT64(0),
				  PG_GETARG_FLOAT8(1));
	values[0] = Int64GetDatum((int64) BfLayerCells(layer));
	values[1] = Int32GetDatum(layer->hashes);
	values[2] = Int64GetDatum((int64) BfStoredSize(&filter));
	values[3] = Float8GetDatum(filter.kind->rate(layer, (double) filter.capacity));

	get_call_result_type(fcinfo, NULL, &descriptor);
	PG_RETURN_DATUM(HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(descriptor), values, nulls)));
}

BF_FUNCTION(bf_fpr);
Datum
bf_fpr(PG_FUNCTION_ARGS)
{
	int64 bits = PG_GETARG_INT64(0);
	int32 hashes = PG_GETARG_INT32(1);
	int64 keys = PG_GETARG_INT64(2);

	BfCheckRange("bits", bits, 1, PG_INT64_MAX);
	BfCheckRange("hashes", hashes, 1, PG_INT32_MAX);
	BfCheckRange("keys", keys, 0, PG_INT64_MAX);
	PG_RETURN_FLOAT8(BfTextbookRate((double) bits, hashes, (double) keys));
}
