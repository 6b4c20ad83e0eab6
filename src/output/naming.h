/* naming.h: the words that every output uses for metrics and missing counts. None is escaped yet. */
#pragma once

#include "base/buffer.h"
#include "engine/count/report.h"

/* What stands in place of a count that has no value. */
static inline const char *naming_missing_count(enum count_state state)
{
	return state == COUNT_UNSUPPORTED ? "<not supported>" : "<not counted>";
}

/* What follows a metric's number: "insn per cycle", "MB/s  memory_bandwidth_total". */
const char *naming_metric(struct pool *pool, const struct metric_style *style);
/* The same, for where its event is not beside it: "branch-misses of all branches". */
const char *naming_lone_metric(struct pool *pool, const struct series *series, const struct metric_style *style);
