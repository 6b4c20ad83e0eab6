/* placement.h: on which of the chosen CPUs an event is opened, so that each physical counter is opened once. */
#pragma once

#include "engine/event/event.h"

/* `chosen` are online. `list` holds the event, and its siblings on other PMUs. *cpus is made in `pool`. */
bool placement_of(struct machine *machine, struct pool *pool, const struct event_list *list, const struct event *event,
		  const cpuset *chosen, cpuset *cpus, struct error *err);
