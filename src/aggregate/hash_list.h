/*
 * hash_list.h
 *	  The hashes that a self-sizing aggregate has seen, in memory and in temporary files.
 */
#ifndef BF_AGGREGATE_HASH_LIST_H
#define BF_AGGREGATE_HASH_LIST_H

#include "compat.h"

#include "nodes/execnodes.h"
#include "storage/fd.h"

#include "core/filter.h"

/* spill.c: the temporary files of one aggregate in a plan, which all its groups share */

/* Longer than any path that spill.c makes. */
#define BF_SPILL_PATH_BYTES 160

typedef struct BfSpillFile
{
	char path[BF_SPILL_PATH_BYTES];
	File file;
	uint64 end;     /* where the next write goes */
	int groups;     /* that have hashes in it */
	bool handed_on; /* a partial result names it */
	MemoryContextCallback on_query_end;
} BfSpillFile;

/* Start with all zeros but "estate". */
typedef struct BfSpill
{
	EState *estate;
	BfSpillFile *own; /* the one that it writes; NULL until then */
	List *others;     /* those that partial results have named */
} BfSpill;

/* Each opens its file when first asked.  It stays open until the query ends, and is then removed.
 */
extern BfSpillFile *BfOwnSpillFile(BfSpill *spill);
extern BfSpillFile *BfOtherSpillFile(BfSpill *spill, const char *path);

/* Keeps what is in the file until this memory context goes. */
extern void BfHoldSpillFile(BfSpillFile *file, MemoryContext context);

extern void BfAppendToSpillFile(BfSpillFile *file, const void *bytes, size_t length);
extern void BfReadSpillFile(const BfSpillFile *file, uint64 offset, void *bytes, size_t length);

/* hash_list.c: a list of hashes that keeps to the memory of a hash table */

#define BF_PARTITION_BITS 8
#define BF_PARTITIONS (1 << BF_PARTITION_BITS)

/* Hashes of one partition that lie together in a file.  The piece before it follows them. */
typedef struct BfPiece
{
	uint64 offset;
	uint64 count; /* 0 if there is no such piece */
} BfPiece;

/* What one process has written of a list. */
typedef struct BfSpilled
{
	BfSpillFile *file;
	BfPiece last[BF_PARTITIONS];
} BfSpilled;

typedef struct BfHashList
{
	MemoryContext context;
	BfSpill *spill;
	int width;  /* words in a hash: 2 if BfHash.second matters */
	int copies; /* how many of equal hashes matter */
	int shift;  /* from a hash's first word to its partition; negative if no bits are left */

	uint64 *words; /* the hashes in memory */
	size_t count;
	size_t room;
	size_t distinct; /* how many of them differ, if "compact" */
	bool compact;
	int blind_spills; /* so many more times, spill without looking for duplicates */

	BfSpilled *own;
	List *spilled; /* "own", and those of partial results */
} BfHashList;

/* Is given hashes as the list has them in memory. */
typedef void (*BfHashVisitor)(void *argument, const uint64 *words, size_t count);

extern void BfInitHashList(BfHashList *list, const BfKind *kind, BfSpill *spill,
						   MemoryContext context);

/* The words need not be aligned. */
extern void BfAppendHashes(BfHashList *list, const void *words, size_t count);

/* Takes in what another process, or another list, has spilled. */
extern void BfAdoptSpilled(BfHashList *list, const char *path, const void *last_pieces);

/* Leaves a list that has spilled with nothing in memory. */
extern void BfFlushHashList(BfHashList *list);

/* Visits every hash.  Equal ones come as often as they were appended, or "copies" times at least.
 */
extern void BfVisitHashes(BfHashList *list, BfHashVisitor visit, void *argument);

/*
 * Returns how many hashes differ.  If "visit" is given, it gets each hash up to "copies" times, and
 * in one call only hashes that are greater than all those of the call before.
 */
extern uint64 BfVisitDistinct(BfHashList *list, BfHashVisitor visit, void *argument);

/* static.c */

/* Builds a static filter of a list that has so many distinct hashes, at least one. */
extern void BfBuildStatic(BfFilter *filter, BfHashList *list, uint64 distinct, double fpr);

#endif
