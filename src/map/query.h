/*
 * query.h
 *	  The steps of a scan: from scan keys to conditions, to heap pages, to rows.
 */
#ifndef BF_MAP_QUERY_H
#define BF_MAP_QUERY_H

#include "compat.h"

#include "access/relscan.h"
#include "access/skey.h"

#include "map/keys.h"

/*
 * condition.c: What each operator means in terms of keys.
 *
 * A "term" is a run of keys.  A row can meet a condition only if it has all the keys of one term.
 */

/* Set in the offset bits of a term's last key. */
#define BF_MAP_ENDS_TERM UINT64CONST(1)

typedef struct BfMapOperand
{
	Datum value;
	size_t keys_end;  /* its terms follow those of the operand before it, up to here */
	BfMapRun run;     /* if it is a pattern */
	uint64 tried_for; /* the last row that rows.c compared with it */
} BfMapOperand;

/* One scan key.  A row meets it if the operator is true for any of the operands. */
typedef struct BfMapCondition
{
	BfMapKeyList list;
	size_t terms;
	bool matches_all; /* the keys cannot tell, so the terms mean nothing */
	BfMapOperand *operands;
	int operand_count;
} BfMapCondition;

/* Uses the scan key's flags, strategy, subtype and argument.  Allocates in the current context. */
extern BfMapCondition BfMapConditionOf(BfMapColumn *column, const ScanKeyData *key);

/*
 * search.c: The heap pages of one segment that may meet some conditions.
 */

typedef struct BfMapSearch
{
	Relation index;
	BfChain chain;
	const BfMapCondition *conditions;
	int condition_count;
	uint32 first_word; /* only these words of the candidates are read and written */
	uint32 end_word;
	bool skip_crowded; /* lets a crowded key match everywhere, and reads none of its windows */

	/* These tell how it went.  After either flag, more candidates may be left than need be. */
	bool skipped; /* a crowded key was skipped */
	bool stale;   /* a page of the chain has been put to another use */
	uint32 pages_read;
} BfMapSearch;

/* Sorts a list of alternatives by index page and drops its repeats.  Spoils "keys_end". */
extern void BfMapSortAlternatives(BfMapCondition *condition);

/* Clears the candidates that cannot meet all conditions.  Returns false if none is left. */
extern bool BfMapNarrow(BfMapSearch *search, BfMapOffsets *candidates);

/* Has the kernel start to read the first pages that a search of this chain will need. */
extern void BfMapPrefetchChain(const BfMapSearch *search, BfChain chain);

/*
 * rows.c: The rows of one heap page that meet them.
 */

typedef struct BfMapRowTest BfMapRowTest;

/* "columns" and "conditions" have an element for each scan key, and must outlive the test. */
extern BfMapRowTest *BfMapBeginRowTest(IndexScanDesc scan, Relation table, BfMapColumn *columns,
									   BfMapCondition *conditions);

/* To be called whenever the conditions are new.  Allocates in the current context. */
extern void BfMapPrepareRowTest(BfMapRowTest *test);

/*
 * Finds the matching rows of a pinned and unlocked page, as the scan's snapshot sees them.
 * Writes their TIDs, as an index must give them, and returns their number.
 */
extern int BfMapMatchRows(BfMapRowTest *test, Buffer buffer, ItemPointerData *tids);

extern void BfMapEndRowTest(BfMapRowTest *test);

#endif
