/*
 * module.c
 *	  What happens when the library is loaded.
 */
#include "compat.h"

#include "core/kernel.h"
#include "index/am.h"
#include "planner/prescreen.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	BfKernelInit();
	BfInitAccessMethod();
	BfInitPlanner();
}
