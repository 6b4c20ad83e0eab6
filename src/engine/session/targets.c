/* Which CPUs, threads and cgroups are counted: at the start of a run, and as they come and go. */
#include "engine/session/internal.h"

#include "engine/machine/cgroup.h"
#include "engine/session/placement.h"
#include "engine/session/refusal.h"

static const struct target_spec *spec_of(const struct session *session)
{
	return &session->config.target;
}

bool session_add_machine_wide(struct session *session, struct target *cgroup, struct error *err)
{
	vec_each (group, &session->groups)
		if (group_is_machine_wide(group) && !session_add(session, group, cgroup, ANY_CPU, false, err))
			return false;
	return true;
}

struct target *session_add_target(struct session *session, struct target target)
{
	target.name = target.name ? pool_strdup(session->pool, target.name) : NULL;
	target.arrival = session->arrivals++;
	return *vec_add(session->pool, &session->set.targets, pool_copy(session->pool, &target, 1, sizeof target));
}

/* An inherited counter stays open after its thread has exited, since the thread may have descendants. */
void session_retire_unseen(struct session *session)
{
	vec_each (instance, &session->instances) {
		const struct counter *counter = instance_counters(session, instance);
		if (counter->target && !counter->target->seen && !counter->target->gone && !counter->whole_family)
			instance_retire(session, instance);
	}
	vec_each (target, &session->set.targets) {
		session->some_gone |= !(*target)->seen && !(*target)->gone;
		(*target)->gone |= !(*target)->seen;
	}
}

/* A thread that has gone is not indexed, since the kernel may give its id to another. */
struct map session_begin_listing(struct session *session, struct pool *pool)
{
	struct map known = { .pool = pool };
	for (size_t i = 0; i < session->set.targets.n; i++) {
		struct target *target = session->set.targets.at[i];
		target->seen = target->renewed = false;
		target->was_counted = !target->left_out;
		if (target->kind == CGROUP_TARGET)
			map_intern_text(&known, target->name, i);
		else if (!target->gone)
			map_intern(&known, &target->tid, sizeof target->tid, i);
	}
	return known;
}

static bool refuse_cpu(struct session *session, struct cpu cpu, const cpuset *online, struct error *err)
{
	const cpuset *present;
	if (!topology_present(session->machine, &present, err))
		return false;
	error_set(err, 0, cpuset_has(present, cpu) ? "CPU %d is offline" : "this machine has no CPU %d", cpu.number);
	err->kind = ERROR_NO_SUCH_CPU;
	return error_option_hint(err, "give -C some of the CPUs that are online: %s",
				 cpuset_text(session->pool, online));
}

static bool choose_cpus(struct session *session, struct error *err)
{
	const cpuset *online, *wanted = spec_of(session)->cpus;
	if (!topology_online(session->machine, &online, err))
		return false;
	vec_each (cpu, wanted ?: online) {
		if (!cpuset_has(online, *cpu))
			return refuse_cpu(session, *cpu, online, err);
		vec_add(session->pool, &session->set.cpus, *cpu);
	}
	if (!session->set.cpus.n)
		return error_set(err, 0, "no CPU is online");
	size_t n_counters = 0;
	vec_each (group, &session->groups) {
		if (!group_is_machine_wide(group) &&
		    !placement_of(session->machine, session->pool, session->set.events, group->anchor,
				  &session->set.cpus, &group->cpus, err))
			return false;
		n_counters += group->events.n * group->cpus.n;
		if (!session_has_room(session, n_counters, err))
			return false;
	}
	return true;
}

static size_t counters_on_cpus(const struct session *session)
{
	size_t n = 0;
	vec_each (group, &session->groups)
		n += group->events.n * group->cpus.n;
	return n;
}

struct site {
	struct cpu cpu;
	const struct group *group;
};

static int by_cpu_then_group(const void *a, const void *b)
{
	const struct site *x = a, *y = b;
	return COMPARE(x->cpu.number, y->cpu.number) ?: COMPARE(x->group, y->group);
}

/* CPU by CPU. Most uncore groups are on few CPUs, so not every pair is tried. */
static bool add_cpu_instances(struct session *session, struct target *cgroup, struct error *err)
{
	struct pool *scratch = pool_new(session->pool);
	VEC(struct site) sites = { 0 };
	vec_each (group, &session->groups)
		vec_each (cpu, &group->cpus)
			vec_add(scratch, &sites, (struct site){ *cpu, group });
	vec_sort(&sites, by_cpu_then_group);
	vec_each (site, &sites)
		if (!session_add(session, site->group, cgroup, site->cpu, false, err))
			return false;
	pool_free(scratch);
	return session_add_machine_wide(session, cgroup, err);
}

