#include "lab/replay.h"

#include "lab/capture_playback.h"
#include "lab/own_metrics.h"
#include "stat/job.h"
#include "stat/render.h"

#include <errno.h>

struct replayer {
	struct pool *pool; /* of the result */
	const struct replay_request *request;
	struct result *result;
	struct buffer output, messages;
	struct renderer renderer;
	struct report_sink sink;
	struct listener listener;

	/* The fake's own operations, with those that a run can repeat without end counted. */
	struct backend_ops metered_ops;
	const struct backend_ops *fake_ops;
	size_t steps;
};

static struct replayer *take_step(struct backend *backend)
{
	struct replayer *replayer = CONTAINER_OF(backend->ops, struct replayer, metered_ops);
	replayer->steps++;
	return replayer;
}

static int metered_open(struct backend *backend, const struct counter_request *request, struct handle *out)
{
	struct replayer *replayer = take_step(backend);
	return replayer->steps > REPLAY_STEP_LIMIT ? -ECANCELED
						   : replayer->fake_ops->open_counter(backend, request, out);
}

static ssize_t metered_read(struct backend *backend, struct handle counter, void *bytes, size_t size)
{
	struct replayer *replayer = take_step(backend);
	return replayer->steps > REPLAY_STEP_LIMIT ? -ECANCELED
						   : replayer->fake_ops->read_counter(backend, counter, bytes, size);
}

static int metered_wait(struct backend *backend, uint64_t deadline_ns, struct wakeup *out)
{
	struct replayer *replayer = take_step(backend);
	return replayer->steps > REPLAY_STEP_LIMIT ? -ECANCELED : replayer->fake_ops->wait(backend, deadline_ns, out);
}

static struct backend *metered_fake(struct pool *pool, struct replayer *replayer)
{
	struct backend *backend = fake_backend_new(pool, replayer->request->fixture->model);
	replayer->fake_ops = backend->ops;
	replayer->metered_ops = *backend->ops;
	replayer->metered_ops.open_counter = metered_open;
	replayer->metered_ops.read_counter = metered_read;
	replayer->metered_ops.wait = metered_wait;
	backend->ops = &replayer->metered_ops;
	return backend;
}

static bool receive(struct report_sink *sink, const struct report *report, struct error *err)
{
	struct replayer *replayer = CONTAINER_OF(sink, struct replayer, sink);
	struct report_sink *also = replayer->request->also;
	replayer->steps += report->n_rows / 8; /* rows that are hidden take time too */
	renderer_put_report(&replayer->renderer, report, &replayer->output);
	if (renderer_shows(&replayer->renderer, report))
		result_add_report(replayer->pool, replayer->result, report, replayer->renderer.settings->metric_only);
	if (replayer->result->rows.n > REPLAY_ROW_LIMIT)
		return error_set(err, ECANCELED, "too many rows");
	return !also || also->receive(also, report, err);
}

static void add_message(struct buffer *messages, const char *line)
{
	text_put_printable(messages, line);
	buffer_put_char(messages, '\n');
}

static void hear(struct listener *listener, const char *line)
{
	add_message(&CONTAINER_OF(listener, struct replayer, listener)->messages, line);
}

static bool names_a_cpu_model(struct backend *backend)
{
	struct cpu_identity identity;
	return backend_call(backend, identify_cpu, ANY_CPU, &identity) == 0 && identity.cpuid[0];
}

static bool run(struct pool *pool, struct replayer *replayer, const struct stat_settings *settings, struct notes *notes,
		struct error *err)
{
	const struct replay_request *request = replayer->request;
	struct stat_context context = {
		.backend = metered_fake(pool, replayer),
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
	replayer->renderer = renderer_new(pool, settings, job->style, request->numbers, notes);
	if (!capture_playback_run(playback, job, &replayer->sink, &outcome, err))
		return false;
	replayer->result->status = outcome.status;
	return true;
}

static bool stays_inside(const struct arguments *arguments, struct error *err)
{
	vec_each (use, &arguments->uses) {
		if (use->spec->traits & OPTION_REACHES_OUT) {
			error_set(err, 0,
				  "--%s is refused: a case may not run a program, or use a file or a descriptor",
				  use->spec->name);
			return error_hint(err, "take it out of `args`");
		}
	}
	return true;
}

static bool within_limits(const struct replayer *replayer, struct error *err)
{
	if (replayer->steps > REPLAY_STEP_LIMIT)
		error_set(err, 0, "the run passes the limit of %d opens, readings and intervals", REPLAY_STEP_LIMIT);
	else if (replayer->result->rows.n > REPLAY_ROW_LIMIT)
		error_set(err, 0, "the run passes the limit of %d rows", REPLAY_ROW_LIMIT);
	else
		return true;
	return error_hint(err, "use fewer intervals, runs or counters; `pmulab stat --fixture` has no such limit");
}

bool replay(struct pool *pool, const struct replay_request *request, struct result *result, struct error *err)
{
	struct pool *scratch = pool_new(pool);
	struct replayer *replayer = pool_one(scratch, struct replayer);
	*replayer = (struct replayer){ pool, request, result, { .pool = pool }, { .pool = pool }, .sink = { receive } };
	*result = (struct result){ 0 };
	struct notes notes = { .pool = scratch };
	struct arguments arguments = { 0 };
	struct stat_settings settings;
	struct error failure;
	bool parsed = options_parse(scratch, &stat_spec, request->args.at, request->args.n, &arguments, &failure);
	bool allowed = stays_inside(&arguments, err);
	bool ran = allowed && parsed && stat_settings_read(scratch, &arguments, &settings, &failure) &&
		   run(scratch, replayer, &settings, &notes, &failure);
	vec_each (note, &notes.lines)
		add_message(&replayer->messages, *note);
	if (allowed && !ran) {
		result->status = error_exit_status(&failure);
		error_describe(&failure, &replayer->messages);
		buffer_put_char(&replayer->messages, '\n');
	}
	result->output = buffer_text(&replayer->output);
	result->messages = buffer_text(&replayer->messages);
	allowed = allowed && within_limits(replayer, err);
	pool_free(scratch);
	return allowed;
}
