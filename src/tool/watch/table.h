/* table.h: the latest interval as a table, with a line for each thread, cgroup or socket and a column for each event
 * and metric. It is a copy, so it can be sorted and drawn again after the report is gone. */
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "engine/count/report.h"

struct watch_cell {
	double value; /* a count is per second */
	float running_percent;
	enum watch_state {
		WATCH_EMPTY, /* there is nothing to say, as of the insn per cycle of a sleeping thread */
		WATCH_NOT_SUPPORTED,
		WATCH_NOT_COUNTED,
		WATCH_PARTIAL, /* this one and those after it have a value */
		WATCH_SCALED,
		WATCH_EXACT,
	} state;
};

struct watch_column {
	const char *name, *unit;
	bool is_event;
	int decimals; /* of a metric */
	bool shown;   /* once it has had anything to say */
	size_t width; /* on the screen; it only grows, so that the columns stand still */
};

struct watch_line {
	const char *label;
	struct watch_cell *cells; /* one for each column */
	bool is_task;             /* or a cgroup: when it is idle its rate is a true 0 */
	bool shown;
};

struct watch_table {
	struct pool *pool;
	bool counts_tasks, metric_only;
	VEC(struct watch_column) columns;
	struct map column_keys;

	/* These last as long as the reports' layout. */
	struct pool *layout_pool;
	uint64_t layout;
	VEC(struct watch_line) lines;
	VEC(struct watch_feed) feeds;
	VEC(struct watch_rank) order; /* of the lines that are shown, after watch_table_sort() */

	enum aggr_mode aggr_mode;
	bool has_cgroups;
	uint64_t stamp_ns;
};

struct watch_rank {
	double key;
	const struct watch_line *line;
};

struct watch_table watch_table_new(struct pool *pool, bool counts_tasks, bool metric_only);
/* Allocates only if the layout has changed. */
void watch_table_take(struct watch_table *table, const struct report *report);

#define BY_LABEL SIZE_MAX /* in place of a column: the order of the report */

/* The largest come first, or with `reversed` the smallest. Lines with no value come last either way. */
void watch_table_sort(struct watch_table *table, size_t column, bool reversed);
