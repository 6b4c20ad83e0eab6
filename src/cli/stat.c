#include "cli/subcommands.h"

#include "cli/exports.h"
#include "cli/printer.h"
#include "lab/capture.h"
#include "lab/capture_playback.h"
#include "lab/own_metrics.h"
#include "select/iostat.h"
#include "tables/tables.h"

#include <errno.h>
#include <signal.h>

enum { EXIT_READER_LEFT = 128 + SIGPIPE };

/* What was counted before a failure is still written. */
static bool run_job(struct invocation *invocation, struct stat_job *job, struct printer *printer,
		    const struct fixture *fixture, struct capture_playback *playback, struct capture *capture,
		    struct error *err)
{
	struct exports exports;
	struct outcome outcome;
	struct error later;
	struct report_sink *sink = &exports.sink;
	const char *fixture_path = fixture ? fixture->path : NULL;
	if (!exports_open(&exports, invocation, job, &printer->sink, err) ||
	    !capture_open(capture, job, fixture_path, &sink, err) ||
	    !printer_open(printer, job->settings, job->style, job->machine->backend, err))
		return false;
	bool ok = capture_playback_run(playback, job, sink, &outcome, err);
	ok &= capture_close(capture, outcome.status, ok ? NULL : err, ok ? err : &later);
	ok &= exports_close(&exports, fixture_path, ok ? err : &later);
	invocation->status = ok ? outcome.status : 0;
	return ok;
}

static bool count(struct invocation *invocation, struct error *err)
{
	struct pool *pool = invocation->pool;
	struct stat_settings *settings = pool_one(pool, struct stat_settings);
	struct printer printer;
	struct chosen_backend chosen;
	if (!stat_settings_read(pool, &invocation->arguments, settings, err) ||
	    !printer_init(&printer, invocation, settings, err) ||
	    !cli_choose_backend(invocation, settings->fixture, &chosen, err))
		return false;
	if (chosen.fixture && stat_was_given(settings, "pfm-events"))
		notes_add(&invocation->notes, "--pfm-events encodes for this computer's CPU, not for the fixture's");
	if (text_same(settings->iostat, "list")) {
		struct buffer ports = { .pool = pool };
		return iostat_list(machine_new(pool, chosen.backend, &invocation->notes), &ports, err) &&
		       cli_print(&ports, err);
	}

	struct stat_context context = {
		.backend = chosen.backend,
		.notes = &invocation->notes,
		.listener = &printer.listener,
		.table_folders = tables_folders(pool),
	};
	struct capture_playback *playback = capture_playback_new(pool, chosen.fixture, &context, err);
	if (!playback)
		return false;
	struct capture *capture = capture_new(pool, settings, &context);
	struct stat_job job;
	return own_metrics_load(pool, chosen.fixture, &settings->metric_files, &context.own_metrics, err) &&
	       capture_playback_prepare(playback, settings, &context, &job, err) &&
	       run_job(invocation, &job, &printer, chosen.fixture, playback, capture, err);
}

static bool run(struct invocation *invocation, struct error *err)
{
	if (count(invocation, err))
		return true;
	if (err->cause != EPIPE)
		return false;
	/* As for any program in a pipeline, this is no error to speak of. The workload ends with its backend. */
	invocation->quiet = true;
	invocation->status = EXIT_READER_LEFT;
	return true;
}

const struct subcommand stat_subcommand = { &stat_spec, run };
