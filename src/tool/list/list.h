/* list.h: what a machine can count, chosen and written as `perf list` does it. */
#pragma once

#include "engine/event/parse.h"
#include "engine/metric/definition.h"

struct list_request {
	string_vec filters; /* categories such as hw, globs, or parts of names. None means everything */
	const char *pmu;    /* only this PMU's events and metrics. Or NULL */
	bool deprecated;
	metric_definitions own_metrics;

	enum list_form { LIST_TEXT, LIST_NAMES, LIST_JSON } form;
	bool descriptions, long_descriptions, details; /* for text */
};

bool list_write(struct event_context *context, const struct list_request *request, struct buffer *out,
		struct error *err);
