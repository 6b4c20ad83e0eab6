/* Events that belong together become clusters, and the clusters are packed into passes. */
#include "engine/passes/schedule.h"

#include "base/text.h"
#include "engine/event/parse.h"
#include "engine/event/role.h"
#include "engine/passes/probe.h"

#include <inttypes.h>
#include <strings.h>

typedef VEC(size_t) positions; /* in the event list */

struct scheduler {
	struct bin_rule rule;
	struct pool *pool; /* dies with it */
	const struct event_list *list;
	struct assignment *assignments;
	struct probe probe;

	event_refs items; /* the different events that need a counter; an id_set holds positions in this */
	struct map item_ids;
	struct event_list reference;
	id_set reference_items;

	/* A forest of the list's events. Each tree is a cluster, and its root has the items. */
	size_t *parents;
	id_set *cluster_items;
};

/* Stores `pos` for an event unless one that counts the same is in the map, and returns what is stored. */
static size_t intern_event(struct map *map, const struct event *event, size_t pos)
{
	struct buffer key = { .pool = map->pool };
	buffer_add(&key, &event->attr, sizeof event->attr);
	buffer_printf(&key, "%d %d %p %s\n%s\n%s", event->source, event->per_package, (const void *)event->port,
		      event_is_uncore(event) ? event->pmu->name : "", event->cgroup ?: "", event->filter ?: "");
	buffer_printf(&key, "\n%s %" PRIu64 " ", event->sensor_file ?: "", event->constant);
	if (event->cpus)
		cpuset_put(&key, event->cpus);
	pos = map_intern(map, key.data, key.length, pos);
	pool_release(key.data);
	return pos;
}

/* The event's item, or nothing if it needs no counter. */
static id_set items_of(struct scheduler *scheduler, const struct event *event)
{
	id_set set = { 0 };
	if (!event_needs_counter(event))
		return set;
	size_t id = intern_event(&scheduler->item_ids, event, scheduler->items.n);
	if (id == scheduler->items.n)
		vec_add(scheduler->pool, &scheduler->items, event);
	vec_add(scheduler->pool, &set, (uint32_t)id);
	return set;
}

static bool fits_beside_reference(struct bin_rule *rule, const id_set *members)
{
	struct scheduler *scheduler = CONTAINER_OF(rule, struct scheduler, rule);
	id_set all = id_set_union(scheduler->pool, members, &scheduler->reference_items);
	event_refs events = { 0 };
	vec_each (id, &all)
		vec_add(scheduler->pool, &events, scheduler->items.at[*id]);
	bool fits = probe_fits(&scheduler->probe, &events);
	pool_release((void *)events.at);
	pool_release(all.at);
	return fits;
}

static const struct event *first_core_item(const struct scheduler *scheduler)
{
	vec_each (item, &scheduler->items)
		if (event_is_core(*item))
			return *item;
	return NULL;
}

/* A listed event that counts instructions takes the place of the generic one, which would need another counter. */
static const struct event *listed_twin(const struct scheduler *scheduler, const struct event *instructions)
{
	static const char *const names[] = { "INST_RETIRED.ANY", "inst_retired", "ex_ret_instr" };
	vec_each (item, &scheduler->items)
		array_each (name, names)
			if (!strcasecmp((*item)->name, *name) && !(*item)->cgroup &&
			    (!event_is_hybrid(*item) || (*item)->pmu == instructions->pmu))
				return *item;
	return instructions;
}

/* Instructions vary least from run to run. Without a core PMU, the CPU time has to do. */
static bool choose_reference(struct scheduler *scheduler, struct error *err)
{
	const struct event *model = first_core_item(scheduler);
	struct event_list *reference = &scheduler->reference;
	if ((model && !probe_add_generic(&scheduler->probe, "instructions", model, reference, err)) ||
	    (!reference->events.n && !probe_add_generic(&scheduler->probe, "task-clock", NULL, reference, err)))
		return false;
	vec_each (event, &reference->events) {
		if (event_is_core(event))
			event->attr = listed_twin(scheduler, event)->attr;
		id_set item = items_of(scheduler, event);
		scheduler->reference_items = id_set_union(scheduler->pool, &scheduler->reference_items, &item);
	}
	return true;
}

static size_t root_of(const struct scheduler *scheduler, size_t event)
{
	size_t *parents = scheduler->parents;
	while (parents[event] != event)
		event = parents[event] = parents[parents[event]];
	return event;
}

enum bond { ALWAYS, IF_THEY_FIT };

