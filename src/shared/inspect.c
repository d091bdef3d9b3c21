/*
 * inspect.c
 *	  bf_shared_info(), bf_shared_snapshot() and the rows of bf_stat_shared.
 */
#include "shared/method.h"

#include <math.h>

#include "access/htup_details.h"
#include "access/relation.h"
#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

#include "core/estimate.h"
#include "core/format.h"
#include "core/kernel.h"
#include "key/key.h"
#include "catalog/catalog.h"
#include "value/value.h"

/* What the view reads of a filter, but at least one page of each layer. */
#define SAMPLED_PAGES 24

#define MANY_LAYERS 4
#define NEARLY_FULL 0.9

/* Of the layers that have not expired. */
typedef struct Totals
{
	int layers;
	int hashes;
	double cells;
	double set;
	double keys_added;
	double estimated_keys;
	double rate;
	double newest_keys; /* in the generation that takes keys now */
	int longest_chain;  /* the most layers in one generation ... */
	double its_keys;    /* ... and the keys in that */
} Totals;

/*
 * Reads every "stride"th page into layer->set and ->keys, scaled, and into its data if any.
 * Returns the keys that were new, and not renewed.
 */
static double
ReadLayer(BfDump *dump, int nth, uint32 stride, BfLayer *layer)
{
	const BfSharedLayer *stored = &dump->meta.layout.layers[nth];
	const size_t length = BfSharedPageBytes(stored);
	const double scale = stored->pages / ceil((double) stored->pages / stride);
	uint32 first = 0;
	double set = 0;
	double keys = 0;
	double renewed = 0;

	for (int i = 0; i < nth; i++)
		first += dump->meta.layout.layers[i].pages;
	for (uint32 place = 0; place < stored->pages; place += stride)
	{
		BfRow row;

		BfDumpRow(dump, first + place, &row);
		if (row.keys == 0)
			continue;
		set += (double) bf_kernel->popcount(row.data, length);
		keys += row.keys;
		renewed += row.renewed;
		if (layer->data)
			memcpy(layer->data + place * length, row.data, length);
	}
	layer->set = (uint64) rint(set * scale);
	layer->keys = (uint64) rint(keys * scale);
	return (keys - renewed) * scale;
}

/* Adds a layer to the totals, and returns its keys. */
static double
AddLayer(BfDump *dump, int nth, Totals *totals)
{
	const BfLayout *layout = &dump->meta.layout;
	const uint32 sampled = Max(SAMPLED_PAGES / layout->layer_count, 1);
	const bool is_sampled = dump->mode == BF_DUMP_SAMPLE && dump->rows > SAMPLED_PAGES;
	BfFilter alone;
	BfLayer *layer = &alone.layers[0];

	BfInitFilter(&alone, &bf_scalable, 0, 0);
	alone.layer_count = 1;
	*layer = BfSharedShape(&layout->layers[nth]);
	totals->keys_added +=
		ReadLayer(dump, nth, is_sampled ? (layout->layers[nth].pages - 1) / sampled + 1 : 1, layer);
	totals->layers++;
	totals->hashes = layer->hashes;
	totals->cells += (double) BfLayerCells(layer);
	totals->set += (double) layer->set;
	totals->estimated_keys += BfEstimateKeys(alone.kind, layer);
	totals->rate += (1 - totals->rate) * BfEstimateRate(&alone);
	return (double) layer->keys;
}

/* Claims count as keys.  They are whole hashes, so they add nothing to the rate. */
static void
AddUp(BfDump *dump, int64 expire_after, Totals *totals)
{
	const BfLayout *layout = &dump->meta.layout;
	const int64 now = GetCurrentTimestamp();

	*totals = (Totals){0};
	for (int age = layout->design.generations - 1; age >= 0; age--)
	{
		int first;
		const int chain = BfLayersOfAge(layout, age, &first);
		double keys = dump->claims[age];

		if (!BfIsLive(layout, age, now, expire_after))
			continue;
		totals->keys_added += dump->claims[age] - dump->renewals[age];
		totals->estimated_keys += dump->claims[age];
		for (int i = first; i < first + chain; i++)
			keys += AddLayer(dump, i, totals);
		if (age == 0 && !BfRotationIsDue(layout, now, expire_after))
			totals->newest_keys = keys;
		if (chain >= totals->longest_chain)
		{
			totals->longest_chain = chain;
			totals->its_keys = keys;
		}
	}
}

static Datum
FormRow(FunctionCallInfo fcinfo, const NullableDatum *columns, int count)
{
	Datum *values = palloc(count * sizeof(Datum));
	bool *nulls = palloc(count * sizeof(bool));
	TupleDesc descriptor;

	for (int i = 0; i < count; i++)
	{
		values[i] = columns[i].value;
		nulls[i] = columns[i].isnull;
	}
	get_call_result_type(fcinfo, NULL, &descriptor);
	return HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(descriptor), values, nulls));
}

