/* Reads the counters into the snapshot. */
#include "engine/session/internal.h"

#include "base/text.h"

#include <errno.h>

/* A group read gives ECHILD while a child is exiting, and that child may have lost its CPU for a time slice. */
enum { ECHILD_RETRIES = 20000 };

static ssize_t read_words(struct session *session, const struct counter *counter, size_t n_words)
{
	ssize_t got;
	int tries = 0;
	do
		got = counters_call(session->backend, read_counter, counter->handle, session->words,
				    n_words * sizeof *session->words);
	while ((got == -ECHILD || got == -EINTR) && ++tries < ECHILD_RETRIES);
	return got;
}

static void store_reading(struct session *session, const struct counter *counter, uint64_t value, uint64_t enabled_ns,
			  uint64_t running_ns)
{
	struct reading carried = counter->carried;
	counter_state_update(state_of(session, counter), event_of(session, counter),
			     (struct reading){ carried.value + value, carried.enabled_ns + enabled_ns,
					       carried.running_ns + running_ns });
}

static void mark_unread(struct session *session, struct counter *counter, ssize_t got)
{
	state_of(session, counter)->unknown = true;
	log_of(session, counter)->read_errno = read_failure_cause(got);
}

static void read_bound(struct session *session, const struct group_instance *instance, struct counter *counter)
{
	struct reading sum;
	int rc = bound_read(session, instance, &sum);
	if (rc < 0)
		mark_unread(session, counter, rc);
	else
		store_reading(session, counter, sum.value, sum.enabled_ns, sum.running_ns);
}

static bool read_alone(struct session *session, struct counter *counter)
{
	const uint64_t *words = session->words;
	ssize_t got = read_words(session, counter, WORDS_ALONE);
	if (got == WORDS_ALONE * sizeof *words)
		store_reading(session, counter, words[0], words[1], words[2]);
	else
		mark_unread(session, counter, got);
	return !state_of(session, counter)->unknown;
}

/* How many values a group read gave; 0 if it failed, or its length does not match its count of values. */
static uint64_t values_in(const struct session *session, ssize_t got)
{
	size_t n_words = got > 0 ? (size_t)got / sizeof *session->words : 0;
	return n_words > WORDS_BEFORE_VALUES && session->words[0] == n_words - WORDS_BEFORE_VALUES ? session->words[0]
												   : 0;
}

/* The software events are grouped only to save reads, so one event's failure must not spoil the others. A member can be
 * read alone, but the leader only with its whole group. So close the members that cannot be read, and read the leader
 * again. */
static void read_members_singly(struct session *session, struct group_instance *instance, struct counter *leader)
{
	instance_each (counter, session, instance) {
		if (counter == leader || !counter->in_group || read_alone(session, counter))
			continue;
		counters_call(session->backend, close, counter->handle);
		counter->handle = NO_HANDLE;
		state_of(session, counter)->status = COUNTER_FAILED;
		counter->in_group = false;
		instance->n_grouped--;
		session->some_given_up = true;
	}
	ssize_t got = read_words(session, leader, WORDS_BEFORE_VALUES + instance->n_grouped);
	if (values_in(session, got))
		store_reading(session, leader, session->words[WORDS_BEFORE_VALUES], session->words[1],
			      session->words[2]);
	else
		mark_unread(session, leader, got);
}

static void read_group(struct session *session, struct group_instance *instance, struct counter *leader)
{
	const uint64_t *words = session->words, *value = words + WORDS_BEFORE_VALUES;
	ssize_t got = read_words(session, leader, WORDS_BEFORE_VALUES + instance->n_grouped);
	uint64_t n_values = values_in(session, got);
	if (!n_values && instance->group->is_shared_read) {
		read_members_singly(session, instance, leader);
		return;
	}
	instance_each (counter, session, instance) {
		if (!counter->in_group)
			continue;
		if (!n_values)
			mark_unread(session, counter, got);
		else if (n_values == instance->n_grouped || counter == leader)
			store_reading(session, counter, *value++, words[1], words[2]);
		else /* the group fell apart when its CPU went offline */
			read_alone(session, counter);
	}
}

