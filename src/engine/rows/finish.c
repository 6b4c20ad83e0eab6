/* From sums to finished rows. No search and no allocation. */
#include "engine/rows/plan.h"

static const struct sum *operand_sum(const struct plan *plan, struct slice operand, uint32_t i)
{
	return &plan->sums.at[plan->operand_sums.at[operand.first + i].pos];
}

/* A merged count that lacks a kind of core can only be set against counts that lack it too. */
static bool lacks_kind_of_others(const struct plan *plan, const struct binding *binding, const struct sum *sum)
{
	for (uint32_t i = 0; sum->lost_kinds && i < binding->operands.n; i++) {
		struct slice operand = plan->operands.at[binding->operands.first + i];
		for (uint32_t j = 0; j < operand.n; j++)
			if (sum->lost_kinds & ~operand_sum(plan, operand, j)->lost_kinds)
				return sum->tally.total.partial;
	}
	return false;
}

static struct metric_input input_of_sum(const struct plan *plan, const struct binding *binding, const struct sum *sum)
{
	const struct total *total = &sum->tally.total;
	const struct kind_tally *kinds = &sum->kinds;
	bool is_unusable = plan->out_of_step[sum->event.pos] || lacks_kind_of_others(plan, binding, sum);
	return (struct metric_input){
		.value = (double)total->value *
			 (kinds->counted > 0 && kinds->scaled_alike > 0 ? kinds->scaled_alike / kinds->counted : 1),
		.state = is_unusable ? COUNT_INVALID : total->state,
		.partial = total->partial,
		.sources = sum->sources,
		.counters = sum->tally.n_values,
	};
}

/* How much of the clock's time was spent on the kind of core that the sum counts; 0 if it counts no single kind. */
static double share_of_clock(const struct plan *plan, const struct sum *sum, const struct sum *clock)
{
	if (sum->kinds.enabled_ns > 0)
		return sum->kinds.on_kind_ns / sum->kinds.enabled_ns;
	if (!event_is_hybrid(plan_event(plan, sum->event)) || sum->cpus >= clock->cpus ||
	    !clock->tally.total.enabled_ns)
		return 0;
	return (double)sum->tally.total.enabled_ns / (double)clock->tally.total.enabled_ns;
}

/* On a hybrid, the share of the clock that belongs to the kind of core that a ratio or metric is about. It is 1 if that
 * is about several kinds, or none. */
static double share_of_kind(const struct plan *plan, const struct binding *binding, const struct sum *clock)
{
	const struct pmu *kind = NULL;
	double share = 1;
	for (uint32_t i = 0; plan->has_hybrid_events && i < binding->operands.n; i++) {
		struct slice operand = plan->operands.at[binding->operands.first + i];
		for (uint32_t j = 0; j < operand.n; j++) {
			const struct sum *sum = operand_sum(plan, operand, j);
			const struct pmu *pmu = plan_event(plan, sum->event)->pmu;
			double own_share = share_of_clock(plan, sum, clock);
			if (own_share <= 0 || pmu == kind)
				continue;
			if (kind)
				return 1;
			kind = pmu;
			share = own_share;
		}
	}
	return share;
}

/* A metric takes counts raw, but times in seconds. */
static struct metric_input metric_input_of(const struct plan *plan, const struct binding *binding, struct slice operand)
{
	struct metric_input input = { .state = operand.n ? COUNT_IDLE : COUNT_INVALID };
	for (uint32_t i = 0; i < operand.n; i++) {
		const struct sum *sum = operand_sum(plan, operand, i);
		struct metric_input part = input_of_sum(plan, binding, sum);
		/* An idle sum adds 0 and spoils no input. */
		if (input.state == COUNT_IDLE || (part.state != COUNT_IDLE && part.state > input.state))
			input.state = part.state;
		input.value += sum->is_time ? part.value / (double)NS_PER_SECOND
					    : part.value * (sum->is_clock ? share_of_kind(plan, binding, sum) : 1);
		input.partial |= part.partial;
		input.sources += part.sources;
		input.counters += part.counters;
	}
	return input;
}

