/* request.h: what to count, for how long, and how to add it up. */
#pragma once

#include "backend/processes.h"
#include "engine/machine/task.h"
#include "engine/session/places.h"

struct target {
	enum target_kind {
		TARGET_COMMAND,
		TARGET_CPUS,
		TARGET_PROCESSES,
		TARGET_THREADS,
		TARGET_EVERY_THREAD, /* -a --per-thread */
	} kind;
	const cpuset *cpus;      /* TARGET_CPUS: -C, or NULL for all that are or come online */
	const char *each_cgroup; /* TARGET_CPUS: the list of --for-each-cgroup, or NULL */
	id_list ids;             /* of the processes or threads */
	bool no_inherit;
	bool follow_threads;
};

/* Gets the lines that cannot wait for the notes: answers to control commands, and what -v adds. */
struct listener {
	void (*say)(struct listener *listener, const char *line);
	int verbosity;
};

PRINTF_LIKE(3) void listener_say(struct listener *listener, int verbosity, const char *format, ...);

enum { START_DISABLED = -1, REPEAT_FOREVER = 0 };

struct run_request {
	struct target target;
	struct aggregation aggregation;
	const char *subject;        /* for the report */
	const char *const *command; /* ends with NULL; or NULL */
	bool silent_command;
	bool wants_peak_memory;
	bool names_threads; /* even where they have no rows */

	int delay_ms;                                /* or START_DISABLED */
	int interval_ms, interval_count, timeout_ms; /* 0 for none */
	bool summary;
	int runs; /* or REPEAT_FOREVER */
	bool no_scale;
	size_t most_counters; /* 0 for the usual limit */

	const char *pre, *post; /* or NULL */
	bool sync;
	struct control_channel control;
	struct report_sink *second_sink; /* gets the total of a single run once more, in second_aggregation; or NULL */
	struct aggregation second_aggregation;
	struct listener *listener; /* or NULL */
};

static inline bool request_wants_total(const struct run_request *request)
{
	return !request->interval_ms || request->summary;
}