static struct time_owner owner_of(const struct session *session, const struct counter *counter)
{
	if (session->config.target.kind == TARGET_SELF)
		return (struct time_owner){ TIMES_OF_THREAD, OWN_TASK, ANY_CPU };
	if (!counter->target)
		return (struct time_owner){ cpu_is_any(counter->cpu) ? TIMES_OF_WORKLOAD : TIMES_OF_CPU, 0,
					    counter->cpu };
	if (session_times_whole_processes(session))
		return (struct time_owner){ TIMES_OF_PROCESS, counter->target->pid, ANY_CPU };
	return (struct time_owner){ TIMES_OF_THREAD, counter->target->tid, ANY_CPU };
}

/* Returns 0 or -errno. A count cannot be negative, so a sensor that reads below zero has no value. */
static int read_level(struct session *session, struct counter *counter)
{
	const struct event *event = event_of(session, counter);
	uint64_t value = event->constant, ns = session->now.counted_ns ?: 1;
	char *text;
	int rc = event->sensor_file ? machine_read(session->machine, &text, "%s", event->sensor_file) : 0;
	if (rc < 0)
		return rc;
	if (event->sensor_file && !text_to_u64(text_trim(text), 10, &value))
		value = UINT64_MAX;
	counter_state_update(state_of(session, counter), event, (struct reading){ value, ns, ns });
	return 0;
}

/* Returns 0 or -errno. */
static int read_time(struct session *session, struct counter *counter, bool as_baseline)
{
	enum event_source source = event_of(session, counter)->source;
	if (source == SOURCE_LEVEL)
		return read_level(session, counter);
	uint64_t ns = session->now.counted_ns;
	if (source != SOURCE_DURATION_TIME) {
		struct time_owner owner = owner_of(session, counter);
		struct cpu_times times;
		if (as_baseline && owner.kind == TIMES_OF_WORKLOAD)
			return 0; /* a command's times always cover its entire run */
		int rc = counters_call(session->backend, read_times, owner, &times);
		if (rc < 0)
			return rc;
		ns = source == SOURCE_USER_TIME ? times.user_ns : times.system_ns;
	}
	uint64_t offset = state_of(session, counter)->reading.value - ns; /* may wrap; adding wraps it back */
	if (as_baseline)
		counter->carried = (struct reading){ offset, offset, offset };
	else
		store_reading(session, counter, ns, ns, ns);
	return 0;
}

void counter_read_time(struct session *session, struct counter *counter, bool as_baseline)
{
	int rc = read_time(session, counter, as_baseline);
	if (rc < 0)
		mark_unread(session, counter, rc);
	if (rc < 0 && as_baseline)
		state_of(session, counter)->status = COUNTER_FAILED;
}

/* duration_time, levels and a command's CPU times are read even while their events are disabled. */
static bool time_is_running(const struct session *session, const struct counter *counter)
{
	return state_of(session, counter)->status == COUNTER_OPEN &&
	       (session->states[counter->event.pos].on || event_is_machine_wide(event_of(session, counter)) ||
		(!counter->target && cpu_is_any(counter->cpu)));
}

static void read_instance(struct session *session, struct group_instance *instance)
{
	bool group_is_read = false;
	if (instance->timer)
		kind_timer_read(session, instance);
	instance_each (counter, session, instance) {
		if (counter->in_group && !group_is_read)
			read_group(session, instance, counter);
		else if (counter_is_bound(session, counter) && state_of(session, counter)->status == COUNTER_OPEN)
			read_bound(session, instance, counter);
		else if (!counter->in_group && state_of(session, counter)->status == COUNTER_OPEN)
			read_alone(session, counter);
		group_is_read |= counter->in_group;
	}
}

void instance_retire(struct session *session, struct group_instance *instance)
{
	struct counter *counter = instance_counters(session, instance);
	session->n_reads++;
	if (!instance_is_time(instance)) {
		read_instance(session, instance);
	} else if (time_is_running(session, counter) && read_time(session, counter, false) < 0) {
		log_of(session, counter)->read_errno = ESRCH;
		counter_state_lose(state_of(session, counter));
	}
	instance_close(session, instance);
}

void session_read(struct session *session, uint64_t now_ns)
{
	session->n_reads++;
	session_update_times(session, now_ns);
	const uint32_t *order = session_order(session);
	for (size_t i = 0; i < session->instances.n; i++) {
		struct group_instance *instance = &session->instances.at[order[i]];
		if (!instance_is_time(instance))
			read_instance(session, instance);
		else if (time_is_running(session, instance_counters(session, instance)))
			counter_read_time(session, instance_counters(session, instance), false);
	}
}
