/* Which CPUs, threads and cgroups are counted: at the start of a run, and as they come and go. */
#include "engine/session/counters.h"

#include "engine/machine/cgroup.h"
#include "engine/session/placement.h"

#include <errno.h>

enum { COMM_LENGTH = 15 };

static const struct target *target_of(const struct counters *counters)
{
	return &counters->request->target;
}

static bool is_duration(const struct batch *batch)
{
	return batch->anchor->source == SOURCE_DURATION_TIME;
}

/* duration_time has one slot, or one for each cgroup. */
static bool add_duration(struct counters *counters, struct subject *cgroup, struct error *err)
{
	vec_each (batch, &counters->batches)
		if (is_duration(batch) && !counters_add(counters, batch, cgroup, ANY_CPU, false, err))
			return false;
	return true;
}

static struct subject *add_subject(struct counters *counters, struct subject subject)
{
	subject.name = subject.name ? pool_strdup(counters->pool, subject.name) : NULL;
	subject.arrival = counters->arrivals++;
	subject.seen = true;
	return *vec_add(counters->pool, &counters->subjects, pool_copy(counters->pool, &subject, 1, sizeof subject));
}

/* A family's counters go on, since it may have members left. */
static void retire_unseen(struct counters *counters)
{
	vec_each (bundle, &counters->bundles) {
		const struct slot *slot = bundle_slots(counters, bundle);
		if (slot->subject && !slot->subject->seen && !slot->subject->gone && !slot->whole_family)
			counters_retire_bundle(counters, bundle);
	}
	vec_each (subject, &counters->subjects) {
		counters->some_gone |= !(*subject)->seen && !(*subject)->gone;
		(*subject)->gone |= !(*subject)->seen;
	}
}

/* The cgroups by name, or the living threads by id: an id may come again for another thread. All are marked unseen. */
static struct map index_subjects(struct counters *counters, struct pool *pool)
{
	struct map known = { .pool = pool };
	for (size_t i = 0; i < counters->subjects.n; i++) {
		struct subject *subject = counters->subjects.at[i];
		subject->seen = subject->renewed = false;
		subject->was_counted = !subject->left_out;
		if (subject->kind == SUBJECT_CGROUP)
			map_intern_text(&known, subject->name, i);
		else if (!subject->gone)
			map_intern(&known, &subject->tid, sizeof subject->tid, i);
	}
	return known;
}

/* CPUs */

static bool refuse_cpu(struct counters *counters, struct cpu cpu, const cpuset *online, struct error *err)
{
	const cpuset *present;
	if (!topology_present(counters->machine, &present, err))
		return false;
	error_set(err, 0, cpuset_has(present, cpu) ? "CPU %d is offline" : "this machine has no CPU %d", cpu.number);
	return error_hint(err, "give -C some of the CPUs that are online: %s", cpuset_text(counters->pool, online));
}

static bool choose_cpus(struct counters *counters, struct error *err)
{
	const cpuset *online, *wanted = target_of(counters)->cpus;
	if (!topology_online(counters->machine, &online, err))
		return false;
	vec_each (cpu, wanted ?: online) {
		if (!cpuset_has(online, *cpu))
			return refuse_cpu(counters, *cpu, online, err);
		vec_add(counters->pool, &counters->cpus, *cpu);
	}
	if (!counters->cpus.n)
		return error_set(err, 0, "no CPU is online");
	size_t n_slots = 0;
	vec_each (batch, &counters->batches) {
		if (!is_duration(batch) && !placement_of(counters->machine, counters->pool, counters->events,
							 batch->anchor, &counters->cpus, &batch->cpus, err))
			return false;
		n_slots += batch->events.n * batch->cpus.n;
		if (!counters_have_room(counters, n_slots, err))
			return false;
	}
	return true;
}

static size_t slots_on_cpus(const struct counters *counters)
{
	size_t n = 0;
	vec_each (batch, &counters->batches)
		n += batch->events.n * batch->cpus.n;
	return n;
}

struct site {
	struct cpu cpu;
	const struct batch *batch;
};

