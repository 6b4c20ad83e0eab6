/* formula.h: a compiled expression, shared by the files of this folder.
 * It is a list of steps, each over earlier ones, so a metric that is named many times is evaluated once. */
#pragma once

#include "engine/metric/expr.h"
#include "engine/metric/metric.h"

struct step {
	enum step_kind {
		STEP_NUMBER,
		STEP_UNKNOWN, /* a value that cannot be had here */
		STEP_INPUT,
		STEP_SOURCE_COUNT,
		STEP_NEGATION,
		STEP_OPERATION,
		STEP_CHOICE, /* over the condition, the value if it is true, and the value if not */
		STEP_AGGR_NR,
		STEP_IS_SUPPORTED,
	} kind;
	enum operation operation;
	size_t operands[3];
	double number;
	const char *name; /* of an input or an unknown */
	size_t input;
};

struct outcome {
	double value;
	enum metric_status status;
	enum count_state state;
	bool partial;
};

/* Its value is that of its last step. */
struct formula {
	struct step *steps;
	struct outcome *outcomes; /* room to work in, one for each step */
	size_t n_steps;
};

static inline size_t step_n_operands(const struct step *step)
{
	switch (step->kind) {
	case STEP_NEGATION:
		return 1;
	case STEP_OPERATION:
		return 2;
	case STEP_CHOICE:
		return 3;
	default:
		return 0;
	}
}

static inline bool step_has_input(const struct step *step)
{
	return step->kind == STEP_INPUT || step->kind == STEP_SOURCE_COUNT || step->kind == STEP_AGGR_NR ||
	       step->kind == STEP_IS_SUPPORTED;
}

/* What a step that has an input takes from it. */
struct outcome step_read_input(const struct step *step, const struct metric_input *input);
