#include "tool/doctor/count_loop.h"

#include "backend/processes.h"
#include "engine/rows/reporter.h"
#include "engine/session/refusal.h"

#include <errno.h>

struct counting {
	struct pool *pool;
	struct machine *machine;
	struct loop_runner *runner;
	const struct loop_job *job;
	struct loop_counts *result;
	struct event_list events;
	struct session *session;
	VEC(struct handle) cpu_counters;
};

static bool move_to(struct counting *run, struct cpu cpu, struct error *err)
{
	int rc = run->runner->move(run->runner, cpu);
	return rc == 0 || error_set(err, -rc, "cannot move to CPU %d", cpu.number);
}

static bool run_loops(struct counting *run, struct error *err)
{
	vec_each (cpu, &run->job->cpus) {
		if (!move_to(run, *cpu, err))
			return false;
		for (unsigned lap = 0; lap < run->job->laps; lap++) {
			int rc = run->runner->run(run->runner, run->job->loop);
			if (rc < 0)
				return error_set(err, -rc, "cannot run the loop for %s", run->job->event);
		}
	}
	return true;
}

/* A thread's counter that is bound to a CPU needs no privilege, unlike one for the whole CPU. */
static void open_cpu_counters(struct counting *run)
{
	vec_each (cpu, &run->job->cpus)
		vec_each (event, &run->events.events) {
			if (event_is_hybrid(event) && !cpuset_has(&event->pmu->cpus, *cpu))
				continue;
			struct counter_request request = { event->attr, OWN_TASK, *cpu, NO_HANDLE, NO_HANDLE };
			request.attr.base.size = sizeof request.attr;
			request.attr.base.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
			struct handle handle;
			int rc = counters_call(run->machine->backend, open_counter, &request, &handle);
			if (rc == 0)
				vec_add(run->pool, &run->cpu_counters, handle);
			else
				run->result->refusal = pool_printf(run->pool, "it cannot be opened on CPU %d: %s",
								   cpu->number, strerror(-rc));
		}
}

static void fail_to_read(struct counting *run, int cause)
{
	run->result->fault = pool_printf(run->pool, "the counter could not be read: %s", strerror(cause));
}

static void read_cpu_counters(struct counting *run)
{
	vec_each (handle, &run->cpu_counters) {
		struct reading reading = { 0 };
		ssize_t length = counters_call(run->machine->backend, read_counter, *handle, &reading, sizeof reading);
		if (length != sizeof reading)
			fail_to_read(run, length < 0 ? (int)-length : ENODATA);
		run->result->sum_of_cpus += reading.value;
	}
}

static void take_row(struct loop_counts *result, const struct total *total)
{
	static const char *const faults[] = {
		[COUNT_IDLE] = "the counter was never enabled",
		[COUNT_STARVED] = "the counter never got a turn on the PMU",
		[COUNT_INVALID] = "the counter went backwards",
		[COUNT_UNSUPPORTED] = NULL,
	};
	uint64_t value = (uint64_t)MIN(total->value, UINT64_MAX);
	result->fault = result->fault ?: total->partial ? "a part of the count is missing" : faults[total->state];
	result->lowest = MIN(result->lowest, value);
	result->highest = MAX(result->highest, value);
	result->was_scaled |= total->state == COUNT_SCALED;
}

static bool count(struct counting *run, struct error *err)
{
	struct backend *backend = run->machine->backend;
	struct aggregation aggregation = { .hybrid_merge = run->job->view != OWN_THREAD_BY_KIND };
	struct reporter reporter = reporter_new(run->pool, run->machine, session_set(run->session), &aggregation);
	struct report report = { 0 };
	uint64_t start_ns, end_ns;
	if (!session_enable(run->session, NULL, true, &start_ns, err) || !run_loops(run, err) ||
	    !session_enable(run->session, NULL, false, &end_ns, err))
		return false;
	backend_mark(backend, MARK_READ);
	session_read(run->session, end_ns);
	for (size_t i = 0; i < run->events.events.n; i++)
		if (session_set(run->session)->logs[i].read_errno)
			fail_to_read(run, session_set(run->session)->logs[i].read_errno);
	read_cpu_counters(run);
	if (!reporter_rows(&reporter, (struct snapshot_span){ NULL, session_snapshot(run->session) }, &report, err))
		return false;
	for (size_t i = 0; i < report.n_rows; i++)
		take_row(run->result, report.rows[i].total);
	run->result->elapsed_ns = end_ns - start_ns;
	return true;
}

/* Leaves the reason in the result if the event cannot be counted. */
static void open_counters(struct counting *run)
{
	struct error why;
	if (!session_open(run->session, OWN_TASK, &why)) {
		if (refusal_is_forbidden(why.cause))
			run->result->refusal = pool_printf(run->pool, "%s; %s", why.what, why.hint);
		else
			run->result->fault = pool_printf(run->pool, "%s: %s", why.what, strerror(why.cause));
		return;
	}
	for (struct event_pos event = { 0 }; event.pos < run->events.events.n; event.pos++)
		if (session_set(run->session)->logs[event.pos].unsupported)
			run->result->refusal = refusal_reason(run->session, event);
	if (!run->result->refusal && run->job->view == OWN_THREAD_BY_CPU)
		open_cpu_counters(run);
}

bool count_loop(struct pool *pool, struct event_context *context, struct loop_runner *runner,
		const struct loop_job *job, struct loop_counts *result, struct error *err)
{
	struct counting run = { pool, context->machine, runner, job, result, .events.pool = pool };
	struct backend *backend = context->machine->backend;
	struct session_config config = { .target = { TARGET_SELF, .no_inherit = true }, .starts_disabled = true };
	if (job->view == WHOLE_CPUS)
		config.target = (struct target_spec){ TARGET_CPUS, &job->cpus };
	*result = (struct loop_counts){ .lowest = UINT64_MAX };
	if (!backend_mark(backend, MARK_RUN))
		return error_set(err, 0, "the capture ends before the check of %s", job->event);
	for (unsigned i = 0; i < job->copies; i++)
		if (!events_parse(context, job->event, &run.events, err))
			return false;
	if (!move_to(&run, job->cpus.at[0], err))
		return false;
	run.session = session_new(pool, run.machine, &run.events, &config);
	open_counters(&run);
	bool ok = result->refusal || result->fault || count(&run, err);
	backend_mark(backend, MARK_DONE);
	vec_each (handle, &run.cpu_counters)
		counters_call(backend, close, *handle);
	session_close(run.session);
	return ok;
}
