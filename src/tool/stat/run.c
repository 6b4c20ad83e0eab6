#include "tool/stat/run.h"

#include <errno.h>
#include <signal.h>

enum {
	THREAD_RESCAN_MS = 20,
	CGROUP_RESCAN_MS = 100,
	SIGNAL_STATUS = 128,
};

struct run {
	struct runner *runner;
	const struct run_request *request;
	struct backend *backend;
	struct run_end *end;

	uint64_t start_ns; /* time stamps count from here */
	uint64_t read_ns;  /* of the last reading */
	/* Absolute, so that lateness does not build up. NO_DEADLINE for what is not to come. */
	uint64_t delay_due, tick_due, timeout_due, rescan_due;
	int intervals;
	bool counting; /* until the last reading */
	bool workload_lives, we_stopped_workload;
};

static uint64_t after_ms(uint64_t from_ns, int ms)
{
	return ms > 0 ? from_ns + (uint64_t)ms * NS_PER_MS : NO_DEADLINE;
}

static bool switch_all(struct run *run, bool on, uint64_t *now_ns, struct error *err)
{
	return session_enable(run->runner->session, NULL, on, now_ns, err);
}

static void start_clocks(struct run *run, uint64_t now_ns)
{
	run->start_ns = run->read_ns = now_ns;
	run->delay_due = NO_DEADLINE;
	run->tick_due = after_ms(now_ns, run->request->interval_ms);
	run->timeout_due = after_ms(now_ns, run->request->timeout_ms);
}

/* Each tick also rescans the targets. A rescan that is due just before a tick waits for it, so that it cannot make the
 * tick late. Under `watch`, which must be cheap, only the ticks rescan. */
static void schedule_rescan(struct run *run, uint64_t now_ns)
{
	int period_ms = run->request->target.follow_threads ? THREAD_RESCAN_MS : CGROUP_RESCAN_MS;
	if (!session_needs_rescans(run->runner->session))
		return;
	run->rescan_due = after_ms(now_ns, period_ms);
	if (run->request->viewer || after_ms(run->rescan_due, period_ms) > run->tick_due)
		run->rescan_due = run->tick_due;
}

/* The cheapest way to count a command is to open counters on ourselves, which it inherits and its exec enables. Any
 * other way needs its process first. So does its peak memory, which would otherwise include ours. */
static bool prepare_workload(struct run *run, pid_t *workload, struct error *err)
{
	const struct run_request *request = run->request;
	const struct target_spec *spec = &request->target;
	bool is_target = spec->kind == TARGET_COMMAND;
	bool needs_own_counters =
		request->delay_ms || run->runner->controlled || spec->no_inherit || spec->follow_threads;
	if (!request->wants_peak_memory && !(is_target && needs_own_counters))
		return true;
	int rc = processes_call(run->backend, hold_workload, request->command, workload);
	return rc == 0 || error_set(err, -rc, "cannot make a process for '%s'", request->command[0]);
}

static bool watch_tasks(struct run *run, struct error *err)
{
	const struct target_spec *spec = &run->request->target;
	for (size_t i = 0; !run->request->command && i < spec->ids.n; i++) {
		int rc = processes_call(run->backend, watch_task, spec->ids.at[i], spec->kind == TARGET_PROCESSES);
		if (rc < 0)
			return error_set(err, -rc, "cannot wait for %d to exit", spec->ids.at[i]);
	}
	return true;
}

static bool start_workload(struct run *run, struct error *err)
{
	const char *const *command = run->request->command;
	int rc = command ? processes_call(run->backend, start_workload, command, run->request->silent_command) : 0;
	run->workload_lives = command && rc == 0;
	if (rc == 0)
		return true;
	error_set(err, -rc, "cannot run '%s'", command[0]);
	return rc == -ENOENT &&
	       error_hint(err, "check its name and PATH; a pipeline or a shell builtin needs sh -c '...'");
}

static bool check_something_counts(const struct run *run, struct error *err)
{
	const struct counter_set *set = session_set(run->runner->session);
	for (size_t i = 0; i < set->events->events.n; i++)
		if (!set->logs[i].unsupported && !set->logs[i].group_broken)
			return true;
	if (!run->request->nothing_counted || !set->events->events.n)
		return true;
	error_set(err, 0, "%s The %s event is not supported.", run->request->nothing_counted,
		  set->events->events.at[0].name);
	return error_hint(err, "`pmulab doctor` says what this machine can count");
}

static void begin_interval(struct runner *runner)
{
	snapshot_copy(runner->pool, &runner->interval_start, session_snapshot(runner->session));
}

