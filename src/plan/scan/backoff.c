/*
 * backoff.c
 *	  Stops probing a filter that does too little good, for longer each time.
 *
 * The filter is tried again after each pause, because a table's keys are often clustered.
 */
#include "plan/scan/scan.h"

#define TRIAL_ROWS 2048
#define FIRST_PAUSE_ROWS (4 * TRIAL_ROWS)
#define LONGEST_PAUSE_ROWS (64 * TRIAL_ROWS)

/* A filter that must do much good to repay its probes loses much in a trial, so that is short. */
void
BfInitBackoff(BfBackoff *backoff, double min_useful_share)
{
	*backoff = (BfBackoff){.min_useful_share = min_useful_share,
						   .trial_rows = min_useful_share > 0.5 ? TRIAL_ROWS / 8 : TRIAL_ROWS};
}

/* Should the next so many rows be probed?  If so, they count towards the current trial. */
bool
BfShouldProbe(BfBackoff *backoff, int rows)
{
	if (backoff->probes >= backoff->trial_rows)
	{
		if (backoff->useful >= backoff->min_useful_share * backoff->probes)
			backoff->last_pause = 0;
		else
			backoff->last_pause =
				Min(Max(2 * backoff->last_pause, FIRST_PAUSE_ROWS), LONGEST_PAUSE_ROWS);
		backoff->rows_to_skip = backoff->last_pause;
		backoff->probes = backoff->useful = 0;
	}
	if (backoff->rows_to_skip > 0)
	{
		backoff->rows_to_skip -= rows;
		return false;
	}
	backoff->probes += rows;
	return true;
}
