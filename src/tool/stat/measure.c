#include "tool/stat/measure.h"

#include "tool/stat/run.h"

bool run_hook(struct backend *backend, const char *option, const char *command, bool silent, struct error *err)
{
	struct workload_end end = { 0 };
	int rc = command ? processes_call(backend, run_hook, command, silent, &end) : 0;
	if (rc < 0)
		return error_set(err, -rc, "cannot run the %s command '%s'", option, command);
	if (end.signal)
		return error_set(err, 0, "the %s command '%s' died of signal %d", option, command, end.signal);
	if (!end.exit_code)
		return true;
	error_set(err, 0, "the %s command '%s' exited with status %d", option, command, end.exit_code);
	return silent && error_hint(err, "--show-output shows what it prints");
}

static void note_status(struct runner *runner, int run, const struct run_end *end, struct outcome *outcome)
{
	struct notes *notes = runner->notes;
	const struct run_request *request = runner->request;
	if (outcome->status || !end->status)
		return;
	outcome->status = end->status;
	if (request->runs != 1 && !end->interrupted)
		notes_add(notes, "run %d was the first to fail, with status %d", run, end->status);
	else if (end->workload.signal && !end->interrupted)
		notes_add(notes, "%s: %s", request->command[0], strsignal(end->workload.signal));
}

/* Runs the command once, between its hooks. With --exact, that is one pass of a run. */
static bool make_pass(struct runner *runner, int run, struct run_end *end, struct outcome *outcome, struct error *err)
{
	const struct run_request *request = runner->request;
	if (!run_hook(runner->backend, request->pre_option, request->pre, request->silent_command, err))
		return false;
	if (request->sync)
		processes_call(runner->backend, sync_files);
	if (!run_once(runner, end, err))
		return false;
	note_status(runner, run, end, outcome);
	if (end->totals.has_workload_times)
		outcome->detached |=
			detachment_noted(runner->session, request, runner->notes, end->coverage, end->workload.times);
	outcome->workload = end->workload;
	outcome->interrupted = end->interrupted;
	return true;
}

static bool end_pass(struct runner *runner, struct error *err)
{
	const struct run_request *request = runner->request;
	/* Counters with enable_on_exec must be closed before a hook runs, or its exec would start them. With no hook
	 * and no further run, the report comes first, since closing can be slow. */
	if (request->post || request->pre || request->runs != 1 || request->exact)
		session_close(runner->session);
	return run_hook(runner->backend, "--post", request->post, request->silent_command, err);
}

static bool add_run(struct runner *runner, int run, const struct snapshot *readings, const struct run_end *end,
		    struct error *err)
{
	if (!end->interrupted || !runner->reporting.has_runs)
		return !request_wants_total(runner->request) ||
		       reporting_add_run(&runner->reporting, readings, end->totals, err);
	notes_add(runner->notes, "run %d was cut short, and is left out of the mean", run);
	return true;
}

/* The run's times are those of its first pass, which also counts the software events. */
static bool make_exact_run(struct runner *runner, int run, struct outcome *outcome, struct error *err)
{
	struct passes *passes = &runner->passes;
	struct run_end first = { 0 }, later;
	size_t n_made = 0;
	while (n_made < passes->sessions.n && !outcome->interrupted) {
		runner->session = passes->sessions.at[n_made];
		if (!make_pass(runner, run, n_made ? &later : &first, outcome, err))
			return false;
		/* A pass that was cut short would not agree with those before it. */
		if (!n_made || !outcome->interrupted)
			passes_collect(passes, n_made);
		n_made++;
		if (!end_pass(runner, err))
			return false;
	}
	first.interrupted = outcome->interrupted;
	if (outcome->interrupted) {
		notes_add(runner->notes, "--exact was interrupted in pass %zu of %zu, so its counts are incomplete",
			  n_made, passes->sessions.n);
	} else {
		notes_add(runner->notes, "--exact made %zu %s%s", n_made, n_made == 1 ? "pass" : "passes",
			  runner->request->runs == 1 ? "" : " for each run");
		passes_check_reference(passes);
	}
	return add_run(runner, run, &passes->readings, &first, err);
}

