/*
 * stored.c
 *	  Probes filters that are stored out of line, without reading all of one each time.
 *
 * A probe needs the header and a few bytes of each layer, which can be fetched as
 * TOAST slices.  The cache remembers the header, and loads the whole value once
 * the slices have cost as much as that.
 *
 * A stored value never changes: an update writes a new one, with a new TOAST
 * pointer.  So the pointer identifies the contents and nothing goes stale.
 */
#include "value/value.h"

#include "access/detoast.h"
#include "miscadmin.h"

#include "core/format.h"
#include "value/slices.h"

/* Fetching a slice takes as long as loading this many bytes. */
#define SLICE_COST 2048

/* A value is loaded in pieces that stay in the CPU's cache, and so is never in memory twice. */
#define LOAD_STEP (96 * 1024)

typedef struct Slicer
{
	BfCacheSite *site;
	Datum value;
	struct varlena *slice;
} Slicer;

/* A slice of a compressed value is unpacked with all that precedes it. */
static uint64
SliceCost(Datum value)
{
	varatt_external pointer;

	VARATT_EXTERNAL_GET_POINTER(pointer, DatumGetPointer(value));
	return SLICE_COST + (VARATT_EXTERNAL_IS_COMPRESSED(pointer) ? pointer.va_rawsize / 2 : 0);
}

static BfCacheEntry *
AddHeader(BfCacheSite *site, const BfKeyPart *key, Datum value)
{
	BfFilter header;

	StaticAssertStmt(offsetof(BfFilter, layers) + sizeof(header.layers) == sizeof(header),
					 "a filter must end with its layers");
	BfHeaderFromDatum(value, &header);
	return BfAddEntry(site, key, 1, &header,
					  offsetof(BfFilter, layers) + header.layer_count * sizeof(BfLayer));
}

static void
Load(BfCacheEntry *entry, Datum value, varatt_external pointer)
{
	int32 size = pointer.va_rawsize - VARHDRSZ;
	int32 step = VARATT_EXTERNAL_IS_COMPRESSED(pointer) ? size : LOAD_STEP;
	char *bytes = BfStartKeeping(size, BfHeaderSize(entry->note));

	for (int32 at = 0; at < size; at += step)
	{
		int32 length = Min(step, size - at);
		struct varlena *slice = PG_DETOAST_DATUM_SLICE(value, at, length);

		memcpy(bytes + at, VARDATA(slice), length);
		pfree(slice);
		CHECK_FOR_INTERRUPTS();
	}
	BfAttachData(entry->note, (const uint8 *) bytes);
	BfFinishKeeping(entry);
}

const BfFilter *
BfOpenStored(Datum value, size_t probes, BfCacheSite *site, bool *loaded)
{
	varatt_external pointer;
	BfKeyPart key = {&pointer, sizeof(pointer)};
	BfCacheEntry *entry;

	VARATT_EXTERNAL_GET_POINTER(pointer, DatumGetPointer(value));
	entry = BfFindEntry(site, &key, 1);
	if (entry == NULL)
		entry = AddHeader(site, &key, value);

	if (entry->kept == NULL &&
		BfShouldKeep(site, probes * SliceCost(value), pointer.va_rawsize, pointer.va_rawsize))
		Load(entry, value, pointer);
	*loaded = entry->kept != NULL;
	return entry->note;
}

static const uint8 *
FetchSlice(void *source, uint64 offset, size_t length)
{
	Slicer *slicer = source;

	BfPayRent(slicer->site, SliceCost(slicer->value));
	if (slicer->slice)
		pfree(slicer->slice);
	slicer->slice = PG_DETOAST_DATUM_SLICE(slicer->value, (int32) offset, (int32) length);
	return (const uint8 *) VARDATA(slicer->slice);
}

bool
BfProbeSlices(BfCacheSite *site, Datum value, BfHash hash)
{
	Slicer slicer = {site, value, NULL};
	bool found = BfContainsBySlices(site->entry->note, hash, FetchSlice, &slicer);

	if (slicer.slice)
		pfree(slicer.slice);
	return found;
}
