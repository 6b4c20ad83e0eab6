/* reporter.h: keeps the plan in step with the counters, and turns their readings into reports. */
#pragma once

#include "engine/count/repeat.h"
#include "engine/session/counters.h"
#include "engine/session/plan.h"

/* What a whole run came to, beside its counts. */
struct run_totals {
	uint64_t stamp_ns, span_ns;
	bool has_workload_times;
	struct cpu_times workload_times;
};

struct reporter {
	struct pool *pool;
	struct counters *counters;
	struct report_sink *sink;
	struct plan *plan;
	uint64_t layout;
	bool has_reported;
	unsigned *metric_gaps; /* for each metric use, the `enum figure_gap` bits of its figures so far */

	/* Of the runs that have been added. */
	VEC(struct repeat) repeats; /* one for each sum */
	VEC(struct tally) last_tallies;
	VEC(uint64_t) spans_ns;
	struct run_totals last;
};

struct reporter reporter_new(struct pool *pool, struct counters *counters, struct report_sink *sink);
/* Makes the plan, if it is out of date. The others do so too: this is for doing it before the clock starts. */
bool reporter_prepare(struct reporter *reporter, struct error *err);

bool reporter_interval(struct reporter *reporter, uint64_t stamp_ns, uint64_t span_ns, struct error *err);
/* Takes the readings of a run that has ended into the means. */
bool reporter_add_run(struct reporter *reporter, struct run_totals totals, struct error *err);
/* Reports the mean of the runs added, and forgets them. There must be one. */
bool reporter_total(struct reporter *reporter, struct error *err);
