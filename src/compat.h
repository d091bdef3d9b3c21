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

/* We read private fields and write a private record, so a new major version must be tested first.
 */
#if PG_VERSION_NUM < 140000 || PG_VERSION_NUM >= 190000
#error "bloomfilter supports PostgreSQL 14 to 18"
#endif

/* Before 16 the server's macros do not export a function from a library built as hidden. */
#define BF_FUNCTION(name)                                                                          \
	extern PGDLLEXPORT Datum name(PG_FUNCTION_ARGS);                                               \
	PG_FUNCTION_INFO_V1(name)

#if PG_VERSION_NUM < 150000
#define MarkGUCPrefixReserved(prefix) EmitWarningsOnPlaceholders(prefix)
#define CUSTOMPATH_SUPPORT_PROJECTION 0 /* always assumed */
#endif

#if PG_VERSION_NUM >= 160000
#include "nodes/miscnodes.h"
#include "varatt.h"
#else
#define ereturn(context, dummy_value, ...) ereport(ERROR, __VA_ARGS__)
#define SOFT_ERROR_OCCURRED(context) false
#define hex_decode_safe(from, length, to, context) hex_decode(from, length, to)
#endif

#if PG_VERSION_NUM >= 160000
#define PendingCount(entry, name) ((entry)->counts.name)
#else
#define PendingCount(entry, name) ((entry)->t_counts.t_##name)
#endif

#if PG_VERSION_NUM >= 170000
#define MyLocalTransactionId() (MyProc->vxid.lxid)
#else
#define MyLocalTransactionId() (MyProc->lxid)
#endif

#if PG_VERSION_NUM >= 180000
#include "commands/explain_format.h"
#include "commands/explain_state.h"
#endif

/* What REINDEX CONCURRENTLY renames the old index to.  No catalog column marks it. */
#define IsNameOfRetiredIndex(name) (strstr(name, "_ccold") != NULL)

/* Added by the minor releases of August 2024. */
#include "utils/guc.h"
#ifndef GUC_ALLOW_IN_PARALLEL
#define GUC_ALLOW_IN_PARALLEL 0
#endif

#endif
