#include "cli/subcommands.h"

#include "cli/exports.h"
#include "cli/printer.h"
#include "cli/stat_record.h"
#include "engine/event/select/iostat.h"
#include "engine/event/tables/tables.h"
#include "lab/capture/capture.h"
#include "lab/replay/capture_playback.h"
#include "tool/stat/own_metrics.h"

#include <errno.h>
#include <signal.h>

enum { EXIT_READER_LEFT = 128 + SIGPIPE };

/* A job, where its readings come from, and all that takes its reports. */
struct session {
	struct invocation *invocation;
	struct stat_job job;
	const char *fixture_path;          /* or NULL */
	struct capture_playback *playback; /* NULL unless the fixture is a capture */
	struct printer printer;
	struct exports exports;
	struct capture *capture;    /* or NULL */
	struct stat_record *record; /* or NULL */
};

/* What was counted before a failure is still written. */
static bool run_session(struct session *session, struct error *err)
{
	struct stat_job *job = &session->job;
	struct report_sink *sink = &session->exports.sink;
	struct outcome outcome;
	struct error later;
	job->style.colour = job->events.metrics.n > 0; /* only a metric has a threshold */
	exports_open(&session->exports, session->invocation, job, &session->printer.sink);
	if ((session->capture && !capture_open(session->capture, job, &sink, err)) ||
	    (session->record && !stat_record_open(session->record, job, &sink, err)) ||
	    !printer_open(&session->printer, job->settings, job->style, job->machine->backend, err))
		return false;
	bool ok = session->playback ? capture_playback_run(session->playback, job, sink, &outcome, err)
				    : stat_job_run(job, sink, &outcome, err);
	if (!ok && err->past_limit && session->fixture_path)
		error_prefix(err, "%s: ", session->fixture_path);
	if (session->capture)
		ok &= capture_close(session->capture, outcome.status, ok ? NULL : err, ok ? err : &later);
	if (session->record)
		ok &= recorder_finish(session->record->recorder, ok ? err : &later);
	ok &= exports_close(&session->exports, session->fixture_path, ok ? err : &later);
	session->invocation->status = ok ? outcome.status : 0;
	return ok;
}

static bool use_files(struct invocation *invocation, const struct stat_settings *settings, struct error *err)
{
	const char *program = settings->command && strchr(*settings->command, '/') ? *settings->command : NULL;
	return cli_use_file(invocation, FILE_READ, "the command", program, err) &&
	       cli_use_file(invocation, FILE_WRITTEN, "--capture", settings->capture, err) &&
	       cli_use_option_files(invocation, err);
}

static bool count(struct invocation *invocation, struct stat_record *record, struct error *err)
{
	struct pool *pool = invocation->pool;
	struct stat_settings *settings = pool_one(pool, struct stat_settings);
	struct session session = { .invocation = invocation, .record = record };
	struct chosen_backend chosen;
	if (!stat_settings_read(pool, &invocation->arguments, settings, err) ||
	    (record && !stat_record_init(record, invocation, settings, err)) ||
	    !printer_init(&session.printer, invocation, settings, err) || !use_files(invocation, settings, err) ||
	    !cli_choose_backend(invocation, settings->fixture, &chosen, err))
		return false;
	if (text_same(settings->iostat, "list")) {
		struct buffer ports = { .pool = pool };
		return iostat_list(machine_new(pool, chosen.backend, &invocation->notes), &ports, err) &&
		       cli_print(&ports, err);
	}
	if (chosen.fixture && stat_was_given(settings, "pfm-events"))
		notes_add(&invocation->notes, "--pfm-events encodes for this computer's CPU, not for the fixture's");

	struct stat_context context = {
		.backend = chosen.backend,
		.notes = &invocation->notes,
		.listener = &session.printer.listener,
		.table_folders = tables_folders(pool),
	};
	session.fixture_path = chosen.fixture ? chosen.fixture->path : NULL;
	if (chosen.fixture && chosen.fixture->log) {
		session.playback = capture_playback_new(pool, chosen.fixture, &context, err);
		if (!session.playback)
			return false;
	}
	if (settings->capture)
		session.capture = capture_new(pool, settings, &context);
	return own_metrics_load(pool, chosen.fixture, &settings->metric_files, &context.own_metrics, err) &&
	       (session.playback ? capture_playback_prepare(session.playback, settings, &context, &session.job, err)
				 : stat_job_prepare(pool, settings, &context, &session.job, err)) &&
	       run_session(&session, err);
}

static bool run(struct invocation *invocation, struct error *err)
{
	enum stat_verb verb;
	struct stat_record record;
	if (!stat_take_verb(invocation, &verb, err))
		return false;
	if (invocation->arguments.wants_help)
		return true;
	if (verb == STAT_REPORT ? stat_report_run(invocation, err)
				: count(invocation, verb == STAT_RECORD ? &record : NULL, err))
		return true;
	if (err->cause != EPIPE)
		return false;
	/* As for any program in a pipeline, this is no error to speak of. The workload ends with its backend. */
	invocation->quiet = true;
	invocation->status = EXIT_READER_LEFT;
	return true;
}

const struct subcommand stat_subcommand = { &stat_spec, run };