/* Each operand of a ratio is one sum. It takes counts as they are shown, but clocks in nanoseconds. */
static size_t load_ratio_inputs(const struct plan *plan, const struct binding *binding, uint64_t span_ns)
{
	size_t n = 0;
	for (; n < binding->operands.n; n++) {
		const struct sum *sum = operand_sum(plan, plan->operands.at[binding->operands.first + n], 0);
		plan->inputs[n] = input_of_sum(plan, binding, sum);
		plan->inputs[n].value *= sum->is_clock ? share_of_kind(plan, binding, sum) : sum->series->scale;
	}
	if (binding->ratio->form == OWN_OVER_ELAPSED)
		plan->inputs[n++] = (struct metric_input){ .value = (double)span_ns, .state = COUNT_EXACT };
	return n;
}

size_t plan_load_inputs(const struct plan *plan, const struct binding *binding, uint64_t span_ns)
{
	if (binding->ratio)
		return load_ratio_inputs(plan, binding, span_ns);
	for (size_t i = 0; i < binding->operands.n; i++)
		plan->inputs[i] = metric_input_of(plan, binding, plan->operands.at[binding->operands.first + i]);
	return binding->operands.n;
}

static bool has_nothing_to_show(const struct plan *plan, const struct sum *sum, bool shows_metric)
{
	const struct total *total = &sum->tally.total;
	const struct target *target = sum->thread ?: sum->cgroup;
	if (!sum->tally.states) /* another CPU reported its package */
		return true;
	if (!total->running_ns && !total->value && total->state <= COUNT_IDLE && target &&
	    (target->gone || target->vanished))
		return true;
	if (plan_event(plan, sum->event)->unlisted && (!shows_metric || total->state == COUNT_UNSUPPORTED))
		return true;
	if (total->value || !(sum->is_time || plan->aggregation.hide_zeros))
		return false;
	return plan->aggregation.hide_zeros || (count_has_value(total->state) && !shows_metric);
}

/* A metric that is not 0 keeps its row, even if the event that it is shown on is. */
static bool is_zero_row(const struct row *row)
{
	for (uint32_t i = 0; i < row->n_metrics; i++)
		if (row->metrics[i].status == METRIC_HAS_VALUE && row->metrics[i].value != 0)
			return false;
	return !row->total->value && row->total->state != COUNT_UNSUPPORTED;
}

static void note_gap(struct event_gaps *gaps, const struct sum *sum, bool hidden)
{
	const struct total *total = &sum->tally.total;
	if (total->partial)
		gaps->partial_states |= sum->tally.states;
	else if (total->state > COUNT_IDLE)
		gaps->missing_states |= sum->tally.states;
	else if (total->state == COUNT_IDLE && !hidden)
		gaps->was_idle = true;
}

void plan_finish_rows(struct plan *plan, uint64_t span_ns, struct gaps gaps)
{
	const struct binding *binding = plan->bindings.at;
	for (size_t i = 0; i < plan->rows.n; i++) {
		struct row *row = &plan->rows.at[i];
		const struct sum *sum = &plan->sums.at[plan->row_sums[i].pos];
		row->hidden = has_nothing_to_show(plan, sum, row->n_metrics && binding[row->n_metrics - 1].metric);
		row->spread = sum->spread;
		note_gap(&gaps.events[sum->event.pos], sum, row->hidden);
		for (struct metric_value *metric = row->metrics; metric < row->metrics + row->n_metrics;
		     metric++, binding++) {
			if (binding->ratio) {
				ratio_evaluate(binding->ratio, plan->inputs, load_ratio_inputs(plan, binding, span_ns),
					       metric);
				continue;
			}
			plan_load_inputs(plan, binding, span_ns);
			metric_evaluate(binding->metric->metric, plan->inputs, metric);
			if (!row->hidden)
				gaps.metrics[binding->metric - plan->set->events->metrics.at] |= 1U << metric->status;
		}
		row->hidden |= plan->aggregation.hide_zero_events && is_zero_row(row);
	}
}
