/* probe.h: asks the kernel whether events can be counted at the same time.
 * A PMU's driver refuses a group that it could never schedule. It knows which events need which counters, but it does
 * not allow for the NMI watchdog, so a `cycles` event stands in for that. */
#pragma once

#include "engine/event/event.h"

typedef VEC(const struct event *) event_refs;

struct probe {
	struct pool *pool;
	struct machine *machine;
	struct map answers; /* by the addresses of one PMU's events */
	struct event_list watchdog;
	int failure; /* the errno of the first open that failed for another reason; or 0 */
};

/* Whether the event needs one of a few hardware counters. */
static inline bool event_needs_counter(const struct event *event)
{
	return event_is_core(event) || event_is_uncore(event);
}

/* `model` is a core event that the kernel has taken, or NULL. The stand-in counts in the same modes. */
bool probe_init(struct probe *probe, struct pool *pool, struct machine *machine, const struct event *model,
		struct error *err);
/* Appends the events of a generic name, in the modes of `model` unless that is NULL. It appends none if the kernel
 * refuses any. */
bool probe_add_generic(struct probe *probe, const char *name, const struct event *model, struct event_list *list,
		       struct error *err);
/* The events may be on several PMUs. Each must need a counter, and keep its address while the probe is in use. */
bool probe_fits(struct probe *probe, const event_refs *events);
