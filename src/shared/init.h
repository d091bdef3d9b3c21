/*
 * init.h
 *	  What this feature does when the library is loaded.
 */
#ifndef BF_SHARED_INIT_H
#define BF_SHARED_INIT_H

extern void BfInitShared(void);

#endif