/* A cgroup that was made anew keeps its rows, but its counters are on the one that is gone. */
static void reopen_renewed(struct session *session)
{
	vec_each (instance, &session->instances) {
		if (instance_counters(session, instance)->target->renewed) {
			instance_retire(session, instance);
			instance_open_late(session, instance);
		}
	}
}

static bool find_cgroups(struct session *session, bool at_start, struct pool *scratch, struct error *err)
{
	const char *list = spec_of(session)->each_cgroup;
	cgroup_list cgroups = { 0 };
	if (!cgroup_expand(session->machine, list, at_start, cgroup_is_pattern(list), scratch, &cgroups, err))
		return false;
	if (!session->has_targets && !session_has_room(session, cgroups.n * counters_on_cpus(session), err))
		return false;
	struct map known = session_begin_listing(session, scratch);
	vec_each (cgroup, &cgroups) {
		struct target found = { .kind = CGROUP_TARGET, .name = cgroup->name }, *target;
		size_t pos = map_find_text(&known, cgroup->name);
		if (pos == MAP_ABSENT) {
			target = archive_revive_cgroup(session, cgroup->name) ?: session_add_target(session, found);
			if (!add_cpu_instances(session, target, err))
				return false;
		} else {
			target = session->set.targets.at[pos];
			target->renewed = !at_start && (target->gone || target->serial != cgroup->serial);
		}
		target->serial = cgroup->serial;
		target->seen = true;
		target->gone = target->vanished = false;
	}
	session_retire_unseen(session);
	reopen_renewed(session);
	return true;
}

/* A counter of a CPU that went offline is frozen for good, but an uncore counter moves on within its domain. So only
 * a CPU that the PMU now lists needs a new one: its whole domain was offline. */
static bool counts_on(const struct group *group, struct cpu cpu)
{
	const struct pmu *pmu = group->anchor->pmu;
	return !group_is_machine_wide(group) && (!group->anchor->cpus || cpuset_has(group->anchor->cpus, cpu)) &&
	       (!pmu || (!pmu->has_cpus && pmu->kind != PMU_UNCORE) || cpuset_has(&pmu->cpus, cpu));
}

static bool add_new_cpu(struct session *session, struct cpu cpu, struct error *err)
{
	struct location unused;
	/* Read its topology now. It may be offline again when the plan is made, and then sysfs has none. */
	if (!topology_locate(session->machine, cpu, LEVEL_CORE, 0, &unused, err))
		return false;
	cpuset_add(session->pool, &session->set.cpus, cpu);
	vec_each (group, &session->groups) {
		if (!counts_on(group, cpu) || cpuset_has(&group->cpus, cpu))
			continue;
		cpuset_add(session->pool, &group->cpus, cpu);
		if (!spec_of(session)->each_cgroup && !session_add(session, group, NULL, cpu, false, err))
			return false;
		vec_each (cgroup, &session->set.targets)
			if (!(*cgroup)->gone && !session_add(session, group, *cgroup, cpu, false, err))
				return false;
	}
	return true;
}

static bool follow_cpu(struct session *session, struct cpu cpu, bool is_online, bool has_changed, struct error *err)
{
	const cpuset *wanted = spec_of(session)->cpus;
	if (wanted && !cpuset_has(wanted, cpu))
		return true;
	if (has_changed || !is_online)
		notes_add(session->machine->notes, "CPU %d was offline for part of the run", cpu.number);
	if (is_online && !add_new_cpu(session, cpu, err))
		return false;
	vec_each (instance, &session->instances) {
		const struct counter *counter = instance_counters(session, instance);
		bool counts_again = is_online && counts_on(instance->group, cpu);
		if (!cpu_equal(counter->cpu, cpu) || (event_is_uncore(instance->group->anchor) && !counts_again))
			continue;
		instance_retire(session, instance);
		if (counts_again && !(counter->target && counter->target->gone))
			instance_open_late(session, instance);
	}
	return true;
}

