/* print.c: writes a formula as an expression. */
#include "engine/metric/formula.h"

#include <math.h>

/* Shared steps are written each time that they are used, which can take exponential space. The rest becomes "...". */
enum { MOST_STEPS_WRITTEN = 2000 };

struct printer {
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

static void put_input(const struct printer *printer, const struct step *step)
{
	static const char *const functions[] = {
		[STEP_SOURCE_COUNT] = "source_count", [STEP_AGGR_NR] = "aggr_nr", [STEP_IS_SUPPORTED] = "is_supported"
	};
	if (!printer->inputs) {
		if (step->kind == STEP_INPUT)
			buffer_put(printer->out, step->name);
		else
			buffer_printf(printer->out, "%s(%s)", functions[step->kind], step->name);
		return;
	}
	struct outcome taken = step_read_input(step, &printer->inputs[step->input]);
	if (taken.status != METRIC_INPUT_MISSING)
		put_number(printer->out, taken.value);
	else
		buffer_put(printer->out, taken.state == COUNT_UNSUPPORTED ? "<not supported>" : "<not counted>");
}

static enum precedence precedence_of(const struct step *step)
{
	if (step->kind == STEP_OPERATION)
		return operation_syntax[step->operation].precedence;
	return step->kind == STEP_CHOICE ? PRECEDENCE_CHOICE : PRECEDENCE_TERM;
}

static void put_step(struct printer *printer, size_t index, enum precedence at_least);

static void put_operation(struct printer *printer, const struct step *step)
{
	const struct operation_syntax *syntax = &operation_syntax[step->operation];
	if (syntax->precedence == PRECEDENCE_TERM) {
		buffer_printf(printer->out, "%s(", syntax->spelling);
		put_step(printer, step->operands[0], PRECEDENCE_CHOICE);
		buffer_put(printer->out, ", ");
		put_step(printer, step->operands[1], PRECEDENCE_CHOICE);
		buffer_put_char(printer->out, ')');
	} else {
		put_step(printer, step->operands[0], syntax->precedence);
		buffer_printf(printer->out, " %s ", syntax->spelling);
		put_step(printer, step->operands[1], syntax->precedence + 1);
	}
}

static void put_unbracketed(struct printer *printer, const struct step *step)
{
	switch (step->kind) {
	case STEP_NUMBER:
		put_number(printer->out, step->number);
		break;
	case STEP_UNKNOWN:
		buffer_put(printer->out, step->name);
		break;
	case STEP_INPUT:
	case STEP_SOURCE_COUNT:
	case STEP_AGGR_NR:
	case STEP_IS_SUPPORTED:
		put_input(printer, step);
		break;
	case STEP_NEGATION:
		buffer_put_char(printer->out, '-');
		put_step(printer, step->operands[0], PRECEDENCE_TERM);
		break;
	case STEP_OPERATION:
		put_operation(printer, step);
		break;
	case STEP_CHOICE:
		put_step(printer, step->operands[1], PRECEDENCE_OR);
		buffer_put(printer->out, " if ");
		put_step(printer, step->operands[0], PRECEDENCE_OR);
		buffer_put(printer->out, " else ");
		put_step(printer, step->operands[2], PRECEDENCE_CHOICE);
		break;
	}
}

static void put_step(struct printer *printer, size_t index, enum precedence at_least)
{
	const struct step *step = &printer->steps[index];
	if (printer->n_written++ >= MOST_STEPS_WRITTEN && step_n_operands(step)) {
		buffer_put(printer->out, "...");
	} else if (precedence_of(step) < at_least) {
		buffer_put_char(printer->out, '(');
		put_unbracketed(printer, step);
		buffer_put_char(printer->out, ')');
	} else {
		put_unbracketed(printer, step);
	}
}

void metric_put_expression(const struct metric *metric, const struct metric_input *inputs, struct buffer *out)
{
	struct printer printer = { .steps = metric->formula->steps, .inputs = inputs, .out = out };
	bool scaled = metric->scale != 1;
	put_step(&printer, metric->formula->n_steps - 1, scaled ? PRECEDENCE_PRODUCT : PRECEDENCE_CHOICE);
	if (scaled) {
		buffer_put(out, " * ");
		put_number(out, metric->scale);
	}
}
