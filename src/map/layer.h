/*
 * layer.h
 *	  The arithmetic of a layer: its shape for a rate, and its load as its pages show it.
 */
#ifndef BF_MAP_LAYER_H
#define BF_MAP_LAYER_H

#include "map/directory.h"

typedef struct BfMapLoad
{
	double entries;
	double fullest;     /* entries in the fullest page that was read */
	double used;        /* the mean share of a page's room that is taken */
	double false_pages; /* heap pages that it gives an absent key */
	uint32 end;         /* past the last offset that it has */
	bool damaged;       /* as was reported below ERROR */
} BfMapLoad;

/* The next layer of the index, which is the nth of its segment.  It has no pages yet. */
extern BfMapLayer BfMapPlanLayer(const BfMapMeta *meta, uint32 segment, uint32 nth);

/* Entries that fill one of its pages. */
extern double BfMapPageCapacity(const BfMapLayer *layer);

/* Rounds up, and raises an error if the index cannot be that large. */
extern void BfMapSizeLayer(BfMapLayer *layer, double pages);

/* Reads at most this many pages, evenly spaced. */
extern BfMapLoad BfMapSurvey(Relation index, const BfMapLayer *layer, BlockNumber most_pages,
							 int elevel);

#endif
