/* reporter.h: turns snapshots of one counter set into reports, in one aggregation.
 * Intervals, summaries, repeats, recordings, pages and the library all get their rows from here. */
#pragma once

#include "engine/count/repeat.h"
#include "engine/rows/plan.h"

/* The readings behind a report's rows. */
struct report_source {
	const struct counter_set *set;
	const struct aggregation *aggregation;
	struct snapshot_span span; /* with -r, the last run's */
	const struct contribution *contributions;
	const struct plan *plan; /* for trail.h */
};

struct sum_history {
	struct repeat repeat;
	struct tally last;
	struct kind_tally kinds;
};

struct reporter {
	struct pool *pool;
	struct machine *machine;
	const struct counter_set *set;
	const struct aggregation *aggregation; /* it may change between reports */
	struct gaps gaps;                      /* of all reports so far */
	struct plan *plan;
	uint64_t set_version, layout;
	struct report_source source;

	/* Of the runs that have been added. */
	VEC(struct sum_history) histories; /* one for each sum */
	VEC(uint64_t) spans_ns;
};

struct reporter reporter_new(struct pool *pool, struct machine *machine, const struct counter_set *set,
			     const struct aggregation *aggregation);
/* Makes the plan, if it is out of date. The other functions do so too: call this one before the clock starts. */
bool reporter_prepare(struct reporter *reporter, struct error *err);

/* Fills in the rows of *report, and the time that they cover. Its kind, stamp, target and workload times are the
 * caller's to set. The rows are valid until the next call. */
bool reporter_rows(struct reporter *reporter, struct snapshot_span span, struct report *report, struct error *err);

/* Takes the last snapshot of a run into the means. */
bool reporter_add_run(struct reporter *reporter, const struct snapshot *last, struct error *err);
/* As reporter_rows(), for the mean of the runs added, which it then forgets. There must be one. */
bool reporter_mean_rows(struct reporter *reporter, struct report *report, struct error *err);
