/* tracepoint.h: the tracepoints of tracefs. */
#pragma once

#include "engine/machine/machine.h"

struct tracepoint {
	const char *system, *name;
};

typedef VEC(struct tracepoint) tracepoint_list;

/* Appends the tracepoints that two globs match, sorted. If tracefs is not mounted, the error's cause is ENOENT. */
bool tracepoint_matching(struct machine *machine, const char *system, const char *name, struct pool *pool,
			 tracepoint_list *found, struct error *err);
/* The config that counts it. *countable is false for the few that only ftrace can use. */
bool tracepoint_id(struct machine *machine, struct tracepoint tracepoint, bool *countable, uint64_t *id,
		   struct error *err);
