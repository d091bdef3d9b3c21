/*
 * datum.c
 *	  Between a bloomfilter Datum, in any form, and a filter.
 *
 * Every Datum passed the validator on its way in.  Only its header is checked
 * again, which is cheap and keeps even a damaged value from crashing us.
 */
#include "value/value.h"

#include "access/detoast.h"
#include "miscadmin.h"

#include "core/format.h"
#include "value/expanded.h"

/* "start" need hold only the header of a value whose data has "length" bytes. */
static void
ReadHeader(BfFilter *filter, const struct varlena *start, size_t length)
{
	const char *problem = BfReadHeader(filter, (const uint8 *) VARDATA_ANY(start), length);

	if (unlikely(problem != NULL))
		ereport(ERROR, errcode(ERRCODE_DATA_CORRUPTED),
				errmsg("stored bloomfilter value is damaged"), errdetail_internal("%s", problem),
				errhint("Rebuild the filter."));
}

const BfFilter *
BfFromDatum(Datum value, BfFilter *buffer)
{
	struct varlena *flat;

	if (VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(value)))
		return BfExpandedFilter(value);
	flat = PG_DETOAST_DATUM_PACKED(value);
	ReadHeader(buffer, flat, VARSIZE_ANY_EXHDR(flat));
	BfAttachData(buffer, (const uint8 *) VARDATA_ANY(flat));
	return buffer;
}

const BfFilter *
BfParse(Datum value, BfParsed *parsed)
{
	const BfFilter *filter;

	parsed->value = NULL;
	filter = BfFromDatum(value, &parsed->filter);
	if (VARATT_IS_4B_U(DatumGetPointer(value)) &&
		VARHDRSZ + BfHeaderSize(filter) == sizeof(parsed->start))
	{
		parsed->value = DatumGetPointer(value);
		memcpy(parsed->start, parsed->value, sizeof(parsed->start));
	}
	return filter;
}

const BfFilter *
BfHeaderFromDatum(Datum value, BfFilter *buffer)
{
	struct varlena *start;

	if (!VARATT_IS_EXTERNAL_ONDISK(DatumGetPointer(value)))
		return BfFromDatum(value, buffer);
	start = PG_DETOAST_DATUM_SLICE(value, 0, BF_MAX_HEADER_BYTES);
	ReadHeader(buffer, start, toast_raw_datum_size(value) - VARHDRSZ);
	pfree(start);
	return buffer;
}

Datum
BfToDatum(const BfFilter *filter)
{
	size_t size = VARHDRSZ + BfStoredSize(filter);
	struct varlena *flat = palloc(size);

	CHECK_FOR_INTERRUPTS();
	BfAdviseHugePages(flat, size);
	SET_VARSIZE(flat, size);
	BfWrite(filter, (uint8 *) VARDATA(flat));
	return PointerGetDatum(flat);
}
