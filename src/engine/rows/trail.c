#include "engine/rows/trail.h"

struct trail trail_new(struct pool *pool, const struct report *report)
{
	const struct plan *plan = report->source->plan;
	size_t n = plan->set->counters.n;
	struct trail trail = { report, plan, pool_array(pool, plan->sums.n + 2, uint32_t),
			       pool_array(pool, n, struct counter_pos) };
	/* Sorts the counters by sum, with a counting sort. Filling in advances next[i] to the end of sum i, which is
	 * also first_of_sum[i + 1]. */
	uint32_t *next = trail.first_of_sum + 1;
	for (size_t i = 0; i < n; i++)
		if (plan->contributions[i].has_sum)
			next[plan->contributions[i].sum.pos + 1]++;
	for (size_t i = 0; i < plan->sums.n; i++)
		next[i + 1] += next[i];
	for (struct counter_pos pos = { 0 }; pos.pos < n; pos.pos++)
		if (plan->contributions[pos.pos].has_sum)
			trail.counters[next[plan->contributions[pos.pos].sum.pos]++] = pos;
	return trail;
}

static struct sum_pos sum_pos_of(const struct trail *trail, const struct row *row)
{
	return trail->plan->row_sums[row - trail->report->rows];
}

const struct sum *trail_sum(const struct trail *trail, const struct row *row)
{
	return &trail->plan->sums.at[sum_pos_of(trail, row).pos];
}

size_t trail_n_steps(const struct trail *trail, const struct row *row)
{
	struct sum_pos sum = sum_pos_of(trail, row);
	return trail->first_of_sum[sum.pos + 1] - trail->first_of_sum[sum.pos];
}

static const char *pmu_name(const struct event *event)
{
	if (event->pmu)
		return event->pmu->name;
	if (event->source != SOURCE_COUNTER)
		return event_is_time(event) ? "time" : event->sensor_file ? "hwmon" : "tool";
	if (event_is_core(event))
		return "cpu";
	if (event->attr.base.type == PERF_TYPE_TRACEPOINT)
		return "tracepoint";
	return event->attr.base.type == PERF_TYPE_BREAKPOINT ? "breakpoint" : "software";
}

static const char *why_invalid(const struct step *step, enum counter_status status)
{
	if (status == COUNTER_GROUP_BROKEN)
		return "another member of its group is not supported, so it was not opened";
	if (!step->has_reading)
		return "it could not be read";
	if (step->start_is_unknown)
		return "the read before this one failed, so its start is unknown";
	if (step->event->snapshot)
		return "the sensor gave no valid level";
	return step->has_delta ? "its estimate does not fit 64 bits" : "it went backwards";
}

static const char *reason_of(const struct trail *trail, const struct step *step, struct counter_pos pos)
{
	const struct contribution *part = &trail->plan->contributions[pos.pos];
	bool is_hybrid = part->relation == SAME_TASK;
	if (part->duplicate)
		return "a per-pkg event counts once, and another CPU speaks for this package";
	switch (step->count.state) {
	case COUNT_UNSUPPORTED:
		return "the kernel would not open it";
	case COUNT_INVALID:
		return why_invalid(step, span_end(trail->report->source->span, pos)->status);
	case COUNT_STARVED:
		return "it was enabled but never ran, so its count is unknown";
	case COUNT_IDLE:
		return step->count.enabled_ns ? "the task ran only on other kinds of core"
					      : "nothing ran for it to count, or it was switched off";
	case COUNT_EXACT:
		if (step->count.running_ns < step->count.enabled_ns)
			return "not scaled: the other kinds of core cover the rest of its time";
		return step->event->snapshot ? "a level, which is not subtracted" : "it ran whenever it was enabled";
	default:
		if (step->event->snapshot)
			return "a level, which is neither subtracted nor scaled";
		if (trail->plan->aggregation.no_scale)
			return "not scaled, because of --no-scale";
		if (is_hybrid && !part->scaled_from_ns)
			return "not scaled: without every kind of core, time on the others looks like multiplexing";
		if (is_hybrid && part->time_on_kind.is_known)
			return "scaled to the task's time on this kind of core";
		return is_hybrid ? "scaled by the running time of all kinds of core together"
				 : "scaled by its own times";
	}
}

