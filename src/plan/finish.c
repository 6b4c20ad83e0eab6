/* From sums to finished rows. No search and no allocation. */
#include "plan/plan.h"

/* A ratio takes counts as they are shown, but clocks in nanoseconds. A metric takes them raw, but times in seconds. */
static double value_for(const struct binding *binding, const struct event *event, uint128 count)
{
	double value = count <= UINT64_MAX ? (double)(uint64_t)count : (double)count;
	if (binding->metric)
		return event->source == SOURCE_COUNTER ? value : value / (double)NS_PER_SECOND;
	if (event->scale == 1 || role_of(event->attr.base.type, event->attr.base.config) == ROLE_CLOCK)
		return value;
	return value * event->scale;
}

static struct metric_input input_of(const struct plan *plan, const struct binding *binding, struct span_of operand)
{
	struct metric_input input = { .state = operand.n ? COUNT_IDLE : COUNT_INVALID };
	for (uint32_t i = 0; i < operand.n; i++) {
		const struct sum *sum = &plan->sums.at[plan->operand_sums.at[operand.first + i].pos];
		const struct total *total = &sum->tally.total;
		enum count_state state = plan->request.logs[sum->event.pos].out_of_step ? COUNT_INVALID : total->state;
		/* An idle sum adds 0 and spoils no input. */
		if (input.state == COUNT_IDLE || (state != COUNT_IDLE && state > input.state))
			input.state = state;
		input.value += value_for(binding, plan_event(plan, sum->event), total->value);
		input.partial |= total->partial;
		input.sources += sum->sources;
	}
	return input;
}

size_t plan_load_inputs(const struct plan *plan, const struct binding *binding, uint64_t span_ns)
{
	size_t n = 0;
	for (; n < binding->operands.n; n++)
		plan->inputs[n] = input_of(plan, binding, plan->operands.at[binding->operands.first + n]);
	if (binding->ratio && binding->ratio->form == OWN_OVER_ELAPSED)
		plan->inputs[n++] = (struct metric_input){ .value = (double)span_ns, .state = COUNT_EXACT };
	return n;
}

static bool has_nothing_to_show(const struct plan *plan, const struct sum *sum, bool shows_metric)
{
	const struct total *total = &sum->tally.total;
	const struct subject *subject = sum->thread ?: sum->cgroup;
	if (!sum->tally.states) /* another CPU spoke for its package */
		return true;
	if (subject && (subject->gone || subject->vanished) && total->state <= COUNT_IDLE && !total->running_ns &&
	    !total->value)
		return true;
	if (plan_event(plan, sum->event)->unlisted && !shows_metric)
		return true;
	if (!sum->hides_zero || total->value)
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

void plan_finish_rows(struct plan *plan, uint64_t span_ns, unsigned *metric_gaps)
{
	const struct binding *binding = plan->bindings.at;
	for (size_t i = 0; i < plan->rows.n; i++) {
		struct row *row = &plan->rows.at[i];
		const struct sum *sum = &plan->sums.at[plan->row_sums[i].pos];
		row->hidden = has_nothing_to_show(plan, sum, row->n_figures && binding[row->n_figures - 1].metric);
		row->spread = sum->spread;
		log_gap(plan, sum, row->hidden);
		for (struct figure *figure = row->figures; figure < row->figures + row->n_figures;
		     figure++, binding++) {
			size_t n_inputs = plan_load_inputs(plan, binding, span_ns);
			if (binding->ratio) {
				ratio_evaluate(binding->ratio, plan->inputs, n_inputs, figure);
				continue;
			}
			metric_evaluate(binding->metric->metric, plan->inputs, figure);
			if (!row->hidden)
				metric_gaps[binding->metric - plan->request.events->metrics.at] |= 1U << figure->gap;
		}
	}
}
