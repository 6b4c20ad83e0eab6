/* builtin.h: the metrics that need no vendor table. */
#pragma once

#include "engine/machine/pmu.h"
#include "engine/metric/definition.h"

/* Appends those that mean the same on every machine. */
void builtin_add_metrics(struct pool *pool, metric_definitions *metrics);
/* Appends those that perf 7.3 shows by default and with -d, in the groups Default to Default4. */
void builtin_add_common(struct pool *pool, metric_definitions *metrics);
/* Appends those that vendor tables define more exactly, under the tables' names: top-down, SMI cost, transactions.
 * On a hybrid machine each core PMU gets its own top-down metrics. */
void builtin_add_fallbacks(struct pool *pool, const pmu_list *cores, metric_definitions *metrics);
