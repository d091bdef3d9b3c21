/*
 * vacuum.h
 *	  The vacuum callbacks of an index of bits, each of which may belong to many rows.
 */
#ifndef BF_VACUUM_H
#define BF_VACUUM_H

#include "compat.h"

#include "access/genam.h"

extern IndexBulkDeleteResult *BfBulkDelete(IndexVacuumInfo *info, IndexBulkDeleteResult *stats,
										   IndexBulkDeleteCallback callback, void *callback_state);
extern IndexBulkDeleteResult *BfVacuumCleanup(IndexVacuumInfo *info, IndexBulkDeleteResult *stats);

#endif
