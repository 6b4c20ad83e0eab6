#include "lab/replay/capture_playback.h"

#include "base/words.h"
#include "engine/session/placement.h"

#include <errno.h>

struct capture_playback {
	struct pool *pool;
	struct backend *player; /* NULL unless the fixture is a capture */
	struct player_guide guide;
	struct report_sink gate, *sink;
	struct stat_job *job;
	string_vec args; /* of the captured run */
	struct stat_settings captured;
	bool is_anonymous;
};

/* Of those that differ only in their modes, the one whose modes are the same. */
static const struct event *event_with(const struct stat_job *job, const union counter_attr *attr)
{
	const struct perf_event_attr *wanted = &attr->base;
	const struct event *found = NULL;
	vec_each (event, &job->events.events) {
		const struct perf_event_attr *own = &event->attr.base;
		if (event->source != SOURCE_COUNTER || own->type != wanted->type || own->config != wanted->config ||
		    own->config1 != wanted->config1 || own->config2 != wanted->config2)
			continue;
		if (own->exclude_user == wanted->exclude_user && own->exclude_kernel == wanted->exclude_kernel)
			return event;
		found = found ?: event;
	}
	return found;
}

static const char *event_name(struct player_guide *guide, const union counter_attr *attr)
{
	const struct event *event = event_with(CONTAINER_OF(guide, struct capture_playback, guide)->job, attr);
	return event ? event->unique_name : "an event";
}

/* Two CPUs have the same counter if a run on both would open only one. */
static bool same_counter(struct player_guide *guide, const union counter_attr *attr, struct cpu a, struct cpu b)
{
	struct stat_job *job = CONTAINER_OF(guide, struct capture_playback, guide)->job;
	const struct event *event = event_with(job, attr);
	if (!event || !event_is_uncore(event))
		return false;
	SCRATCH_POOL(scratch, job->pool);
	struct event anywhere = *event;
	anywhere.port = NULL; /* a root port's event is opened once, whatever CPUs are chosen */
	cpuset both = { 0 }, opened;
	struct error unused;
	cpuset_add(scratch, &both, a);
	cpuset_add(scratch, &both, b);
	return placement_of(job->machine, scratch, &job->events, &anywhere, &both, &opened, &unused) && opened.n == 1;
}

static bool pass_report(struct report_sink *gate, const struct report *report, struct error *err)
{
	struct capture_playback *playback = CONTAINER_OF(gate, struct capture_playback, gate);
	if (player_refusal(playback->player))
		return error_set(err, ECANCELED, "the capture cannot answer");
	return playback->sink->receive(playback->sink, report, err);
}

static bool take_given(struct capture_playback *playback, struct stat_context *context, struct error *err)
{
	const given_lines *given = player_given(playback->player);
	vec_each (words, given) {
		if (text_equal(words->at[0], "args"))
			playback->args = (string_vec){ words->at + 1, words->n - 1 };
		playback->is_anonymous |= text_equal(words->at[0], "anonymous");
	}
	if (!playback->args.at) {
		error_set(err, 0, "the line `given args` is missing");
		return error_hint(err, "if doctor made it, replay it with `pmulab doctor --verify --fixture`");
	}
	context->tables = capture_tables_take(playback->pool, given, context->notes, err);
	if (!context->tables ||
	    !stat_settings_parse(playback->pool, playback->args.at, playback->args.n, &playback->captured, err))
		return false;
	/* A capture comes from someone else, and its command line may be replayed as it is. */
	vec_each (use, &playback->captured.arguments.uses)
		if (use->spec->traits & OPTION_REACHES_OUT)
			return error_set(err, 0, "the line `given args` may not have --%s", use->spec->name);
	return true;
}

struct capture_playback *capture_playback_new(struct pool *pool, const struct fixture *fixture,
					      struct stat_context *context, struct error *err)
{
	struct capture_playback *playback =
		pool_make(pool, (struct capture_playback){ pool, .guide = { event_name, same_counter },
							   .gate = { pass_report } });
	if (!fixture || !fixture->log)
		return playback;
	context->backend = playback->player =
		player_new(pool, fixture->log, context->backend, &playback->guide, context->notes, err);
	if (!playback->player)
		return NULL;
	if (take_given(playback, context, err))
		return playback;
	err->usage = false;
	error_prefix(err, "%s: the capture is damaged: ", fixture->path);
	return NULL;
}

