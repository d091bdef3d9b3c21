/*
 * bloomfilter.c
 *	  What happens when the library is loaded.
 */
#include "compat.h"

#include "core/kernel.h"
#include "live/live.h"
#include "map/init.h"
#include "plan/prescreen/prescreen.h"
#include "plan/scan/init.h"
#include "shared/init.h"
#include "catalog/catalog.h"
#include "plan/query.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	BfKernelInit();
	BfInitType();
	BfInitRebuildGuard();
	BfInitAccessMethod();
	BfInitShared();
	BfInitMap();
	BfInitPrescreen();
	BfInitScan();
	MarkGUCPrefixReserved("bloomfilter");
}
