#include "tool/stat/reporting.h"

struct reporting reporting_new(struct pool *pool, struct machine *machine, const struct run_request *request,
			       const struct counter_set *set, struct report_sink *sink)
{
	struct reporting reporting = { request };
	vec_add(pool, &reporting.outlets,
		(struct outlet){ reporter_new(pool, machine, set, &request->aggregation), sink });
	vec_each (view, &request->views)
		vec_add(pool, &reporting.outlets,
			(struct outlet){ reporter_new(pool, machine, set, &(*view)->aggregation), (*view)->sink });
	return reporting;
}

bool reporting_prepare(struct reporting *reporting, struct error *err)
{
	vec_each (outlet, &reporting->outlets)
		if (!reporter_prepare(&outlet->reporter, err))
			return false;
	return true;
}

static bool send(struct reporting *reporting, struct outlet *outlet, struct report *report, struct error *err)
{
	report->target_name = reporting->request->target_name;
	reporting->has_reported = true;
	return outlet->sink->receive(outlet->sink, report, err);
}

bool reporting_span(struct reporting *reporting, struct snapshot_span span, struct report report, struct error *err)
{
	vec_each (outlet, &reporting->outlets)
		if (!reporter_rows(&outlet->reporter, span, &report, err) || !send(reporting, outlet, &report, err))
			return false;
	return true;
}

bool reporting_add_run(struct reporting *reporting, const struct snapshot *last, struct run_totals totals,
		       struct error *err)
{
	vec_each (outlet, &reporting->outlets)
		if (!reporter_add_run(&outlet->reporter, last, err))
			return false;
	reporting->last = totals;
	reporting->has_runs = true;
	return true;
}

bool reporting_total(struct reporting *reporting, struct error *err)
{
	const struct run_totals *last = &reporting->last;
	reporting->has_runs = false;
	vec_each (outlet, &reporting->outlets) {
		struct report report = { reporting->request->interval_ms ? REPORT_SUMMARY : REPORT_TOTAL,
					 .stamp_ns = last->stamp_ns, .user_ns = last->workload_times.user_ns,
					 .system_ns = last->workload_times.system_ns };
		if (!reporter_mean_rows(&outlet->reporter, &report, err))
			return false;
		report.has_workload_times = last->has_workload_times && report.runs == 1;
		if (!send(reporting, outlet, &report, err))
			return false;
	}
	return true;
}
