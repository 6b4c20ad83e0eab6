/* trail.h: the way back from a report's rows to the readings and inputs that made them. It only looks things up:
 * every number is the one that the plan worked out for the report. */
#pragma once

#include "engine/rows/reporter.h"

struct trail {
	const struct report *report;
	const struct plan *plan;
	uint32_t *first_of_sum; /* in `counters`; one more than there are sums */
	struct counter_pos *counters;
};

struct trail trail_new(struct pool *pool, const struct report *report);

/* What one reading did for its row. */
struct step {
	const struct counter *counter;
	const struct event *event;
	const char *pmu;
	bool has_reading; /* `after` was read */
	bool has_start;   /* `before` is not simply 0: this is an interval */
	bool start_is_unknown;
	bool has_delta;
	struct reading before, after, delta;
	struct count count;
	uint64_t scaled_from_ns, scaled_to_ns; /* as in a contribution */
	bool added;
	const char *reason; /* why it added what it did */
};

size_t trail_n_steps(const struct trail *trail, const struct row *row);
struct step trail_step(const struct trail *trail, const struct row *row, size_t i);

const struct sum *trail_sum(const struct trail *trail, const struct row *row);
/* Why the row's readings belong to it, and what made its state. */
const char *trail_membership(const struct trail *trail, const struct row *row);
const char *trail_verdict(const struct trail *trail, const struct row *row);
/* "exact", "scaled", "partial" and so on. */
const char *trail_state(const struct total *total);

/* Whether a metric is worth explaining: it has a value, or lacks one that was asked for. */
bool trail_shows_metric(const struct metric_value *metric);
/* Appends the metric's formula, with the inputs' names or with their values. */
void trail_put_formula(const struct trail *trail, const struct metric_value *metric, bool with_values,
		       struct buffer *out);
const char *trail_gap(const struct metric_value *metric);
