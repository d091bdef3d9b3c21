/*
 * peer.h
 *	  What a shared library exports to be timed beside the core, when BENCH_PEER_FILTER names it.
 *
 * Its filter has a rate of 1%, and hashes the keys itself.  The loops are in the library, so that
 * its compiler can inline the filter's code into them.
 */
#ifndef BF_PEER_H
#define BF_PEER_H

#include <stddef.h>
#include <stdint.h>

typedef struct PeerFilter
{
	const char *name; /* for the tables */
	void *(*create)(size_t capacity);
	void (*destroy)(void *filter);

	/* By its call for one key, and by its call for many. */
	void (*add_each)(void *filter, const int64_t *keys, size_t count);
	void (*add_all)(void *filter, const int64_t *keys, size_t count);

	/* Returns how many may be present. */
	size_t (*probe_each)(void *filter, const int64_t *keys, size_t count);
} PeerFilter;

extern const PeerFilter peer_filter;

#endif
