/*
 * advisor.h
 *	  The parts of bf_map_candidates(), which finds the indexes that a bloommap could replace.
 */
#ifndef BF_MAP_ADVISOR_H
#define BF_MAP_ADVISOR_H

#include "map/keys.h"

#include "utils/rel.h"

/* The bloommap that would stand in for an index. */
typedef struct BfMapReplacement
{
	Relation index; /* the one that it replaces */
	int column_count;
	BfMapColumn columns[INDEX_MAX_KEYS];
	Oid named_classes[INDEX_MAX_KEYS]; /* InvalidOid for a type's default operator class */
	double fpr;
} BfMapReplacement;

/* replacement.c */
extern bool BfMapPlanReplacement(BfMapReplacement *map, Relation index, Oid our_schema);
extern char *BfMapCreateCommand(const BfMapReplacement *map);
extern char *BfMapDescribeLosses(const BfMapReplacement *map);

/* sample.c */
extern double BfMapEstimatePages(BfMapReplacement *map, Relation table);

#endif
