#include "lab/replay/replay.h"

#include "api/setup/own_metrics.h"
#include "engine/metric/ratio.h"
#include "lab/replay/budget.h"
#include "lab/replay/capture_playback.h"
#include "tool/stat/job.h"
#include "tool/stat/render.h"

struct replayer {
	struct pool *pool; /* of the result */
	const struct replay_request *request;
	struct result *result;
	struct buffer output, messages;
	struct renderer renderer;
	struct report_sink sink;
	struct listener listener;
	struct budget budget;
};

static bool count_bytes(struct replayer *replayer, struct error *err)
{
	replayer->budget.bytes = replayer->output.length + replayer->messages.length +
				 replayer->result->rows.n * sizeof(struct result_row);
	return budget_check(&replayer->budget, err);
}

static bool receive(struct report_sink *sink, const struct report *report, struct error *err)
{
	struct replayer *replayer = CONTAINER_OF(sink, struct replayer, sink);
	struct report_sink *also = replayer->request->also;
	const struct map *stamps = replayer->request->stamps;
	if (stamps && report->kind == REPORT_INTERVAL &&
	    map_find(stamps, &report->stamp_ns, sizeof report->stamp_ns) == MAP_ABSENT)
		return true;
	renderer_put_report(&replayer->renderer, report, &replayer->output);
	if (renderer_shows(&replayer->renderer, report))
		result_add_report(replayer->pool, replayer->result, report, replayer->renderer.settings->metric_only);
	return count_bytes(replayer, err) && (!also || also->receive(also, report, err));
}

static void hear(struct listener *listener, const char *line)
{
	struct replayer *replayer = CONTAINER_OF(listener, struct replayer, listener);
	text_put_line(&replayer->messages, line);
	replayer->budget.bytes += strlen(line) + 1;
}

static bool names_a_cpu_model(struct backend *backend)
{
	struct cpu_identity identity;
	return files_call(backend, identify_cpu, ANY_CPU, &identity) == 0 && identity.cpuid[0];
}

static void list_names(const struct event_list *events, struct map *names)
{
	vec_each (event, &events->events) {
		map_add_text(names, event->name);
		map_add_text(names, event->unique_name);
	}
	vec_each (use, &events->metrics)
		map_add_text(names, use->metric->style.name);
	for (enum role role = 0; role < N_ROLES; role++)
		for (const struct ratio *const *ratio = ratios_of(role); *ratio; ratio++)
			map_add_text(names, (*ratio)->style.name);
}

static bool run(struct pool *pool, struct replayer *replayer, const struct stat_settings *settings, struct notes *notes,
		struct error *err)
{
	const struct replay_request *request = replayer->request;
	struct stat_context context = {
		.backend = budget_fake_new(pool, &replayer->budget, request->fixture->model),
		.notes = notes,
		.listener = &replayer->listener,
		.table_folders = request->table_folders,
	};
	struct stat_job *job = pool_one(pool, struct stat_job);
	struct outcome outcome;
	replayer->listener = (struct listener){ hear, settings->verbosity };
	struct capture_playback *playback = capture_playback_new(pool, request->fixture, &context, err);
	if (!playback)
		return false;
	bool prepared = own_metrics_load(pool, request->fixture, NULL, &context.own_metrics, err) &&
			capture_playback_prepare(playback, settings, &context, job, err);
	replayer->result->needs_tables = job->tables_missed && names_a_cpu_model(context.backend);
	if (!prepared)
		return false;
	list_names(&job->events, &replayer->result->asked_for);
	job->request.most_counters = BUDGET_COUNTERS;
	replayer->renderer = renderer_new(pool, settings, job->style, request->numbers, notes);
	if (!capture_playback_run(playback, job, &replayer->sink, &outcome, err))
		return false;
	replayer->result->status = outcome.status;
	return true;
}

static bool stays_inside(const struct arguments *arguments, struct error *err)
{
	const struct option_use *refused = vec_find(use, &arguments->uses, use->spec->traits & OPTION_REACHES_OUT);
	if (!refused)
		return true;
	error_set(err, 0, "--%s is refused: a case may not run a program, or use a file or a descriptor",
		  refused->spec->name);
	return error_hint(err, "take it out of `args`");
}

static bool run_arguments(struct pool *scratch, struct replayer *replayer, struct error *err)
{
	const string_vec *args = &replayer->request->args;
	struct result *result = replayer->result;
	struct notes notes = { .pool = scratch };
	struct arguments arguments = { 0 };
	struct stat_settings *settings = pool_one(scratch, struct stat_settings);
	struct error failure;
	bool parsed = options_parse(scratch, &stat_spec, args->at, args->n, &arguments, &failure);
	if (!stays_inside(&arguments, err))
		return false;
	bool ran = parsed && stat_settings_read(scratch, &arguments, settings, &failure) &&
		   run(scratch, replayer, settings, &notes, &failure);
	if (!budget_check(&replayer->budget, err))
		return false;
	if (!ran && failure.past_limit) {
		*err = failure;
		return false;
	}
	vec_each (note, &notes.lines)
		text_put_line(&replayer->messages, *note);
	if (!ran) {
		result->status = dialect_exit_status(settings->dialect ?: default_dialect, &failure);
		error_describe(&failure, &replayer->messages);
		buffer_put_char(&replayer->messages, '\n');
	}
	result->output = buffer_text(&replayer->output);
	result->messages = buffer_text(&replayer->messages);
	return true;
}

bool replay(struct pool *pool, const struct replay_request *request, struct result *result, struct error *err)
{
	struct replayer *replayer = pool_one(pool, struct replayer);
	struct pool *kept = pool_new(pool);
	*replayer = (struct replayer){
		.pool = kept,
		.request = request,
		.result = result,
		.output.pool = kept,
		.messages.pool = kept,
		.sink = { receive },
	};
	*result = (struct result){ .asked_for.pool = kept };
	struct pool *scratch = pool_new(kept);
	bool allowed = run_arguments(scratch, replayer, err);
	pool_free(allowed ? scratch : kept);
	if (!allowed)
		*result = (struct result){ 0 };
	return allowed;
}
