/*
 * repeat.h
 *	  Spares a costly function from being run again on the same arguments.
 */
#ifndef BF_PLAN_REPEAT_H
#define BF_PLAN_REPEAT_H

#include "compat.h"

/*
 * The function is immutable and returns a varlena.  It has at most three
 * arguments, and the use of fn_extra as usual.
 */
extern Datum BfCallOrRemember(FunctionCallInfo fcinfo, PGFunction function);

/* Begins the definition of an SQL function that is called so. */
#define BF_REMEMBERING_FUNCTION(name)                                                              \
	static Datum name##_anew(PG_FUNCTION_ARGS);                                                    \
	BF_FUNCTION(name);                                                                             \
	Datum name(PG_FUNCTION_ARGS)                                                                   \
	{                                                                                              \
		return BfCallOrRemember(fcinfo, name##_anew);                                              \
	}                                                                                              \
	static Datum name##_anew(PG_FUNCTION_ARGS)

#endif
