/* Cgroups that are given by name. A counter stays with the cgroup that it was opened on, so one that is made anew, as a
 * service's is at a restart, needs new counters. The rows stay while it is away. */
#include "engine/session/internal.h"

#include "engine/machine/cgroup.h"

enum { MOST_NAMED = 8 };

static void watch(struct session *session, const char *name)
{
	const char *path = cgroup_watch(session->machine, name, session->pool);
	if (path)
		vec_add(session->pool, &session->named_cgroups, (struct named_cgroup){ name, path });
}

void session_watch_named_cgroups(struct session *session)
{
	const char *list = session->config.target.each_cgroup;
	vec_each (cgroup, &session->named_cgroups)
		pool_release((void *)cgroup->path);
	session->named_cgroups.n = 0;
	vec_each (event, &session->set.events->events)
		if (event->cgroup)
			watch(session, event->cgroup);
	if (list && !cgroup_is_pattern(list))
		vec_each (target, &session->set.targets)
			watch(session, (*target)->name);
}

void session_note_cgroup(struct session *session, const char *name, const char *what)
{
	if (session->set.targets.n > MOST_NAMED)
		notes_add(session->machine->notes, "a cgroup %s", what);
	else
		notes_add(session->machine->notes, "the cgroup %s %s", name, what);
}

static bool is_among(const string_vec *names, const char *name)
{
	vec_each (each, names)
		if (*each == name)
			return true;
	return false;
}

/* Which of the names the instance has counters in, or NULL. */
static const char *name_used_by(const struct session *session, const struct group_instance *instance,
				const string_vec *names)
{
	instance_each (counter, session, instance)
		if (!instance_is_time(instance) && is_among(names, cgroup_of(session, counter)))
			return cgroup_of(session, counter);
	return NULL;
}

void session_follow_cgroup(struct session *session, const char *path)
{
	struct pool *scratch = pool_new(session->pool);
	string_vec names = { 0 };
	vec_each (cgroup, &session->named_cgroups)
		if (text_equal(cgroup->path, path))
			vec_add(scratch, &names, cgroup->name);
	vec_each (instance, &session->instances) {
		const char *name = name_used_by(session, instance, &names);
		if (!name)
			continue;
		instance_retire(session, instance);
		instance_open_late(session, instance);
		if (state_of(session, instance_counters(session, instance))->status == COUNTER_OPEN)
			session_note_cgroup(session, name,
					    "was made anew during the run; its first moments may be missing");
	}
	pool_free(scratch);
}
