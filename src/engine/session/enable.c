/* Enables and disables counters, and keeps the time for which they have been enabled. */
#include "engine/session/internal.h"

#include "base/text.h"

static uint64_t stopwatch_read(const struct stopwatch *watch, uint64_t now_ns)
{
	return watch->total_ns + (watch->running ? now_ns - watch->since_ns : 0);
}

static void stopwatch_set(struct stopwatch *watch, bool running, uint64_t now_ns)
{
	*watch = (struct stopwatch){ stopwatch_read(watch, now_ns), now_ns, running };
}

void session_update_times(struct session *session, uint64_t now_ns)
{
	session->now.counted_ns = stopwatch_read(&session->any_on_time, now_ns);
	for (size_t i = 0; i < session->now.on_ns.n; i++)
		session->now.on_ns.at[i] = stopwatch_read(&session->states[i].on_time, now_ns);
}

/* Enables or disables some of the instance's counters: with `only_changing` those whose events are changing, else those
 * whose events are on. The members of a group follow their leader. */
static int switch_instance(struct session *session, struct group_instance *instance, bool on, bool only_changing)
{
	bool leader_is_done = false;
	instance_each (counter, session, instance) {
		const struct event_state *state = &session->states[counter->event.pos];
		bool is_member = counter->in_group && leader_is_done;
		leader_is_done |= counter->in_group;
		bool is_on = state->on || event_of(session, counter)->source == SOURCE_DURATION_TIME;
		if (state_of(session, counter)->status != COUNTER_OPEN || is_member ||
		    !(only_changing ? state->changing : is_on))
			continue;
		int rc = 0;
		if (!instance_is_time(instance))
			rc = (on ? counters_call(session->backend, enable, counter->handle)
				 : counters_call(session->backend, disable, counter->handle))
				     ?: bound_enable(session, instance, on);
		else if (event_is_time(instance->group->anchor) &&
			 (!only_changing || instance->group->anchor->source != SOURCE_DURATION_TIME))
			counter_read_time(session, counter, on);
		if (rc < 0)
			return rc;
	}
	return 0;
}

int instance_start(struct session *session, struct group_instance *instance)
{
	return switch_instance(session, instance, true, false);
}

static bool has_name(const struct event *event, const char *name)
{
	return !name || text_equal(event->name, name) || text_equal(event->unique_name, name);
}

/* Marks the events that are to change. False if none has the name. */
static bool choose_events(struct session *session, const char *name, bool on)
{
	bool found = !name;
	vec_each (group, &session->groups) {
		bool group_is_named = false;
		vec_each (pos, &group->events) {
			const struct event *event = &session->set.events->events.at[pos->pos];
			group_is_named |= event->group.id && has_name(event, name);
		}
		vec_each (pos, &group->events) {
			const struct event *event = &session->set.events->events.at[pos->pos];
			struct event_state *state = &session->states[pos->pos];
			bool named = event->group.id ? group_is_named : has_name(event, name);
			state->changing = named && state->on != on;
			state->on ^= state->changing;
			found |= named;
		}
	}
	return found;
}

static bool switch_changing(struct session *session, bool on, struct error *err)
{
	const uint32_t *order = session_order(session);
	size_t n = session->instances.n, first = 0;
	/* An inherited counter must be enabled whenever that of a single thread is, or "(other)" would come out too
	 * low. So it is enabled first and disabled last. */
	while (on && first < n && !instance_counters(session, &session->instances.at[order[first]])->whole_family)
		first++;
	for (size_t i = 0; i < n; i++) {
		struct group_instance *instance = &session->instances.at[order[(first + i) % n]];
		int rc = switch_instance(session, instance, on, true);
		if (rc < 0)
			return error_set(err, -rc, "cannot %s %s", on ? "enable" : "disable",
					 instance->group->anchor->unique_name);
	}
	return true;
}

bool session_enable(struct session *session, const char *name, bool on, uint64_t *now_ns, struct error *err)
{
	bool found = choose_events(session, name, on), any_on = !name && on;
	for (size_t i = 0; i < session->set.events->events.n; i++)
		any_on |= session->states[i].on;
	if (on)
		*now_ns = counters_call(session->backend, now_ns);
	else
		kind_timers_enable(session, 0, any_on);
	if (!switch_changing(session, on, err))
		return false;
	if (on)
		kind_timers_enable(session, 0, any_on);
	else
		*now_ns = counters_call(session->backend, now_ns);
	if (!session->config.switches_by_name)
		attach_release_contexts(session);
	if (!found) {
		listener_say(session->config.listener, 0, "no event is named '%s'", name);
		return true;
	}
	for (size_t i = 0; i < session->set.events->events.n; i++)
		stopwatch_set(&session->states[i].on_time, session->states[i].on, *now_ns);
	stopwatch_set(&session->any_on_time, any_on, *now_ns);
	return true;
}
