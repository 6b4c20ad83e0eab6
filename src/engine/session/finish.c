/* From sums to finished rows. No search and no allocation. */
#include "engine/session/plan.h"

static const struct sum *operand_sum(const struct plan *plan, struct span_of operand, uint32_t i)
{
	return &plan->sums.at[plan->operand_sums.at[operand.first + i].pos];
}

static inline struct metric_input input_of_sum(const struct plan *plan, const struct sum *sum)
{
	const struct total *total = &sum->tally.total;
	return (struct metric_input){
		.value = count_as_double(total->value),
		.state = plan->request.logs[sum->event.pos].out_of_step ? COUNT_INVALID : total->state,
		.partial = total->partial,
		.sources = sum->sources,
	};
}

/* A metric takes counts raw, but times in seconds. */
static struct metric_input metric_input_of(const struct plan *plan, struct span_of operand)
{
	struct metric_input input = { .state = operand.n ? COUNT_IDLE : COUNT_INVALID };
	for (uint32_t i = 0; i < operand.n; i++) {
		const struct sum *sum = operand_sum(plan, operand, i);
		struct metric_input part = input_of_sum(plan, sum);
		/* An idle sum adds 0 and spoils no input. */
		if (input.state == COUNT_IDLE || (part.state != COUNT_IDLE && part.state > input.state))
			input.state = part.state;
		input.value += sum->is_time ? part.value / (double)NS_PER_SECOND : part.value;
		input.partial |= part.partial;
		input.sources += part.sources;
	}
	return input;
}

/* Each operand of a ratio is one sum. */
static inline size_t load_ratio_inputs(const struct plan *plan, const struct binding *binding, uint64_t span_ns)
{
	size_t n = 0;
	for (; n < binding->operands.n; n++) {
		const struct sum *sum = operand_sum(plan, plan->operands.at[binding->operands.first + n], 0);
		plan->inputs[n] = input_of_sum(plan, sum);
		if (sum->is_scaled_in_ratios)
			plan->inputs[n].value *= plan_event(plan, sum->event)->scale;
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
		plan->inputs[i] = metric_input_of(plan, plan->operands.at[binding->operands.first + i]);
	return binding->operands.n;
}

static bool has_nothing_to_show(const struct plan *plan, const struct sum *sum, bool shows_metric)
{
	const struct total *total = &sum->tally.total;
	const struct subject *subject = sum->thread ?: sum->cgroup;
	if (!sum->tally.states) /* another CPU spoke for its package */
		return true;
	if (!total->running_ns && !total->value && total->state <= COUNT_IDLE && subject &&
	    (subject->gone || subject->vanished))
		return true;
	if (sum->is_unlisted && !shows_metric)
		return true;
	if (total->value || !(sum->is_time || plan->request.hide_zeros))
		return false;
	return plan->request.hide_zeros || (count_has_value(total->state) && !shows_metric);
}

static void log_gap(const struct plan *plan, const struct sum *sum, bool hidden)
{
	struct event_log *log = &plan->request.logs[sum->event.pos];
	const struct total *total = &sum->tally.total;
	if (total->partial)
		log->partial_states |= sum->tally.states;
	else if (total->state > COUNT_IDLE)
		log->missing_states |= sum->tally.states;
	else if (total->state == COUNT_IDLE && !hidden)
		log->was_idle = true;
}

HOT void plan_finish_rows(struct plan *plan, uint64_t span_ns, unsigned *metric_gaps)
{
	const struct binding *binding = plan->bindings.at;
	for (size_t i = 0; i < plan->rows.n; i++) {
		struct row *row = &plan->rows.at[i];
		const struct sum *sum = &plan->sums.at[plan->row_sums[i].pos];
		row->hidden = has_nothing_to_show(plan, sum, row->n_metrics && binding[row->n_metrics - 1].metric);
		row->spread = sum->spread;
		log_gap(plan, sum, row->hidden);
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
				metric_gaps[binding->metric - plan->request.events->metrics.at] |= 1U << metric->status;
		}
	}
}
