/* role.h: what an event is to the built-in ratios. */
#pragma once

#include "engine/event/event.h"
#include "engine/metric/ratio.h"

static inline enum role role_of_event(const struct event *event)
{
	if (event->is_generic_alias)
		return role_of(PERF_TYPE_HARDWARE, event->generic_config);
	return event->source == SOURCE_COUNTER ? role_of(event->attr.base.type, event->attr.base.config) : ROLE_OTHER;
}
