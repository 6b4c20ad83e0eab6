/* generic.h: the event names that need no file: hardware, cache, software and time events, and raw codes. */
#pragma once

#include "engine/event/event.h"

struct generic_event {
	const char *name, *other_name; /* the second may be NULL */
	enum event_source source;
	uint32_t type;
	uint64_t config;
};

typedef VEC(struct generic_event) generic_events;

/* Accepts every spelling. For a cache event, the names in *event are NULL. */
bool generic_find(const char *name, struct generic_event *event);
/* The same in any letter case. A PMU's own INSTRUCTIONS is another event, so look for that first. */
bool generic_find_in_any_case(const char *name, struct generic_event *event);
/* "r1a8", and where `prefixed` also "r0x1a8". */
bool generic_raw(const char *name, bool prefixed, uint64_t *config);
/* Each event once, under its usual names. */
generic_events generic_all(struct pool *pool);
/* For a name such as iTLB-stores, why there is no such event. Else NULL. */
const char *generic_why_not(struct pool *pool, const char *name);

static inline bool generic_is_core(const struct generic_event *event)
{
	return event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE || event->type == PERF_TYPE_RAW;
}
