/*
 * retired.c
 *	  Symbols that only the scripts and catalogs of 1.1 name.
 *
 * CREATE FUNCTION looks its symbol up, so each must exist for as long as an update
 * passes through those scripts.
 */
#include "compat.h"

extern PGDLLEXPORT Datum bloomfilter_in(PG_FUNCTION_ARGS);
extern PGDLLEXPORT Datum bloomfilter_recv(PG_FUNCTION_ARGS);

BF_FUNCTION(bloomfilter_declared_in);
Datum
bloomfilter_declared_in(PG_FUNCTION_ARGS)
{
	return bloomfilter_in(fcinfo);
}

BF_FUNCTION(bloomfilter_declared_recv);
Datum
bloomfilter_declared_recv(PG_FUNCTION_ARGS)
{
	return bloomfilter_recv(fcinfo);
}

BF_FUNCTION(bloomfilter_once);
Datum
bloomfilter_once(PG_FUNCTION_ARGS)
{
	PG_RETURN_DATUM(PG_GETARG_DATUM(0));
}
