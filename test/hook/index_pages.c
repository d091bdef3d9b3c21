/*
 * index_pages.c
 *	  Lets a test stop others at a page of an index, and see which runs of pages it lists.
 */
#include "page/index.h"

#include "access/relation.h"
#include "lib/stringinfo.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/resowner.h"

PG_MODULE_MAGIC;

static Buffer
PinPage(Oid index_id, BlockNumber number)
{
	Relation index = relation_open(index_id, AccessShareLock);
	Buffer buffer = ReadBuffer(index, number);

	relation_close(index, NoLock);
	return buffer;
}

/*
 * Others can still read the page, but wait to change it.  The lock outlasts the statement, so
 * the caller must be in a transaction block, and end that by ROLLBACK.
 */
PG_FUNCTION_INFO_V1(lock_page);
Datum
lock_page(PG_FUNCTION_ARGS)
{
	ResourceOwner statement = CurrentResourceOwner;

	CurrentResourceOwner = TopTransactionResourceOwner;
	LockBuffer(PinPage(PG_GETARG_OID(0), PG_GETARG_INT32(1)), BUFFER_LOCK_SHARE);
	RESUME_INTERRUPTS(); /* LWLockAcquire() has held them off */
	CurrentResourceOwner = statement;
	PG_RETURN_VOID();
}

PG_FUNCTION_INFO_V1(unlock_page);
Datum
unlock_page(PG_FUNCTION_ARGS)
{
	Buffer buffer = PinPage(PG_GETARG_OID(0), PG_GETARG_INT32(1));

	HOLD_INTERRUPTS(); /* LWLockRelease() resumes them */
	UnlockReleaseBuffer(buffer);
	PG_RETURN_VOID();
}

static void
AppendRun(StringInfo json, const char *state, uint32 segment, BfRun run)
{
	appendStringInfo(json,
					 "%s{\"state\": \"%s\", \"segment\": %u, \"first_page\": %u, \"pages\": %u, "
					 "\"stamp\": %llu}",
					 json->len > 1 ? ", " : "", state, segment, run.first_page, run.pages,
					 (unsigned long long) run.stamp);
}

/* A JSON array, or NULL for version 1 of the metapage. */
PG_FUNCTION_INFO_V1(runs_as_json);
Datum
runs_as_json(PG_FUNCTION_ARGS)
{
	Buffer buffer = PinPage(PG_GETARG_OID(0), BF_META_PAGE);
	PGAlignedBlock page;
	const BfDirectory *directory = (BfDirectory *) PageGetContents(page.data);
	StringInfo json = makeStringInfo();

	LockBuffer(buffer, BUFFER_LOCK_SHARE);
	memcpy(page.data, BufferGetPage(buffer), BLCKSZ);
	UnlockReleaseBuffer(buffer);
	if (BfHasOldVersion(directory))
		PG_RETURN_NULL();
	if (directory->overflow.pages > 0)
		elog(ERROR, "the metapage does not list all layers");

	appendStringInfoChar(json, '[');
	for (const BfIndexLayer *layer = directory->layers;
		 layer < directory->layers + directory->layer_count; layer++)
		AppendRun(json, layer->closed ? "closed" : "open", layer->segment, layer->run);
	if (directory->reserved.pages > 0)
		AppendRun(json, "reserved", 0, directory->reserved);
	appendStringInfoChar(json, ']');
	PG_RETURN_TEXT_P(cstring_to_text(json->data));
}
