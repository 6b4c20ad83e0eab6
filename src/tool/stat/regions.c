#include "tool/stat/job.h"

#include "api/ledger/ledger.h"

/* Takes the times of a run that counted no events. */
struct run_times_sink {
	struct report_sink sink;
	struct report report;
};

static bool keep_times(struct report_sink *sink, const struct report *report, struct error *err UNUSED)
{
	CONTAINER_OF(sink, struct run_times_sink, sink)->report = *report;
	return true;
}

/* Only the command gets the ledger's address, so that the regions of --pre and --post are not counted. */
static bool run_command(struct pool *pool, struct stat_job *job, const char *address, struct run_times_sink *times,
			struct outcome *outcome, struct error *err)
{
	const struct run_request *asked = &job->request;
	struct backend *backend = job->regions_backend;
	struct run_request request = { .target.kind = TARGET_COMMAND,
				       .target_name = asked->target_name,
				       .command = asked->command,
				       .silent_command = asked->silent_command,
				       .wants_peak_memory = asked->wants_peak_memory,
				       .timeout_ms = asked->timeout_ms,
				       .runs = 1,
				       .sync = asked->sync,
				       .listener = asked->listener };
	if (!run_hook(backend, asked->pre_option, asked->pre, asked->silent_command, err))
		return false;
	if (setenv(LEDGER_VARIABLE, address, true) < 0)
		pool_exhausted(pool);
	bool ok = measure(pool, machine_new(pool, backend, job->machine->notes), &request, &(struct event_list){ pool },
			  &times->sink, outcome, err);
	unsetenv(LEDGER_VARIABLE);
	return ok;
}

bool measure_regions(struct pool *pool, struct stat_job *job, struct report_sink *sink, struct outcome *outcome,
		     struct error *err)
{
	const struct run_request *request = &job->request;
	struct run_times_sink times = { { keep_times } };
	const char *address;
	bool per_thread = request->aggregation.kind == AGGR_THREAD;
	vec_each (view, &request->views)
		per_thread |= (*view)->aggregation.kind == AGGR_THREAD;
	struct ledger *ledger = ledger_new(pool, &job->events, per_thread, &address, err);
	if (!ledger || !run_command(pool, job, address, &times, outcome, err))
		return false;
	struct error later;
	bool ok = run_hook(job->regions_backend, "--post", request->post, request->silent_command, err);
	for (size_t i = 0; i <= request->views.n; i++) {
		const struct view view = i ? *request->views.at[i - 1] : (struct view){ request->aggregation, sink };
		struct report report = times.report;
		bool incomplete;
		if (!ledger_report(pool, ledger, job->machine, &job->events, &view.aggregation, &report, &incomplete,
				   ok ? err : &later) ||
		    !view.sink->receive(view.sink, &report, ok ? err : &later))
			return false;
		outcome->incomplete |= incomplete || !report.n_rows;
		if (!report.n_rows)
			notes_add(job->machine->notes,
				  "no region was counted: the command must call pmulab_region_begin() and "
				  "pmulab_region_end(), run as this user, and keep " LEDGER_VARIABLE
				  " in its environment");
	}
	return ok;
}
