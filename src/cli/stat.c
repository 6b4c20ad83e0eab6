#include "cli/cli.h"

#include "api/setup/own_metrics.h"
#include "backend/real/real.h"
#include "cli/exports.h"
#include "cli/printer.h"
#include "cli/stat_record.h"
#include "engine/event/select/metrics.h"
#include "engine/event/tables/tables.h"
#include "lab/capture/capture.h"
#include "lab/exec/exec.h"
#include "lab/replay/capture_playback.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

enum { EXIT_READER_LEFT = 128 + SIGPIPE };

/* A job, where its readings come from, and all that takes its reports. */
struct stat_command {
	struct invocation *invocation;
	struct stat_job job;
	const struct fixture *fixture;     /* or NULL */
	struct capture_playback *playback; /* NULL unless the fixture is a capture */
	struct printer printer;
	struct exports exports;
	struct capture *capture;    /* or NULL */
	struct stat_record *record; /* or NULL */
};

/* What was counted before a failure is still written. */
static bool run_job(struct stat_command *command, struct error *err)
{
	struct stat_job *job = &command->job;
	struct report_sink *sink = &command->exports.sink;
	struct outcome outcome;
	struct error later;
	job->style.colour = job->events.metrics.n > 0; /* only a metric has a threshold */
	exports_open(&command->exports, command->invocation, job, &command->printer.sink);
	if ((command->capture && !capture_open(command->capture, job, &sink, err)) ||
	    (command->record && !stat_record_open(command->record, job, &sink, err)) ||
	    !printer_open(&command->printer, job->settings, job->style, job->machine->backend, err))
		return false;
	bool ok = command->playback ? capture_playback_run(command->playback, job, sink, &outcome, err)
				    : stat_job_run(job, sink, &outcome, err);
	if (!ok && err->past_limit && command->fixture)
		error_prefix(err, "%s: ", command->fixture->path);
	if (command->capture)
		ok &= capture_close(command->capture, outcome.status, ok ? NULL : err, ok ? err : &later);
	if (command->record)
		ok &= recorder_finish(command->record->recorder, ok ? err : &later);
	ok &= exports_close(&command->exports, command->fixture, ok ? err : &later);
	command->invocation->status = ok ? outcome.status : 0;
	return ok;
}

static bool use_files(struct invocation *invocation, const struct stat_settings *settings, struct error *err)
{
	const char *program = settings->command && strchr(*settings->command, '/') ? *settings->command : NULL;
	return cli_use_file(invocation, FILE_READ, "the command", program, err) &&
	       cli_use_file(invocation, FILE_WRITTEN, "--capture", settings->capture, err) &&
	       cli_use_option_files(invocation, err);
}

/* Whether the command line says nothing but which files and dialect to use. */
static bool names_only_files(const struct arguments *arguments)
{
	return !arguments->operands.n &&
	       vec_all(use, &arguments->uses,
		       use->spec->traits & OPTION_REACHES_OUT || text_equal(use->spec->name, "dialect"));
}

static bool use_fixture(struct stat_command *command, const struct fixture *fixture, struct stat_settings *settings,
			struct stat_context *context, struct error *err)
{
	struct invocation *invocation = command->invocation;
	struct arguments *arguments = &invocation->arguments;
	command->fixture = fixture;
	if (stat_was_given(settings, "pfm-events"))
		notes_add(&invocation->notes, "--pfm-events encodes for this computer's CPU, not for the fixture's");
	if (!fixture->log) {
		if (stat_was_given(settings, "control"))
			driven_attach(invocation->pool, context->backend, real_backend_new(invocation->pool));
		if (settings->command && !settings->regions && isatty(STDERR_FILENO))
			notes_add(
				&invocation->notes,
				"'%s' is not run: it lasts as long as the fixture's workload says, by default 1 second",
				text_join(invocation->pool, arguments->operands.at, arguments->operands.n, " "));
		return true;
	}
	command->playback = capture_playback_new(invocation->pool, fixture, context, err);
	if (!command->playback || !names_only_files(arguments))
		return command->playback;
	string_vec captured = capture_playback_args(command->playback);
	return options_parse(invocation->pool, &stat_spec, captured.at, captured.n, arguments, err) &&
	       stat_settings_read(invocation->pool, arguments, settings, err);
}

static bool count(struct invocation *invocation, struct stat_record *record, struct error *err)
{
	struct pool *pool = invocation->pool;
	struct stat_settings *settings = pool_one(pool, struct stat_settings);
	struct stat_command command = { .invocation = invocation, .record = record };
	struct chosen_backend chosen;
	if (!stat_settings_read(pool, &invocation->arguments, settings, err) ||
	    !cli_choose_backend(invocation, settings->fixture, &chosen, err))
		return false;
	struct stat_context context = {
		.backend = chosen.backend,
		.real_backend = settings->regions && chosen.fixture ? real_backend_new(pool) : chosen.backend,
		.notes = &invocation->notes,
		.listener = &command.printer.listener,
		.table_folders = tables_folders(pool),
	};
	if ((chosen.fixture && !use_fixture(&command, chosen.fixture, settings, &context, err)) ||
	    (record && !stat_record_init(record, invocation, settings, err)) ||
	    !printer_init(&command.printer, invocation, settings, err) || !use_files(invocation, settings, err))
		return false;
	if (text_same(settings->iostat, "list")) {
		struct buffer ports = { .pool = pool };
		return iostat_list(machine_new(pool, chosen.backend, &invocation->notes), &ports, err) &&
		       cli_print(&ports, err);
	}
	if (settings->capture)
		command.capture = capture_new(pool, settings, &context);
	return own_metrics_load(pool, chosen.fixture, &settings->metric_files, &context.own_metrics, err) &&
	       (command.playback ? capture_playback_prepare(command.playback, settings, &context, &command.job, err)
				 : stat_job_prepare(pool, settings, &context, &command.job, err)) &&
	       run_job(&command, err);
}

/* The variable becomes an option, so that a capture's command line has it. */
static const struct dialect *choose_dialect(struct invocation *invocation, struct error *err)
{
	const struct option_use *given = options_last_use(&invocation->arguments, "dialect");
	const char *words[] = { "--dialect", given ? given->value : getenv("PMULAB_DIALECT") };
	const struct dialect *dialect = dialect_named(words[1], err);
	struct arguments parsed = { 0 };
	if (dialect && dialect != default_dialect && !given &&
	    options_parse(invocation->pool, &stat_spec, words, ARRAY_LENGTH(words), &parsed, err))
		vec_add(invocation->pool, &invocation->arguments.uses, parsed.uses.at[0]);
	return dialect;
}

static bool run(struct invocation *invocation, struct error *err)
{
	enum stat_verb verb;
	struct stat_record record;
	if (!stat_take_verb(invocation, &verb, err))
		return false;
	if (invocation->arguments.wants_help)
		return true;
	const struct dialect *dialect = choose_dialect(invocation, err);
	if (!dialect)
		return false;
	if (verb == STAT_REPORT ? stat_report_run(invocation, err)
				: count(invocation, verb == STAT_RECORD ? &record : NULL, err))
		return true;
	if (err->cause != EPIPE) {
		invocation->status = dialect_exit_status(dialect, err);
		return false;
	}
	/* As for any program in a pipeline, this is no error to speak of. The workload ends with its backend. */
	invocation->quiet = true;
	invocation->status = EXIT_READER_LEFT;
	return true;
}

const struct subcommand stat_subcommand = { &stat_spec, run };
