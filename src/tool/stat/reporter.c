#include "tool/stat/reporter.h"

struct reporter reporter_new(struct pool *pool, struct counters *counters, struct report_sink *sink)
{
	return (struct reporter){ .pool = pool,
				  .counters = counters,
				  .sink = sink,
				  .metric_gaps = pool_array(pool, counters->events->metrics.n, unsigned) };
}

static bool replan(struct reporter *reporter, struct aggregation aggregation, struct event_log *logs, struct error *err)
{
	struct counters *counters = reporter->counters;
	struct plan_request wanted = {
		.machine = counters->machine,
		.events = counters->events,
		.logs = logs,
		.slots = &counters->slots,
		.cpus = &counters->cpus,
		.subjects = &counters->subjects,
		.aggregation = aggregation,
		.hide_zeros = counters->request->target.kind == TARGET_EVERY_THREAD,
		.no_scale = counters->request->no_scale,
	};
	struct plan *plan = plan_new(reporter->pool, &wanted, reporter->plan, err);
	if (!plan)
		return false;
	plan_free(reporter->plan);
	reporter->plan = plan;
	reporter->layout++;
	return true;
}

HOT bool reporter_prepare(struct reporter *reporter, struct error *err)
{
	struct counters *counters = reporter->counters;
	if (counters->need_plan && !replan(reporter, counters->request->aggregation, counters->logs, err))
		return false;
	counters->need_plan = false;
	return true;
}

static HOT bool send(struct reporter *reporter, struct report *report, struct error *err)
{
	struct plan *plan = reporter->plan;
	plan_finish_rows(plan, report->span_ns, reporter->metric_gaps);
	report->aggr_mode = plan->request.aggregation.kind;
	report->target_name = reporter->counters->request->subject;
	report->has_cgroups = plan->has_cgroups;
	report->rows = plan->rows.at;
	report->n_rows = plan->rows.n;
	report->layout = reporter->layout;
	report->plan = plan;
	reporter->has_reported = true;
	return reporter->sink->receive(reporter->sink, report, err);
}

HOT bool reporter_interval(struct reporter *reporter, uint64_t stamp_ns, uint64_t span_ns, struct error *err)
{
	if (!reporter_prepare(reporter, err))
		return false;
	plan_add_up(reporter->plan, LAST_INTERVAL);
	return send(reporter,
		    &(struct report){ .kind = REPORT_INTERVAL, .stamp_ns = stamp_ns, .span_ns = span_ns, .runs = 1 },
		    err);
}

/* A row that has come since the earlier runs counted nothing in them. */
static void cover_new_sums(struct reporter *reporter)
{
	while (reporter->repeats.n < reporter->plan->sums.n) {
		vec_add(reporter->pool, &reporter->last_tallies, (struct tally){ 0 });
		vec_add(reporter->pool, &reporter->repeats, repeat_after_idle_runs((uint32_t)reporter->spans_ns.n));
	}
}

bool reporter_add_run(struct reporter *reporter, struct run_totals totals, struct error *err)
{
	if (!reporter_prepare(reporter, err))
		return false;
	plan_add_up(reporter->plan, WHOLE_RUN);
	cover_new_sums(reporter);
	for (size_t i = 0; i < reporter->plan->sums.n; i++) {
		reporter->last_tallies.at[i] = reporter->plan->sums.at[i].tally;
		repeat_add(&reporter->repeats.at[i], &reporter->last_tallies.at[i]);
	}
	vec_add(reporter->pool, &reporter->spans_ns, totals.span_ns);
	reporter->last = totals;
	return true;
}

static void describe_runs(const struct reporter *reporter, struct report *report)
{
	struct spread seconds = { 0 };
	uint128 all_ns = 0;
	vec_each (span_ns, &reporter->spans_ns) {
		spread_add(&seconds, (double)*span_ns / (double)NS_PER_SECOND);
		all_ns += *span_ns;
	}
	report->runs = seconds.n;
	report->span_ns = (uint64_t)(all_ns / (seconds.n ?: 1));
	report->run_times = (struct run_times){ reporter->spans_ns.at, seconds.mean, spread_error(&seconds) };
	report->stamp_ns = reporter->last.stamp_ns;
	report->has_workload_times = reporter->last.has_workload_times && seconds.n == 1;
	report->user_ns = reporter->last.workload_times.user_ns;
	report->system_ns = reporter->last.workload_times.system_ns;
}

/* The same readings through another plan. What is missing from its rows is not the report's, and so is not logged. */
static bool send_second(struct reporter *reporter, struct report *report, struct error *err)
{
	struct counters *counters = reporter->counters;
	struct reporter second = reporter_new(pool_new(reporter->pool), counters, counters->request->second_sink);
	struct event_log *logs = pool_copy(second.pool, counters->logs, counters->events->events.n, sizeof *logs);
	counters->need_plan = true; /* the slots will point to the other plan's sums */
	if (!replan(&second, counters->request->second_aggregation, logs, err))
		return false;
	plan_add_up(second.plan, WHOLE_RUN);
	return send(&second, report, err);
}

bool reporter_total(struct reporter *reporter, struct error *err)
{
	if (!reporter_prepare(reporter, err))
		return false;
	struct report report = { .kind = reporter->counters->request->interval_ms ? REPORT_SUMMARY : REPORT_TOTAL };
	describe_runs(reporter, &report);
	cover_new_sums(reporter);
	for (size_t i = 0; i < reporter->plan->sums.n; i++) {
		struct sum *sum = &reporter->plan->sums.at[i];
		sum->tally = reporter->last_tallies.at[i];
		sum->spread = spread_percent(&reporter->repeats.at[i].spread);
		if (report.runs > 1)
			repeat_put_mean(&reporter->repeats.at[i], &sum->tally);
	}
	for (size_t i = 0; report.runs > 1 && i < reporter->counters->events->events.n; i++)
		reporter->counters->logs[i].out_of_step = reporter->counters->logs[i].was_out_of_step;
	reporter->repeats.n = reporter->last_tallies.n = reporter->spans_ns.n = 0;
	return send(reporter, &report, err) &&
	       (!reporter->counters->request->second_sink || send_second(reporter, &report, err));
}
