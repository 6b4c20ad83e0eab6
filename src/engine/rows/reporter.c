#include "engine/rows/reporter.h"

struct reporter reporter_new(struct pool *pool, struct machine *machine, const struct counter_set *set,
			     const struct aggregation *aggregation)
{
	struct gaps gaps = { pool_array(pool, set->events->events.n, struct event_gaps),
			     pool_array(pool, set->events->metrics.n, unsigned) };
	return (struct reporter){ pool, machine, set, aggregation, gaps };
}

static bool same_aggregation(const struct aggregation *a, const struct aggregation *b)
{
	return a->kind == b->kind && a->cache_level == b->cache_level && a->hybrid_merge == b->hybrid_merge;
}

bool reporter_prepare(struct reporter *reporter, struct error *err)
{
	struct plan *earlier = reporter->plan;
	if (earlier && reporter->set_version == reporter->set->version &&
	    same_aggregation(&earlier->aggregation, reporter->aggregation))
		return true;
	struct plan *plan =
		plan_new(reporter->pool, reporter->machine, reporter->set, reporter->aggregation, earlier, err);
	if (!plan)
		return false;
	pool_free(earlier ? earlier->pool : NULL);
	reporter->plan = plan;
	reporter->set_version = reporter->set->version;
	reporter->layout++;
	return true;
}

static bool add_up(struct reporter *reporter, struct snapshot_span span, struct error *err)
{
	if (!reporter_prepare(reporter, err))
		return false;
	plan_add_up(reporter->plan, span, reporter->gaps);
	reporter->source.span = span;
	return true;
}

static void finish(struct reporter *reporter, struct report *report)
{
	struct plan *plan = reporter->plan;
	plan_finish_rows(plan, report->span_ns, reporter->gaps);
	reporter->source = (struct report_source){ plan->set, &plan->aggregation, reporter->source.span,
						   plan->contributions, plan };
	report->aggr_mode = plan->aggregation.kind;
	report->has_cgroups = plan->has_cgroups;
	report->rows = plan->rows.at;
	report->n_rows = plan->rows.n;
	report->layout = reporter->layout;
	report->source = &reporter->source;
}

bool reporter_rows(struct reporter *reporter, struct snapshot_span span, struct report *report, struct error *err)
{
	if (!add_up(reporter, span, err))
		return false;
	report->runs = 1;
	report->span_ns = span_counted_ns(span);
	finish(reporter, report);
	return true;
}

/* A row that has come since the earlier runs counted nothing in them. */
static void cover_new_sums(struct reporter *reporter)
{
	while (reporter->histories.n < reporter->plan->sums.n)
		vec_add(reporter->pool, &reporter->histories,
			(struct sum_history){ repeat_after_idle_runs((uint32_t)reporter->spans_ns.n) });
}

bool reporter_add_run(struct reporter *reporter, const struct snapshot *last, struct error *err)
{
	if (!add_up(reporter, (struct snapshot_span){ NULL, last }, err))
		return false;
	cover_new_sums(reporter);
	for (size_t i = 0; i < reporter->plan->sums.n; i++) {
		struct sum_history *history = &reporter->histories.at[i];
		history->last = reporter->plan->sums.at[i].tally;
		repeat_add(&history->repeat, &history->last);
		kind_tally_add(&history->kinds, reporter->plan->sums.at[i].kinds, 1);
	}
	vec_add(reporter->pool, &reporter->spans_ns, last->counted_ns);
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
}

bool reporter_mean_rows(struct reporter *reporter, struct report *report, struct error *err)
{
	if (!reporter_prepare(reporter, err))
		return false;
	struct plan *plan = reporter->plan;
	describe_runs(reporter, report);
	cover_new_sums(reporter);
	for (size_t i = 0; i < plan->sums.n; i++) {
		struct sum *sum = &plan->sums.at[i];
		const struct sum_history *history = &reporter->histories.at[i];
		sum->tally = history->last;
		sum->kinds = history->kinds;
		sum->spread = spread_percent(&history->repeat.spread);
		if (report->runs > 1)
			repeat_put_mean(&history->repeat, &sum->tally);
	}
	for (size_t i = 0; report->runs > 1 && i < plan->set->events->events.n; i++)
		plan->out_of_step[i] = reporter->gaps.events[i].out_of_step;
	reporter->histories.n = reporter->spans_ns.n = 0;
	finish(reporter, report);
	return true;
}
