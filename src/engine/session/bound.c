/* Counts a task's event only on the CPUs of its term cpu=.
 *
 * The kernel binds a counter to one CPU, so there is one for each, and their readings are added up. Such a counter is
 * enabled whenever the task runs, also elsewhere, and that time must not be scaled away. So the enabled time is
 * replaced by the task's time on those CPUs. For a core PMU, which multiplexes, a `dummy` event on each CPU measures
 * it. */
#include "engine/session/internal.h"

#include <errno.h>

static int open_part(struct session *session, struct counter_request request, struct cpu cpu, handle_list *handles)
{
	struct handle *handle = vec_add(session->pool, handles, NO_HANDLE);
	request.cpu = cpu;
	int rc = counters_call(session->backend, open_counter, &request, handle);
	handles->n -= rc < 0;
	return rc;
}

int bound_open(struct session *session, struct group_instance *instance)
{
	const struct counter *counter = instance_counters(session, instance);
	const struct event *event = event_of(session, counter);
	struct counter_request request = counter_request_for(session, counter, NO_HANDLE);
	int rc = 0;
	for (size_t i = 1; rc == 0 && i < event->cpus->n; i++) {
		rc = open_part(session, request, event->cpus->at[i], &instance->other_cpus);
		if (rc == 0 && event->filter)
			rc = counters_call(session->backend, set_filter, *vec_last(&instance->other_cpus),
					   event->filter);
	}
	for (size_t i = 0; rc == 0 && event_is_core(event) && i < event->cpus->n; i++)
		rc = open_part(session, dummy_request_for(session, counter), event->cpus->at[i], &instance->cpu_timers);
	return rc;
}

static int switch_all(struct session *session, const handle_list *handles, bool on)
{
	int rc = 0;
	for (size_t i = 0; rc == 0 && i < handles->n; i++)
		rc = on ? counters_call(session->backend, enable, handles->at[i])
			: counters_call(session->backend, disable, handles->at[i]);
	return rc;
}

int bound_enable(struct session *session, const struct group_instance *instance, bool on)
{
	return switch_all(session, &instance->other_cpus, on) ?: switch_all(session, &instance->cpu_timers, on);
}

static int add_readings(struct session *session, const struct handle *handles, size_t n, struct reading *sum)
{
	for (size_t i = 0; i < n; i++) {
		uint64_t words[WORDS_ALONE];
		ssize_t got = counters_call(session->backend, read_counter, handles[i], words, sizeof words);
		if (got != sizeof words)
			return got < 0 ? (int)got : -ENODATA;
		sum->value += words[0];
		sum->running_ns += words[2];
	}
	return 0;
}

/* The timers are read first, so that the time between the reads is not taken for multiplexing. */
int bound_read(struct session *session, const struct group_instance *instance, struct reading *reading)
{
	struct reading timers = { 0 };
	*reading = (struct reading){ 0 };
	int rc = add_readings(session, instance->cpu_timers.at, instance->cpu_timers.n, &timers)
		?: add_readings(session, &instance_counters(session, instance)->handle, 1, reading)
		?: add_readings(session, instance->other_cpus.at, instance->other_cpus.n, reading);
	reading->enabled_ns = MAX(timers.running_ns, reading->running_ns);
	return rc;
}

static void close_all(struct session *session, handle_list *handles)
{
	vec_each (handle, handles)
		counters_call(session->backend, close, *handle);
	pool_release(handles->at);
	*handles = (handle_list){ 0 };
}

void bound_close(struct session *session, struct group_instance *instance)
{
	close_all(session, &instance->other_cpus);
	close_all(session, &instance->cpu_timers);
}
