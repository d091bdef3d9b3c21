/*
 * stored.h
 *	  Probes filters that are stored out of line, without reading all of one each time.
 */
#ifndef BF_STORED_H
#define BF_STORED_H

#include "type/cache.h"

#include "core/filter.h"

/*
 * Finds an on-disk value that is about to get this many probes, and loads it if
 * that pays by now.  Unless *loaded, the result is only its header.  It is good
 * until the cache is next used, and must not be copied whole: it ends with its
 * last layer.
 */
extern const BfFilter *BfOpenStored(Datum value, size_t probes, BfCacheSite *site, bool *loaded);

/* Probes the value that the site has just opened, if that was not loaded. */
extern bool BfProbeSlices(BfCacheSite *site, Datum value, BfHash hash);

/* The filter if the site last opened this value and it is loaded, else NULL. */
static inline const BfFilter *
BfLoadedFilter(Datum value, const BfCacheSite *site)
{
	BfCacheEntry *entry = BfSiteEntry(site);

	if (entry == NULL || entry->kept == NULL ||
		memcmp(VARDATA_EXTERNAL(DatumGetPointer(value)), entry->key, sizeof(varatt_external)) != 0)
		return NULL;
	entry->last_used = bf_cache_clock;
	return entry->note;
}

#endif
