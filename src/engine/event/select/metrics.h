/* metrics.h: from -M and its relatives to the events to count and the metrics to show. */
#pragma once

#include "base/text.h"
#include "engine/event/parse.h"
#include "engine/machine/pmu.h"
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

/* iostat.c: the traffic through each PCIe root port, as the I/O stacks of Intel's servers count it. */

/* Appends four events and four metrics for each port of a list such as "0000:17,0:3a"; "" stands for every port. */
bool iostat_select(struct event_context *context, const char *ports, struct event_list *list, struct error *err);
/* Appends a line for each port, such as "S1-uncore_iio_0<0000:80>". */
bool iostat_list(struct machine *machine, struct buffer *out, struct error *err);

/* builtin.c: the metrics that need no vendor table. */

/* Appends those that mean the same on every machine. */
void builtin_add_metrics(struct pool *pool, metric_definitions *metrics);
/* Appends those that perf 7.3 shows by default and with -d, in the groups Default to Default4. */
void builtin_add_common(struct pool *pool, metric_definitions *metrics);
/* Appends those that vendor tables define more exactly, under the tables' names: top-down, SMI cost, transactions.
 * On a hybrid machine each core PMU gets its own top-down metrics. */
void builtin_add_fallbacks(struct pool *pool, const pmu_list *cores, metric_definitions *metrics);
