/*
 * format.c
 *	  A filter's stored bytes, as docs/format.md describes them.
 */
#include "core/format.h"

#include "core/bytes.h"

enum HeaderOffset
{
	AT_MAGIC = 0,
	AT_VERSION = 2,
	AT_KIND = 3,
	AT_KEY_CLASS = 4,
	AT_FIELD_COUNT = 5,
	AT_LAYER_COUNT = 6,
	AT_RESERVED = 7,
	AT_CAPACITY = 8,
	AT_FPR = 16,
	AT_FOLDING = 24
};

enum LayerOffset
{
	AT_BLOCKS = 0,
	AT_BLOCK_SHIFT = 4,
	AT_HASHES = 5,
	AT_LAYER_RESERVED = 6,
	AT_SET = 8,
	AT_LAYER_CAPACITY = 16,
	AT_KEYS = 20
};

static const uint8_t magic[2] = {'B', 'F'};

void
BfWrite(const BfFilter *filter, uint8_t *bytes)
{
	const BfKeyType *type = &filter->key_type;
	uint8_t *header = bytes + BF_FIXED_HEADER_BYTES + type->field_count;
	uint8_t *data = bytes + BfHeaderSize(filter);

	memset(bytes, 0, BfHeaderSize(filter));
	memcpy(bytes + AT_MAGIC, magic, sizeof(magic));
	bytes[AT_VERSION] = BF_FORMAT_VERSION;
	bytes[AT_KIND] = filter->kind->id;
	bytes[AT_KEY_CLASS] = type->key_class;
	bytes[AT_FIELD_COUNT] = type->field_count;
	bytes[AT_LAYER_COUNT] = (uint8_t) filter->layer_count;
	BfStore64(bytes + AT_CAPACITY, filter->capacity);
	BfStore64(bytes + AT_FPR, BfDoubleToBits(filter->fpr));
	BfStore64(bytes + AT_FOLDING, type->folding);
	memcpy(bytes + BF_FIXED_HEADER_BYTES, type->fields, type->field_count);

	for (int i = 0; i < filter->layer_count; i++, header += BF_LAYER_HEADER_BYTES)
	{
		const BfLayer *layer = &filter->layers[i];
		size_t length = BfLayerBytes(filter->kind, layer);

		BfStore32(header + AT_BLOCKS, layer->blocks);
		header[AT_BLOCK_SHIFT] = layer->block_shift;
		header[AT_HASHES] = layer->hashes;
		BfStore64(header + AT_SET, layer->set);
		BfStore32(header + AT_LAYER_CAPACITY, (uint32_t) layer->capacity);
		BfStore32(header + AT_KEYS, (uint32_t) layer->keys);
		memcpy(data, layer->data, length);
		data += length;
	}
	BfStore64(data, BfChecksum(bytes, (size_t) (data - bytes)));
}

/* Checks the class that BfReadHeader() has read, and reads those of a row's fields. */
static const char *
ReadKeyType(BfFilter *filter, const uint8_t *bytes)
{
	BfKeyType *type = &filter->key_type;
	bool case_blind = type->key_class == BF_CLASS_CASE_BLIND_TEXT;

	if (type->key_class >= BF_CLASS_COUNT)
		return "The key class is unknown.";
	if (!BfKindTakes(filter->kind, type->key_class))
		return "The key class does not suit the kind.";
	if ((type->key_class == BF_CLASS_ROW) != (type->field_count > 0))
		return "The number of fields does not suit the key class.";
	for (int i = 0; i < type->field_count; i++)
	{
		uint8_t field = bytes[BF_FIXED_HEADER_BYTES + i];

		if (field == BF_CLASS_NONE || field == BF_CLASS_GUAVA_INTEGER || field >= BF_CLASS_ROW)
			return "The class of a field is unknown.";
		case_blind |= field == BF_CLASS_CASE_BLIND_TEXT;
		type->fields[i] = field;
	}
	if (case_blind != (type->folding != 0))
		return "The locale fingerprint does not suit the key class.";
	return NULL;
}

/* Do the capacity, the rate and the number of layers suit the kind? */
static const char *
CheckParameters(const BfFilter *filter)
{
	const BfKind *kind = filter->kind;
	bool unstated = filter->capacity == 0 && BfDoubleToBits(filter->fpr) == 0;

	if (kind == &bf_shapeless)
		return unstated && filter->layer_count == 0 ? NULL : "A shapeless filter has parameters.";
	if (kind->grows ? filter->layer_count > BF_MAX_LAYERS : filter->layer_count != 1)
		return "The number of layers does not suit the kind.";
	if (unstated && (kind == &bf_classic || kind == &bf_parquet))
		return NULL;
	if (filter->capacity == 0 || filter->capacity > UINT32_MAX)
		return "The capacity is out of range.";
	if (!(filter->fpr >= BF_MIN_FPR && filter->fpr <= BF_MAX_FPR))
		return "The rate is out of range.";
	return NULL;
}

