/* Writes a formula out for people to read. */
#include "engine/metric/formula.h"

#include <math.h>

/* Shared steps are written each time that they are used, which could go on for ever. The rest becomes "...". */
enum { MOST_STEPS_WRITTEN = 2000 };

struct speller {
	const struct step *steps;
	const struct metric_input *inputs;
	struct buffer *out;
	size_t n_written;
};

static void put_number(struct buffer *out, double number)
{
	bool is_a_count = number == trunc(number) && fabs(number) < 1e20;
	buffer_printf(out, is_a_count ? "%.0f" : "%.15g", number);
}

static void put_input(const struct speller *speller, const struct step *step)
{
	const struct metric_input *input = speller->inputs ? &speller->inputs[step->input] : NULL;
	if (!input)
		buffer_printf(speller->out, step->kind == STEP_INPUT ? "%s" : "source_count(%s)", step->name);
	else if (count_has_value(input->state))
		put_number(speller->out, step->kind == STEP_INPUT ? input->value : input->sources);
	else
		buffer_put(speller->out, input->state == COUNT_UNSUPPORTED ? "<not supported>" : "<not counted>");
}

static enum precedence precedence_of(const struct step *step)
{
	if (step->kind == STEP_OPERATION)
		return operation_syntax[step->operation].precedence;
	return step->kind == STEP_CHOICE ? PRECEDENCE_CHOICE : PRECEDENCE_TERM;
}

static void put_step(struct speller *speller, size_t index, enum precedence at_least);

static void put_operation(struct speller *speller, const struct step *step)
{
	const struct operation_syntax *syntax = &operation_syntax[step->operation];
	if (syntax->precedence == PRECEDENCE_TERM) {
		buffer_printf(speller->out, "%s(", syntax->spelling);
		put_step(speller, step->operands[0], PRECEDENCE_CHOICE);
		buffer_put(speller->out, ", ");
		put_step(speller, step->operands[1], PRECEDENCE_CHOICE);
		buffer_put_char(speller->out, ')');
	} else {
		put_step(speller, step->operands[0], syntax->precedence);
		buffer_printf(speller->out, " %s ", syntax->spelling);
		put_step(speller, step->operands[1], syntax->precedence + 1);
	}
}

static void put_unbracketed(struct speller *speller, const struct step *step)
{
	switch (step->kind) {
	case STEP_NUMBER:
		put_number(speller->out, step->number);
		break;
	case STEP_UNKNOWN:
		buffer_put(speller->out, step->name);
		break;
	case STEP_INPUT:
	case STEP_SOURCE_COUNT:
		put_input(speller, step);
		break;
	case STEP_NEGATION:
		buffer_put_char(speller->out, '-');
		put_step(speller, step->operands[0], PRECEDENCE_TERM);
		break;
	case STEP_OPERATION:
		put_operation(speller, step);
		break;
	case STEP_CHOICE:
		put_step(speller, step->operands[1], PRECEDENCE_OR);
		buffer_put(speller->out, " if ");
		put_step(speller, step->operands[0], PRECEDENCE_OR);
		buffer_put(speller->out, " else ");
		put_step(speller, step->operands[2], PRECEDENCE_CHOICE);
		break;
	}
}

static void put_step(struct speller *speller, size_t index, enum precedence at_least)
{
	const struct step *step = &speller->steps[index];
	if (speller->n_written++ >= MOST_STEPS_WRITTEN && step_n_operands(step)) {
		buffer_put(speller->out, "...");
	} else if (precedence_of(step) < at_least) {
		buffer_put_char(speller->out, '(');
		put_unbracketed(speller, step);
		buffer_put_char(speller->out, ')');
	} else {
		put_unbracketed(speller, step);
	}
}

void metric_put_expression(const struct metric *metric, const struct metric_input *inputs, struct buffer *out)
{
	struct speller speller = { .steps = metric->formula->steps, .inputs = inputs, .out = out };
	bool scaled = metric->scale != 1;
	put_step(&speller, metric->formula->n_steps - 1, scaled ? PRECEDENCE_PRODUCT : PRECEDENCE_CHOICE);
	if (scaled) {
		buffer_put(out, " * ");
		put_number(out, metric->scale);
	}
}
