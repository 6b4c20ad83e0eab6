/* defaults.c: the events that are counted when none is named, and those that -d adds. */
#include "engine/event/parse.h"

#include <errno.h>

static bool add_optional(struct event_context *context, const char *text, struct event_list *list, struct error *err)
{
	size_t first = list->events.n;
	if (!events_parse_as(context, text, (struct event_choice){ 0 }, list, err))
		return false;
	for (size_t i = first; i < list->events.n; i++)
		list->events.at[i].optional = true;
	return true;
}

static bool add_if_listed(struct event_context *context, const char *name, struct event_list *list, struct error *err)
{
	const struct pmu *cpu;
	const struct pmu_alias *alias = NULL;
	if (!pmu_find(context->machine, "cpu", &cpu, err) ||
	    (cpu && !pmu_alias(context->machine, cpu, name, &alias, err)))
		return false;
	return !alias || add_optional(context, name, list, err);
}

bool events_add_default(struct event_context *context, bool for_cpus, struct event_list *list, struct error *err)
{
	return add_optional(context, for_cpus ? "cpu-clock" : "task-clock", list, err) &&
	       add_optional(context, "context-switches,cpu-migrations,page-faults,cycles", list, err) &&
	       add_if_listed(context, "stalled-cycles-frontend", list, err) &&
	       add_if_listed(context, "stalled-cycles-backend", list, err) &&
	       add_optional(context, "instructions,branches,branch-misses", list, err);
}

bool events_add_detailed(struct event_context *context, int level, struct event_list *list, struct error *err)
{
	static const char *const levels[] = {
		"L1-dcache-loads,L1-dcache-load-misses,LLC-loads,LLC-load-misses",
		"L1-icache-loads,L1-icache-load-misses,dTLB-loads,dTLB-load-misses,iTLB-loads,iTLB-load-misses",
		"L1-dcache-prefetches,L1-dcache-prefetch-misses",
	};
	for (int i = 0; i < level && i < (int)ARRAY_LENGTH(levels); i++)
		if (!add_optional(context, levels[i], list, err))
			return false;
	return true;
}

bool event_is_unknown_to_kernel(struct backend *backend, const struct event *event)
{
	struct counter_request request = {
		.attr = event->attr, .tid = OWN_TASK, .cpu = ANY_CPU, .leader = NO_HANDLE, .cgroup = NO_HANDLE
	};
	struct handle counter;
	request.attr.base.size = PERF_ATTR_SIZE_VER0;
	request.attr.base.disabled = request.attr.base.exclude_kernel = true;
	request.attr.base.exclude_guest = false;
	int rc = counters_call(backend, open_counter, &request, &counter);
	if (rc >= 0)
		counters_call(backend, close, counter);
	return rc == -ENOENT || rc == -EINVAL || rc == -EOPNOTSUPP;
}
