/*
 * module.c
 *	  What happens when the library is loaded.
 */
#include "compat.h"

#include "core/kernel.h"
#include "index/am.h"
#include "map/init.h"
#include "prescreen/prescreen.h"
#include "scan/init.h"
#include "shared/init.h"
#include "store/rebuild.h"
#include "type/init.h"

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