string_vec capture_playback_args(const struct capture_playback *playback)
{
	return playback->args;
}

static bool hint_at_args(const struct capture_playback *playback, struct error *err)
{
	return error_hint(err, "a capture holds only what its run counted, and that was: pmulab stat %s",
			  words_quote(playback->pool, playback->args.at, playback->args.n));
}

/* When counting stops by itself, or 0. */
static int64_t limit_ms(const struct stat_settings *settings)
{
	return settings->timeout_ms + (int64_t)settings->interval_ms * settings->interval_count;
}

static bool has_readings_for(const struct stat_settings *had, const struct stat_settings *wanted, struct error *err)
{
	int period_ms = had->interval_ms;
	if (wanted->delay_ms != had->delay_ms)
		return error_set(err, 0, "-D must be as it was in the captured run: %d", had->delay_ms);
	if (wanted->interval_ms && !period_ms)
		return error_set(err, 0, "-I %d cannot be replayed: the capture has no intervals", wanted->interval_ms);
	if (wanted->interval_ms && wanted->interval_ms % period_ms)
		return error_set(err, 0, "-I %d cannot be replayed: it must be a multiple of the captured %d",
				 wanted->interval_ms, period_ms);
	bool ends_sooner = wanted->timeout_ms && (!limit_ms(had) || wanted->timeout_ms < limit_ms(had));
	if (ends_sooner && (!period_ms || wanted->timeout_ms % period_ms))
		return error_set(err, 0, "--timeout %d cannot be replayed: the capture has no reading at that time",
				 wanted->timeout_ms);
	if (wanted->runs != 1 && (limit_ms(wanted) != limit_ms(had) || wanted->timeout_ms != had->timeout_ms))
		return error_set(err, 0, "with -r, --timeout and --interval-count must end each run where they did");
	return true;
}

/* As a fixture's case would give it back. */
static const char *command_text(struct pool *pool, const struct stat_settings *settings)
{
	const string_vec *words = &settings->arguments.operands;
	struct buffer text = { .pool = pool };
	text_put_printable(&text, text_join(pool, words->at, words->n, " "));
	return buffer_text(&text);
}

/* Another command's name would stand above the captured one's counts. */
static bool has_command(const struct capture_playback *playback, const struct stat_job *job, struct error *err)
{
	const char *wanted = command_text(job->pool, job->settings);
	if (job->request.target.kind != TARGET_COMMAND || playback->is_anonymous ||
	    text_equal(wanted, command_text(job->pool, &playback->captured)))
		return true;
	return error_set(err, 0, "the command '%.300s' was not captured", wanted);
}

bool capture_playback_prepare(struct capture_playback *playback, const struct stat_settings *settings,
			      const struct stat_context *context, struct stat_job *job, struct error *err)
{
	playback->job = job;
	bool ok = stat_job_prepare(playback->pool, settings, context, job, err);
	if (!playback->player)
		return ok;
	job->tables_missed = false;
	return (ok && has_readings_for(&playback->captured, settings, err) && has_command(playback, job, err)) ||
	       hint_at_args(playback, err);
}

bool capture_playback_run(struct capture_playback *playback, struct stat_job *job, struct report_sink *sink,
			  struct outcome *outcome, struct error *err)
{
	if (!playback->player)
		return stat_job_run(job, sink, outcome, err);
	playback->sink = sink;
	struct notes *notes = job->machine->notes;
	size_t n_notes = notes->lines.n;
	bool ok = stat_job_run(job, &playback->gate, outcome, err);
	const struct error *refusal = player_refusal(playback->player);
	if (!refusal)
		return ok;
	notes->lines.n = n_notes; /* they would blame the kernel for the refusal */
	*err = *refusal;
	return hint_at_args(playback, err);
}

bool fixture_has_model(const struct fixture *fixture, const char *user, struct error *err)
{
	if (!fixture || !fixture->log)
		return true;
	error_set(err, 0, "%s cannot use the capture %s, which has counts only for the moments that its run read them",
		  user, fixture->path);
	return error_hint(err, "`pmulab stat --fixture` replays it, and `pmulab import` makes that report a fixture "
			       "that serves any program");
}
