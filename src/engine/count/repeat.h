/* repeat.h: the mean and the spread of one row over the runs of -r. */
#pragma once

#include "engine/count/tally.h"

/* Welford's running mean and sum of squares, which lose no digits to cancellation. All zeros is an empty one. */
struct spread {
	uint32_t n;
	double mean, squares;
};

void spread_add(struct spread *spread, double sample);
/* The standard error of the mean: s / sqrt(n), with s over n - 1. 0 for fewer than two samples. */
double spread_error(const struct spread *spread);
/* The same as a percentage of the mean; 0 if that is 0. */
double spread_percent(const struct spread *spread);

struct repeat {
	uint128 sum;
	struct spread spread; /* its n counts the runs that the mean is over */
	state_set states;
	bool partial;
};

/* For a row that first appears after some runs, in which it counted nothing. */
struct repeat repeat_after_idle_runs(uint32_t runs);
/* An idle run adds 0 to the mean. One whose count is unknown is left out of it, and makes it partial. */
void repeat_add(struct repeat *repeat, const struct tally *run);
/* Puts the mean, rounded down, in place of the last run's value and state. Its times stay. */
void repeat_put_mean(const struct repeat *repeat, struct tally *last_run);
