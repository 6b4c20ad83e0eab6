/* Threads and cgroups that have gone leave the set, so that an interval costs only as much as those that are alive.
 * If the run is to have a total, their last readings wait here. */
#include "engine/session/internal.h"

struct archived_instance {
	const struct group *group;
	struct target *target;
	struct cpu cpu;
	size_t first_state;
};

struct archive {
	struct pool *pool;
	VEC(struct archived_instance) instances;
	VEC(struct counter_state) states;
	target_list targets; /* each once, though a cgroup can go several times */
	struct map cgroups_by_name;
};

/* An inherited counter stays open after its thread has exited, since the thread may have descendants. */
static bool is_finished(const struct counter *counter)
{
	return counter->target && counter->target->gone && !counter->whole_family;
}

static void keep_instance(struct session *session, const struct group_instance *instance)
{
	struct archive *archive = session->archive;
	const struct counter *first = instance_counters(session, instance);
	vec_add(archive->pool, &archive->instances,
		(struct archived_instance){ instance->group, first->target, first->cpu, archive->states.n });
	instance_each (counter, session, instance)
		vec_add(archive->pool, &archive->states, *state_of(session, counter));
}

static void keep_target(struct archive *archive, struct target *target)
{
	target->is_archived = true;
	if (target->was_archived)
		return;
	target->was_archived = true;
	if (target->kind == CGROUP_TARGET)
		map_intern_text(&archive->cgroups_by_name, target->name, archive->targets.n);
	vec_add(archive->pool, &archive->targets, target);
}

static void drop_instances(struct session *session, bool keep)
{
	size_t n_instances = 0, n_counters = 0;
	vec_each (instance, &session->instances) {
		struct counter *counters = instance_counters(session, instance);
		size_t n = instance->group->events.n;
		if (is_finished(counters)) {
			if (keep)
				keep_instance(session, instance);
			continue;
		}
		if (counters->target)
			counters->target->has_counters = true;
		memmove(&session->now.states.at[n_counters], state_of(session, counters),
			n * sizeof(struct counter_state));
		memmove(&session->set.counters.at[n_counters], counters, n * sizeof *counters);
		instance->first.pos = (uint32_t)n_counters;
		n_counters += n;
		session->instances.at[n_instances++] = *instance;
	}
	session->instances.n = n_instances;
	session->set.counters.n = session->now.states.n = n_counters;
}

void session_drop_gone(struct session *session, bool keep)
{
	if (!session->some_gone)
		return;
	if (keep && !session->archive) {
		struct pool *pool = pool_new(session->pool);
		session->archive = pool_one(pool, struct archive);
		session->archive->pool = session->archive->cgroups_by_name.pool = pool;
	}
	vec_each (target, &session->set.targets)
		(*target)->has_counters = false;
	drop_instances(session, keep);
	size_t n_targets = 0;
	vec_each (target, &session->set.targets) {
		if ((*target)->has_counters || !(*target)->gone) {
			session->set.targets.at[n_targets++] = *target;
		} else if (keep) {
			keep_target(session->archive, *target);
		} else {
			pool_release((void *)(*target)->name);
			pool_release(*target);
		}
	}
	session->set.targets.n = n_targets;
	session->some_gone = false;
	session_counters_changed(session);
}

struct target *archive_revive_cgroup(struct session *session, const char *name)
{
	size_t pos = session->archive ? map_find_text(&session->archive->cgroups_by_name, name) : MAP_ABSENT;
	if (pos == MAP_ABSENT)
		return NULL;
	struct target *cgroup = session->archive->targets.at[pos];
	cgroup->is_archived = false;
	return *vec_add(session->pool, &session->set.targets, cgroup);
}

/* Gives an instance the position `pos`, unless one of the same group, target and CPU has one. Returns its position. */
static size_t intern_instance(struct map *map, const struct group *group, const struct counter *first, size_t pos)
{
	const struct {
		const void *group, *target;
		int cpu, whole_family;
	} key = { group, first->target, first->cpu.number, first->whole_family };
	return map_intern(map, &key, sizeof key, pos);
}

/* A cgroup that was removed and made again has had one counter for each of its lives. */
static void add_earlier_state(struct counter_state *state, const struct counter_state *earlier)
{
	state->reading.value += earlier->reading.value;
	state->reading.enabled_ns += earlier->reading.enabled_ns;
	state->reading.running_ns += earlier->reading.running_ns;
	state->losses |= earlier->losses | (earlier->unknown || earlier->status == COUNTER_FAILED);
}

static int by_arrival(const void *a, const void *b)
{
	return COMPARE((*(struct target *const *)a)->arrival, (*(struct target *const *)b)->arrival);
}

void session_restore_gone(struct session *session)
{
	struct archive *archive = session->archive;
	if (!archive)
		return;
	struct map present = { .pool = archive->pool };
	for (size_t i = 0; i < session->instances.n; i++)
		intern_instance(&present, session->instances.at[i].group,
				instance_counters(session, &session->instances.at[i]), i);
	size_t n_living = session->instances.n;
	vec_each (kept, &archive->instances) {
		struct counter first = { kept->target, kept->cpu };
		size_t pos = intern_instance(&present, kept->group, &first, session->instances.n);
		bool is_new = pos == session->instances.n, is_latest = pos >= n_living;
		if (is_new)
			session_append(session, kept->group, kept->target, kept->cpu, false);
		const struct counter_state *earlier = &archive->states.at[kept->first_state];
		instance_each (counter, session, &session->instances.at[pos]) {
			/* Counts add up over the lives of a cgroup, but a level is that of the latest life. */
			bool is_level = event_of(session, counter)->snapshot;
			if (is_level ? is_latest : is_new)
				*state_of(session, counter) = *earlier;
			else if (!is_level)
				add_earlier_state(state_of(session, counter), earlier);
			earlier++;
		}
	}
	vec_each (target, &archive->targets) {
		if ((*target)->is_archived)
			vec_add(session->pool, &session->set.targets, *target);
		(*target)->is_archived = (*target)->was_archived = false;
	}
	vec_sort(&session->set.targets, by_arrival);
	pool_free(archive->pool);
	session->archive = NULL;
	session->some_gone = true;
	session_counters_changed(session);
}
