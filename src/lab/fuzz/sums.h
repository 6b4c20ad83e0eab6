/* sums.h: whether two runs that count the same things come to the same, event by event and cgroup by cgroup. */
#pragma once

#include "lab/fuzz/scenario.h"
#include "lab/replay/result.h"

enum sum_kind {
	SUM_EACH_REPORT, /* over the places */
	SUM_WHOLE_RUN,   /* over the intervals too, for the events that are neither multiplexed nor levels */
};

/* `a` is the result of `scenario`, and `b` that of a variant. */
bool sums_agree(const struct scenario *scenario, const struct result *a, const struct result *b, enum sum_kind kind);
