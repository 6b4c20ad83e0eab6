/* request.h: what to count, for how long, and how to add it up. */
#pragma once

#include "backend/processes.h"
#include "engine/passes/passes.h"

/* Someone who watches the intervals on a screen. */
struct viewer {
	/* Comes before each of the backend's waits, and returns by the deadline. It may bring that forward, to end the
	 * interval early. False stops the run. */
	bool (*wait)(struct viewer *viewer, uint64_t *deadline_ns);
};

enum { START_DISABLED = -1, REPEAT_FOREVER = 0 };

struct run_request {
	struct target_spec target;
	struct aggregation aggregation;
	const char *target_name;    /* for the report */
	const char *const *command; /* ends with NULL; or NULL */
	bool silent_command;
	bool wants_peak_memory;
	bool names_threads; /* even where they have no rows */

	int delay_ms;                                /* or START_DISABLED */
	int interval_ms, interval_count, timeout_ms; /* 0 for none */
	bool timeout_gives_status;                   /* see struct dialect for these two */
	const char *nothing_counted;
	bool summary;
	int runs;             /* or REPEAT_FOREVER */
	size_t most_counters; /* 0 for the usual limit */

	struct pass_plan *exact; /* or NULL to count in one pass, however the kernel multiplexes */

	const char *pre, *post; /* or NULL */
	const char *pre_option; /* its name in messages */
	bool sync;
	struct control_channel control;
	view_list views;
	struct listener *listener; /* or NULL */
	struct viewer *viewer;     /* or NULL */
};

static inline bool request_wants_total(const struct run_request *request)
{
	return !request->interval_ms || request->summary;
}
