/*
 * compat.h
 *	  Every difference between PostgreSQL 14 and 18 that concerns us.
 *
 * Code is written against the newest version; this file supplies what older
 * ones lack.  Include it first, in place of postgres.h.
 */
#ifndef BF_COMPAT_H
#define BF_COMPAT_H

#include "postgres.h"

#include "fmgr.h"

/* We read private fields and write a private record, so each major version must be tested. */
#if PG_VERSION_NUM < 140000 || PG_VERSION_NUM >= 190000
#error "bloomfilter supports PostgreSQL 14 to 18"
#endif

/* Before 16 the server's macros do not export a function from a library built as hidden. */
#define BF_FUNCTION(name)                                                                          \
	extern PGDLLEXPORT Datum name(PG_FUNCTION_ARGS);                                               \
	PG_FUNCTION_INFO_V1(name)

#if PG_VERSION_NUM >= 150000
#define BfCreateStorage(locator, persistence) RelationCreateStorage(locator, persistence, true)
#else
#define BfCreateStorage(locator, persistence) RelationCreateStorage(locator, persistence)
#define MarkGUCPrefixReserved(prefix) EmitWarningsOnPlaceholders(prefix)
#define CUSTOMPATH_SUPPORT_PROJECTION 0 /* always assumed */
#endif

#if PG_VERSION_NUM >= 160000
#include "nodes/miscnodes.h"
#include "varatt.h"
#define BF_HAVE_SUMMARIZING true
#define DeclareSummarizing(routine) ((routine)->amsummarizing = true)
#define BfAskForSlot(custom_scan_state, ops) ((custom_scan_state)->slotOps = (ops))
#define NextSortedDatum(sort, value, isnull)                                                       \
	tuplesort_getdatum(sort, true, true, value, isnull, NULL)
#define PendingCount(entry, name) ((entry)->counts.name)
#define MayExecute(function, user)                                                                 \
	(object_aclcheck(ProcedureRelationId, function, user, ACL_EXECUTE) == ACLCHECK_OK)
#else
#define MayExecute(function, user) (pg_proc_aclcheck(function, user, ACL_EXECUTE) == ACLCHECK_OK)
#define BF_HAVE_SUMMARIZING false
#define DeclareSummarizing(routine) ((void) 0)
#define BfAskForSlot(custom_scan_state, ops) ((void) 0) /* it is always virtual */
#define NextSortedDatum(sort, value, isnull) tuplesort_getdatum(sort, true, value, isnull, NULL)
#define PendingCount(entry, name) ((entry)->t_counts.t_##name)
#define ereturn(context, dummy_value, ...) ereport(ERROR, __VA_ARGS__)
#define SOFT_ERROR_OCCURRED(context) false
#define hex_decode_safe(from, length, to, context) hex_decode(from, length, to)
#define RelFileLocator RelFileNode
#define rd_locator rd_node
#define RelationSetNewRelfilenumber RelationSetNewRelfilenode
#define relation_set_new_filelocator relation_set_new_filenode
#define TU_UpdateIndexes bool
#endif

#if PG_VERSION_NUM >= 170000
#define BF_ANALYZE_BLOCK_PARAMETERS ReadStream *stream
#define EstimateArrayLength(root, array) estimate_array_length(root, array)
#define MyLocalTransactionId() (MyProc->vxid.lxid)
#define BfPrunesEarly() false
#define BfTestForOldSnapshot(snapshot, relation, page) ((void) 0)
#else
#define BF_ANALYZE_BLOCK_PARAMETERS BlockNumber block, BufferAccessStrategy strategy
#define EstimateArrayLength(root, array) estimate_array_length(array)
#define MyLocalTransactionId() (MyProc->lxid)
#define TransamVariables ShmemVariableCache
#define BfPrunesEarly() (old_snapshot_threshold >= 0)
#define BfTestForOldSnapshot(snapshot, relation, page) TestForOldSnapshot(snapshot, relation, page)
#endif

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#define CountIndexSearch(scan) ((void) ((scan)->instrument && (scan)->instrument->nsearches++))
#else
#define CountIndexSearch(scan) ((void) 0)
#define TupleDescCompactAttr(descriptor, i) TupleDescAttr(descriptor, i)
#endif

#if PG_VERSION_NUM >= 180000
#define BfUpdateTableStats(table, pages, rows, xid, multi)                                         \
	vac_update_relstats(table, pages, rows, 0, 0, false, xid, multi, NULL, NULL, false)
#elif PG_VERSION_NUM >= 150000
#define BfUpdateTableStats(table, pages, rows, xid, multi)                                         \
	vac_update_relstats(table, pages, rows, 0, false, xid, multi, NULL, NULL, false)
#else
#define BfUpdateTableStats(table, pages, rows, xid, multi)                                         \
	vac_update_relstats(table, pages, rows, 0, false, xid, multi, false)
#endif

#if PG_VERSION_NUM >= 180000
#define IsRightSemiOrAnti(type) ((type) == JOIN_RIGHT_SEMI || (type) == JOIN_RIGHT_ANTI)
#elif PG_VERSION_NUM >= 160000
#define IsRightSemiOrAnti(type) ((type) == JOIN_RIGHT_ANTI)
#else
#define IsRightSemiOrAnti(type) false
#endif

#if PG_VERSION_NUM >= 180000
#define VacuumDelayPoint() vacuum_delay_point(false)
#define BfReportVacuum(table, live, dead, start)                                                   \
	pgstat_report_vacuum(RelationGetRelid(table), false, live, dead, start)
#else
#define VacuumDelayPoint() vacuum_delay_point()
#define BfReportVacuum(table, live, dead, start)                                                   \
	((void) (start), pgstat_report_vacuum(RelationGetRelid(table), false, live, dead))
#endif

#if PG_VERSION_NUM >= 170000
#define IsAutoVacuumWorkerProcess() AmAutoVacuumWorkerProcess()
#define SnapshotMayBeTooOld(snapshot) false
#else
#define RestrictSearchPath() ((void) 0)
#define SnapshotMayBeTooOld(snapshot)                                                              \
	(old_snapshot_threshold >= 0 && (snapshot)->whenTaken < GetOldSnapshotThresholdTimestamp())
#endif

/* Added by the minor releases of August 2024. */
#include "utils/guc.h"
#ifndef GUC_ALLOW_IN_PARALLEL
#define GUC_ALLOW_IN_PARALLEL 0
#endif

/* What REINDEX CONCURRENTLY renames the old index to.  No catalog column marks it. */
#define IsNameOfRetiredIndex(name) (strstr(name, "_ccold") != NULL)

#endif
