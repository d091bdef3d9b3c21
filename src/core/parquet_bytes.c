/*
 * parquet_bytes.c
 *	  A filter as it lies in a Parquet file, to and from the parquet kind.
 *
 * The bitset follows a BloomFilterHeader in Thrift's compact protocol: its size, then three
 * unions that each have one member today.  Thrift could spell that in other ways.  We take the
 * shortest, which is what writers produce, and so can give the same bytes back.
 *
 * Bytes after the bitset are ignored.  Files from before Parquet's format 2.10 record where a
 * filter starts but not its length, so their readers have to pass more than the filter.
 */
#include "core/format.h"

#include <assert.h>

#include "core/split_block.h"

#define SIZE_FIELD 0x15 /* the next field, a 32-bit integer */
#define MAX_VARINT_BYTES 5
#define CHOICES 3
#define STOP 0
#define MAX_HEADER_BYTES (1 + MAX_VARINT_BYTES + CHOICES * sizeof(first_choice) + 1)

/* The next field, a union whose first member is an empty struct. */
static const uint8_t first_choice[] = {0x1c, 0x1c, STOP, STOP};

static const char *const other_choice[CHOICES] = {
	"the algorithm is not BLOCK",
	"the hash is not XXHASH",
	"the compression is not UNCOMPRESSED",
};

static const char cut_header[] = "the header is cut short";

/*
 * Reads the header's first field, the size of the bitset as a zigzag varint, and moves *at past
 * it.  Returns why the bytes are refused, or NULL.
 */
static const char *
ReadSize(const uint8_t *bytes, size_t length, size_t *at, uint64_t *size)
{
	uint64_t zigzag = 0;
	uint8_t byte;

	if (length >= 4 && memcmp(bytes, "PAR1", 4) == 0)
		return "the bytes are the start of a file, not of a filter";
	if (length > 0 && bytes[0] != SIZE_FIELD)
		return "the bytes do not begin with a BloomFilterHeader";
	*at = 1;
	do
	{
		if (*at >= length)
			return cut_header;
		if (*at > MAX_VARINT_BYTES)
			return "the size in the header is not a 32-bit number";
		byte = bytes[*at];
		zigzag |= (uint64_t) (byte & 0x7f) << (7 * (*at - 1));
		++*at;
	} while (byte & 0x80);

	*size = zigzag / 2;
	if (zigzag == 0 || zigzag % 2 != 0 || *size % BF_SPLIT_BLOCK_BYTES != 0)
		return "the size in the header is not a positive multiple of 32";
	return byte == 0 ? "the size in the header is padded with zeros" : NULL;
}

const char *
BfParquetReadHeader(BfFilter *filter, const uint8_t *bytes, size_t length)
{
	size_t at = 0;
	uint64_t size = 0;
	const char *problem = ReadSize(bytes, length, &at, &size);

	if (problem)
		return problem;
	for (int nth = 0; nth < CHOICES; nth++, at += sizeof(first_choice))
	{
		if (length - at <= sizeof(first_choice))
			return cut_header;
		if (memcmp(bytes + at, first_choice, sizeof(first_choice)) != 0)
			return other_choice[nth];
	}
	if (bytes[at++] != STOP)
		return "the header has an unknown field";
	if (length - at < size)
		return "the bitset is shorter than the header says";
	if (!BfPlanShape(filter, &bf_parquet, BfSplitLayer((uint32_t) (size / BF_SPLIT_BLOCK_BYTES))))
		return "the filter would be larger than 480 MiB";
	return NULL;
}

static size_t
BitsetBytes(const BfFilter *filter)
{
	return BfLayerBytes(filter->kind, &filter->layers[0]);
}

/* Writes at most MAX_HEADER_BYTES, and returns how many. */
static size_t
WriteHeader(const BfFilter *filter, uint8_t *bytes)
{
	uint64_t zigzag = 2 * (uint64_t) BitsetBytes(filter);
	size_t at = 0;

	bytes[at++] = SIZE_FIELD;
	for (; zigzag >= 0x80; zigzag >>= 7)
		bytes[at++] = (uint8_t) (zigzag | 0x80);
	bytes[at++] = (uint8_t) zigzag;
	for (int nth = 0; nth < CHOICES; nth++, at += sizeof(first_choice))
		memcpy(bytes + at, first_choice, sizeof(first_choice));
	bytes[at++] = STOP;
	return at;
}

size_t
BfParquetSize(const BfFilter *filter)
{
	uint8_t header[MAX_HEADER_BYTES];

	return WriteHeader(filter, header) + BitsetBytes(filter);
}

/* The bytes must have passed BfParquetReadHeader(), so their header is the one we would write. */
void
BfParquetReadData(BfFilter *filter, const uint8_t *bytes, size_t length)
{
	BfLayer *layer = &filter->layers[0];
	size_t end = BfParquetSize(filter);

	assert(end <= length);
	memcpy(layer->data, bytes + end - BitsetBytes(filter), BitsetBytes(filter));
	layer->set = BfCountBits(layer->data, BitsetBytes(filter));
}

void
BfParquetWrite(const BfFilter *filter, uint8_t *bytes)
{
	memcpy(bytes + WriteHeader(filter, bytes), filter->layers[0].data, BitsetBytes(filter));
}
