/* Opening counters, and what gives way when the kernel refuses: the mode, the group, the event or the thread. */
#include "engine/session/counters.h"

#include "engine/event/parse.h"
#include "engine/machine/cgroup.h"
#include "engine/session/refusal.h"

#include <errno.h>
#include <inttypes.h>

enum {
	RACE_ATTEMPTS = 3, /* at building a group on a thread that is forking meanwhile */
	PROBE_READS = 100, /* ECHILD passes while a child exits, and lasts if the group is broken */
};

static struct event_log *log_of(const struct counters *counters, const struct slot *slot)
{
	return &counters->logs[slot->event.pos];
}

static bool is_attached(const struct counters *counters, const struct slot *slot)
{
	return slot->subject && slot->subject->kind == SUBJECT_THREAD &&
	       !(counters->start_at_exec && slot->subject->tid == counters->workload);
}

/* Arm's test of whether a group fits overlooks a disabled leader unless an exec would enable it. Asking for that is
 * harmless on a whole CPU, which no exec enables, and on a task that is counted from start to end. */
static bool should_be_weighed(const struct counters *counters, const struct slot *slot)
{
	const struct event *event = slot_event(counters, slot);
	const struct run_request *request = counters->request;
	return event->group.id && event_is_core(event) &&
	       (!cpu_is_any(slot->cpu) || (!request->delay_ms && request->control.kind == CONTROL_NONE));
}

static struct counter_request request_for(const struct counters *counters, const struct slot *slot,
					  struct handle leader)
{
	const struct target *target = &counters->request->target;
	struct counter_request request = { slot_event(counters, slot)->attr, ANY_TASK, slot->cpu, leader, NO_HANDLE };
	struct perf_event_attr *attr = &request.attr.base;
	bool is_member = handle_is_open(leader), for_task = cpu_is_any(slot->cpu);
	attr->size = sizeof request.attr;
	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	if (slot->in_group && !is_member)
		attr->read_format |= PERF_FORMAT_GROUP;
	/* Only the leader waits: a member that is added to a running group, or switched on later, can count too little.
	 */
	attr->disabled = !is_member;
	attr->enable_on_exec = !is_member && (counters->start_at_exec || should_be_weighed(counters, slot));
	attr->inherit = for_task && (target->follow_threads ? slot->whole_family : !target->no_inherit);
	if (is_member)
		attr->pinned = attr->exclusive = false;
	if (for_task)
		request.tid = slot->subject ? slot->subject->tid : counters->workload;
	if (slot_cgroup(counters, slot))
		request.cgroup = counters->cgroup.handle;
	return request;
}

static int ask_kernel(struct counters *counters, struct slot *slot, const struct counter_request *request)
{
	const struct perf_event_attr *attr = &request->attr.base;
	int rc = counters_call(counters->backend, open_counter, request, &slot->handle);
	if (rc < 0)
		slot->handle = NO_HANDLE;
	listener_say(counters->request->listener, rc < 0 ? 1 : 2,
		     "open %s: type %u, config %#llx, config1 %#llx, config2 %#llx, config3 %#" PRIx64
		     ", precise %u%s%s%s%s%s%s, pid %d, cpu %d, group %d: %s",
		     slot_event(counters, slot)->unique_name, attr->type, attr->config, attr->config1, attr->config2,
		     request->attr.config3, attr->precise_ip, attr->exclude_user ? ", exclude_user" : "",
		     attr->exclude_kernel ? ", exclude_kernel" : "", attr->exclude_hv ? ", exclude_hv" : "",
		     attr->exclude_guest ? ", exclude_guest" : "", attr->exclude_host ? ", exclude_host" : "",
		     attr->inherit ? ", inherit" : "", request->tid, request->cpu.number, request->leader.fd,
		     rc < 0 ? strerror(-rc) : "ok");
	return rc;
}

/* Gives up what the user did not ask for, if the kernel then takes the event: the precision of :P, and exclude_guest.
 */
