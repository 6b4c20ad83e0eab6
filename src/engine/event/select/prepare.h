/* prepare.h: makes a metric of the catalogue ready to be counted on this machine, or says why it cannot be. */
#pragma once

#include "engine/event/select/arrange.h"
#include "engine/event/select/catalogue.h"
#include "engine/event/select/metrics.h"

struct preparer {
	struct event_context *context;
	const struct metric_request *request;
	struct metric_scope *scope;
};

/* Appends the metric, to a vector in the scope's pool: once, or for POWER's `?` once for each chip or core.
 * `asked_as` is the name or the group that it was asked for by. Missing events are a usage error that lists them, and
 * the first of them goes to *missing; a broken definition is another error. */
bool metric_prepare(const struct preparer *preparer, const struct catalogue_entry *entry, const char *asked_as,
		    chosen_metrics *metrics, const char **missing, struct error *err);
