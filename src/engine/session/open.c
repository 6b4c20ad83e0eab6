/* Opens counters. When the kernel refuses one, splits its group, or leaves out the event or the thread. */
#include "engine/session/internal.h"

#include "engine/machine/cgroup.h"
#include "engine/machine/machine.h"
#include "engine/session/refusal.h"

#include <errno.h>

enum {
	RACE_ATTEMPTS = 3, /* at building a group on a thread that is forking meanwhile */
	MOST_LISTINGS = 3, /* of a process that keeps starting threads while we attach */
	MOST_ENODEVS = 16, /* a member of such a group can get ENODEV, although the thread lives */
	PROBE_READS = 100, /* a read gives ECHILD briefly while a child exits, but for good if the group is broken */
};

static bool is_attached(const struct session *session, const struct counter *counter)
{
	return counter->target && counter->target->kind == THREAD_TARGET &&
	       !(session->start_at_exec && counter->target->tid == session->workload);
}

static void release_cgroup(struct session *session)
{
	if (handle_is_open(session->cgroup.handle))
		counters_call(session->backend, close, session->cgroup.handle);
	session->cgroup.handle = NO_HANDLE;
}

static bool use_cgroup(struct session *session, const char *name, struct error *err)
{
	if (!name || (handle_is_open(session->cgroup.handle) && text_equal(name, session->cgroup.name)))
		return true;
	release_cgroup(session);
	session->cgroup.name = name;
	struct handle handle;
	if (!cgroup_open(session->machine, name, &handle, err))
		return false;
	session->cgroup.handle = handle;
	return true;
}

/* The first counter of an instance that did not open. `cause` is 0 if it is *err that says why. */
struct refusal {
	struct counter *counter;
	int cause;
	bool is_member;
};

static bool wants_group(const struct session *session, const struct group_instance *instance,
			const struct counter *counter)
{
	const struct event_log *log = log_of(session, counter);
	return !log->unsupported && !log->group_broken &&
	       (instance->group->is_shared_read || event_of(session, counter)->group.id);
}

static struct refusal open_counters(struct session *session, struct group_instance *instance, bool singly,
				    struct error *err)
{
	struct handle leader = NO_HANDLE;
	size_t n_wanting = 0;
	instance_each (counter, session, instance)
		n_wanting += wants_group(session, instance, counter);
	instance_each (counter, session, instance) {
		const struct event *event = event_of(session, counter);
		if (log_of(session, counter)->unsupported || log_of(session, counter)->group_broken) {
			state_of(session, counter)->status =
				log_of(session, counter)->unsupported ? COUNTER_UNSUPPORTED : COUNTER_GROUP_BROKEN;
			continue;
		}
		if (!use_cgroup(session, cgroup_of(session, counter), err))
			return (struct refusal){ counter, 0, false };
		counter->in_group = !singly && n_wanting > 1 && wants_group(session, instance, counter);
		int rc = counter_open(session, counter, counter->in_group ? leader : NO_HANDLE);
		if (rc == 0 && counter_is_bound(session, counter))
			rc = bound_open(session, instance);
		if (rc < 0)
			return (struct refusal){ counter, -rc, counter->in_group && handle_is_open(leader) };
		state_of(session, counter)->status = COUNTER_OPEN;
		if (counter->in_group && !instance->n_grouped++)
			leader = counter->handle;
		rc = event->filter ? counters_call(session->backend, set_filter, counter->handle, event->filter) : 0;
		if (rc < 0) {
			error_set(err, -rc, "the kernel refuses the filter '%s' on %s", event->filter,
				  event->unique_name);
			error_hint(err, "the event's format file in tracefs lists the fields that a filter can test");
			return (struct refusal){ counter, 0, false };
		}
	}
	return (struct refusal){ 0 };
}

/* A child that was forked between two opens has only part of the group, and no read succeeds while it lives. */
static struct refusal probe_group(struct session *session, struct group_instance *instance)
{
	struct counter *leader = instance_counters(session, instance);
	if (instance->n_grouped < 2 || !is_attached(session, leader))
		return (struct refusal){ 0 };
	while (!leader->in_group)
		leader++;
	size_t size = (WORDS_BEFORE_VALUES + instance->n_grouped) * sizeof *session->words;
	for (int i = 0; i < PROBE_READS; i++)
		if (counters_call(session->backend, read_counter, leader->handle, session->words, size) != -ECHILD)
			return (struct refusal){ 0 };
	return (struct refusal){ leader, ECHILD, true };
}

/* The kernel tests a group against an empty PMU. One that needs the NMI watchdog's counter opens, but never runs. So a
 * weak group must have room for one more `cycles`, which is what the watchdog counts. */
