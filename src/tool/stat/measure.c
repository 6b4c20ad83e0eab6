#include "tool/stat/measure.h"

#include "engine/session/gaps.h"
#include "tool/stat/run.h"

bool run_hook(struct backend *backend, const char *option, const char *command, bool silent, struct error *err)
{
	struct workload_end end = { 0 };
	int rc = command ? processes_call(backend, run_hook, command, silent, &end) : 0;
	if (rc < 0)
		return error_set(err, -rc, "cannot run the %s command '%s'", option, command);
	if (end.signal)
		return error_set(err, 0, "the %s command '%s' died of signal %d", option, command, end.signal);
	return !end.exit_code ||
	       error_set(err, 0, "the %s command '%s' exited with status %d", option, command, end.exit_code);
}

static void note_status(struct runner *runner, int run, const struct run_end *end, struct outcome *outcome)
{
	struct notes *notes = runner->counters->machine->notes;
	const struct run_request *request = runner->request;
	if (outcome->status || !end->status)
		return;
	outcome->status = end->status;
	if (request->runs != 1 && !end->interrupted)
		notes_add(notes, "run %d was the first to fail, with status %d", run, end->status);
	else if (end->workload.signal && !end->interrupted)
		notes_add(notes, "%s: %s", request->command[0], strsignal(end->workload.signal));
}

static bool make_run(struct runner *runner, int run, struct outcome *outcome, struct error *err)
{
	const struct run_request *request = runner->request;
	struct reporter *reporter = &runner->reporter;
	struct run_end end;
	if (!run_hook(runner->backend, "--pre", request->pre, false, err))
		return false;
	if (request->sync)
		processes_call(runner->backend, sync_files);
	if (!run_once(runner, &end, err))
		return false;
	note_status(runner, run, &end, outcome);
	if (end.totals.has_workload_times)
		outcome->detached |= detachment_noted(runner->counters, end.coverage, end.workload.times);
	outcome->workload = end.workload;
	outcome->interrupted = end.interrupted;
	if (end.interrupted && reporter->spans_ns.n)
		notes_add(runner->counters->machine->notes, "run %d was cut short, and is left out of the mean", run);
	else if (request_wants_total(request) && !reporter_add_run(reporter, end.totals, err))
		return false;
	/* The hook's exec would start counters that wait for one. With no hook, closing can wait: it may be slow. */
	if (request->post || request->pre || request->runs != 1)
		counters_close(runner->counters);
	return run_hook(runner->backend, "--post", request->post, false, err);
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
		if (forever && request_wants_total(request) && !reporter_total(&runner->reporter, err))
			return false;
		if (run == request->runs && !forever)
			break;
	}
	return true;
}

static bool prepare_backend(struct runner *runner, struct notes *notes, struct error *err)
{
	struct backend *backend = runner->backend;
	int rc = processes_call(backend, catch_signals);
	if (rc < 0)
		return error_set(err, -rc, "cannot catch signals");
	processes_call(backend, raise_descriptor_limit);
	rc = runner->request->target.kind == TARGET_CPUS ? processes_call(backend, watch_cpus) : 0;
	if (rc < 0)
		notes_add(notes, "a CPU that goes offline would not be counted again: no word of it can be had (%s)",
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
	struct runner runner = { .request = request, .backend = machine->backend, .control.pending.pool = pool };
	*outcome = (struct outcome){ 0 };
	if (!prepare_backend(&runner, machine->notes, err))
		return false;
	runner.counters = counters_new(pool, machine, request, events, runner.controlled);
	runner.reporter = reporter_new(pool, runner.counters, sink);
	runner.board = switchboard_new(pool, runner.counters);

	struct error later;
	bool ok = make_runs(&runner, outcome, err);
	if (runner.reporter.spans_ns.n)
		ok &= reporter_total(&runner.reporter, ok ? err : &later);
	outcome->incomplete =
		runner.reporter.has_reported && gaps_explain(runner.counters, runner.reporter.metric_gaps);
	outcome->incomplete |= outcome->detached;
	counters_close(runner.counters);
	return ok;
}
