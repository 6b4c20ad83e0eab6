/* Attaching to threads that are starting other threads at that very moment.
 *
 * A child that inherits all of its parent's events gets a clone of its context, and the kernel swaps clones when it
 * switches between the two. Enabling a counter waits only for a fork from the original context. A fork from a clone can
 * slip past it with a disabled copy, the parent can get that copy in the next swap, and then it is never counted. So
 * each thread has one event that is not inherited, until its counters are enabled: its children then get no clone. */
#include "engine/session/internal.h"

void attach_hold_contexts(struct session *session)
{
	const struct target_spec *spec = &session->config.target;
	const struct target *last = NULL;
	if (spec->no_inherit || spec->follow_threads)
		return;
	vec_each (counter, &session->set.counters) {
		const struct target *thread = counter->target;
		if (!thread || thread == last || thread->kind != THREAD_TARGET || thread->gone || thread->left_out ||
		    event_of(session, counter)->source != SOURCE_COUNTER || !session_may_add_dummy(session))
			continue;
		last = thread;
		struct counter_request request = dummy_request_for(session, counter);
		request.cpu = ANY_CPU;
		request.attr.base.inherit = false;
		request.is_optional = true;
		struct handle *hold = vec_add(session->pool, &session->holds, NO_HANDLE);
		if (counters_call(session->backend, open_counter, &request, hold) < 0)
			session->holds.n--;
		else
			session->n_dummies++;
	}
}

void attach_release_contexts(struct session *session)
{
	vec_each (hold, &session->holds)
		counters_call(session->backend, close, *hold);
	session->n_dummies -= session->holds.n;
	session->holds.n = 0;
}

/* A thread that is born after the listing, but before its creator's counters are open, inherits none. Nothing tells it
 * from one that was born later and did. So all counters are opened again, now with its own. */
bool attach_finds_newcomers(struct session *session, bool *found, struct error *err)
{
	const struct target_spec *spec = &session->config.target;
	uint32_t known = session->arrivals;
	bool looks = spec->kind == TARGET_PROCESSES && !spec->no_inherit;
	session->has_targets |= looks; /* a process that has exited meanwhile is no error here */
	bool ok = !looks || session_find_targets(session, err);
	*found = session->arrivals != known;
	return ok;
}