static int by_cpu_then_batch(const void *a, const void *b)
{
	const struct site *x = a, *y = b;
	return COMPARE(x->cpu.number, y->cpu.number) ?: COMPARE(x->batch, y->batch);
}

/* CPU by CPU. Most uncore batches are on few CPUs, so not every pair is tried. */
static bool add_cpu_bundles(struct counters *counters, struct subject *cgroup, struct error *err)
{
	struct pool *scratch = pool_new(counters->pool);
	VEC(struct site) sites = { 0 };
	vec_each (batch, &counters->batches)
		vec_each (cpu, &batch->cpus)
			vec_add(scratch, &sites, (struct site){ *cpu, batch });
	vec_sort(&sites, by_cpu_then_batch);
	vec_each (site, &sites)
		if (!counters_add(counters, site->batch, cgroup, site->cpu, false, err))
			return false;
	pool_free(scratch);
	return add_duration(counters, cgroup, err);
}

/* A cgroup that was made anew keeps its rows, but its counters are on the one that is gone. */
static void reopen_renewed(struct counters *counters)
{
	vec_each (bundle, &counters->bundles) {
		if (bundle_slots(counters, bundle)->subject->renewed) {
			counters_retire_bundle(counters, bundle);
			counters_open_late(counters, bundle);
		}
	}
}

static bool find_cgroups(struct counters *counters, bool at_start, struct pool *scratch, struct error *err)
{
	const char *list = target_of(counters)->each_cgroup;
	cgroup_list cgroups = { 0 };
	if (!cgroup_expand(counters->machine, list, at_start, cgroup_is_pattern(list), scratch, &cgroups, err))
		return false;
	if (!counters->has_targets && !counters_have_room(counters, cgroups.n * slots_on_cpus(counters), err))
		return false;
	struct map known = index_subjects(counters, scratch);
	vec_each (cgroup, &cgroups) {
		struct subject found = { .kind = SUBJECT_CGROUP, .name = cgroup->name, .serial = cgroup->serial };
		size_t pos = map_find_text(&known, cgroup->name);
		if (pos == MAP_ABSENT) {
			if (!add_cpu_bundles(counters, add_subject(counters, found), err))
				return false;
			continue;
		}
		struct subject *subject = counters->subjects.at[pos];
		subject->renewed = !at_start && (subject->gone || subject->serial != cgroup->serial);
		subject->serial = cgroup->serial;
		subject->seen = true;
		subject->gone = subject->vanished = false;
	}
	retire_unseen(counters);
	reopen_renewed(counters);
	return true;
}

/* A counter of a CPU that went offline is frozen for good, but an uncore counter moves on within its domain. So only
 * a CPU that the PMU now lists needs a new one: its whole domain was offline. */
static bool counts_on(const struct batch *batch, struct cpu cpu)
{
	const struct pmu *pmu = batch->anchor->pmu;
	return !is_duration(batch) &&
	       (!pmu || (!pmu->has_cpus && pmu->kind != PMU_UNCORE) || cpuset_has(&pmu->cpus, cpu));
}

static bool add_new_cpu(struct counters *counters, struct cpu cpu, struct error *err)
{
	struct location unused;
	/* Its place must be known while it is online: the plan may be made when it has gone again. */
	if (!topology_locate(counters->machine, cpu, LEVEL_CORE, 0, &unused, err))
		return false;
	cpuset_add(counters->pool, &counters->cpus, cpu);
	vec_each (batch, &counters->batches) {
		if (!counts_on(batch, cpu) || cpuset_has(&batch->cpus, cpu))
			continue;
		cpuset_add(counters->pool, &batch->cpus, cpu);
		if (!target_of(counters)->each_cgroup && !counters_add(counters, batch, NULL, cpu, false, err))
			return false;
		vec_each (cgroup, &counters->subjects)
			if (!(*cgroup)->gone && !counters_add(counters, batch, *cgroup, cpu, false, err))
				return false;
	}
	return true;
}