struct step trail_step(const struct trail *trail, const struct row *row, size_t i)
{
	struct counter_pos pos = trail->counters[trail->first_of_sum[sum_pos_of(trail, row).pos] + i];
	const struct contribution *part = &trail->plan->contributions[pos.pos];
	struct snapshot_span span = trail->report->source->span;
	const struct counter_state *end = span_end(span, pos);
	struct step step = { .counter = &trail->plan->set->counters.at[pos.pos],
			     .has_reading = end->status <= COUNTER_OPEN && !end->unknown,
			     .after = end->reading,
			     .count = part->count,
			     .scaled_from_ns = part->scaled_from_ns,
			     .scaled_to_ns = part->scaled_to_ns,
			     .added = !part->duplicate && part->count.state <= COUNT_IDLE };
	step.event = plan_event(trail->plan, step.counter->event);
	step.pmu = pmu_name(step.event);
	step.has_start = span.from && !step.event->snapshot;
	step.start_is_unknown = step.has_start && span_start_is_unknown(span, pos);
	step.before = step.has_start ? span_start(span, pos)->reading : (struct reading){ 0 };
	step.has_delta = step.has_reading && !step.start_is_unknown && !reading_fell(step.before, step.after);
	step.delta =
		(struct reading){ step.after.value - step.before.value, step.after.enabled_ns - step.before.enabled_ns,
				  step.after.running_ns - step.before.running_ns };
	step.reason = reason_of(trail, &step, pos);
	return step;
}

const char *trail_membership(const struct trail *trail, const struct row *row)
{
	const struct sum *sum = trail_sum(trail, row);
	if (plan_event(trail->plan, sum->event)->source == SOURCE_DURATION_TIME)
		return "the time counted, which holds for every place and is shown on the first";
	if (plan_event(trail->plan, sum->event)->source == SOURCE_LEVEL)
		return "one value for the whole machine, shown on the first row";
	if (row->series->percore)
		return "percore=1: the readings of the chosen CPUs of its core";
	switch (row->aggr->kind) {
	case AGGR_GLOBAL:
		return "every reading of the event";
	case AGGR_THREAD:
		return sum->thread
			       ? "the readings of this thread"
			       : "the readings of whole families of threads, less the rows of those that were found";
	case AGGR_PORT:
		return "the reading of the I/O stack and the die that sysfs gives this port";
	case AGGR_CPU:
		return "the reading of this CPU";
	default:
		return "the readings of the CPUs that sysfs puts in this place, by their numbers";
	}
}

const char *trail_verdict(const struct trail *trail, const struct row *row)
{
	const struct sum *sum = trail_sum(trail, row);
	state_set known = STATE_BIT(COUNT_EXACT) | STATE_BIT(COUNT_SCALED);
	if (!sum->tally.states)
		return "nothing was added, so the row is not shown";
	if (row->hidden)
		return "the row is not shown";
	if (row->total->partial)
		return "some counts are unknown or were lost: this is the sum of the rest";
	if (!count_has_value(row->total->state) && sum->tally.states & known)
		return "an unknown count spoils the row of a place, since unknown is not 0";
	return count_has_value(row->total->state) ? "" : "no reading has a count";
}

const char *trail_state(const struct total *total)
{
	return total->partial ? "partial" : count_state_name(total->state);
}

bool trail_shows_metric(const struct metric_value *metric)
{
	return !metric->status || metric->style->kind == METRIC_EXPRESSION;
}

void trail_put_formula(const struct trail *trail, const struct metric_value *metric, bool with_values,
		       struct buffer *out)
{
	const struct plan *plan = trail->plan;
	const struct binding *binding = &plan->bindings.at[metric - plan->metrics];
	size_t n_inputs = plan_load_inputs(plan, binding, trail->report->span_ns);
	if (binding->metric) {
		metric_put_expression(binding->metric->metric, with_values ? plan->inputs : NULL, out);
		return;
	}
	const char *names[1 + MOST_PARTNERS] = { NULL, "elapsed ns" };
	for (uint32_t i = 0; i < binding->operands.n; i++) {
		struct sum_pos sum = plan->operand_sums.at[plan->operands.at[binding->operands.first + i].first];
		names[i] = plan->sums.at[sum.pos].series->name;
	}
	ratio_put_expression(binding->ratio, plan->inputs, n_inputs, metric, with_values ? NULL : names, out);
}

const char *trail_gap(const struct metric_value *metric)
{
	if (metric->status == METRIC_INPUT_MISSING)
		return "an input has no count";
	return metric->status == METRIC_DIVIDED_BY_ZERO ? "it divides by zero" : "it gives no number";
}