static int open_yielding(struct counters *counters, struct slot *slot, struct counter_request request)
{
	struct event *event = slot_event(counters, slot);
	struct perf_event_attr *attr = &request.attr.base;
	int first = ask_kernel(counters, slot, &request), rc = first;
	while (refusal_is_unsupported(-rc) && !counters->states[slot->event.pos].has_opened) {
		if (event->most_precise && attr->precise_ip)
			attr->precise_ip--;
		else if (attr->exclude_guest && !event->guest_chosen && rc != -ENOENT)
			attr->exclude_guest = false;
		else
			return first;
		rc = ask_kernel(counters, slot, &request);
	}
	if (rc == 0) {
		event->attr.base.precise_ip = attr->precise_ip;
		event->attr.base.exclude_guest = attr->exclude_guest;
	}
	return rc;
}

static int open_slot(struct counters *counters, struct slot *slot, struct handle leader)
{
	struct event *event = slot_event(counters, slot);
	struct counter_request request = request_for(counters, slot, leader);
	int rc = open_yielding(counters, slot, request);
	if (rc != -EACCES || counters->states[slot->event.pos].has_opened || event->modes_chosen ||
	    event->attr.base.exclude_kernel || refusal_paranoid_level(counters->machine) < 2)
		return rc;
	request.attr.base.exclude_kernel = request.attr.base.exclude_hv = true;
	int retried = open_yielding(counters, slot, request);
	/* A PMU that cannot tell modes apart refuses the retry as invalid, which would hide the real cause. */
	bool knows_modes = !event->pmu || event_is_core(event) || event->attr.base.type == PERF_TYPE_SOFTWARE;
	if (retried < 0 && !refusal_is_unsupported(-retried))
		return retried;
	if (retried < 0 && !knows_modes)
		return rc;
	event_fall_back_to_user(counters->events->pool, event);
	counters->need_plan = true;
	notes_add(counters->machine->notes,
		  "only user mode is counted (:u), since perf_event_paranoid is %d; `sudo sysctl "
		  "kernel.perf_event_paranoid=1` allows kernel mode",
		  refusal_paranoid_level(counters->machine));
	return retried;
}

static void release_cgroup(struct counters *counters)
{
	if (handle_is_open(counters->cgroup.handle))
		counters_call(counters->backend, close, counters->cgroup.handle);
	counters->cgroup.handle = NO_HANDLE;
}

static bool use_cgroup(struct counters *counters, const char *name, struct error *err)
{
	if (!name || (handle_is_open(counters->cgroup.handle) && text_equal(name, counters->cgroup.name)))
		return true;
	release_cgroup(counters);
	counters->cgroup.name = name;
	struct handle handle;
	if (!cgroup_open(counters->machine, name, &handle, err))
		return false;
	counters->cgroup.handle = handle;
	return true;
}

/* The first slot of a bundle that did not open. `cause` is 0 if it is *err that says why. */
struct refusal {
	struct slot *slot;
	int cause;
	bool is_member;
};

static bool wants_group(const struct counters *counters, const struct bundle *bundle, const struct slot *slot)
{
	const struct event_log *log = log_of(counters, slot);
	return !log->unsupported && !log->group_broken &&
	       (bundle->batch->is_shared_read || slot_event(counters, slot)->group.id);
}

static struct refusal open_slots(struct counters *counters, struct bundle *bundle, bool singly, struct error *err)
{
	struct handle leader = NO_HANDLE;
	size_t n_wanting = 0;
	bundle_each (slot, counters, bundle)
		n_wanting += wants_group(counters, bundle, slot);
	bundle_each (slot, counters, bundle) {
		const struct event *event = slot_event(counters, slot);
		if (log_of(counters, slot)->unsupported || log_of(counters, slot)->group_broken) {
			slot->status = log_of(counters, slot)->unsupported ? SLOT_UNSUPPORTED : SLOT_GROUP_BROKEN;
			continue;
		}
		if (!use_cgroup(counters, slot_cgroup(counters, slot), err))
			return (struct refusal){ slot, 0, false };
		slot->in_group = !singly && n_wanting > 1 && wants_group(counters, bundle, slot);
		int rc = open_slot(counters, slot, slot->in_group ? leader : NO_HANDLE);
		if (rc < 0)
			return (struct refusal){ slot, -rc, slot->in_group && handle_is_open(leader) };
		slot->status = SLOT_OPEN;
		if (slot->in_group && !bundle->n_grouped++)
			leader = slot->handle;
		rc = event->filter ? counters_call(counters->backend, set_filter, slot->handle, event->filter) : 0;
		if (rc < 0) {
			error_set(err, -rc, "the kernel refuses the filter '%s' on %s", event->filter,
				  event->unique_name);
			error_hint(err, "the event's format file in tracefs lists the fields that a filter can test");
			return (struct refusal){ slot, 0, false };
		}
	}
	return (struct refusal){ 0 };
}

