/* metric.h: a metric that can be evaluated for any row. Pure: evaluating neither allocates nor searches. */
#pragma once

#include "base/buffer.h"
#include "engine/count/report.h"

/* One event of a metric, as counted for the row at hand. */
struct metric_input {
	double value; /* the count before its scale; seconds for a time event */
	enum count_state state;
	bool partial;
	uint32_t sources;  /* how many PMUs went into it, for source_count() */
	uint32_t counters; /* how many counters did, for aggr_nr() */
};

struct formula;

/* Other metrics that it names are part of its formula, and the machine's constants are filled in. */
struct metric {
	struct metric_style style;
	const char *const *input_names; /* those of the threshold too */
	size_t n_inputs;
	const struct formula *formula;
	const struct formula *threshold; /* or NULL */
	double scale;                    /* from the formula's value to the style's unit */
};

/* `inputs` holds metric->n_inputs of them. Sets every field of *result. */
void metric_evaluate(const struct metric *metric, const struct metric_input *inputs, struct metric_value *result);
/* Whether the value uses this input. If not, only the threshold does. */
bool metric_value_uses(const struct metric *metric, size_t input);
/* Appends the expression, scale included: with the inputs' values, or with their names if `inputs` is NULL. */
void metric_put_expression(const struct metric *metric, const struct metric_input *inputs, struct buffer *out);
