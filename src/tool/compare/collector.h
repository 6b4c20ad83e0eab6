/* collector.h: turns the reports of stat's runs into the quantities and samples of a comparison. */
#pragma once

#include "engine/event/event.h"
#include "tool/compare/baseline.h"

/* One value of one run. It becomes a sample unless the run was a warm-up or was interrupted. */
struct observation {
	size_t quantity;
	double value;
	bool multiplexed;
};

struct collector {
	struct pool *pool;
	struct comparison *comparison;
	const struct stored_command **stored; /* for each of its commands; NULL for one that is run */
	struct report_sink sink;
	struct report_sink merged_sink; /* for the same run with the kinds of core of a hybrid merged */

	struct map quantities; /* by name, and by how often the run had that name before */
	VEC(int) last_run;     /* for each quantity, the last run that had it */
	int runs;

	/* Of the current run. */
	const struct event_list *events;
	VEC(struct observation) observations;
	uint64_t span_ns;
	const struct region_id *region; /* of the row that is being observed; or NULL */
};

/* The comparison has all its commands. As each quantity first appears, it takes its samples from `stored`. */
struct collector collector_new(struct pool *pool, struct comparison *comparison, const struct stored_command **stored);

void collector_begin_run(struct collector *collector, const struct event_list *events);
/* Adds the wall time and the peak memory. Unless `counts_are_valid`, drops all else. */
void collector_end_run(struct collector *collector, bool counts_are_valid, uint64_t peak_memory_bytes);
/* Makes the run's values samples of this command. */
void collector_keep_run(struct collector *collector, size_t command);
