/* gate.h: --fail-above and --fail-below, which turn a comparison into a test. Pure. */
#pragma once

#include "tool/compare/comparison.h"

struct gate {
	enum direction fails_if; /* HIGHER or LOWER */
	const char *name;
	double limit;    /* the largest rise, or drop, that passes */
	bool is_percent; /* else the limit is in the quantity's unit */
};

typedef VEC(struct gate) gate_list;

/* Appends a gate from NAME=3% or NAME=1000. */
bool gate_parse(struct pool *pool, enum direction fails_if, const char *text, gate_list *gates, struct error *err);
/* Fails if a gate names nothing that is compared, or nothing in the baseline. One run is enough to tell. */
bool gates_check_names(struct pool *pool, const gate_list *gates, const struct comparison *comparison,
		       struct error *err);
/* Replaces the comparison's judgements, and gives the worst of them. A gate that cannot be judged, because counts are
 * missing or runs failed, is an error: it must not pass. */
bool gates_judge(struct pool *pool, const gate_list *gates, struct comparison *comparison, enum gate_result *worst,
		 struct error *err);
