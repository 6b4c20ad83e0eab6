/* Metrics are recorded as they were compiled, so that a report needs no tables and no machine. */
#include "engine/metric/formula.h"
#include "tool/record/supplement.h"

_Static_assert(STEP_IS_SUPPORTED == 8 && N_OPERATIONS == 13, "recordings hold these numbers");

enum { MOST_DECIMALS = 9, MOST_STEPS = 1 << 20 };

static void code_step(struct codec *codec, struct step *step, size_t index, size_t n_inputs)
{
	CODE(codec, step->kind, STEP_IS_SUPPORTED);
	for (size_t i = 0; i < step_n_operands(step); i++) {
		CODE(codec, step->operands[i], SIZE_MAX);
		codec_demand(codec, step->operands[i] < index);
	}
	if (step->kind == STEP_OPERATION)
		CODE(codec, step->operation, N_OPERATIONS - 1);
	if (step->kind == STEP_NUMBER)
		step->number = code_double(codec, step->number);
	if (step->kind == STEP_UNKNOWN || step_has_input(step))
		step->name = code_text(codec, step->name);
	if (step_has_input(step))
		CODE(codec, step->input, n_inputs - 1);
}

/* One with no steps is none. */
static const struct formula *code_formula(struct codec *codec, const struct formula *given, size_t n_inputs)
{
	VEC(struct step) steps = { 0 };
	codec_each (i, codec, code_length(codec, given ? given->n_steps : 0, MOST_STEPS)) {
		struct step step = given && i < given->n_steps ? given->steps[i] : (struct step){ 0 };
		code_step(codec, &step, i, n_inputs);
		codec_keep(codec, &steps, step);
	}
	if (given || !steps.n)
		return given;
	return pool_make(codec->pool,
			 (struct formula){ steps.at, pool_array(codec->pool, steps.n, struct outcome), steps.n });
}

static struct metric_use code_metric(struct codec *codec, struct metric_use use, uint32_t n_origins)
{
	struct metric metric = use.metric ? *use.metric : (struct metric){ .style.kind = METRIC_EXPRESSION };
	metric.style.name = code_text(codec, metric.style.name);
	metric.style.unit = code_text(codec, metric.style.unit);
	metric.style.heading = code_text_or_null(codec, metric.style.heading);
	metric.style.decimals = code_int(codec, metric.style.decimals, 0, MOST_DECIMALS);
	metric.scale = code_double(codec, metric.scale);
	metric.n_inputs = code_length(codec, metric.n_inputs, EVENT_LIMIT);

	/* Even a metric with no input has an event, on whose rows it is shown. */
	size_t n = metric.n_inputs ?: 1;
	struct origin *inputs = pool_array(codec->pool, n, struct origin);
	const char **names = pool_array(codec->pool, n, const char *);
	codec_each (i, codec, n) {
		inputs[i].id = (uint32_t)code_number(codec, use.metric ? use.inputs[i].id : 0, UINT32_MAX);
		names[i] = code_text(codec, use.metric && metric.n_inputs ? metric.input_names[i] : NULL);
		codec_demand(codec, inputs[i].id < n_origins);
	}
	metric.input_names = names;
	metric.formula = code_formula(codec, metric.formula, n);
	metric.threshold = code_formula(codec, metric.threshold, n);
	codec_demand(codec, metric.formula);
	return (struct metric_use){ pool_copy(codec->pool, &metric, 1, sizeof metric), inputs };
}

void code_metrics(struct codec *codec, struct event_list *events)
{
	codec_each (i, codec, code_length(codec, events->metrics.n, EVENT_LIMIT)) {
		struct metric_use use = code_metric(codec, codec_item(codec, &events->metrics, i), events->n_origins);
		codec_keep(codec, &events->metrics, use);
	}
}

void code_metric_parents(struct codec *codec, struct event_list *events)
{
	vec_each (use, &events->metrics) {
		struct metric metric = *use->metric;
		metric.style.parent = code_text_or_null(codec, metric.style.parent);
		if (codec_reads(codec))
			use->metric = pool_copy(codec->pool, &metric, 1, sizeof metric);
	}
}
