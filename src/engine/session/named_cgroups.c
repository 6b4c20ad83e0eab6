/* Cgroups that are given by name. A counter stays with the cgroup that it was opened on, so one that is made anew, as a
 * service's is at a restart, needs new counters. The rows stay while it is away. */
#include "engine/session/counters.h"

#include "engine/machine/cgroup.h"

enum { MOST_NAMED = 8 };

static void watch(struct counters *counters, const char *name)
{
	const char *path = cgroup_watch(counters->machine, name, counters->pool);
	if (path)
		vec_add(counters->pool, &counters->named_cgroups, (struct named_cgroup){ name, path });
}

void counters_watch_named_cgroups(struct counters *counters)
{
	const char *list = counters->request->target.each_cgroup;
	vec_each (cgroup, &counters->named_cgroups)
		pool_release((void *)cgroup->path);
	counters->named_cgroups.n = 0;
	vec_each (event, &counters->events->events)
		if (event->cgroup)
			watch(counters, event->cgroup);
	if (list && !cgroup_is_pattern(list))
		vec_each (subject, &counters->subjects)
			watch(counters, (*subject)->name);
}

void counters_note_cgroup(struct counters *counters, const char *name, const char *what)
{
	if (counters->subjects.n > MOST_NAMED)
		notes_add(counters->machine->notes, "a cgroup %s", what);
	else
		notes_add(counters->machine->notes, "the cgroup %s %s", name, what);
}

static bool is_among(const string_vec *names, const char *name)
{
	vec_each (each, names)
		if (*each == name)
			return true;
	return false;
}

/* Which of the names the bundle has counters in, or NULL. */
static const char *name_used_by(const struct counters *counters, const struct bundle *bundle, const string_vec *names)
{
	bundle_each (slot, counters, bundle)
		if (!bundle_is_time(bundle) && is_among(names, slot_cgroup(counters, slot)))
			return slot_cgroup(counters, slot);
	return NULL;
}

void counters_follow_cgroup(struct counters *counters, const char *path)
{
	struct pool *scratch = pool_new(counters->pool);
	string_vec names = { 0 };
	vec_each (cgroup, &counters->named_cgroups)
		if (text_equal(cgroup->path, path))
			vec_add(scratch, &names, cgroup->name);
	vec_each (bundle, &counters->bundles) {
		const char *name = name_used_by(counters, bundle, &names);
		if (!name)
			continue;
		counters_retire_bundle(counters, bundle);
		counters_open_late(counters, bundle);
		if (bundle_slots(counters, bundle)->status == SLOT_OPEN)
			counters_note_cgroup(counters, name,
					     "was made anew during the run; its first moments may be missing");
	}
	pool_free(scratch);
}
