/* schedule.h: divides a list of events among passes, so that the kernel multiplexes none of them. */
#pragma once

#include "engine/session/session.h"

/* The most different events that need a hardware counter, with one on several PMUs counted once. */
enum { SCHEDULE_LIMIT = 1024 };

struct pass {
	struct event_list events; /* all different, and ungrouped but for Intel's top-down events */
	VEC(struct event_pos) reference;
};

/* Where an event of the list is counted. Events that are the same share one in a pass. */
struct assignment {
	bool is_counted; /* it is supported, and its PMU covers the target */
	size_t pass;
	struct event_pos event;
};

/* All zeros is one that has not been made yet. */
struct schedule {
	VEC(struct pass) passes;
	struct assignment *assignments;
	const char *reference_name; /* of the event that is in every pass; NULL if there is one pass */
};

/* `session` has been opened and closed, which has shown what the kernel supports and in which modes. */
bool schedule_make(struct pool *pool, struct machine *machine, const struct session *session, struct schedule *schedule,
		   struct error *err);
