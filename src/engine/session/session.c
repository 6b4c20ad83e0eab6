/* Makes the groups, their instances and their counters. */
#include "engine/session/internal.h"

#include "base/map.h"

/* Well below the 1,022 that fit the kernel's limit on a read. */
enum { MOST_SHARING_A_READ = 512 };

static bool may_share_read(const struct event *event)
{
	const struct perf_event_attr *attr = &event->attr.base;
	return event->source == SOURCE_COUNTER && attr->type == PERF_TYPE_SOFTWARE && !event->group.id &&
	       !attr->pinned && !attr->exclusive && !event->cpus;
}

/* Finds a group by the id of the group that was asked for, or by the cgroup of its software events. */
struct group_index {
	struct map by_group, by_cgroup;
	VEC(size_t) latest;
};

/* Where to look for the event's group and to note a new one; NULL if it stands alone. */
static size_t *latest_for(struct group_index *index, const struct event *event, bool share_reads)
{
	size_t pos;
	if (event->source == SOURCE_COUNTER && event->group.id)
		pos = map_intern(&index->by_group, &event->group.id, sizeof event->group.id, index->latest.n);
	else if (share_reads && may_share_read(event))
		pos = map_intern(&index->by_cgroup, event->cgroup ?: "", event->cgroup ? strlen(event->cgroup) + 1 : 0,
				 index->latest.n);
	else
		return NULL;
	if (pos == index->latest.n)
		vec_add(index->by_group.pool, &index->latest, MAP_ABSENT);
	return &index->latest.at[pos];
}

static bool is_tied_to_cpus(const struct event *event)
{
	return event->cpus || event_is_uncore(event) || (event->pmu && event->pmu->has_cpus);
}

static void make_groups(struct session *session, bool share_reads)
{
	struct pool *scratch = pool_new(session->pool);
	struct group_index index = { .by_group.pool = scratch, .by_cgroup.pool = scratch };
	size_t largest = 0;
	for (struct event_pos pos = { 0 }; pos.pos < session->set.events->events.n; pos.pos++) {
		struct event *event = &session->set.events->events.at[pos.pos];
		if (event->cpus && event->group.id && session->config.target.kind != TARGET_CPUS) {
			if (!event->weak)
				notes_add(session->machine->notes,
					  "%s is counted outside its group, since it has cpu= and follows a task",
					  event->name);
			event->group.id = 0;
		}
		size_t *latest = latest_for(&index, event, share_reads);
		struct group *group = latest && *latest != MAP_ABSENT ? &session->groups.at[*latest] : NULL;
		if (!group || (group->is_shared_read && group->events.n == MOST_SHARING_A_READ)) {
			if (latest)
				*latest = session->groups.n;
			group = vec_add(session->pool, &session->groups,
					(struct group){ .anchor = event, .is_shared_read = may_share_read(event) });
		}
		if (is_tied_to_cpus(event) && !is_tied_to_cpus(group->anchor))
			group->anchor = event;
		vec_add(session->pool, &group->events, pos);
		largest = MAX(largest, group->events.n);
	}
	pool_free(scratch);
	session->words = pool_array(session->pool, WORDS_BEFORE_VALUES + largest, uint64_t);
}

struct session *session_new(struct pool *pool, struct machine *machine, struct event_list *events,
			    const struct session_config *config)
{
	struct session *session = pool_one(pool, struct session);
	*session = (struct session){
		.pool = pool,
		.machine = machine,
		.backend = machine->backend,
		.config = *config,
		.set = { events, pool_array(pool, events->events.n, struct event_log) },
		.states = pool_array(pool, events->events.n, struct event_state),
		.cgroup.handle = NO_HANDLE,
	};
	for (size_t i = 0; config->switches_by_name && i < events->events.n; i++)
		vec_add(pool, &session->now.on_ns, 0);
	/* While this is 0, the page of a counter that asks for access looks as if the counter were never running. */
	int user_access;
	session->asks_arm_for_user_access =
		config->reads_in_user_space &&
		machine_read_int(machine, &user_access, "/proc/sys/kernel/perf_user_access") == 0 && user_access == 1;
	make_groups(session, !config->switches_by_name);
	return session;
}

