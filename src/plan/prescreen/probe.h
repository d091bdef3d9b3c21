/*
 * probe.h
 *	  Probes one filter, for one execution.
 */
#ifndef BF_PLAN_PRESCREEN_PROBE_H
#define BF_PLAN_PRESCREEN_PROBE_H

#include "compat.h"

#include "utils/relcache.h"
#include "utils/snapshot.h"

#include "core/filter.h"
#include "key/key.h"

typedef struct BfProbe
{
	Relation index;
	bool unusable; /* the answer is then always "maybe" */
	bool meta_is_read;
	int columns;
	uint64 absent_keys;
	BfFilter *copy; /* of the index, once it has been probed often */
	BfEncoder encoder;
} BfProbe;

/* What it needs later comes from the current memory context too. */
extern BfProbe *BfBeginProbe(Oid index_id, Snapshot snapshot, const BfSource *sources, int columns);

/* Takes a value for each column, none of them NULL. */
extern bool BfProbeKey(BfProbe *probe, const Datum *values);

extern void BfEndProbe(BfProbe *probe);

#endif