static bool make_run(struct runner *runner, int run, struct outcome *outcome, struct error *err)
{
	struct run_end end;
	if (runner->request->exact)
		return make_exact_run(runner, run, outcome, err);
	return make_pass(runner, run, &end, outcome, err) &&
	       add_run(runner, run, session_snapshot(runner->session), &end, err) && end_pass(runner, err);
}

static bool make_runs(struct runner *runner, struct outcome *outcome, struct error *err)
{
	const struct run_request *request = runner->request;
	bool forever = request->runs == REPEAT_FOREVER;
	for (int run = 1; !outcome->interrupted && backend_mark(runner->backend, MARK_RUN); run += run < INT32_MAX) {
		if (forever && !processes_call(runner->backend, may_interrupt))
			return error_set(err, 0, "nothing in the fixture would ever end the runs of -r 0");
		if (!make_run(runner, run, outcome, err))
			return false;
		if (forever && request_wants_total(request) && !reporting_total(&runner->reporting, err))
			return false;
		if (run == request->runs && !forever)
			break;
	}
	return true;
}

static bool prepare_backend(struct runner *runner, uint64_t *descriptor_limit, struct error *err)
{
	struct backend *backend = runner->backend;
	int rc = processes_call(backend, catch_signals);
	if (rc < 0)
		return error_set(err, -rc, "cannot catch signals");
	*descriptor_limit = processes_call(backend, raise_descriptor_limit);
	rc = runner->request->target.kind == TARGET_CPUS ? processes_call(backend, watch_cpus) : 0;
	if (rc < 0)
		notes_add(runner->notes,
			  "a CPU that goes offline would not be counted again: no word of it can be had (%s)",
			  strerror(-rc));
	rc = processes_call(backend, open_control, &runner->request->control);
	runner->controlled = rc > 0;
	if (rc >= 0)
		return true;
	error_set(err, -rc, "cannot open the channel of --control");
	return error_hint(err, "open its descriptors, or make its FIFOs with mkfifo, before starting");
}

bool measure(struct pool *pool, struct machine *machine, const struct run_request *request, struct event_list *events,
	     struct report_sink *sink, struct outcome *outcome, struct error *err)
{
	struct runner runner = { request, pool, machine->backend, machine->notes, .control.pending.pool = pool };
	*outcome = (struct outcome){ 0 };
	uint64_t descriptor_limit = 0;
	if (!prepare_backend(&runner, &descriptor_limit, err))
		return false;
	struct session_config config = {
		.target = request->target,
		.command_name = request->command ? request->command[0] : NULL,
		.by_thread = request->aggregation.kind == AGGR_THREAD,
		.names_threads = request->names_threads,
		.starts_disabled = request->delay_ms != 0,
		.may_pause = request->delay_ms || request->control.kind != CONTROL_NONE,
		.switches_by_name = runner.controlled,
		.repeats = request->runs != 1,
		.most_counters = request->most_counters,
		.descriptor_limit = descriptor_limit,
		.listener = request->listener,
	};
	struct session *session = runner.session = session_new(pool, machine, events, &config);
	runner.reporting = reporting_new(pool, machine, request, session_set(session), sink);
	if (request->exact && !passes_new(pool, machine, session, &config, request->exact, &runner.passes, err))
		return false;

	struct error later;
	bool ok = make_runs(&runner, outcome, err);
	if (runner.reporting.has_runs)
		ok &= reporting_total(&runner.reporting, ok ? err : &later);
	outcome->incomplete =
		runner.reporting.has_reported && session_explain_gaps(session, reporting_gaps(&runner.reporting));
	outcome->incomplete |= outcome->detached;
	session_close(runner.session);
	return ok;
}
