/* reporting.h: sends a measurement's intervals and totals to its sink, and to each of its views. */
#pragma once

#include "engine/rows/reporter.h"
#include "tool/stat/request.h"

/* What a total says about the run, beside its rows. */
struct run_totals {
	uint64_t stamp_ns;
	bool has_workload_times;
	struct cpu_times workload_times;
};

/* One way to add up the readings, and where its reports go. */
struct outlet {
	struct reporter reporter;
	struct report_sink *sink;
};

struct reporting {
	const struct run_request *request;
	VEC(struct outlet) outlets; /* the main one first */
	struct run_totals last;
	bool has_runs; /* that no total has covered yet */
	bool has_reported;
};

struct reporting reporting_new(struct pool *pool, struct machine *machine, const struct run_request *request,
			       const struct counter_set *set, struct report_sink *sink);
/* Makes the plans now, so that the first interval does not wait for them. */
bool reporting_prepare(struct reporting *reporting, struct error *err);
/* Sends the rows of a span. `report` has its kind, its stamp and any workload times. */
bool reporting_span(struct reporting *reporting, struct snapshot_span span, struct report report, struct error *err);
bool reporting_add_run(struct reporting *reporting, const struct snapshot *last, struct run_totals totals,
		       struct error *err);
/* Sends the mean of the runs that were added since the last total. */
bool reporting_total(struct reporting *reporting, struct error *err);

/* What was missing from the main reports. */
static inline struct gaps reporting_gaps(const struct reporting *reporting)
{
	return reporting->outlets.at[0].reporter.gaps;
}