static bool start(struct run *run, struct error *err)
{
	struct runner *runner = run->runner;
	uint64_t now_ns;
	pid_t workload = OWN_TASK;
	if (!prepare_workload(run, &workload, err) || !session_open(runner->session, workload, err) ||
	    !check_something_counts(run, err) || !watch_tasks(run, err) || !reporting_prepare(&runner->reporting, err))
		return false;
	struct listener *listener = run->request->listener;
	if (run->request->interval_ms) {
		begin_interval(runner);
		if (listener && listener->say_notes)
			listener->say_notes(listener);
	}
	if (run->request->delay_ms) {
		listener_say(run->request->listener, 0, "Events disabled");
		now_ns = counters_call(run->backend, now_ns);
	} else if (!switch_all(run, true, &now_ns, err)) {
		return false;
	}
	start_clocks(run, now_ns);
	if (run->request->delay_ms > 0) {
		run->delay_due = after_ms(now_ns, run->request->delay_ms);
		run->tick_due = run->timeout_due = NO_DEADLINE;
	}
	schedule_rescan(run, now_ns);
	run->counting = true;
	return start_workload(run, err);
}

static void read_all(struct run *run, uint64_t now_ns)
{
	run->read_ns = now_ns;
	backend_mark(run->backend, MARK_READ);
	session_read(run->runner->session, now_ns);
}

static bool report_interval(struct run *run, uint64_t now_ns, struct error *err)
{
	struct runner *runner = run->runner;
	read_all(run, now_ns);
	run->intervals++;
	struct snapshot_span span = { &runner->interval_start, session_snapshot(runner->session) };
	if (!reporting_span(&runner->reporting, span,
			    (struct report){ REPORT_INTERVAL, .stamp_ns = now_ns - run->start_ns }, err))
		return false;
	session_drop_gone(runner->session, request_wants_total(run->request));
	begin_interval(runner);
	return true;
}

static void end_counting(struct run *run)
{
	backend_mark(run->backend, MARK_DONE);
	run->counting = false;
	if (run->workload_lives && run->end->coverage == COVERS_ALL)
		run->end->coverage = COVERS_START;
	run->delay_due = run->tick_due = run->timeout_due = run->rescan_due = NO_DEADLINE;
	run->end->totals.stamp_ns = run->read_ns - run->start_ns;
	session_restore_gone(run->runner->session);
}

static bool take_last_reading(struct run *run, struct error *err)
{
	uint64_t now_ns;
	if (!run->counting)
		return true;
	if (!switch_all(run, false, &now_ns, err))
		return false;
	if (run->delay_due != NO_DEADLINE)
		run->start_ns = now_ns;
	if (!run->request->interval_ms)
		read_all(run, now_ns);
	else if ((!run->intervals || now_ns > run->read_ns) && !report_interval(run, now_ns, err))
		return false;
	end_counting(run);
	return true;
}

static bool signal_workload(struct run *run, int signal, struct error *err)
{
	int rc = run->workload_lives ? processes_call(run->backend, signal_workload, signal) : 0;
	return rc == 0 || error_set(err, -rc, "cannot signal '%s'", run->request->command[0]);
}

/* For --timeout and the stop command. The user asked for this end, so the command's death is no failure. */
static bool stop(struct run *run, struct error *err)
{
	run->we_stopped_workload = true;
	return take_last_reading(run, err) && signal_workload(run, SIGTERM, err);
}

static bool tick(struct run *run, uint64_t now_ns, struct error *err)
{
	session_reopen_given_up(run->runner->session);
	if (!report_interval(run, now_ns, err))
		return false;
	if (run->intervals == run->request->interval_count) {
		end_counting(run);
		return true;
	}
	/* After a stall the missed ticks are skipped, not made up for. */
	uint64_t period_ns = (uint64_t)run->request->interval_ms * NS_PER_MS;
	run->tick_due += period_ns * (1 + (now_ns - run->tick_due) / period_ns);
	return true;
}

static bool on_deadline(struct run *run, uint64_t deadline_ns, struct error *err)
{
	uint64_t now_ns;
	if (deadline_ns == run->timeout_due)
		return stop(run, err);
	if (deadline_ns == run->delay_due) {
		if (!switch_all(run, true, &now_ns, err))
			return false;
		start_clocks(run, now_ns);
		listener_say(run->request->listener, 0, "Events enabled");
		return true;
	}
	now_ns = counters_call(run->backend, now_ns);
	if (deadline_ns == run->tick_due && !tick(run, now_ns, err))
		return false;
	if (run->rescan_due == NO_DEADLINE)
		return true;
	schedule_rescan(run, now_ns);
	/* With -I, a target that has gone must wait for its last interval. With -r, the means go by the rows'
	 * positions. */
	if (!run->request->interval_ms && run->request->runs == 1)
		session_drop_gone(run->runner->session, true);
	return session_rescan_targets(run->runner->session, now_ns, err);
}

/* A command may want to clean up, and is counted until it has. */
static bool on_signal(struct run *run, const struct wakeup *wakeup, struct error *err)
{
	run->end->interrupted = true;
	if (run->workload_lives)
		return wakeup->signal_reached_workload || signal_workload(run, wakeup->signal, err);
	run->end->status = SIGNAL_STATUS + wakeup->signal;
	return take_last_reading(run, err);
}

static bool on_workload_end(struct run *run, struct workload_end workload, struct error *err)
{
	run->workload_lives = false;
	run->end->workload = workload;
	run->end->totals.workload_times = workload.times;
	run->end->totals.has_workload_times = run->request->target.kind == TARGET_COMMAND;
	if (!run->we_stopped_workload || run->request->timeout_gives_status)
		run->end->status = workload.signal ? SIGNAL_STATUS + workload.signal : workload.exit_code;
	return take_last_reading(run, err);
}