static struct refusal leave_room_for_watchdog(struct session *session, struct group_instance *instance)
{
	struct counter *leader = NULL, *last = NULL;
	instance_each (counter, session, instance) {
		const struct event *member = event_of(session, counter);
		leader = leader ?: counter->in_group ? counter : NULL;
		/* Top-down events take no general counter, and stay together when the group is split. */
		last = counter->in_group && event_is_core(member) && !event_is_topdown(member) ? counter : last;
	}
	if (!last || last == leader)
		return (struct refusal){ 0 };
	const struct event *event = event_of(session, last);
	if (!event->weak || session->states[last->event.pos].has_opened ||
	    watchdog_state(session->machine) == WATCHDOG_OFF)
		return (struct refusal){ 0 };
	struct counter_request request = counter_request_for(session, last, leader->handle);
	struct perf_event_attr *attr = &request.attr.base;
	attr->type = PERF_TYPE_HARDWARE;
	attr->config =
		event_is_hybrid(event) ? (uint64_t)event->pmu->type << PERF_PMU_TYPE_SHIFT : PERF_COUNT_HW_CPU_CYCLES;
	attr->config1 = attr->config2 = attr->precise_ip = 0;
	return session_try_open(session, request) == -EINVAL ? (struct refusal){ last, EINVAL, true }
							     : (struct refusal){ 0 };
}

/* While other threads come and go, the kernel can refuse a live thread's group with ENODEV. Only ESRCH, twice, shows
 * that the thread has exited. */
static struct refusal open_despite_races(struct session *session, struct group_instance *instance, bool singly,
					 struct error *err)
{
	for (int attempt = 1;; attempt++) {
		struct refusal refusal = open_counters(session, instance, singly, err);
		int attempts = refusal.cause == ENODEV ? MOST_ENODEVS : refusal.cause == ESRCH ? 2 : 1;
		if (attempt >= attempts || !is_attached(session, refusal.counter))
			return refusal;
		instance_close(session, instance);
	}
}

/* Opens the instance, or leaves it closed and says why. Software events that cannot share a group are opened singly. */
static struct refusal open_instance(struct session *session, struct group_instance *instance, struct error *err)
{
	for (int attempt = 1;; attempt++) {
		int attempts = is_attached(session, instance_counters(session, instance)) ? RACE_ATTEMPTS : 1;
		bool singly = attempt > attempts,
		     last = singly || (attempt == attempts && !instance->group->is_shared_read);
		struct refusal refusal = open_despite_races(session, instance, singly, err);
		if (!refusal.counter)
			refusal = leave_room_for_watchdog(session, instance);
		if (!refusal.counter && !last)
			refusal = probe_group(session, instance);
		if (!refusal.counter)
			break;
		instance_close(session, instance);
		bool group_at_fault = refusal.cause == EINVAL || refusal.cause == ECHILD || refusal.cause == E2BIG ||
				      refusal.cause == ENODEV;
		if (last || !refusal.is_member || !group_at_fault)
			return refusal;
	}
	instance_each (counter, session, instance)
		session->states[counter->event.pos].has_opened |= state_of(session, counter)->status == COUNTER_OPEN;
	return (struct refusal){ 0 };
}

/* The top-down events exist only in a group under `slots`, so those stay together while they can. */
static void dissolve_group(struct session *session, const struct group_instance *instance,
			   const struct counter *refused)
{
	bool keep_topdown = !event_is_topdown(event_of(session, refused));
	instance_each (counter, session, instance) {
		struct event *event = event_of(session, counter);
		if (!keep_topdown || !event_is_topdown(event))
			event->group.id = 0;
	}
}

/* Changes the events so that the instance can open. False if nothing would help. */
static bool handle_open_error(struct session *session, const struct group_instance *instance, struct refusal refusal,
			      struct error *err)
{
	struct event *event = event_of(session, refusal.counter);
	struct event_log *log = log_of(session, refusal.counter);
	size_t n_grouped = 0;
	instance_each (counter, session, instance)
		n_grouped += event_of(session, counter)->group.id && wants_group(session, instance, counter);
	bool grouped = event->group.id && n_grouped > 1;
	session->set.version++;
	/* An event that we may not count ends only the metrics that need it: see session_leave_out_forbidden(). */
	if (refusal_is_forbidden(refusal.cause) && event->for_metric &&
	    !session->states[refusal.counter->event.pos].has_opened) {
		*log = (struct event_log){ .open_errno = refusal.cause, .unsupported = true };
		event->unlisted = true;
		return true;
	}
	if (grouped && refusal.is_member && event->weak) {
		dissolve_group(session, instance, refusal.counter);
		return true;
	}
	if (!refusal_is_unsupported(refusal.cause))
		return refusal_error(session, refusal.counter, refusal.cause, err);
	log->unsupported = true;
	log->open_errno = refusal.cause;
	if (grouped && !refusal.is_member && !event->optional) {
		error_set(err, 0, "%s is not supported, and it leads a group", event->unique_name);
		return error_hint(err, "%s", refusal_reason(session, refusal.counter->event));
	}
	instance_each (counter, session, instance)
		if (grouped && refusal.is_member && counter != refusal.counter && event_of(session, counter)->group.id)
			log_of(session, counter)->group_broken = true;
	return true;
}