/* A child that was forked between two opens has only part of the group, and no read succeeds while it lives. */
static struct refusal probe_group(struct counters *counters, struct bundle *bundle)
{
	struct slot *leader = bundle_slots(counters, bundle);
	if (bundle->n_grouped < 2 || !is_attached(counters, leader))
		return (struct refusal){ 0 };
	while (!leader->in_group)
		leader++;
	size_t size = (WORDS_BEFORE_VALUES + bundle->n_grouped) * sizeof *counters->words;
	for (int i = 0; i < PROBE_READS; i++)
		if (counters_call(counters->backend, read_counter, leader->handle, counters->words, size) != -ECHILD)
			return (struct refusal){ 0 };
	return (struct refusal){ leader, ECHILD, true };
}

/* Opens the bundle, or leaves it closed and says why. The grouping of software events never is the reason. */
static struct refusal open_bundle(struct counters *counters, struct bundle *bundle, struct error *err)
{
	for (int attempt = 1;; attempt++) {
		bool may_race = is_attached(counters, bundle_slots(counters, bundle));
		int attempts = may_race ? RACE_ATTEMPTS : 1;
		bool singly = attempt > attempts,
		     last = singly || (attempt == attempts && !bundle->batch->is_shared_read);
		struct refusal refusal = open_slots(counters, bundle, singly, err);
		if (!refusal.slot && !last)
			refusal = probe_group(counters, bundle);
		if (!refusal.slot)
			break;
		counters_close_bundle(counters, bundle);
		if (refusal.is_member && may_race && refusal.cause == ENODEV)
			refusal.cause = ESRCH; /* the leader's task has exited */
		bool group_at_fault = refusal.cause == EINVAL || refusal.cause == ECHILD || refusal.cause == E2BIG;
		if (last || !refusal.is_member || !group_at_fault)
			return refusal;
	}
	bundle_each (slot, counters, bundle)
		counters->states[slot->event.pos].has_opened |= slot->status == SLOT_OPEN;
	return (struct refusal){ 0 };
}

/* The top-down events exist only in a group under `slots`, so those stay together while they can. */
static void dissolve_group(struct counters *counters, const struct bundle *bundle, const struct slot *refused)
{
	bool keep_topdown = !event_is_topdown(slot_event(counters, refused));
	bundle_each (slot, counters, bundle) {
		struct event *event = slot_event(counters, slot);
		if (!keep_topdown || !event_is_topdown(event))
			event->group.id = 0;
	}
}

/* Changes the events so that the bundle can open. False if nothing would help. */
static bool give_way(struct counters *counters, const struct bundle *bundle, struct refusal refusal, struct error *err)
{
	const struct event *event = slot_event(counters, refusal.slot);
	struct event_log *log = log_of(counters, refusal.slot);
	size_t n_grouped = 0;
	bundle_each (slot, counters, bundle)
		n_grouped += slot_event(counters, slot)->group.id && wants_group(counters, bundle, slot);
	bool grouped = event->group.id && n_grouped > 1;
	counters->need_plan = true;
	if (grouped && refusal.is_member && event->weak) {
		dissolve_group(counters, bundle, refusal.slot);
		return true;
	}
	if (!refusal_is_unsupported(refusal.cause))
		return refusal_error(counters, refusal.slot, refusal.cause, err);
	log->unsupported = true;
	log->open_errno = refusal.cause;
	if (grouped && !refusal.is_member && !event->optional) {
		error_set(err, 0, "%s is not supported, and it leads a group", event->unique_name);
		return error_hint(err, "%s", refusal_reason(counters, refusal.slot->event));
	}
	bundle_each (slot, counters, bundle)
		if (grouped && refusal.is_member && slot != refusal.slot && slot_event(counters, slot)->group.id)
			log_of(counters, slot)->group_broken = true;
	return true;
}

