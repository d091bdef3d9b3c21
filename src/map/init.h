/*
 * init.h
 *	  What this feature does when the library is loaded.
 */
#ifndef BF_MAP_INIT_H
#define BF_MAP_INIT_H

extern void BfInitMap(void);

#endif
