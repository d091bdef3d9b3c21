/*
 * parameters.h
 *	  Checks the capacity, rate and kind that a user gives, and plans a filter from them.
 */
#ifndef BF_PARAMETERS_H
#define BF_PARAMETERS_H

#include "compat.h"

#include "core/filter.h"

extern const BfKind *BfParseKind(const text *name);
extern void BfCheckRange(const char *argument, int64 value, int64 least, int64 greatest);

/* BfPlanFilter(), with errors that name the argument at fault. */
extern void BfPlanChecked(BfFilter *filter, const BfKind *kind, int64 capacity, double fpr);

/* The same for BfPlanUnlimited(). */
extern void BfPlanAnySize(BfFilter *filter, const BfKind *kind, int64 capacity, double fpr);

#endif
