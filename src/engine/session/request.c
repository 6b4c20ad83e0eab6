/* Asks the kernel for one counter. If it refuses, changes the attributes that the user did not choose, and asks
 * again. */
#include "engine/session/internal.h"

#include "engine/event/parse.h"
#include "engine/session/refusal.h"

#include <errno.h>
#include <inttypes.h>

/* Arm's test of whether a group fits overlooks a disabled leader unless an exec would enable it. Asking for that is
 * harmless on a whole CPU, which no exec enables, and on a task that is counted from start to end. */
static bool needs_group_validation(const struct session *session, const struct counter *counter)
{
	const struct event *event = event_of(session, counter);
	return event->group.id && event_is_core(event) && (!cpu_is_any(counter->cpu) || !session->config.may_pause);
}

struct counter_request counter_request_for(const struct session *session, const struct counter *counter,
					   struct handle leader)
{
	const struct target_spec *spec = &session->config.target;
	struct counter_request request = { event_of(session, counter)->attr, ANY_TASK, counter->cpu, leader,
					   NO_HANDLE };
	struct perf_event_attr *attr = &request.attr.base;
	bool is_member = handle_is_open(leader), for_task = cpu_is_any(counter->cpu);
	const struct event_state *state = &session->states[counter->event.pos];
	if (state->has_substitute) {
		attr->type = state->substitute.type;
		attr->config = state->substitute.config;
	}
	if (session->asks_arm_for_user_access && event_is_core(event_of(session, counter)))
		attr->config1 |= ARM_USER_ACCESS;
	attr->size = sizeof request.attr;
	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	if (counter->in_group && !is_member)
		attr->read_format |= PERF_FORMAT_GROUP;
	/* Only the leader starts disabled. A member that is enabled after its leader can count too little. */
	attr->disabled = !is_member;
	attr->enable_on_exec = !is_member && (session->start_at_exec || needs_group_validation(session, counter));
	attr->inherit = for_task && (spec->follow_threads ? counter->whole_family : !spec->no_inherit);
	if (is_member)
		attr->pinned = attr->exclusive = false;
	if (for_task)
		request.tid = counter->target ? counter->target->tid : session->workload;
	if (counter_is_bound(session, counter))
		request.cpu = event_of(session, counter)->cpus->at[0];
	if (cgroup_of(session, counter))
		request.cgroup = session->cgroup.handle;
	return request;
}

struct counter_request dummy_request_for(const struct session *session, const struct counter *counter)
{
	struct counter_request request = counter_request_for(session, counter, NO_HANDLE);
	request.attr = (union counter_attr){ .base = {
						     .type = PERF_TYPE_SOFTWARE,
						     .size = sizeof request.attr,
						     .config = PERF_COUNT_SW_DUMMY,
						     .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
								    PERF_FORMAT_TOTAL_TIME_RUNNING,
						     .disabled = true,
						     .inherit = request.attr.base.inherit,
						     .enable_on_exec = session->start_at_exec,
						     .exclude_kernel = true,
						     .exclude_hv = true,
					     } };
	return request;
}

static int ask_kernel(struct session *session, struct counter *counter, const struct counter_request *request)
{
	const struct perf_event_attr *attr = &request->attr.base;
	int rc = counters_call(session->backend, open_counter, request, &counter->handle);
	if (rc < 0)
		counter->handle = NO_HANDLE;
	listener_say(session->config.listener, rc < 0 ? 1 : 2,
		     "open %s: type %u, config %#llx, config1 %#llx, config2 %#llx, config3 %#" PRIx64
		     ", precise %u%s%s%s%s%s%s, pid %d, cpu %d, group %d: %s",
		     event_of(session, counter)->unique_name, attr->type, attr->config, attr->config1, attr->config2,
		     request->attr.config3, attr->precise_ip, attr->exclude_user ? ", exclude_user" : "",
		     attr->exclude_kernel ? ", exclude_kernel" : "", attr->exclude_hv ? ", exclude_hv" : "",
		     attr->exclude_guest ? ", exclude_guest" : "", attr->exclude_host ? ", exclude_host" : "",
		     attr->inherit ? ", inherit" : "", request->tid, request->cpu.number, request->leader.fd,
		     rc < 0 ? strerror(-rc) : "ok");
	return rc;
}

/* Tries other values of what the user left to us: the precision of :P, and exclude_guest. Some PMUs refuse that bit,
 * and Apple's demands it. */
static int open_with_fallback(struct session *session, struct counter *counter, struct counter_request request)
{
	struct event *event = event_of(session, counter);
	struct perf_event_attr *attr = &request.attr.base;
	int first = ask_kernel(session, counter, &request), rc = first;
	bool may_change_guest = !event->guest_chosen;
	while (refusal_is_unsupported(-rc) && !session->states[counter->event.pos].has_opened) {
		if (event->most_precise && attr->precise_ip) {
			attr->precise_ip--;
		} else if (may_change_guest &&
			   (attr->exclude_guest ? rc != -ENOENT : rc == -EOPNOTSUPP && event_is_core(event))) {
			attr->exclude_guest = !attr->exclude_guest;
			request.is_optional = attr->exclude_guest;
			may_change_guest = false;
		} else {
			return first;
		}
		rc = ask_kernel(session, counter, &request);
	}
	if (rc == 0) {
		event->attr.base.precise_ip = attr->precise_ip;
		event->attr.base.exclude_guest = attr->exclude_guest;
	}
	return rc;
}

int session_try_open(struct session *session, struct counter_request request)
{
	struct handle handle;
	request.is_optional = true;
	int rc = counters_call(session->backend, open_counter, &request, &handle);
	if (rc == 0)
		counters_call(session->backend, close, handle);
	return rc;
}

static int open_with_substitute(struct session *session, struct counter *counter, struct counter_request request)
{
	struct event_state *state = &session->states[counter->event.pos];
	int rc = open_with_fallback(session, counter, request);
	if (rc != -ENOENT || state->has_opened || state->has_substitute ||
	    !find_substitute(session, event_of(session, counter), request, &state->substitute))
		return rc;
	state->has_substitute = request.is_optional = true;
	request.attr.base.type = state->substitute.type;
	request.attr.base.config = state->substitute.config;
	return open_with_fallback(session, counter, request);
}

int counter_open(struct session *session, struct counter *counter, struct handle leader)
{
	struct event *event = event_of(session, counter);
	struct counter_request request = counter_request_for(session, counter, leader);
	int rc = open_with_substitute(session, counter, request);
	if (rc != -EACCES || session->states[counter->event.pos].has_opened || event->modes_chosen ||
	    event->attr.base.exclude_kernel || refusal_paranoid_level(session->machine) < 2)
		return rc;
	request.attr.base.exclude_kernel = request.attr.base.exclude_hv = true;
	int retried = open_with_substitute(session, counter, request);
	/* A PMU that cannot tell modes apart refuses the retry as invalid, which would hide the real cause. */
	if (retried < 0 && !refusal_is_unsupported(-retried))
		return retried;
	if (retried < 0 && !event_knows_modes(event))
		return rc;
	event_fall_back_to_user(session->set.events->pool, event);
	session->set.version++;
	notes_add(session->machine->notes,
		  "only user mode is counted (:u), since perf_event_paranoid is %d; `sudo sysctl "
		  "kernel.perf_event_paranoid=1` allows kernel mode",
		  refusal_paranoid_level(session->machine));
	return retried;
}
