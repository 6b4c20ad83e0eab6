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
	struct report_sink sink;
	struct report_sink merged_sink; /* for the same run with the kinds of core of a hybrid merged */

	struct map quantities; /* by name, and by how often the run had that name before */

	/* Of the current run. */
	const struct event_list *events;
	struct pool *run_pool;
	struct map names_of_run; /* how often it has had each name */
	VEC(struct observation) observations;
	uint64_t span_ns;
	const struct region_id *region; /* of the row that is being observed; or NULL */
};

/* The comparison must have all its commands before the first run. A new quantity gets the samples of the stored ones.
 */
struct collector collector_new(struct pool *pool, struct comparison *comparison);

void collector_begin_run(struct collector *collector, const struct event_list *events);
/* Adds the wall time and the peak memory. Unless `counts_are_valid`, drops all else. */
void collector_end_run(struct collector *collector, bool counts_are_valid, uint64_t peak_memory_bytes);
/* Makes the run's values samples of this command. */
void collector_keep_run(struct collector *collector, size_t command);
