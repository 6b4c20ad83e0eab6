/* metrics.h: from -M and its relatives to the events to count and the metrics to show. */
#pragma once

#include "base/text.h"
#include "engine/event/parse.h"
#include "engine/metric/definition.h"

struct metric_request {
	string_vec names;       /* each -M argument: metrics and groups, with commas between */
	metric_definitions own; /* the fixture's and --metric-file's, found before any other */
	bool no_group, no_merge, no_threshold;
	bool topdown;
	int topdown_level; /* 0 if --td-level was not given */
	bool smi_cost, transaction;
	bool hybrid_merge;
};

/* Appends the events and the metric uses that the request needs. What a group has to leave out is noted. */
bool metrics_select(struct event_context *context, const struct metric_request *request, struct event_list *list,
		    struct error *err);
/* Appends the Default group that goes with the default events, if this machine has one. */
bool metrics_select_default(struct event_context *context, const struct metric_request *request,
			    struct event_list *list, struct error *err);
/* Appends the metrics that perf 7.3 shows in place of the default events, with those of `detail` times -d. */
bool metrics_select_common(struct event_context *context, const struct metric_request *request, int detail,
			   struct event_list *list, struct error *err);
