/* arrange.h: from the metrics that were chosen to events, in groups that metrics share where they can. */
#pragma once

#include "engine/event/parse.h"
#include "engine/metric/compile.h"

/* A metric whose value's events all exist. */
struct chosen_metric {
	struct compiled_metric *compiled;
	const struct pmu *core; /* the one core PMU that it is for, or NULL */
	size_t n_needed;        /* how many of its inputs must be counted; without the rest it has no threshold */
	bool grouped;           /* its events are to form a weak group */
};

typedef VEC(struct chosen_metric) chosen_metrics;

/* Appends their events and their uses. With `share`, a metric takes its counts from any set of events that has all
 * that it needs, and the metrics that are not grouped make one set. */
bool metrics_arrange(struct event_context *context, const chosen_metrics *metrics, bool share, struct event_list *list,
		     struct error *err);
