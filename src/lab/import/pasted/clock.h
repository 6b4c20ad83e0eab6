/* clock.h: the times that a report's counts cover. */
#pragma once

#include "lab/import/pasted/pasted.h"

/* The rows of one interval, of the summary, or of the whole run. */
struct period {
	const struct pasted_row *rows;
	size_t n_rows;
	uint64_t stamp_ns; /* 0 if it is not an interval */
	uint64_t span_ns;  /* 0 if the report does not say */
};

typedef VEC(struct period) period_vec;

period_vec periods_of(struct pool *pool, const struct pasted_report *report);
/* What -I was, or the likeliest value. 0 if the report has no intervals. */
uint32_t interval_ms_of(const struct pasted_report *report, const period_vec *periods);

/* How many decimals of a clock's row make nanoseconds: 6 for msec, and 0 where perf has left out the unit and scale. */
int clock_decimals(const struct pasted_row *row);
