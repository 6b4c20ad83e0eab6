#include "engine/metric/formula.h"

#include <math.h>

static struct outcome of_number(double value)
{
	return (struct outcome){ .value = value, .status = isfinite(value) ? METRIC_HAS_VALUE : METRIC_NOT_A_NUMBER };
}

struct outcome step_read_input(const struct step *step, const struct metric_input *input)
{
	if (step->kind == STEP_IS_SUPPORTED)
		return of_number(input->state != COUNT_UNSUPPORTED);
	struct outcome outcome = of_number(step->kind == STEP_INPUT     ? input->value
					   : step->kind == STEP_AGGR_NR ? input->counters
									: input->sources);
	if (!count_has_value(input->state))
		outcome.status = METRIC_INPUT_MISSING;
	outcome.state = input->state;
	outcome.partial = input->partial;
	return outcome;
}

/* The value of `a`, with the worse status and state of the two. A missing input outranks other failures. */
static struct outcome depending_on(struct outcome a, struct outcome b)
{
	if (!a.status || b.status == METRIC_INPUT_MISSING)
		a.status = b.status;
	a.state = MAX(a.state, b.state);
	a.partial |= b.partial;
	return a;
}

static struct outcome take_step(const struct step *step, const struct outcome *earlier,
				const struct metric_input *inputs)
{
	struct outcome outcome = earlier[step->operands[0]];
	switch (step->kind) {
	case STEP_NUMBER:
		return of_number(step->number);
	case STEP_UNKNOWN:
		return (struct outcome){ .status = METRIC_INPUT_MISSING, .state = COUNT_UNSUPPORTED };
	case STEP_INPUT:
	case STEP_SOURCE_COUNT:
	case STEP_AGGR_NR:
	case STEP_IS_SUPPORTED:
		return step_read_input(step, &inputs[step->input]);
	case STEP_NEGATION:
		outcome.value = -outcome.value;
		break;
	case STEP_OPERATION:
		outcome = depending_on(outcome, earlier[step->operands[1]]);
		if (!outcome.status)
			outcome.status = operation_apply(step->operation, outcome.value,
							 earlier[step->operands[1]].value, &outcome.value);
		break;
	case STEP_CHOICE:
		if (!outcome.status)
			outcome = depending_on(earlier[step->operands[outcome.value != 0 ? 1 : 2]], outcome);
		break;
	}
	return outcome;
}

static struct outcome evaluate(const struct formula *formula, const struct metric_input *inputs)
{
	for (size_t i = 0; i < formula->n_steps; i++)
		formula->outcomes[i] = take_step(&formula->steps[i], formula->outcomes, inputs);
	return formula->outcomes[formula->n_steps - 1];
}

void metric_evaluate(const struct metric *metric, const struct metric_input *inputs, struct metric_value *result)
{
	struct outcome outcome = evaluate(metric->formula, inputs);
	outcome = depending_on(of_number(outcome.status ? 0 : outcome.value * metric->scale), outcome);
	*result = (struct metric_value){
		.style = &metric->style,
		.value = outcome.status || outcome.value == 0 ? 0 : outcome.value, /* never -0 */
		.status = outcome.status,
		.state = outcome.state,
		.partial = outcome.partial,
	};
	if (outcome.status || !metric->threshold)
		return;
	struct outcome passed = evaluate(metric->threshold, inputs);
	if (!passed.status)
		result->threshold = passed.value != 0 ? THRESHOLD_BAD : THRESHOLD_GOOD;
}

bool metric_value_uses(const struct metric *metric, size_t input)
{
	for (size_t i = 0; i < metric->formula->n_steps; i++)
		if (step_has_input(&metric->formula->steps[i]) && metric->formula->steps[i].input == input)
			return true;
	return false;
}