static void fail_bundle(struct counters *counters, const struct bundle *bundle, int cause)
{
	bundle_each (slot, counters, bundle) {
		slot->status = SLOT_FAILED;
		log_of(counters, slot)->late_errno = cause;
	}
}

static bool cgroup_was_removed(const struct counters *counters, struct refusal refusal, const struct error *err)
{
	if (!slot_cgroup(counters, refusal.slot))
		return false;
	return refusal.cause ? refusal.cause == ENOENT && counters->states[refusal.slot->event.pos].has_opened
			     : err->cause == ENOENT;
}

/* Deals with a refusal that concerns the thread or cgroup and not the event. */
static bool lose_subject(struct counters *counters, const struct bundle *bundle, struct refusal refusal,
			 const struct error *err)
{
	const struct target *target = &counters->request->target;
	struct subject *subject = refusal.slot->subject;
	if (!subject)
		return false;
	if (target->kind == TARGET_EVERY_THREAD && refusal_is_forbidden(refusal.cause)) {
		/* The means of -r go by the rows' positions, so a row that an earlier run had must stay. */
		if (subject->was_counted) {
			fail_bundle(counters, bundle, refusal.cause);
			return true;
		}
		subject->left_out = counters->need_plan = true;
		notes_add(counters->machine->notes,
			  "threads that you may not watch are left out; with sudo they count");
		return true;
	}
	if (subject->kind == SUBJECT_THREAD
		    ? refusal.cause != ESRCH
		    : !cgroup_was_removed(counters, refusal, err) || !cgroup_is_pattern(target->each_cgroup))
		return false;
	subject->vanished = true;
	return true;
}

static bool has_target(const struct counters *counters, const struct bundle *bundle, const cpuset *online)
{
	const struct slot *slot = bundle_slots(counters, bundle);
	if (slot->subject && (slot->subject->gone || slot->subject->left_out))
		return false;
	return cpu_is_any(slot->cpu) || event_is_uncore(bundle->batch->anchor) || cpuset_has(online, slot->cpu);
}

static void open_time(struct counters *counters, struct bundle *bundle)
{
	struct slot *slot = bundle_slots(counters, bundle);
	bool exists = slot_event(counters, slot)->source == SOURCE_DURATION_TIME || !slot_cgroup(counters, slot);
	slot->status = exists ? SLOT_OPEN : SLOT_UNSUPPORTED;
	log_of(counters, slot)->unsupported = !exists;
}

/* *again is set if an event changed that is already open elsewhere. */
/* Word of a CPU that went offline between two runs is heard only once the next has begun. */
static bool cpu_has_left(struct counters *counters, const struct bundle *bundle, struct refusal refusal,
			 const cpuset *online)
{
	struct error unused;
	bool changed;
	return refusal.cause == ENODEV && counters->has_targets && !cpu_is_any(refusal.slot->cpu) &&
	       topology_refresh(counters->machine, &changed, &unused) && !has_target(counters, bundle, online);
}

static bool open_all(struct counters *counters, const cpuset *online, bool *again, struct error *err)
{
	vec_each (bundle, &counters->bundles) {
		bundle_each (slot, counters, bundle) {
			slot->before = slot->after = slot->carried = (struct reading){ 0 };
			slot->before_unknown = slot->after_unknown = slot->lost_counts = false;
			slot->status = SLOT_CLOSED;
		}
		if (bundle_is_time(bundle)) {
			if (has_target(counters, bundle, online))
				open_time(counters, bundle);
			continue;
		}
		while (has_target(counters, bundle, online)) {
			struct refusal refusal = open_bundle(counters, bundle, err);
			if (!refusal.slot || lose_subject(counters, bundle, refusal, err) ||
			    cpu_has_left(counters, bundle, refusal, online))
				break;
			if (!refusal.cause || !give_way(counters, bundle, refusal, err))
				return false;
			*again |= counters->states[refusal.slot->event.pos].has_opened;
		}
	}
	return true;
}

