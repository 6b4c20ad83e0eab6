#include "lab/replay.h"

#include "lab/capture_playback.h"
#include "lab/own_metrics.h"
#include "metric/metric.h"
#include "stat/job.h"
#include "stat/render.h"

#include <setjmp.h>

/* How much of other work makes a step. */
enum { ALLOCATIONS_PER_STEP = 4, BYTES_PER_STEP = 32, ROWS_PER_STEP = 8, ITEMS_PER_STEP = 32 };
enum { STEPS_PER_RUN = 16 };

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
	struct pool_meter meter;
	size_t steps, metric_size_per_row, n_watched;
	struct error *refusal;
	jmp_buf past_limit;
};

static void check_nothing(struct pool_meter *meter UNUSED)
{
}

/* Leaves the run as running out of memory would. */
static void check_limits(struct pool_meter *meter)
{
	struct replayer *replayer = CONTAINER_OF(meter, struct replayer, meter);
	size_t text = replayer->output.length + replayer->messages.length;
	if (replayer->steps + meter->allocations / ALLOCATIONS_PER_STEP + text / BYTES_PER_STEP > REPLAY_STEP_LIMIT)
		error_limit(replayer->refusal, "the run passes the limit of %d steps, such as readings and intervals",
			    REPLAY_STEP_LIMIT);
	else if (meter->bytes > REPLAY_MEMORY_LIMIT)
		error_limit(replayer->refusal, "the run passes the limit of %d MiB for its counters and rows",
			    REPLAY_MEMORY_LIMIT >> 20);
	else
		return;
	error_hint(replayer->refusal,
		   "use fewer intervals, runs or counters; `pmulab stat --fixture` has no such limit");
	longjmp(replayer->past_limit, 1);
}

static void take_steps(struct replayer *replayer, size_t steps)
{
	replayer->steps += steps;
	replayer->meter.check(&replayer->meter);
}

static const struct backend_ops *take_step(struct backend *backend)
{
	struct replayer *replayer = CONTAINER_OF(backend->ops, struct replayer, metered_ops);
	take_steps(replayer, 1);
	return replayer->fake_ops;
}

static int metered_open(struct backend *backend, const struct counter_request *request, struct handle *out)
{
	return take_step(backend)->open_counter(backend, request, out);
}

static ssize_t metered_read(struct backend *backend, struct handle counter, void *bytes, size_t size)
{
	return take_step(backend)->read_counter(backend, counter, bytes, size);
}

static int metered_wait(struct backend *backend, uint64_t deadline_ns, struct wakeup *out)
{
	return take_step(backend)->wait(backend, deadline_ns, out);
}

static int metered_start(struct backend *backend, const char *const *argv, bool silent)
{
	struct replayer *replayer = CONTAINER_OF(backend->ops, struct replayer, metered_ops);
	take_steps(replayer, STEPS_PER_RUN);
	return replayer->fake_ops->start_workload(backend, argv, silent);
}

static int metered_watch_folder(struct backend *backend, const char *path)
{
	CONTAINER_OF(backend->ops, struct replayer, metered_ops)->n_watched++;
	return take_step(backend)->watch_folder(backend, path);
}

static bool metered_folders_changed(struct backend *backend)
{
	struct replayer *replayer = CONTAINER_OF(backend->ops, struct replayer, metered_ops);
	take_steps(replayer, replayer->n_watched / ITEMS_PER_STEP);
	return replayer->fake_ops->folders_changed(backend);
}

static struct backend *metered_fake(struct pool *pool, struct replayer *replayer)
{
	struct backend *backend = fake_backend_new(pool, replayer->request->fixture->model);
	replayer->fake_ops = backend->ops;
	replayer->metered_ops = *backend->ops;
	replayer->metered_ops.open_counter = metered_open;
	replayer->metered_ops.read_counter = metered_read;
	replayer->metered_ops.wait = metered_wait;
	replayer->metered_ops.start_workload = metered_start;
	replayer->metered_ops.watch_folder = metered_watch_folder;
	replayer->metered_ops.folders_changed = metered_folders_changed;
	backend->ops = &replayer->metered_ops;
	return backend;
}

static bool receive(struct report_sink *sink, const struct report *report, struct error *err)
{
	struct replayer *replayer = CONTAINER_OF(sink, struct replayer, sink);
	struct report_sink *also = replayer->request->also;
	const struct map *stamps = replayer->request->stamps;
	take_steps(replayer,
		   report->n_rows / ROWS_PER_STEP + report->n_rows * replayer->metric_size_per_row / ITEMS_PER_STEP);
	if (stamps && report->kind == REPORT_INTERVAL &&
	    map_find(stamps, &report->stamp_ns, sizeof report->stamp_ns) == MAP_ABSENT)
		return true;
	renderer_put_report(&replayer->renderer, report, &replayer->output);
	if (renderer_shows(&replayer->renderer, report))
		result_add_report(replayer->pool, replayer->result, report, replayer->renderer.settings->metric_only);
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

static size_t metric_size_per_event(const struct event_list *list)
{
	size_t size = 0;
	vec_each (use, &list->metrics)
		size += metric_size(use->metric);
	return size / (list->events.n ?: 1);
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
	replayer->metric_size_per_row = metric_size_per_event(&job->events);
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
	if (!ran && failure.past_limit) {
		*err = failure;
		return false;
	}
	vec_each (note, &notes.lines)
		add_message(&replayer->messages, *note);
	if (!ran) {
		result->status = error_exit_status(&failure);
		error_describe(&failure, &replayer->messages);
		buffer_put_char(&replayer->messages, '\n');
	}
	result->output = buffer_text(&replayer->output);
	result->messages = buffer_text(&replayer->messages);
	return true;
}

static bool run_within_limits(struct pool *scratch, struct replayer *replayer, struct error *err)
{
	if (setjmp(replayer->past_limit))
		return false;
	return run_arguments(scratch, replayer, err);
}

static void stop_checking(void *meter)
{
	((struct pool_meter *)meter)->check = check_nothing;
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
		.meter.check = check_limits,
		.refusal = err,
	};
	*result = (struct result){ 0 };
	pool_set_meter(kept, &replayer->meter);
	struct pool *scratch = pool_new(kept);
	/* Also when memory runs out, after which there is no run to leave. */
	pool_defer(pool, stop_checking, &replayer->meter);
	bool allowed = run_within_limits(scratch, replayer, err);
	stop_checking(&replayer->meter);
	pool_free(allowed ? scratch : kept);
	if (!allowed)
		*result = (struct result){ 0 };
	return allowed;
}
