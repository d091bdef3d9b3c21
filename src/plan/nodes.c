/*
 * nodes.c
 *	  The extension's plan nodes, and the settings that switch them on.
 */
#include "plan/plan.h"

#include "plan/scan/scan.h"

bool bf_enable_prescreen = true;
bool bf_enable_scan = true;
bool bf_enable_join_filter = false;

/* A parallel worker finds a node's methods by its name. */
void
BfRegisterPlanNodes(void)
{
	RegisterCustomScanMethods(&bf_prescreen_methods);
	RegisterCustomScanMethods(&bf_scan_methods);
	RegisterCustomScanMethods(&bf_build_methods);
}
