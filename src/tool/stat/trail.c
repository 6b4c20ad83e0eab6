#include "tool/stat/trail.h"

struct trail trail_new(struct pool *pool, const struct report *report)
{
	const struct plan *plan = report->plan;
	const slot_list *slots = plan->request.slots;
	struct trail trail = {
		.report = report,
		.plan = plan,
		.first_of_sum = pool_array(pool, plan->sums.n + 2, uint32_t),
		.slots = pool_array(pool, slots->n, const struct slot *),
		.kin_of_slot = pool_array(pool, slots->n, const struct kin *),
	};
	/* A counting sort by sum. Filling in moves each start to where the one before it belongs. */
	uint32_t *next = trail.first_of_sum + 1;
	vec_each (slot, slots)
		if (slot_has_row(slot))
			next[slot->sum.pos + 1]++;
	for (size_t i = 0; i < plan->sums.n; i++)
		next[i + 1] += next[i];
	vec_each (slot, slots)
		if (slot_has_row(slot))
			trail.slots[next[slot->sum.pos]++] = slot;
	vec_each (kin, &plan->kins)
		for (uint32_t i = 0; i < kin->slots.n; i++)
			trail.kin_of_slot[plan->kin_slots.at[kin->slots.first + i].pos] = kin;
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
		return "time";
	if (event_is_core(event))
		return "cpu";
	if (event->attr.base.type == PERF_TYPE_TRACEPOINT)
		return "tracepoint";
	return event->attr.base.type == PERF_TYPE_BREAKPOINT ? "breakpoint" : "software";
}

static const char *why_invalid(const struct step *step)
{
	const struct slot *slot = step->slot;
	if (slot->status == SLOT_GROUP_BROKEN)
		return "another member of its group is not supported, so it was not opened";
	if (!step->has_reading)
		return "it could not be read";
	if (step->has_start && slot->before_unknown)
		return "the read before this one failed, so its start is unknown";
	if (step->event->snapshot)
		return "the sensor gave no valid level";
	return step->has_delta ? "its estimate does not fit 64 bits" : "it went backwards";
}

static const char *fate_of(const struct trail *trail, const struct step *step, const struct kin *kin)
{
	const struct slot *slot = step->slot;
	bool is_hybrid = slot->kinship == KIN_HYBRID;
	if (slot->duplicate)
		return "a per-pkg event counts once, and another CPU speaks for this package";
	switch (step->count.state) {
	case COUNT_UNSUPPORTED:
		return "the kernel would not open it";
	case COUNT_INVALID:
		return why_invalid(step);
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
		if (trail->plan->request.no_scale)
			return "not scaled, because of --no-scale";
		if (is_hybrid && !kin->covered_ns)
			return "not scaled: without every kind of core, time on the others looks like multiplexing";
		return is_hybrid ? "scaled by the running time of all kinds of core together"
				 : "scaled by its own times";
	}
}

struct step trail_step(const struct trail *trail, const struct row *row, size_t i)
{
	const struct slot *slot = trail->slots[trail->first_of_sum[sum_pos_of(trail, row).pos] + i];
	const struct kin *kin = trail->kin_of_slot[slot - trail->plan->request.slots->at];
	struct step step = { .slot = slot, .event = plan_event(trail->plan, slot->event), .count = slot->count };
	step.pmu = pmu_name(step.event);
	step.has_reading = slot->status <= SLOT_OPEN && !slot->after_unknown;
	step.has_start = trail->report->kind == REPORT_INTERVAL && !step.event->snapshot;
	step.before = step.has_start ? slot->before : (struct reading){ 0 };
	step.after = slot->after;
	step.has_delta = step.has_reading && !(step.has_start && slot->before_unknown) &&
			 step.after.value >= step.before.value && step.after.enabled_ns >= step.before.enabled_ns &&
			 step.after.running_ns >= step.before.running_ns;
	step.delta =
		(struct reading){ step.after.value - step.before.value, step.after.enabled_ns - step.before.enabled_ns,
				  step.after.running_ns - step.before.running_ns };
	step.added = !slot->duplicate && step.count.state <= COUNT_IDLE;
	if (step.added && step.count.state == COUNT_SCALED && !step.event->snapshot && !trail->plan->request.no_scale)
		step.covered_ns = slot->kinship == KIN_HYBRID ? kin->covered_ns : step.count.running_ns;
	step.fate = fate_of(trail, &step, kin);
	return step;
}

const char *trail_membership(const struct trail *trail, const struct row *row)
{
	const struct sum *sum = trail_sum(trail, row);
	if (plan_event(trail->plan, sum->event)->source == SOURCE_DURATION_TIME)
		return "the time counted, which holds for every place and is shown on the first";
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

bool trail_shows_figure(const struct metric_value *metric)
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