const struct counter_set *session_set(const struct session *session)
{
	return &session->set;
}

const struct snapshot *session_snapshot(const struct session *session)
{
	return &session->now;
}

void session_counters_changed(struct session *session)
{
	pool_release(session->order);
	session->order = NULL;
	session->set.version++;
}

bool session_has_room(const struct session *session, size_t n_more, struct error *err)
{
	size_t needed = session->set.counters.n + n_more, most = session->config.most_counters ?: COUNTER_LIMIT;
	if (needed <= most)
		return true;
	error_limit(err, "the run needs at least %zu counters, past the limit of %zu", needed, most);
	return error_hint(err, "count fewer events, or on fewer CPUs, threads or cgroups");
}

/* They take at most half of the descriptors that the counters leave, since more counters may come. */
bool session_may_add_dummy(const struct session *session)
{
	enum { SPARE_DESCRIPTORS = 16 };
	uint64_t limit = session->config.descriptor_limit;
	return !limit || session->set.counters.n + 2 * session->n_dummies + SPARE_DESCRIPTORS < limit;
}

void session_append(struct session *session, const struct group *group, struct target *target, struct cpu cpu,
		    bool whole_family)
{
	struct group_instance instance = { .group = group, .first = { (uint32_t)session->set.counters.n } };
	vec_each (event, &group->events) {
		vec_add(session->pool, &session->now.states, (struct counter_state){ 0 });
		vec_add(session->pool, &session->set.counters,
			(struct counter){ .target = target,
					  .cpu = cpu,
					  .event = *event,
					  .handle = NO_HANDLE,
					  .whole_family = whole_family });
	}
	vec_add(session->pool, &session->instances, instance);
	session_counters_changed(session);
}

bool session_add(struct session *session, const struct group *group, struct target *target, struct cpu cpu,
		 bool whole_family, struct error *err)
{
	if (!session_has_room(session, group->events.n, err))
		return false;
	session_append(session, group, target, cpu, whole_family);
	return true;
}

static int by_cpu(const void *a, const void *b, void *context)
{
	const struct session *session = context;
	uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
	const struct counter *x = instance_counters(session, &session->instances.at[i]);
	const struct counter *y = instance_counters(session, &session->instances.at[j]);
	return COMPARE(x->whole_family + 0, y->whole_family + 0) ?: COMPARE(x->cpu.number, y->cpu.number) ?: COMPARE(i, j);
}

const uint32_t *session_order(struct session *session)
{
	if (session->order)
		return session->order;
	session->order = pool_array(session->pool, session->instances.n, uint32_t);
	for (uint32_t i = 0; i < session->instances.n; i++)
		session->order[i] = i;
	qsort_r(session->order, session->instances.n, sizeof *session->order, by_cpu, session);
	return session->order;
}

void instance_close(struct session *session, struct group_instance *instance)
{
	/* The leader goes last: without it the members would be left counting on their own. */
	for (size_t i = instance->group->events.n; i-- > 0;) {
		struct counter *counter = &instance_counters(session, instance)[i];
		if (handle_is_open(counter->handle))
			counters_call(session->backend, close, counter->handle);
		counter->handle = NO_HANDLE;
		counter->in_group = false;
		if (state_of(session, counter)->status == COUNTER_OPEN)
			state_of(session, counter)->status = COUNTER_CLOSED;
	}
	instance->n_grouped = 0;
	kind_timer_close(session, instance);
	bound_close(session, instance);
}

void session_close(struct session *session)
{
	vec_each (instance, &session->instances)
		instance_close(session, instance);
	attach_release_contexts(session);
}
