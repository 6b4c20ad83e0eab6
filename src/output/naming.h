/* naming.h: the words that every output uses for places, figures and missing counts. None is escaped yet. */
#pragma once

#include "base/buffer.h"
#include "engine/count/report.h"

/* "cpu", "socket", "thread", and so on; "" for the whole. */
const char *naming_place_kind(enum aggr_mode kind);

/* Whether rows of this mode say how many CPUs go into them. */
static inline bool naming_shows_cpus(enum aggr_mode mode)
{
	return mode != AGGR_GLOBAL && mode != AGGR_CPU && mode != AGGR_THREAD && mode != AGGR_PORT;
}

/* What stands in place of a count that has no value. */
static inline const char *naming_missing_count(enum count_state state)
{
	return state == COUNT_UNSUPPORTED ? "<not supported>" : "<not counted>";
}

/* What follows a figure's number: "insn per cycle", "MB/s  memory_bandwidth_total". */
const char *naming_figure(struct pool *pool, const struct metric_style *style);
/* The same, for where its event is not beside it: "branch-misses of all branches". */
const char *naming_lone_figure(struct pool *pool, const struct series *series, const struct metric_style *style);
