#include "engine/passes/probe.h"

#include "engine/event/parse.h"
#include "engine/machine/machine.h"
#include "engine/session/refusal.h"

#include <errno.h>

/* NULL for the only core PMU, which an event need not name. */
static const struct pmu *pmu_of(const struct event *event)
{
	return event_is_uncore(event) || event_is_hybrid(event) ? event->pmu : NULL;
}

static struct counter_request request_for(const struct event *event, struct handle leader)
{
	struct counter_request request = { event->attr, OWN_TASK, ANY_CPU, leader, NO_HANDLE };
	struct perf_event_attr *attr = &request.attr.base;
	attr->size = sizeof request.attr;
	attr->pinned = attr->exclusive = false;
	/* Arm's driver overlooks a disabled leader unless an exec would enable it. */
	attr->disabled = attr->enable_on_exec = !handle_is_open(leader);
	if (event_is_uncore(event) && event->pmu->cpus.n) {
		request.tid = ANY_TASK;
		request.cpu = event->pmu->cpus.at[0];
	}
	return request;
}

static bool group_opens(struct probe *probe, const struct event *const *events, size_t n)
{
	struct backend *backend = probe->machine->backend;
	struct handle *handles = pool_array(probe->pool, n, struct handle);
	size_t n_open = 0;
	int rc = 0;
	while (n_open < n && rc == 0) {
		struct counter_request request = request_for(events[n_open], n_open ? handles[0] : NO_HANDLE);
		rc = counters_call(backend, open_counter, &request, &handles[n_open]);
		n_open += rc == 0;
	}
	while (n_open--)
		counters_call(backend, close, handles[n_open]);
	pool_release(handles);
	if (rc < 0 && !refusal_is_unsupported(-rc) && rc != -ENOSPC && rc != -E2BIG && !probe->failure)
		probe->failure = -rc;
	return rc == 0;
}

bool probe_add_generic(struct probe *probe, const char *name, const struct event *model, struct event_list *list,
		       struct error *err)
{
	struct event_context context = { probe->machine, .quiet = true };
	size_t first = list->events.n;
	if (!events_parse_as(&context, name, (struct event_choice){ 0 }, list, err))
		return false;
	for (size_t i = first; model && i < list->events.n; i++) {
		const struct event *event = &list->events.at[i];
		struct perf_event_attr *attr = &list->events.at[i].attr.base;
		attr->exclude_user = model->attr.base.exclude_user;
		attr->exclude_kernel = model->attr.base.exclude_kernel;
		attr->exclude_hv = model->attr.base.exclude_hv;
		attr->exclude_guest = model->attr.base.exclude_guest;
		attr->exclude_host = model->attr.base.exclude_host;
		if (!group_opens(probe, &event, 1))
			list->events.n = first;
	}
	return true;
}

bool probe_init(struct probe *probe, struct pool *pool, struct machine *machine, const struct event *model,
		struct error *err)
{
	*probe = (struct probe){ pool, machine, .answers.pool = pool, .watchdog.pool = pool };
	return !model || watchdog_state(machine) == WATCHDOG_OFF ||
	       probe_add_generic(probe, "cycles", model, &probe->watchdog, err);
}

/* Intel's `slots` must lead. */
static bool fits_on(struct probe *probe, const struct pmu *pmu, const event_refs *events)
{
	event_refs group = { 0 };
	vec_each (event, events)
		if (pmu_of(*event) == pmu && (*event)->topdown == TOPDOWN_SLOTS)
			vec_add(probe->pool, &group, *event);
	vec_each (event, events)
		if (pmu_of(*event) == pmu && (*event)->topdown != TOPDOWN_SLOTS)
			vec_add(probe->pool, &group, *event);
	vec_each (event, &probe->watchdog.events)
		if (pmu_of(event) == pmu)
			vec_add(probe->pool, &group, event);
	size_t key_size = group.n * sizeof(void *),
	       answer = map_find(&probe->answers, (const void *)group.at, key_size);
	if (answer == MAP_ABSENT)
		answer = map_intern(&probe->answers, (const void *)group.at, key_size,
				    group_opens(probe, group.at, group.n));
	pool_release((void *)group.at);
	return answer;
}

bool probe_fits(struct probe *probe, const event_refs *events)
{
	struct map tried = { .pool = pool_new(probe->pool) };
	bool fits = true;
	vec_each (event, events) {
		uintptr_t pmu = (uintptr_t)pmu_of(*event);
		if (fits && map_add(&tried, &pmu, sizeof pmu))
			fits = fits_on(probe, pmu_of(*event), events);
	}
	pool_free(tried.pool);
	return fits;
}
