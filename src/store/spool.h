/*
 * spool.h
 *	  Holds a build's hashes until their number, and so the filter's size, is known.
 */
#ifndef BF_SPOOL_H
#define BF_SPOOL_H

#include "compat.h"

#include "storage/buffile.h"

/* Spilled hashes go to one of 2^n files, by their top bits. */
#define BF_SPOOL_FILE_BITS 5

typedef struct BfSpool
{
	uint64 total;
	uint64 *hashes;
	size_t count;
	size_t room;
	size_t most_room;
	BufFile *files[1 << BF_SPOOL_FILE_BITS];
} BfSpool;

typedef void (*BfSpoolReader)(void *argument, const uint64 *hashes, size_t count);

extern void BfInitSpool(BfSpool *spool, size_t memory);
extern void BfSpoolAdd(BfSpool *spool, uint64 hash);

/*
 * Passes on every hash that, as a fraction of 2^64, lies between "low" and
 * "high", and some others.  Nothing may be added afterwards.
 */
extern void BfSpoolRead(BfSpool *spool, double low, double high, BfSpoolReader reader,
						void *argument);

extern void BfEndSpool(BfSpool *spool);

#endif
