/* internal.h: the steps from a metric of the catalogue to its events. Private to this folder. */
#pragma once

#include "engine/event/select/catalogue.h"
#include "engine/event/select/metrics.h"
#include "engine/metric/compile.h"

/* scope.c: resolves the names in the catalogue's expressions. It can compile only the definitions of its entries. */
struct metric_scope *scope_new(struct pool *pool, struct event_context *context, struct catalogue *catalogue);

/* A metric that this machine has the events for. */
struct chosen_metric {
	struct compiled_metric *compiled;
	const struct pmu *core;   /* the one core PMU that it is for, or NULL */
	size_t n_needed;          /* how many of its inputs must be counted; without the rest it has no threshold */
	bool grouped;             /* its events are to form a weak group */
	const char *shown_beside; /* one of its inputs; NULL for the first in the report */
};

typedef VEC(struct chosen_metric) chosen_metrics;

/* arrange.c: appends their events and their uses. With `share`, a metric takes its counts from any set of events that
 * has all that it needs, and the metrics that are not grouped make one set. */
bool metrics_arrange(struct event_context *context, const chosen_metrics *metrics, bool share, struct event_list *list,
		     struct error *err);

struct preparer {
	struct event_context *context;
	const struct metric_request *request;
	struct metric_scope *scope;
};

/* prepare.c: appends the metric, to a vector in the scope's pool: once, or for POWER's `?` once for each chip or core.
 * `asked_as` is the name or the group that it was asked for by. Missing events are a usage error that lists them, and
 * the first of them goes to *missing; a broken definition is another error. */
bool metric_prepare(const struct preparer *preparer, const struct catalogue_entry *entry, const char *asked_as,
		    chosen_metrics *metrics, const char **missing, struct error *err);
