/* blind.h: events that open and run, yet can never count. */
#pragma once

#include "engine/event/event.h"

/* It happens only in kernel mode, and leaves that mode out. */
static inline bool event_is_blind(const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr.base;
	return event->source == SOURCE_COUNTER && attr->type == PERF_TYPE_SOFTWARE && attr->exclude_kernel &&
	       (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES || attr->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
		attr->config == PERF_COUNT_SW_CGROUP_SWITCHES);
}
