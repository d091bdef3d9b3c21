/*
 * readings.h
 *	  All the bytes that one value may stand for, where there is more than one way.
 */
#ifndef BF_READINGS_H
#define BF_READINGS_H

#include "key/key.h"

typedef struct BfValueReadings
{
	int count;
	bool countless; /* too many to list */
	BfKeyBytes bytes[4];
} BfValueReadings;

/* BfEncodeValue() for a probe. */
extern BfKeyStatus BfReadValue(Datum value, BfSource source, BfKeyClass key_class,
							   BfValueReadings *readings);

/* Warns and returns true if the value was likely meant otherwise than BfEncodeValue() reads it. */
extern bool BfWarnIfInDoubt(Datum value, BfSource source, BfKeyClass key_class);

#endif