static bool follow_cpu(struct counters *counters, struct cpu cpu, bool is_online, bool has_changed, struct error *err)
{
	const cpuset *wanted = target_of(counters)->cpus;
	if (wanted && !cpuset_has(wanted, cpu))
		return true;
	if (has_changed || !is_online)
		notes_add(counters->machine->notes, "CPU %d was offline for part of the run", cpu.number);
	if (is_online && !add_new_cpu(counters, cpu, err))
		return false;
	vec_each (bundle, &counters->bundles) {
		const struct slot *slot = bundle_slots(counters, bundle);
		bool counts_again = is_online && counts_on(bundle->batch, cpu);
		if (!cpu_equal(slot->cpu, cpu) || (event_is_uncore(bundle->batch->anchor) && !counts_again))
			continue;
		counters_retire_bundle(counters, bundle);
		if (counts_again && !(slot->subject && slot->subject->gone))
			counters_open_late(counters, bundle);
	}
	return true;
}

bool counters_follow_hotplug(struct counters *counters, struct cpu cpu, struct error *err)
{
	const cpuset *online, *present;
	bool changed;
	if (!topology_refresh(counters->machine, &changed, err) || !pmu_refresh_cpus(counters->machine, err) ||
	    !topology_online(counters->machine, &online, err))
		return false;
	if (!cpu_is_any(cpu))
		return follow_cpu(counters, cpu, cpuset_has(online, cpu), true, err);
	if (!topology_present(counters->machine, &present, err))
		return false;
	vec_each (each, present)
		if (!follow_cpu(counters, *each, cpuset_has(online, *each), false, err))
			return false;
	return true;
}

/* Threads */

struct census {
	struct counters *counters;
	struct pool *scratch;
	struct map living;
	bool at_start;
	bool process_has_times; /* the one whose threads are being counted */
};

static bool add_thread_bundles(struct counters *counters, struct subject *thread, bool with_family, bool with_times,
			       struct error *err)
{
	vec_each (batch, &counters->batches) {
		bool is_counter = batch->anchor->source == SOURCE_COUNTER;
		if (with_family && is_counter && !counters_add(counters, batch, thread, ANY_CPU, true, err))
			return false;
		if ((is_counter || (with_times && !is_duration(batch))) &&
		    !counters_add(counters, batch, thread, ANY_CPU, false, err))
			return false;
	}
	return true;
}

static bool count_thread(struct census *census, pid_t pid, pid_t tid, const char *name, struct error *err)
{
	struct counters *counters = census->counters;
	size_t pos = map_intern(&census->living, &tid, sizeof tid, counters->subjects.n);
	if (pos < counters->subjects.n) {
		counters->subjects.at[pos]->seen = true;
		return true;
	}
	int rc = 0;
	if (!name && (counters->request->aggregation.kind == AGGR_THREAD || counters->request->names_threads))
		rc = task_name(counters->machine, tid, &name);
	if (rc < 0 && rc != -ESRCH)
		return error_set(err, -rc, "cannot read the name of thread %d", tid);
	struct subject *thread = add_subject(counters, (struct subject){ SUBJECT_THREAD, rc ? "" : name, pid, tid });
	thread->seen = rc == 0;
	bool with_times = !counters_time_whole_processes(counters) || !census->process_has_times;
	census->process_has_times = true;
	return add_thread_bundles(counters, thread, census->at_start && target_of(counters)->follow_threads, with_times,
				  err);
}

/* Only the first census finds nothing but newcomers. */
static bool have_room_for_threads(const struct counters *counters, size_t n_threads, struct error *err)
{
	size_t n_events = 0;
	vec_each (batch, &counters->batches)
		n_events += batch->anchor->source == SOURCE_COUNTER ? batch->events.n : 0;
	return counters->has_targets || counters_have_room(counters, n_threads * n_events, err);
}

static bool refuse_task(const char *kind, pid_t id, int rc, struct error *err)
{
	if (rc != -ESRCH)
		return error_set(err, -rc, "cannot look up %s %d", kind, id);
	error_set(err, 0, "there is no %s %d", kind, id);
	return error_hint(err, "it may have exited; `ps -eL` lists the processes and their threads");
}

