/* Measures how long a task runs on each kind of core of a hybrid, without using a hardware counter.
 *
 * A `dummy` software event that follows the task but is bound to one CPU is running only while the task is there. There
 * is one for each CPU, except for the kind with the most CPUs: that kind gets what is left of the enabled time. */
#include "engine/session/internal.h"

struct dummy {
	struct handle handle;
	size_t kind; /* in `kinds` */
};

struct kind_timer {
	VEC(struct dummy) dummies;
	uint32_t users; /* the instances that share it */
	bool on;
	uint64_t read_number; /* the session's, when it was last read */
	uint64_t enabled_ns;  /* 0 if that read failed */
	uint64_t on_kind_ns[];
};

static size_t largest_kind(const pmu_list *kinds)
{
	size_t largest = 0;
	for (size_t i = 1; i < kinds->n; i++)
		if (kinds->at[i]->cpus.n > kinds->at[largest]->cpus.n)
			largest = i;
	return largest;
}

static void timer_free(struct session *session, struct kind_timer *timer)
{
	vec_each (dummy, &timer->dummies)
		counters_call(session->backend, close, dummy->handle);
	session->n_dummies -= timer->dummies.n;
	pool_release(timer->dummies.at);
	pool_release(timer);
}

static bool open_dummies(struct session *session, struct kind_timer *timer, struct counter_request request)
{
	const pmu_list *kinds = session->kinds;
	for (size_t kind = 0; kind < kinds->n; kind++) {
		for (size_t i = 0; kind != largest_kind(kinds) && i < kinds->at[kind]->cpus.n; i++) {
			struct dummy *dummy =
				vec_add(session->pool, &timer->dummies, (struct dummy){ NO_HANDLE, kind });
			request.cpu = kinds->at[kind]->cpus.at[i];
			if (!session_may_add_dummy(session) ||
			    counters_call(session->backend, open_counter, &request, &dummy->handle) < 0) {
				timer->dummies.n--;
				return false;
			}
			session->n_dummies++;
		}
	}
	return true;
}

/* NULL if the kernel refuses. */
static struct kind_timer *timer_new(struct session *session, const struct counter *counter)
{
	struct error unused;
	if (!session->kinds && !pmu_cores(session->machine, &session->kinds, &unused))
		return NULL;
	struct counter_request request = dummy_request_for(session, counter);
	request.is_optional = true;
	struct kind_timer *timer =
		pool_alloc(session->pool, 1, sizeof *timer + session->kinds->n * sizeof *timer->on_kind_ns);
	timer->on = session->start_at_exec;
	if (open_dummies(session, timer, request) && timer->dummies.n)
		return timer;
	timer_free(session, timer);
	return NULL;
}

static const struct counter *open_hybrid_counter(const struct session *session, const struct group_instance *instance)
{
	instance_each (counter, session, instance)
		if (cpu_is_any(counter->cpu) && event_is_hybrid(event_of(session, counter)) &&
		    !counter_is_bound(session, counter) && handle_is_open(counter->handle))
			return counter;
	return NULL;
}

/* Each thread gets one timer for its own counters, and one for its inherited ones. Its instances are consecutive, with
 * the two sorts mixed. */
void kind_timers_open(struct session *session, size_t first_instance)
{
	struct latest {
		const struct counter *counter;
		struct kind_timer *timer;
	} by_family[2] = { 0 };
	for (size_t i = first_instance; i < session->instances.n; i++) {
		const struct counter *counter = open_hybrid_counter(session, &session->instances.at[i]);
		if (!counter)
			continue;
		struct latest *latest = &by_family[counter->whole_family];
		if (!latest->counter || latest->counter->target != counter->target)
			*latest = (struct latest){ counter, timer_new(session, counter) };
		session->instances.at[i].timer = latest->timer;
		if (latest->timer)
			latest->timer->users++;
	}
}

void kind_timers_enable(struct session *session, size_t first_instance, bool on)
{
	for (size_t i = first_instance; i < session->instances.n; i++) {
		struct kind_timer *timer = session->instances.at[i].timer;
		if (!timer || timer->on == on)
			continue;
		timer->on = on;
		/* A failure shows later, as an enabled time that differs from the counters'. */
		vec_each (dummy, &timer->dummies)
			(on ? session->backend->counters->enable
			    : session->backend->counters->disable)(session->backend, dummy->handle);
	}
}

void kind_timer_close(struct session *session, struct group_instance *instance)
{
	if (instance->timer && !--instance->timer->users)
		timer_free(session, instance->timer);
	instance->timer = NULL;
}

bool kind_timer_times(struct session *session, const struct kind_timer *timer, uint64_t *enabled_ns,
		      uint64_t *on_kind_ns)
{
	enum { ENABLED = 1, RUNNING };
	uint64_t words[WORDS_ALONE], least_enabled_ns = UINT64_MAX, elsewhere_ns = 0;
	*enabled_ns = 0;
	memset(on_kind_ns, 0, session->kinds->n * sizeof *on_kind_ns);
	vec_each (dummy, &timer->dummies) {
		if (counters_call(session->backend, read_counter, dummy->handle, words, sizeof words) != sizeof words)
			return false;
		least_enabled_ns = MIN(least_enabled_ns, words[ENABLED]);
		on_kind_ns[dummy->kind] += words[RUNNING];
		elsewhere_ns += words[RUNNING];
	}
	*enabled_ns = least_enabled_ns;
	on_kind_ns[largest_kind(session->kinds)] = least_enabled_ns - MIN(least_enabled_ns, elsewhere_ns);
	return true;
}

void kind_timer_read(struct session *session, const struct group_instance *instance)
{
	struct kind_timer *timer = instance->timer;
	if (timer->read_number != session->n_reads)
		kind_timer_times(session, timer, &timer->enabled_ns, timer->on_kind_ns);
	timer->read_number = session->n_reads;
	instance_each (counter, session, instance)
		for (size_t kind = 0; kind < session->kinds->n; kind++)
			if (session->kinds->at[kind] == event_of(session, counter)->pmu)
				state_of(session, counter)->kind_time =
					(struct kind_time){ timer->on_kind_ns[kind], timer->enabled_ns };
}