static bool check_someone_is_left(struct counters *counters, struct error *err)
{
	const struct target *target = &counters->request->target;
	bool some_forbidden = false;
	vec_each (subject, &counters->subjects) {
		if (!(*subject)->gone && !(*subject)->vanished && !(*subject)->left_out)
			return true;
		some_forbidden |= (*subject)->left_out;
	}
	if (some_forbidden) {
		error_set(err, EACCES, "none of the threads may be watched");
		return error_hint(err, "perf_event_paranoid is %d; run with sudo",
				  refusal_paranoid_level(counters->machine));
	}
	if (!target->ids.n)
		return true;
	error_set(err, 0, "%s %d has exited", target->kind == TARGET_THREADS ? "thread" : "process", target->ids.at[0]);
	return error_hint(err, "`ps -eL` lists the processes and their threads");
}

bool counters_open(struct counters *counters, struct error *err)
{
	const cpuset *online = &counters->cpus;
	bool ok = !counters->cpus.n || topology_online(counters->machine, &online, err);
	for (bool again = true; ok && again;) {
		again = false;
		counters_close(counters);
		ok = open_all(counters, online, &again, err);
	}
	release_cgroup(counters);
	for (size_t i = 0; i < counters->events->events.n; i++)
		counters->states[i].on = counters->start_at_exec;
	/* It is only the exec that is still to come: a thread that is found later has to be switched on by hand. */
	counters->start_at_exec = false;
	counters->has_targets = true;
	return ok && check_someone_is_left(counters, err);
}

void counters_open_late(struct counters *counters, struct bundle *bundle)
{
	struct error err = { 0 };
	const struct slot *first = bundle_slots(counters, bundle);
	if (first->subject && (first->subject->gone || first->subject->left_out))
		return;
	bundle_each (slot, counters, bundle) {
		slot->carried = slot->after;
		/* What the old counter did since it was last read is lost for good. */
		if (slot->after_unknown || slot->status == SLOT_FAILED)
			slot->before_unknown = slot->lost_counts = true;
	}
	struct refusal refusal = { 0 };
	if (bundle_is_time(bundle))
		open_time(counters, bundle);
	else
		refusal = open_bundle(counters, bundle, &err);
	release_cgroup(counters);
	if (!refusal.slot) {
		refusal = (struct refusal){ bundle_slots(counters, bundle), -counters_start_bundle(counters, bundle),
					    false };
		if (!refusal.cause)
			return;
	}
	counters_close_bundle(counters, bundle);
	/* A CPU that is offline again will say so when it is back. */
	if (lose_subject(counters, bundle, refusal, &err) || (refusal.cause == ENODEV && !cpu_is_any(first->cpu)))
		return;
	if (cgroup_was_removed(counters, refusal, &err)) {
		counters_note_cgroup(counters, slot_cgroup(counters, refusal.slot), "was removed during the run");
		return;
	}
	fail_bundle(counters, bundle, refusal.cause ?: err.cause);
}

static bool reopen_alone(struct counters *counters, struct slot *slot)
{
	struct error unused;
	if (!use_cgroup(counters, slot_cgroup(counters, slot), &unused) || open_slot(counters, slot, NO_HANDLE) < 0)
		return false;
	size_t size = WORDS_ALONE * sizeof *counters->words;
	if (counters_call(counters->backend, read_counter, slot->handle, counters->words, size) != (ssize_t)size ||
	    counters_call(counters->backend, enable, slot->handle) < 0) {
		counters_call(counters->backend, close, slot->handle);
		slot->handle = NO_HANDLE;
		return false;
	}
	slot->status = SLOT_OPEN;
	slot->carried = slot->after;
	slot->before_unknown = slot->lost_counts = true;
	return true;
}

/* A task's stay given up: a new counter would miss the children that the old one had. */
void counters_reopen_given_up(struct counters *counters)
{
	counters->some_given_up = false;
	vec_each (bundle, &counters->bundles)
		bundle_each (slot, counters, bundle)
			if (slot->status == SLOT_FAILED && bundle->n_grouped && !cpu_is_any(slot->cpu))
				counters->some_given_up |= !reopen_alone(counters, slot);
	release_cgroup(counters);
}