static bool count_process(struct census *census, pid_t pid, bool must_exist, struct error *err)
{
	id_list tids = { 0 };
	int rc = task_list_threads(census->counters->machine, pid, census->scratch, &tids);
	if (rc < 0)
		return (!must_exist && (rc == -ESRCH || rc == -EACCES)) || refuse_task("process", pid, rc, err);
	if (!census->counters->subjects.n && !have_room_for_threads(census->counters, tids.n, err))
		return false;
	census->process_has_times = census->counters->has_targets;
	vec_each (tid, &tids)
		if (!count_thread(census, pid, *tid, NULL, err))
			return false;
	return true;
}

/* Until its exec the command's process has our name, so it gets the one that the kernel will give it. */
static bool count_command(struct census *census, struct error *err)
{
	struct counters *counters = census->counters;
	if (!census->at_start)
		return count_process(census, counters->workload, false, err);
	const char *name = pool_strndup(census->scratch, basename(counters->request->command[0]), COMM_LENGTH);
	return count_thread(census, counters->workload, counters->workload, name, err);
}

static bool take_census(struct census *census, struct error *err)
{
	struct machine *machine = census->counters->machine;
	const struct target *target = target_of(census->counters);
	if (target->kind == TARGET_COMMAND)
		return count_command(census, err);
	bool first_run = !census->counters->has_targets;
	id_list ids = target->ids;
	if (target->kind == TARGET_EVERY_THREAD) {
		int rc = task_list_processes(machine, census->scratch, &ids);
		if (rc < 0)
			return error_set(err, -rc, "cannot list the processes");
		if (!have_room_for_threads(census->counters, ids.n, err))
			return false;
	}
	vec_each (id, &ids) {
		const char *unused;
		if (target->kind != TARGET_THREADS) {
			if (!count_process(census, *id, first_run && target->kind == TARGET_PROCESSES, err))
				return false;
			continue;
		}
		int rc = task_name(machine, *id, &unused);
		if (rc < 0 && (first_run || rc != -ESRCH))
			return refuse_task("thread", *id, rc, err);
		if (rc == 0 && !count_thread(census, *id, *id, NULL, err))
			return false;
	}
	return true;
}

static bool find_threads(struct counters *counters, bool at_start, struct pool *scratch, struct error *err)
{
	struct census census = { counters, scratch, index_subjects(counters, scratch), at_start };
	if (!take_census(&census, err))
		return false;
	retire_unseen(counters);
	return true;
}

static bool find_subjects(struct counters *counters, bool at_start, struct error *err)
{
	struct pool *scratch = pool_new(counters->pool);
	bool ok = target_of(counters)->kind == TARGET_CPUS ? find_cgroups(counters, at_start, scratch, err)
							   : find_threads(counters, at_start, scratch, err);
	pool_free(scratch);
	return ok;
}

bool counters_find_targets(struct counters *counters, struct error *err)
{
	const struct target *target = target_of(counters);
	bool first_run = !counters->has_targets;
	if (target->kind == TARGET_CPUS) {
		if (first_run && !choose_cpus(counters, err))
			return false;
		if (target->each_cgroup)
			return find_subjects(counters, true, err);
		return !first_run || add_cpu_bundles(counters, NULL, err);
	}
	if (first_run && !add_duration(counters, NULL, err))
		return false;
	if (target->kind == TARGET_COMMAND && !target->follow_threads)
		return !first_run || add_thread_bundles(counters, NULL, false, true, err);
	return find_subjects(counters, true, err);
}

bool counters_expect_newcomers(const struct counters *counters)
{
	const struct target *target = target_of(counters);
	return target->follow_threads || (target->each_cgroup && cgroup_is_pattern(target->each_cgroup));
}

static bool may_have_changed(struct counters *counters)
{
	if (!target_of(counters)->follow_threads)
		return files_call(counters->backend, folders_changed);
	pid_t newest = 0, before = counters->newest_id;
	bool known = task_newest_id(counters->machine, &newest) == 0;
	counters->newest_id = newest;
	return !known || newest != before;
}

bool counters_look_around(struct counters *counters, struct error *err)
{
	size_t first_new = counters->bundles.n;
	if (may_have_changed(counters) && !find_subjects(counters, false, err))
		return false;
	for (size_t i = first_new; i < counters->bundles.n; i++)
		counters_open_late(counters, &counters->bundles.at[i]);
	return true;
}