void instance_fail(struct session *session, struct group_instance *instance, int cause)
{
	instance_close(session, instance);
	instance_each (counter, session, instance) {
		state_of(session, counter)->status = COUNTER_FAILED;
		log_of(session, counter)->late_errno = cause;
	}
}

static bool cgroup_was_removed(const struct session *session, struct refusal refusal, const struct error *err)
{
	if (!cgroup_of(session, refusal.counter))
		return false;
	return refusal.cause ? refusal.cause == ENOENT && session->states[refusal.counter->event.pos].has_opened
			     : err->cause == ENOENT;
}

/* Deals with a refusal that concerns the thread or cgroup and not the event. */
static bool handle_lost_target(struct session *session, struct group_instance *instance, struct refusal refusal,
			       const struct error *err)
{
	const struct target_spec *spec = &session->config.target;
	struct target *target = refusal.counter->target;
	if (!target)
		return false;
	if (spec->kind == TARGET_EVERY_THREAD && refusal_is_forbidden(refusal.cause)) {
		/* The means of -r go by the rows' positions, so a row that an earlier run had must stay. */
		if (target->was_counted) {
			instance_fail(session, instance, refusal.cause);
			return true;
		}
		target->left_out = true;
		session->set.version++;
		notes_add(session->machine->notes, "threads that you may not watch are left out; with sudo they count");
		return true;
	}
	if (target->kind == THREAD_TARGET
		    ? refusal.cause != ESRCH
		    : !cgroup_was_removed(session, refusal, err) || !cgroup_is_pattern(spec->each_cgroup))
		return false;
	target->vanished = true;
	return true;
}

static bool target_is_present(const struct session *session, const struct group_instance *instance,
			      const cpuset *online)
{
	const struct counter *counter = instance_counters(session, instance);
	if (counter->target && (counter->target->gone || counter->target->left_out))
		return false;
	return cpu_is_any(counter->cpu) || event_is_uncore(instance->group->anchor) || cpuset_has(online, counter->cpu);
}

static void open_time(struct session *session, struct group_instance *instance)
{
	struct counter *counter = instance_counters(session, instance);
	bool exists = group_is_machine_wide(instance->group) || !cgroup_of(session, counter);
	state_of(session, counter)->status = exists ? COUNTER_OPEN : COUNTER_UNSUPPORTED;
	log_of(session, counter)->unsupported = !exists;
}

/* If a CPU goes offline between two runs, the hotplug event is read only after the next run has begun. */
static bool cpu_has_left(struct session *session, const struct group_instance *instance, struct refusal refusal,
			 const cpuset *online)
{
	struct error unused;
	bool changed;
	return refusal.cause == ENODEV && session->has_targets && !cpu_is_any(refusal.counter->cpu) &&
	       topology_refresh(session->machine, &changed, &unused) && !target_is_present(session, instance, online);
}

/* *again is set if an event changed that is already open elsewhere. */
static bool open_all(struct session *session, const cpuset *online, bool *again, struct error *err)
{
	vec_each (instance, &session->instances) {
		instance_each (counter, session, instance) {
			counter->carried = (struct reading){ 0 };
			*state_of(session, counter) = (struct counter_state){ .status = COUNTER_CLOSED };
		}
		if (instance_is_time(instance)) {
			if (target_is_present(session, instance, online))
				open_time(session, instance);
			continue;
		}
		while (target_is_present(session, instance, online)) {
			struct refusal refusal = open_instance(session, instance, err);
			if (!refusal.counter || handle_lost_target(session, instance, refusal, err) ||
			    cpu_has_left(session, instance, refusal, online))
				break;
			if (!refusal.cause || !handle_open_error(session, instance, refusal, err))
				return false;
			*again |= session->states[refusal.counter->event.pos].has_opened;
		}
	}
	return true;
}

static bool check_some_target_is_left(struct session *session, struct error *err)
{
	const struct target_spec *spec = &session->config.target;
	bool some_forbidden = false;
	vec_each (target, &session->set.targets) {
		if (!(*target)->gone && !(*target)->vanished && !(*target)->left_out)
			return true;
		some_forbidden |= (*target)->left_out;
	}
	if (some_forbidden) {
		error_set(err, EACCES, "none of the threads may be watched");
		return error_hint(err, "perf_event_paranoid is %d; run with sudo",
				  refusal_paranoid_level(session->machine));
	}
	if (!spec->ids.n)
		return true;
	error_set(err, 0, "%s %d has exited", spec->kind == TARGET_THREADS ? "thread" : "process", spec->ids.at[0]);
	return error_hint(err, "`ps -eL` lists the processes and their threads");
}

