/*
 * spill.c
 *	  The temporary files of a self-sizing aggregate.
 *
 * A worker's partial result names its file, which the leader reads after the worker
 * has gone.  The server's own way, a SharedFileSet, needs a place in the query's
 * shared memory, and an aggregate gets none.  So the files have names, and whoever
 * has one open removes it when the query ends, except a worker that has handed it on.
 *
 * If the query fails or stops early, the leader may never learn of such a file.  Its
 * name therefore begins with the leader's process ID, and the leader looks for that
 * at the end of each transaction that had a parallel plan.  After a crash,
 * RemovePgTempFiles() removes these files with the server's own.
 */
#include "aggregate/hash_list.h"

#include "access/parallel.h"
#include "catalog/pg_tablespace.h"
#include "commands/tablespace.h"
#include "common/file_utils.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "storage/proc.h"
#include "utils/timestamp.h"
#include "utils/wait_event.h"

#include "aggregate/aggregate.h"

#define NAME_PREFIX PG_TEMP_FILE_PREFIX "%d.bloomfilter."

/* True at first, as the statement that loads the library may be past its ExecutorStart hook. */
static bool expect_worker_files = true;

/* Runs only when the query ends well.  After an error, its resource owner closes the file. */
static void
CloseFile(Datum file)
{
	FileClose(((BfSpillFile *) DatumGetPointer(file))->file);
}

/* Runs during error cleanup too, so it must not fail. */
static void
RemoveFile(void *argument)
{
	const BfSpillFile *file = argument;

	if (!(file->handed_on && IsParallelWorker()))
		PathNameDeleteTemporaryFile(file->path, false);
}

/* Makes a file that was just opened last as long as the query. */
static BfSpillFile *
KeepOpen(const BfSpill *spill, const char *path, File opened)
{
	MemoryContext query = spill->estate->es_query_cxt;
	BfSpillFile *file = MemoryContextAllocZero(query, sizeof(BfSpillFile));

	strlcpy(file->path, path, sizeof(file->path));
	file->file = opened;
	file->on_query_end = (MemoryContextCallback){.func = RemoveFile, .arg = file};
	MemoryContextRegisterResetCallback(query, &file->on_query_end);

	/* A rescan would shut the node's own ExprContext down. */
	RegisterExprContextCallback(CreateExprContext(spill->estate), CloseFile, PointerGetDatum(file));
	return file;
}

BfSpillFile *
BfOwnSpillFile(BfSpill *spill)
{
	static uint32 files_made;
	char directory[MAXPGPATH];
	char *path;
	Oid tablespace;

	if (spill->own)
		return spill->own;
	PrepareTempTablespaces();
	tablespace = GetNextTempTableSpace();
	TempTablespacePath(directory, OidIsValid(tablespace) ? tablespace : MyDatabaseTableSpace);

	/* If this fails for any reason but that it exists, so will the file's creation. */
	(void) MakePGDirectory(directory);

	/* A later worker of the same query can have the same process ID, but not the same start. */
	path = psprintf("%s/" NAME_PREFIX "%d.%lld.%u", directory,
					IsParallelWorker() ? MyProc->lockGroupLeader->pid : MyProcPid, MyProcPid,
					(long long) MyStartTimestamp, files_made++);
	spill->own = KeepOpen(spill, path, PathNameCreateTemporaryFile(path, true));
	return spill->own;
}

BfSpillFile *
BfOtherSpillFile(BfSpill *spill, const char *path)
{
	MemoryContext caller;
	ListCell *cell;
	File opened;

	foreach (cell, spill->others)
		if (strcmp(((BfSpillFile *) lfirst(cell))->path, path) == 0)
			return lfirst(cell);

	opened = PathNameOpenTemporaryFile(path, O_RDONLY);
	if (opened < 0)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not open temporary file \"%s\": %m", path));
	caller = MemoryContextSwitchTo(spill->estate->es_query_cxt);
	spill->others = lappend(spill->others, KeepOpen(spill, path, opened));
	MemoryContextSwitchTo(caller);
	return llast(spill->others);
}

/* Once no group needs the file, the next one writes over it. */
static void
ReleaseFile(void *argument)
{
	BfSpillFile *file = argument;

	if (--file->groups == 0 && !file->handed_on)
		file->end = 0;
}

void
BfHoldSpillFile(BfSpillFile *file, MemoryContext context)
{
	MemoryContextCallback *on_free = MemoryContextAlloc(context, sizeof(MemoryContextCallback));

	*on_free = (MemoryContextCallback){.func = ReleaseFile, .arg = file};
	MemoryContextRegisterResetCallback(context, on_free);
	file->groups++;
}

/* FileWrite() enforces temp_file_limit, and sets errno if it writes less. */
void
BfAppendToSpillFile(BfSpillFile *file, const void *bytes, size_t length)
{
	if (FileWrite(file->file, (char *) bytes, (int) length, (off_t) file->end,
				  WAIT_EVENT_BUFFILE_WRITE) != (int) length)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not write to temporary file \"%s\": %m", file->path));
	file->end += length;
}

void
BfReadSpillFile(const BfSpillFile *file, uint64 offset, void *bytes, size_t length)
{
	/* What a short read is reported as. */
	errno = EIO;
	if (FileRead(file->file, bytes, (int) length, (off_t) offset, WAIT_EVENT_BUFFILE_READ) !=
		(int) length)
		ereport(ERROR, errcode_for_file_access(),
				errmsg("could not read from temporary file \"%s\": %m", file->path));
}

void
BfExpectWorkerFiles(void)
{
	expect_worker_files = true;
}

/* Most tablespaces have no directory for temporary files, which is no error. */
static void
RemoveFilesInTablespace(Oid tablespace)
{
	char prefix[BF_SPILL_PATH_BYTES];
	char directory[MAXPGPATH];
	char path[MAXPGPATH * 2];
	struct dirent *entry;
	DIR *listing;

	snprintf(prefix, sizeof(prefix), NAME_PREFIX, MyProcPid);
	TempTablespacePath(directory, tablespace);
	listing = AllocateDir(directory);
	while (listing && (entry = ReadDirExtended(listing, directory, LOG)) != NULL)
	{
		snprintf(path, sizeof(path), "%s/%s", directory, entry->d_name);
		if (strncmp(entry->d_name, prefix, strlen(prefix)) == 0)
			PathNameDeleteTemporaryFile(path, false);
	}
	FreeDir(listing);
}

/*
 * At these events AtEOXact_Parallel() has waited for all workers to exit, and nothing may fail or
 * read a catalog.  temp_tablespaces may have changed, so we look in every tablespace.
 */
void
BfRemoveWorkerFiles(XactEvent event, void *argument)
{
	struct dirent *entry;
	DIR *listing;

	if (!expect_worker_files ||
		(event != XACT_EVENT_COMMIT && event != XACT_EVENT_ABORT && event != XACT_EVENT_PREPARE))
		return;
	expect_worker_files = false;
	RemoveFilesInTablespace(DEFAULTTABLESPACE_OID);
	listing = AllocateDir("pg_tblspc");
	while ((entry = ReadDirExtended(listing, "pg_tblspc", LOG)) != NULL)
		if (OidIsValid(atooid(entry->d_name)))
			RemoveFilesInTablespace(atooid(entry->d_name));
	FreeDir(listing);
}
