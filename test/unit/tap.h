/*
 * tap.h
 *	  What the unit tests share: reporting, and numbers that are the same in every run.
 */
#ifndef BF_TAP_H
#define BF_TAP_H

#include "support.h"

#define FIRST_ABSENT (UINT64_C(1) << 40)

static int tests;
static int failures;
static uint64_t seed;

static inline void
Report(const char *subject, const char *claim, bool holds)
{
	printf("%s %d - %s: %s\n", holds ? "ok" : "not ok", ++tests, subject, claim);
	failures += !holds;
}

static inline uint64_t
Random(uint64_t limit)
{
	uint8_t bytes[sizeof(seed)];

	BfStore64(bytes, seed++);
	return BfChecksum(bytes, sizeof(bytes)) % limit;
}

static inline bool
SameBytes(const BfFilter *a, const BfFilter *b)
{
	uint8_t *first = Serialize(a);
	uint8_t *second = Serialize(b);
	bool same = BfStoredSize(a) == BfStoredSize(b) && memcmp(first, second, BfStoredSize(a)) == 0;

	free(first);
	free(second);
	return same;
}

static inline int
Finish(void)
{
	printf("1..%d\n", tests);
	return failures > 0;
}

#endif