static void join(struct scheduler *scheduler, const positions *events, enum bond bond)
{
	id_set items = { 0 };
	vec_each (event, events) {
		id_set before = items;
		items = id_set_union(scheduler->pool, &before, &scheduler->cluster_items[root_of(scheduler, *event)]);
		pool_release(before.at);
	}
	if (events->n < 2 || (bond == IF_THEY_FIT && !fits_beside_reference(&scheduler->rule, &items)))
		return;
	size_t root = root_of(scheduler, events->at[0]);
	vec_each (event, events)
		scheduler->parents[root_of(scheduler, *event)] = root;
	scheduler->cluster_items[root] = items;
}

/* The same for an event of this role and the events that a ratio may pair with it. */
static const char *partner_key(struct pool *pool, const struct event *event, enum role role)
{
	const struct perf_event_attr *attr = &event->attr.base;
	return pool_printf(pool, "%d %d%d%d %s %s", role, attr->exclude_user, attr->exclude_kernel, attr->exclude_hv,
			   event_is_hybrid(event) ? event->pmu->name : "", event->cgroup ?: "");
}

/* Such as branch-misses and branches. The clocks stay in the first pass, with the elapsed time. */
static void join_inputs_of_ratios(struct scheduler *scheduler)
{
	const struct event_list *list = scheduler->list;
	struct pool *pool = scheduler->pool;
	struct map first_of_role = { .pool = pool };
	for (size_t i = 0; i < list->events.n; i++) {
		enum role role = role_of_event(&list->events.at[i]);
		if (scheduler->assignments[i].is_counted && role != ROLE_OTHER && role != ROLE_CLOCK)
			map_intern_text(&first_of_role, partner_key(pool, &list->events.at[i], role), i);
	}
	for (size_t i = 0; i < list->events.n; i++) {
		const struct event *event = &list->events.at[i];
		enum role role = ratios_of(role_of_event(event))[0]->partners[0];
		size_t pair[] = { i, map_find_text(&first_of_role, partner_key(pool, event, role)) };
		if (scheduler->assignments[i].is_counted && pair[1] != MAP_ABSENT)
			join(scheduler, &(positions){ .at = pair, .n = 2 }, IF_THEY_FIT);
	}
}

static void make_clusters(struct scheduler *scheduler)
{
	const struct event_list *list = scheduler->list;
	positions *of_origin = pool_array(scheduler->pool, list->n_origins, positions);
	positions *of_group = pool_array(scheduler->pool, list->n_groups + 1, positions);
	positions *topdown_of_group = pool_array(scheduler->pool, list->n_groups + 1, positions);
	for (size_t i = 0; i < list->events.n; i++) {
		const struct event *event = &list->events.at[i];
		if (!scheduler->assignments[i].is_counted)
			continue;
		vec_add(scheduler->pool, &of_origin[event->origin.id], i);
		vec_add(scheduler->pool, &of_group[event->group.id], i);
		if (event_is_topdown(event))
			vec_add(scheduler->pool, &topdown_of_group[event->group.id], i);
	}
	/* One event on several PMUs is added up, and top-down events are shares of their `slots`. */
	for (size_t i = 0; i < list->n_origins; i++)
		join(scheduler, &of_origin[i], ALWAYS);
	for (size_t i = 1; i <= list->n_groups; i++)
		join(scheduler, &topdown_of_group[i], ALWAYS);
	for (size_t i = 1; i <= list->n_groups; i++)
		join(scheduler, &of_group[i], IF_THEY_FIT);
	vec_each (use, &list->metrics) {
		positions inputs = { 0 };
		for (size_t i = 0; i < use->metric->n_inputs; i++)
			if (of_origin[use->inputs[i].id].n)
				vec_add(scheduler->pool, &inputs, of_origin[use->inputs[i].id].at[0]);
		join(scheduler, &inputs, IF_THEY_FIT);
	}
	join_inputs_of_ratios(scheduler);
}

/* The pass that counts cycles goes first, since GHz divides them by the clock of the first pass. */
static size_t pass_to_go_first(const struct scheduler *scheduler)
{
	for (size_t i = 0; i < scheduler->list->events.n; i++)
		if (scheduler->assignments[i].is_counted &&
		    role_of_event(&scheduler->list->events.at[i]) == ROLE_CYCLES)
			return scheduler->assignments[i].pass;
	return 0;
}

/* A cluster that needs no counter stays in the first pass. Returns the number of passes. */
static size_t assign_passes(struct scheduler *scheduler)
{
	size_t n_events = scheduler->list->events.n;
	size_t *set_of_root = pool_array(scheduler->pool, n_events, size_t);
	size_t *pass_of_set = pool_array(scheduler->pool, n_events, size_t);
	id_sets sets = { 0 };
	for (size_t i = 0; i < n_events; i++) {
		set_of_root[i] = sets.n;
		if (root_of(scheduler, i) == i && scheduler->cluster_items[i].n)
			vec_add(scheduler->pool, &sets, scheduler->cluster_items[i]);
	}
	size_t n_passes = pack_sets(scheduler->pool, &sets, &scheduler->rule, pass_of_set);
	for (size_t i = 0; i < n_events; i++)
		if (scheduler->cluster_items[root_of(scheduler, i)].n)
			scheduler->assignments[i].pass = pass_of_set[set_of_root[root_of(scheduler, i)]];
	size_t first = pass_to_go_first(scheduler);
	for (size_t i = 0; i < n_events; i++)
		if (scheduler->cluster_items[root_of(scheduler, i)].n)
			scheduler->assignments[i].pass = (scheduler->assignments[i].pass + n_passes - first) % n_passes;
	return n_passes;
}