static void list_events(const struct run *run)
{
	vec_each (event, &session_set(run->runner->session)->events->events)
		listener_say(run->request->listener, 0, "%s", event->unique_name);
}

static bool run_control_command(struct run *run, struct control_command command, struct error *err)
{
	struct listener *listener = run->request->listener;
	bool on = command.verb == CONTROL_ENABLE;
	uint64_t now_ns;
	switch (command.verb) {
	case CONTROL_ENABLE:
	case CONTROL_DISABLE:
		if (!on)
			run->end->coverage = COVERS_PART;
		if (!command.argument)
			listener_say(listener, 0, "Events %s", on ? "enabled" : "disabled");
		return !run->counting || session_enable(run->runner->session, command.argument, on, &now_ns, err);
	case CONTROL_STOP:
		run->end->interrupted = true;
		return stop(run, err);
	case CONTROL_EVLIST:
		list_events(run);
		return true;
	case CONTROL_UNKNOWN:
		listener_say(listener, 0, "unknown control command '%s'", command.argument);
		return true;
	default:
		return true;
	}
}

static bool on_control(struct run *run, const struct wakeup *wakeup, struct error *err)
{
	struct control_reader *reader = &run->runner->control;
	control_feed(reader, wakeup->control, wakeup->control_length, wakeup->control_length == sizeof wakeup->control);
	for (struct control_command command; control_next(reader, &command);) {
		if (!run_control_command(run, command, err))
			return false;
		int rc = processes_call(run->backend, reply, CONTROL_ACK, sizeof CONTROL_ACK);
		if (rc < 0)
			notes_add(run->runner->notes, "cannot answer a control command: %s", strerror(-rc));
	}
	return true;
}

static bool on_wakeup(struct run *run, const struct wakeup *wakeup, uint64_t deadline_ns, struct error *err)
{
	switch (wakeup->cause) {
	case WAKE_DEADLINE:
		return on_deadline(run, deadline_ns, err);
	case WAKE_WORKLOAD_ENDED:
		return on_workload_end(run, wakeup->workload, err);
	case WAKE_SIGNAL:
		return on_signal(run, wakeup, err);
	case WAKE_CONTROL:
		return on_control(run, wakeup, err);
	case WAKE_CPU_CHANGED:
		return !run->counting || (session_follow_hotplug(run->runner->session, wakeup->cpu, err) &&
					  reporting_prepare(&run->runner->reporting, err));
	case WAKE_CGROUP_CHANGED:
		if (run->counting)
			session_follow_cgroup(run->runner->session, wakeup->cgroup);
		return true;
	case WAKE_REPLAY_ENDED:
		run->workload_lives = false;
		run->end->interrupted = true;
		return take_last_reading(run, err);
	default:
		run->end->interrupted = true;
		return take_last_reading(run, err);
	}
}

static bool refuse_endless_run(struct error *err)
{
	error_set(err, 0, "nothing in the fixture would ever end this run");
	return error_hint(err,
			  "give a command, --timeout, or -I with --interval-count; or make a task of the fixture exit");
}

static bool can_end(const struct run *run)
{
	const struct run_request *request = run->request;
	return run->workload_lives || request->timeout_ms || request->interval_count || request->viewer ||
	       processes_call(run->backend, may_interrupt);
}

static bool wait_for_viewer(struct run *run, uint64_t *deadline_ns)
{
	uint64_t wanted_ns = *deadline_ns;
	bool goes_on = run->request->viewer->wait(run->request->viewer, &wanted_ns);
	if (wanted_ns < *deadline_ns)
		*deadline_ns = run->tick_due = wanted_ns;
	return goes_on;
}

bool run_once(struct runner *runner, struct run_end *end, struct error *err)
{
	struct run run = {
		.runner = runner,
		.request = runner->request,
		.backend = runner->backend,
		.end = end,
		.rescan_due = NO_DEADLINE,
	};
	*end = (struct run_end){ .coverage = runner->request->delay_ms ? COVERS_PART : COVERS_ALL };
	if (!start(&run, err))
		return false;
	while (run.counting || run.workload_lives) {
		uint64_t deadline_ns = MIN(MIN(run.delay_due, run.tick_due), MIN(run.timeout_due, run.rescan_due));
		if (run.counting && run.request->viewer && !wait_for_viewer(&run, &deadline_ns)) {
			end->interrupted = true;
			if (!stop(&run, err))
				return false;
			continue;
		}
		struct wakeup wakeup;
		int rc = can_end(&run) ? processes_call(run.backend, wait, deadline_ns, &wakeup) : -EDEADLK;
		if (rc < 0)
			return rc == -EDEADLK ? refuse_endless_run(err)
					      : error_set(err, -rc, "cannot wait for the run to end");
		if (!on_wakeup(&run, &wakeup, deadline_ns, err))
			return false;
	}
	return true;
}
