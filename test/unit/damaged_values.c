/*
 * damaged_values.c
 *	  Prints damaged filters in hex, one a line, with their checksums mended.
 *
 * For each kind: every truncation, one extra byte, and each run of 1, 2, 4 and
 * 8 header bytes at zero and at its maximum, which covers every field.
 */
#include "support.h"

static void
Print(const uint8_t *original, size_t length, size_t at, size_t width, int byte)
{
	uint8_t *bytes = Allocate(length);

	memcpy(bytes, original, length);
	memset(bytes + at, byte, width);
	MendChecksum(bytes, length);
	for (size_t i = 0; i < length; i++)
		printf("%02x", bytes[i]);
	printf("\n");
	free(bytes);
}

static void
PrintDamaged(const BfFilter *filter)
{
	size_t length = BfStoredSize(filter);
	uint8_t *bytes = Allocate(length + 1);

	BfWrite(filter, bytes);
	for (size_t kept = 0; kept <= length + 1; kept++)
		Print(bytes, kept, 0, 0, 0);
	for (size_t width = 1; width <= 8; width *= 2)
	{
		for (size_t at = 0; at + width <= BfHeaderSize(filter); at += width)
		{
			Print(bytes, length, at, width, 0);
			Print(bytes, length, at, width, UINT8_MAX);
		}
	}
	free(bytes);
}

int
main(void)
{
	BfFilter filter;

	BfKernelInit();
	BfInitFilter(&filter, &bf_shapeless, 0, 0);
	PrintDamaged(&filter);
	for (int id = 1; id < BF_KIND_COUNT; id++)
	{
		Fill(&filter, bf_kinds[id], 10, 0.01, 1, bf_kinds[id]->grows ? 50 : 5);
		PrintDamaged(&filter);
		Destroy(&filter);
	}
	return 0;
}
