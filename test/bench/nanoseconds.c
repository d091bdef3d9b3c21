/*
 * nanoseconds.c
 *	  A clock for SQL.  clock_timestamp() counts microseconds, and some probes take less.
 */
#include "postgres.h"

#include <time.h>

#include "fmgr.h"

PG_MODULE_MAGIC;

PG_FUNCTION_INFO_V1(nanoseconds);
Datum
nanoseconds(PG_FUNCTION_ARGS)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	PG_RETURN_INT64(now.tv_sec * INT64CONST(1000000000) + now.tv_nsec);
}
