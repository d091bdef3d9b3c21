/*
 * init.h
 *	  What this feature does when the library is loaded.
 */
#ifndef BF_PLAN_SCAN_INIT_H
#define BF_PLAN_SCAN_INIT_H

extern void BfInitScan(void);

#endif