static Datum
Count(double count)
{
	return Int64GetDatum((int64) rint(count));
}

static Datum
Bytes(Relation relation)
{
	return Int64GetDatum((int64) RelationGetNumberOfBlocks(relation) * BLCKSZ);
}

static Datum
InfoRow(FunctionCallInfo fcinfo, const BfShared *filter, const Totals *totals,
		const BfKeyType *key_type)
{
	const BfDesign *design = &filter->options.design;
	Interval expire_after = {.day = (int32) (filter->options.expire_after / USECS_PER_DAY),
							 .time = filter->options.expire_after % USECS_PER_DAY};
	const NullableDatum columns[] = {
		{CStringGetTextDatum(bf_scalable.name)},
		{CStringGetTextDatum(BfKeyTypeName(key_type))},
		{Int64GetDatum(filter->options.capacity)},
		{Float8GetDatum(design->fpr)},
		{Count(totals->cells)},
		{Int32GetDatum(totals->hashes)},
		{Int32GetDatum(totals->layers)},
		{Bytes(filter->relation)},
		{Float8GetDatum(totals->set / Max(totals->cells, 1))},
		{Count(totals->estimated_keys)},
		{Float8GetDatum(totals->rate)},
		{Count(totals->keys_added)},
		{Int32GetDatum(design->generations), design->generations == 1},
		{IntervalPGetDatum(&expire_after), filter->options.expire_after == 0},
		{BoolGetDatum(filter->options.grows)}};

	return FormRow(fcinfo, columns, lengthof(columns));
}

/* The check follows the dump's own reading, as a restore may begin in between. */
static BfDump *
BeginReading(BfShared *filter, Oid id, BfDumpMode mode)
{
	BfOpenShared(filter, id, ACL_SELECT);
	for (;;)
	{
		BfDump *dump = BfBeginDump(filter->relation, mode, NULL);
		BfSharedMeta copy;
		BfView view;

		BfReadView(&view, filter, 0, &copy);
		if (!dump->is_partial)
			return dump;
		BfEndDump(dump);
	}
}

BF_FUNCTION(bf_shared_info);
Datum
bf_shared_info(PG_FUNCTION_ARGS)
{
	BfShared filter;
	BfDump *dump = BeginReading(&filter, PG_GETARG_OID(0), BF_DUMP_COUNTS);
	BfKeyType key_type;
	Totals totals;
	Datum row;

	AddUp(dump, filter.options.expire_after, &totals);
	BfEndDump(dump);
	BfKeyTypeOfDesign(&filter.options.design, &key_type);
	row = InfoRow(fcinfo, &filter, &totals, &key_type);
	BfCloseShared(&filter);
	return row;
}

static void
ReportTooLarge(const BfShared *filter)
{
	ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
			errmsg("shared filter \"%s\" is too large for a bloomfilter value",
				   RelationGetRelationName(filter->relation)),
			errdetail("A value holds at most %d layers and 480 MiB.", BF_MAX_LAYERS));
}

/*
 * Claims come grouped by the leading bits of their hashes, so a layer that took only the first
 * of them would be crowded in one part.  Unless the last layer has room for all, they get another.
 */
static void
MakeRoomForClaims(const BfShared *filter, BfFilter *value, uint64 claims)
{
	BfFilter added = {.kind = value->kind, .layer_count = 1};

	if (claims <= BfRoom(value))
		return;
	if (!BfPlanChainLayer(&added.layers[0], claims, value->fpr / filter->options.design.generations,
						  value->layer_count, NULL))
		ReportTooLarge(filter);
	value->layers[value->layer_count++] = added.layers[0];
	if (BfSpareBytes(value) < 0)
		ReportTooLarge(filter);
	BfAllocate(&added);
	*BfLastLayer(value) = added.layers[0];
}

/* Adds the live keys that are still claims. */
static void
AddClaims(BfFilter *value, BfDump *dump, int64 now, int64 expire_after)
{
	const BfLayout *layout = &dump->meta.layout;
	BfHash hashes[BF_KEYS_PER_LIST_ROW];

	for (uint32 number = dump->rows - layout->list_rows; number < dump->rows; number++)
	{
		size_t count = 0;
		BfRow row;

		BfDumpRow(dump, number, &row);
		for (int i = 0; i < row.keys; i++)
		{
			BfListedKey key = BfReadListedKey(row.data, i);

			if (BfIsLive(layout, key.age, now, expire_after))
				hashes[count++] = (BfHash){.first = key.hash};
		}
		BfAddHashes(value, hashes, count);
	}
}