/* Only scalable and static filters count their keys.  Any other must have zeros there. */
static bool
CountsAreValid(const BfFilter *filter, const BfLayer *layer)
{
	if (filter->kind == &bf_static)
		return layer->keys == filter->capacity;
	return filter->kind->grows == (layer->capacity > 0) && layer->capacity <= BfLayerCells(layer) &&
		   layer->keys <= layer->capacity;
}

/* The filter's kind and key type must be read already. */
static const char *
ReadLayer(const BfFilter *filter, BfLayer *layer, const uint8_t *header)
{
	*layer = (BfLayer){.blocks = BfLoad32(header + AT_BLOCKS),
					   .block_shift = header[AT_BLOCK_SHIFT],
					   .hashes = header[AT_HASHES],
					   .set = BfLoad64(header + AT_SET),
					   .capacity = BfLoad32(header + AT_LAYER_CAPACITY),
					   .keys = BfLoad32(header + AT_KEYS)};

	if (layer->blocks == 0 || layer->hashes == 0 || !filter->kind->shape_is_valid(layer) ||
		header[AT_LAYER_RESERVED] != 0 || header[AT_LAYER_RESERVED + 1] != 0)
		return "A layer's shape is out of range.";
	if (layer->set > (filter->key_type.key_class == BF_CLASS_NONE ? 0 : BfLayerCells(layer)))
		return "A layer's count of set cells is out of range.";
	if (!CountsAreValid(filter, layer))
		return "A layer's capacity or count of keys is out of range.";
	return NULL;
}

const char *
BfReadHeader(BfFilter *filter, const uint8_t *bytes, size_t length)
{
	const uint8_t *header;
	const char *problem;

	if (length < BF_FIXED_HEADER_BYTES + BF_CHECKSUM_BYTES)
		return "The value is shorter than a header.";
	if (memcmp(bytes + AT_MAGIC, magic, sizeof(magic)) != 0)
		return "The value does not begin with \"BF\".";
	if (bytes[AT_VERSION] != BF_FORMAT_VERSION || bytes[AT_RESERVED] != 0)
		return "The format version is unknown.";
	if (bytes[AT_KIND] >= BF_KIND_COUNT)
		return "The kind is unknown.";

	BfInitFilter(filter, bf_kinds[bytes[AT_KIND]], BfLoad64(bytes + AT_CAPACITY),
				 BfBitsToDouble(BfLoad64(bytes + AT_FPR)));
	filter->layer_count = bytes[AT_LAYER_COUNT];
	filter->key_type.key_class = bytes[AT_KEY_CLASS];
	filter->key_type.field_count = bytes[AT_FIELD_COUNT];
	filter->key_type.folding = BfLoad64(bytes + AT_FOLDING);

	problem = CheckParameters(filter);
	if (!problem && length < BfHeaderSize(filter))
		problem = "The value is shorter than its header.";
	if (!problem)
		problem = ReadKeyType(filter, bytes);

	header = bytes + BF_FIXED_HEADER_BYTES;
	for (size_t i = 0; !problem && i < (size_t) filter->layer_count; i++)
		problem = ReadLayer(filter, &filter->layers[i],
							header + filter->key_type.field_count + i * BF_LAYER_HEADER_BYTES);
	if (problem)
		return problem;

	if (length != BfStoredSize(filter))
		return "The length does not match the header.";
	if (BfSpareBytes(filter) < 0)
		return "The value is larger than 480 MiB.";
	return NULL;
}

void
BfAttachData(BfFilter *filter, const uint8_t *bytes)
{
	uint8_t *data = (uint8_t *) bytes + BfHeaderSize(filter);

	for (int i = 0; i < filter->layer_count; i++)
	{
		filter->layers[i].data = data;
		data += BfLayerBytes(filter->kind, &filter->layers[i]);
	}
}

const char *
BfValidate(BfFilter *filter, const uint8_t *bytes, size_t length)
{
	const char *problem = BfReadHeader(filter, bytes, length);

	if (problem)
		return problem;
	length -= BF_CHECKSUM_BYTES;
	if (BfLoad64(bytes + length) != BfChecksum(bytes, length))
		return "The checksum does not match.";

	/* A union trusts a count of zero, so a wrong one would lose keys. */
	BfAttachData(filter, bytes);
	for (int i = 0; i < filter->layer_count; i++)
	{
		const BfLayer *layer = &filter->layers[i];

		if (layer->set != filter->kind->count_set(layer->data, BfLayerBytes(filter->kind, layer)))
			return "A layer's count of set cells does not match its data.";
		if (filter->kind->data_is_valid && !filter->kind->data_is_valid(layer))
			return "A layer's directory is out of order.";
	}
	return NULL;
}