bool session_follow_hotplug(struct session *session, struct cpu cpu, struct error *err)
{
	const cpuset *online, *present;
	bool changed;
	if (!topology_refresh(session->machine, &changed, err) || !pmu_refresh_cpus(session->machine, err) ||
	    !topology_online(session->machine, &online, err))
		return false;
	if (!cpu_is_any(cpu))
		return follow_cpu(session, cpu, cpuset_has(online, cpu), true, err);
	if (!topology_present(session->machine, &present, err))
		return false;
	vec_each (each, present)
		if (!follow_cpu(session, *each, cpuset_has(online, *each), false, err))
			return false;
	return true;
}

static bool find_targets(struct session *session, bool at_start, struct error *err)
{
	struct pool *scratch = pool_new(session->pool);
	bool ok = spec_of(session)->kind == TARGET_CPUS ? find_cgroups(session, at_start, scratch, err)
							: session_find_threads(session, at_start, scratch, err);
	pool_free(scratch);
	return ok;
}

bool session_find_targets(struct session *session, struct error *err)
{
	const struct target_spec *spec = spec_of(session);
	bool first_run = !session->has_targets;
	if (spec->kind == TARGET_CPUS) {
		if (first_run && !choose_cpus(session, err))
			return false;
		if (spec->each_cgroup)
			return find_targets(session, true, err);
		return !first_run || add_cpu_instances(session, NULL, err);
	}
	if (first_run && !session_add_machine_wide(session, NULL, err))
		return false;
	if (spec->kind == TARGET_SELF || (spec->kind == TARGET_COMMAND && !spec->follow_threads))
		return !first_run || session_add_thread_counters(session, NULL, false, true, err);
	return find_targets(session, true, err);
}

bool session_needs_rescans(const struct session *session)
{
	const struct target_spec *spec = spec_of(session);
	return spec->follow_threads || (spec->each_cgroup && cgroup_is_pattern(spec->each_cgroup));
}

void session_give_up(struct session *session, struct group_instance *instance, int cause)
{
	struct target *target = instance_counters(session, instance)->target;
	/* The means of -r need every row to stay. */
	if (!refusal_is_for_descriptors(cause) || !spec_of(session)->follow_threads || session->config.repeats) {
		instance_fail(session, instance, cause);
		return;
	}
	while (instance > session->instances.at && instance_counters(session, instance - 1)->target == target)
		instance--;
	for (; instance <= vec_last(&session->instances) && instance_counters(session, instance)->target == target;
	     instance++)
		instance_close(session, instance);
	target->left_out = session->lacks_threads = true;
	session->set.version++;
	notes_add(session->machine->notes, "the rows by thread are partial: descriptors ran out, so some threads are "
					   "counted only in (other); raise `ulimit -n`, or count fewer events");
}

/* The kernel's newest task id changes when a thread is born. Only a listing shows that one has exited, so one is made
 * at least every second. */
static bool may_have_changed(struct session *session, uint64_t now_ns)
{
	if (!spec_of(session)->follow_threads)
		return files_call(session->backend, folders_changed);
	pid_t newest = 0, before = session->newest_id;
	bool known = task_newest_id(session->machine, &newest) == 0;
	if (known && newest == before && now_ns - session->listed_ns < NS_PER_SECOND)
		return false;
	session->newest_id = newest;
	session->listed_ns = now_ns;
	return true;
}

/* Listing the targets needs a descriptor too. So close the newest target's counters: without a listing we would never
 * see a target go, and never get its descriptors back. */
static void give_up_newest_target(struct session *session, int cause)
{
	session->must_list = true;
	for (size_t i = session->instances.n; i-- > 0;) {
		struct group_instance *instance = &session->instances.at[i];
		const struct counter *counter = instance_counters(session, instance);
		if (counter->target && counter->target->arrival < session->first_late_arrival)
			return;
		if (counter->target && handle_is_open(counter->handle)) {
			session_give_up(session, instance, cause);
			return;
		}
	}
}

bool session_rescan_targets(struct session *session, uint64_t now_ns, struct error *err)
{
	size_t first_new = session->instances.n;
	bool must_list = may_have_changed(session, now_ns) || session->must_list;
	session->must_list = false;
	session_update_times(session, now_ns);
	session_refresh_names(session);
	if (must_list && !find_targets(session, false, err)) {
		if (!refusal_is_for_descriptors(err->cause))
			return false;
		give_up_newest_target(session, err->cause);
	}
	for (size_t i = first_new; i < session->instances.n; i++)
		instance_open_late(session, &session->instances.at[i]);
	kind_timers_open(session, first_new);
	kind_timers_enable(session, first_new, session->any_on_time.running);
	return true;
}