static void add_to_pass(struct pass *pass, struct map *known, struct event event)
{
	event.group.id = 0;
	if (intern_event(known, &event, pass->events.events.n) == pass->events.events.n)
		vec_add(pass->events.pool, &pass->events.events, event);
}

static struct pass make_pass(struct pool *pool, const struct scheduler *scheduler, size_t number)
{
	const struct event_list *list = scheduler->list;
	struct pass pass = { { pool, .n_origins = MAX(list->n_origins, scheduler->reference.n_origins) } };
	struct map added = { .pool = scheduler->pool }, ordered = added;
	vec_each (event, &scheduler->reference.events)
		add_to_pass(&pass, &added, *event);
	for (size_t i = 0; i < list->events.n; i++)
		if (scheduler->assignments[i].is_counted && scheduler->assignments[i].pass == number)
			add_to_pass(&pass, &added, list->events.at[i]);
	events_lead_topdown(&pass.events, 0);

	for (size_t i = 0; i < pass.events.events.n; i++)
		intern_event(&ordered, &pass.events.events.at[i], i);
	vec_each (event, &scheduler->reference.events)
		vec_add(pool, &pass.reference, (struct event_pos){ (uint32_t)intern_event(&ordered, event, 0) });
	for (size_t i = 0; i < list->events.n; i++)
		if (scheduler->assignments[i].is_counted && scheduler->assignments[i].pass == number)
			scheduler->assignments[i].event.pos = (uint32_t)intern_event(&ordered, &list->events.at[i], 0);
	return pass;
}

static bool find_items(struct scheduler *scheduler, const struct session *session, struct error *err)
{
	const struct counter_set *set = session_set(session);
	struct map origins = { .pool = scheduler->pool };
	for (size_t i = 0; i < set->counters.n; i++)
		if (session_snapshot(session)->states.at[i].status <= COUNTER_OPEN)
			scheduler->assignments[set->counters.at[i].event.pos].is_counted = true;
	for (size_t i = 0; i < set->events->events.n; i++) {
		const struct event *event = &set->events->events.at[i];
		size_t n_known = scheduler->items.n;
		scheduler->parents[i] = i;
		if (scheduler->assignments[i].is_counted)
			scheduler->cluster_items[i] = items_of(scheduler, event);
		if (scheduler->items.n > n_known)
			map_add(&origins, &event->origin, sizeof event->origin);
	}
	return origins.n <= SCHEDULE_LIMIT ||
	       error_limit(err, "%zu different hardware events are past the limit of %d for exact counts", origins.n,
			   SCHEDULE_LIMIT);
}

static bool fill_schedule(struct pool *pool, struct scheduler *scheduler, struct schedule *schedule, struct error *err)
{
	size_t n_passes = 1;
	if (!probe_fits(&scheduler->probe, &scheduler->items)) {
		if (!choose_reference(scheduler, err))
			return false;
		schedule->reference_name = scheduler->reference.events.at[0].name;
		make_clusters(scheduler);
		n_passes = assign_passes(scheduler);
	}
	if (scheduler->probe.failure)
		return error_set(err, scheduler->probe.failure, "cannot learn which events can be counted together");
	for (size_t i = 0; i < n_passes; i++)
		vec_add(pool, &schedule->passes, make_pass(pool, scheduler, i));
	schedule->assignments = scheduler->assignments;
	return true;
}

bool schedule_make(struct pool *pool, struct machine *machine, const struct session *session, struct schedule *schedule,
		   struct error *err)
{
	const struct event_list *list = session_set(session)->events;
	SCRATCH_POOL(scratch, pool);
	struct scheduler scheduler = {
		.rule = { fits_beside_reference },
		.pool = scratch,
		.list = list,
		.assignments = pool_array(pool, list->events.n, struct assignment),
		.item_ids.pool = scratch,
		.reference = { pool, .n_origins = list->n_origins },
		.parents = pool_array(scratch, list->events.n, size_t),
		.cluster_items = pool_array(scratch, list->events.n, id_set),
	};
	return find_items(&scheduler, session, err) &&
	       probe_init(&scheduler.probe, scratch, machine, first_core_item(&scheduler), err) &&
	       fill_schedule(pool, &scheduler, schedule, err);
}