BF_FUNCTION(bf_shared_snapshot);
Datum
bf_shared_snapshot(PG_FUNCTION_ARGS)
{
	BfShared filter;
	BfDump *dump = BeginReading(&filter, PG_GETARG_OID(0), BF_DUMP_KEYS);
	const BfLayout *layout = &dump->meta.layout;
	const int64 now = GetCurrentTimestamp();
	int live[BF_MAX_SHARED_LAYERS];
	int count = 0;
	BfFilter value;

	for (int i = 0; i < layout->layer_count; i++)
		if (BfIsLive(layout, layout->layers[i].age, now, filter.options.expire_after))
			live[count++] = i;

	BfInitFilter(&value, &bf_scalable, Min(filter.options.capacity, PG_UINT32_MAX),
				 filter.options.design.fpr);
	BfKeyTypeOfDesign(&filter.options.design, &value.key_type);
	value.layer_count = Min(count, BF_MAX_LAYERS);
	for (int i = 0; i < value.layer_count; i++)
		value.layers[i] = BfSharedShape(&layout->layers[live[i]]);
	if (count > BF_MAX_LAYERS || BfSpareBytes(&value) < 0)
		ReportTooLarge(&filter);

	BfAllocate(&value);
	for (int i = 0; i < count; i++)
		ReadLayer(dump, live[i], 1, &value.layers[i]);
	MakeRoomForClaims(&filter, &value, dump->listed);
	AddClaims(&value, dump, now, filter.options.expire_after);
	BfEndDump(dump);
	BfCloseShared(&filter);
	PG_RETURN_DATUM(BfToDatum(&value));
}

/* What the owner should do, with the command for it; or NULL. */
static char *
Advise(const BfShared *filter, const BfDump *dump, const Totals *totals)
{
	const BfSharedOptions *options = &filter->options;
	const char *name = BfQualifiedName(RelationGetRelid(filter->relation));
	BfSharedOptions larger = *options;

	if (options->is_subscribed || dump->meta.layout.is_replica)
		return psprintf("It is a copy made by logical replication, and does not answer. Once the "
						"subscription is dropped, load a dump of the original after you run "
						"TRUNCATE %s;",
						name);
	if (dump->view.is_damaged || dump->is_partial)
		return psprintf(
			"It is %s, and must be restored from a dump or filled anew: run TRUNCATE %s;",
			dump->view.is_damaged ? "damaged" : "only partly restored", name);
	if (!options->grows && totals->newest_keys >= NEARLY_FULL * (double) options->capacity)
	{
		larger.capacity = 2 * Max(options->capacity, (int64) totals->newest_keys);
		return psprintf("It is nearly full, and does not grow: run %s;",
						BfCommandToSet(filter->relation, &larger, NULL));
	}

	/* Layers cannot be merged.  Only generations that are yet to come can have fewer. */
	if (totals->longest_chain < MANY_LAYERS ||
		(options->design.generations > 1 && totals->its_keys <= (double) BfFirstCapacity(options)))
		return NULL;
	larger.capacity = 2 * (int64) totals->its_keys * Max(options->design.generations - 1, 1);
	if (options->design.generations > 1)
		return psprintf(
			"A generation has grown to many layers, %d, and each slows every call: run %s;",
			totals->longest_chain, BfCommandToSet(filter->relation, &larger, NULL));
	return psprintf("It has grown to many layers, %d, and each slows every call. Only emptying it "
					"mends that, so if you can add its keys again: run TRUNCATE %s; %s;",
					totals->longest_chain, name, BfCommandToSet(filter->relation, &larger, NULL));
}

static Datum
StatRow(FunctionCallInfo fcinfo, const BfShared *filter, const BfDump *dump, const Totals *totals)
{
	const char *advice = Advise(filter, dump, totals);
	const NullableDatum columns[] = {{Bytes(filter->relation)},
									 {Int32GetDatum(totals->layers)},
									 {Int64GetDatum(filter->options.capacity)},
									 {Count(totals->keys_added)},
									 {Float8GetDatum(totals->rate)},
									 {CStringGetTextDatum(advice ? advice : ""), advice == NULL}};

	return FormRow(fcinfo, columns, lengthof(columns));
}

/* NULL for what the caller may not see, and for a table made by hand that has no options. */
BF_FUNCTION(bloomfilter_shared_stat);
Datum
bloomfilter_shared_stat(PG_FUNCTION_ARGS)
{
	BfShared filter = {.relation = BfOpenToWatch(PG_GETARG_OID(0))};
	Datum row = (Datum) 0;

	if (filter.relation == NULL)
		PG_RETURN_NULL();
	if (BfIsSharedFilter(filter.relation) && BfOptionsText(filter.relation) != NULL)
	{
		BfDump *dump = BfBeginDump(filter.relation, BF_DUMP_SAMPLE, NULL);
		Totals totals;

		BfGetOptions(filter.relation, &filter.options);
		AddUp(dump, filter.options.expire_after, &totals);
		row = StatRow(fcinfo, &filter, dump, &totals);
		BfEndDump(dump);
	}
	relation_close(filter.relation, AccessShareLock);
	fcinfo->isnull = row == (Datum) 0;
	return row;
}