bool session_open(struct session *session, pid_t workload, struct error *err)
{
	const cpuset *online = &session->set.cpus;
	session->workload = workload;
	session->start_at_exec = session->config.target.kind == TARGET_COMMAND && !session->config.starts_disabled;
	if (!session_find_targets(session, err))
		return false;
	session_watch_named_cgroups(session);
	bool ok = !session->set.cpus.n || topology_online(session->machine, &online, err);
	int listings = 1;
	for (bool again = true; ok && again;) {
		again = false;
		session_close(session);
		attach_hold_contexts(session);
		ok = open_all(session, online, &again, err);
		if (ok && !again && listings++ < MOST_LISTINGS)
			ok = attach_finds_newcomers(session, &again, err);
	}
	release_cgroup(session);
	kind_timers_open(session, 0);
	for (size_t i = 0; i < session->set.events->events.n; i++) {
		session->states[i].on = session->start_at_exec;
		session->states[i].on_time = (struct stopwatch){ 0 };
	}
	session->any_on_time = (struct stopwatch){ 0 };
	session_update_times(session, 0);
	session_order(session);
	/* No exec will enable the counters of a thread that is found later. */
	session->start_at_exec = false;
	session->has_targets = true;
	session->first_late_arrival = session->arrivals;
	return ok && check_some_target_is_left(session, err) && session_leave_out_forbidden(session, err);
}

/* For a counter that is opened again: its readings go on from the last good one. */
static void carry_over(struct session *session, struct counter *counter)
{
	struct counter_state *state = state_of(session, counter);
	counter->carried = state->reading;
	if (event_of(session, counter)->snapshot)
		counter->carried.value = 0; /* a new level replaces the old one */
	state->reopened = state->reading.enabled_ns > 0;
	/* What the old counter did since that reading is lost for good. */
	if (state->unknown || state->status == COUNTER_FAILED) {
		counter_state_lose(state);
		state->breaks++;
	}
}

void instance_open_late(struct session *session, struct group_instance *instance)
{
	struct error err = { 0 };
	const struct counter *first = instance_counters(session, instance);
	if (first->target && (first->target->gone || first->target->left_out))
		return;
	instance_each (counter, session, instance)
		carry_over(session, counter);
	struct refusal refusal = { 0 };
	if (instance_is_time(instance))
		open_time(session, instance);
	else
		refusal = open_instance(session, instance, &err);
	release_cgroup(session);
	if (!refusal.counter) {
		refusal = (struct refusal){ instance_counters(session, instance), -instance_start(session, instance),
					    false };
		if (!refusal.cause)
			return;
	}
	instance_close(session, instance);
	/* If the CPU has gone offline again, its next hotplug event will bring us back here. */
	if (handle_lost_target(session, instance, refusal, &err) ||
	    (refusal.cause == ENODEV && !cpu_is_any(first->cpu)))
		return;
	if (cgroup_was_removed(session, refusal, &err)) {
		session_note_cgroup(session, cgroup_of(session, refusal.counter), "was removed during the run");
		return;
	}
	session_give_up(session, instance, refusal.cause ?: err.cause);
}

static bool reopen_alone(struct session *session, struct counter *counter)
{
	struct error unused;
	if (!use_cgroup(session, cgroup_of(session, counter), &unused) || counter_open(session, counter, NO_HANDLE) < 0)
		return false;
	size_t size = WORDS_ALONE * sizeof *session->words;
	if (counters_call(session->backend, read_counter, counter->handle, session->words, size) != (ssize_t)size ||
	    counters_call(session->backend, enable, counter->handle) < 0) {
		counters_call(session->backend, close, counter->handle);
		counter->handle = NO_HANDLE;
		return false;
	}
	carry_over(session, counter);
	state_of(session, counter)->status = COUNTER_OPEN;
	return true;
}

/* A task's counters are not opened again: a new counter would miss the children that the old one had. */
void session_reopen_given_up(struct session *session)
{
	if (!session->some_given_up)
		return;
	session->some_given_up = false;
	vec_each (instance, &session->instances)
		instance_each (counter, session, instance)
			if (state_of(session, counter)->status == COUNTER_FAILED && instance->n_grouped &&
			    !cpu_is_any(counter->cpu))
				session->some_given_up |= !reopen_alone(session, counter);
	release_cgroup(session);
}
