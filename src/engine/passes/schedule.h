/* schedule.h: divides a list of events among passes, so that the kernel multiplexes none of them. */
#pragma once

#include "base/vec.h"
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

/* packing.c: packs sets into few bins, where sets in one bin share their common members. Pure.
 * What fits in a bin is not a matter of size, so the caller is asked. */

typedef VEC(uint32_t) id_set; /* ascending */
typedef VEC(id_set) id_sets;

id_set id_set_union(struct pool *pool, const id_set *a, const id_set *b);

struct bin_rule {
	bool (*fits)(struct bin_rule *rule, const id_set *members);
};

/* There is at least one set. Sets bin_of[i] for each, and returns the number of bins. A set that fits nowhere gets a
 * bin of its own. */
size_t pack_sets(struct pool *pool, const id_sets *sets, struct bin_rule *rule, size_t *bin_of);
