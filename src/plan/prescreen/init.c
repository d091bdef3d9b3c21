/*
 * init.c
 *	  What the pre-screen does when the library is loaded.
 */
#include "plan/prescreen/prescreen.h"

bool bf_enable_prescreen = true;

void
BfInitPrescreen(void)
{
	/* The library can be loaded in the middle of a parallel query, and must keep an earlier SET. */
	DefineCustomBoolVariable("bloomfilter.enable_prescreen",
							 "Lets queries skip scans that a bloomfilter index rules out.", NULL,
							 &bf_enable_prescreen, true, PGC_USERSET,
							 GUC_EXPLAIN | GUC_ALLOW_IN_PARALLEL, NULL, NULL, NULL);
	RegisterCustomScanMethods(&bf_prescreen_methods);
	BfHookPrescreenPlanning();
	BfHookPrescreenStart();
}
