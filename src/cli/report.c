/* stat report */
#include "cli/exports.h"
#include "cli/stat_record.h"
#include "tool/record/playback.h"

#include <unistd.h>

/* The options of stat that concern only how counts are shown. */
static bool applies_to_report(struct pool *pool, const struct option_spec *option)
{
	static const char names[] =
		" metric-only no-aggr no-merge per-socket per-die per-cluster per-cache per-core per-node per-thread"
		" percore-show-thread hybrid-merge scale hide-zero-events summary field-separator json-output dialect"
		" output append log-fd big-num no-csv-summary interval-clear explain html strict verbose quiet input ";
	return option->name && strstr(names, text_concat(pool, " ", option->name, " "));
}

const struct command_spec *stat_report_spec(struct pool *pool)
{
	VEC(struct option_spec) options = { 0 };
	vec_add(pool, &options,
		(struct option_spec){ 'i', "input", OPTION_ORDERED, 0, "FILE",
				      "read this, not " DEFAULT_RECORDING "; - is standard input" });
	for (size_t i = 0; i < stat_spec.n_options; i++)
		if (applies_to_report(pool, &stat_spec.options[i]))
			vec_add(pool, &options, stat_spec.options[i]);
	struct command_spec spec = {
		.name = "stat report",
		.operands = "",
		.summary = "Print the counts that `stat record` saved, as they were shown or another way.",
		.examples = "pmulab stat report\n"
			    "pmulab stat report -i run.data --per-socket -x,\n"
			    "pmulab stat report -i run.data --html run.html\n",
		.options = options.at,
		.n_options = options.n,
	};
	return pool_copy(pool, &spec, 1, sizeof spec);
}

static bool check_usage(struct pool *pool, const struct arguments *arguments, struct error *err)
{
	if (arguments->operands.n) {
		error_usage(err, "`stat report` does not take '%s'", arguments->operands.at[0]);
		return error_hint(err, "name the recording with -i FILE");
	}
	vec_each (use, &arguments->uses) {
		/* These two change nothing, and scripts give them to every call of stat. */
		if (applies_to_report(pool, use->spec) || use->spec->letter == 'a' ||
		    text_equal(use->spec->name, "fixture"))
			continue;
		error_usage(err, "--%s cannot be used with `stat report`", use->spec->name);
		return error_hint(err,
				  "give it to `stat record`; `pmulab stat report --help` lists what a report takes");
	}
	return true;
}

/* The printer is opened at the first report, when the recording has said how it was shown. */
struct late_printer {
	struct report_sink sink;
	struct printer printer;
	const struct stat_settings *settings;
	bool is_open;
};

static bool print(struct report_sink *sink, const struct report *report, struct error *err)
{
	struct late_printer *late = CONTAINER_OF(sink, struct late_printer, sink);
	struct printer *printer = &late->printer;
	if (!late->is_open) {
		struct output_style style = stat_style_of(late->settings, &printer->invocation->notes);
		style.colour = true; /* a recording may hold metrics */
		if (!printer_open(printer, late->settings, style, NULL, err))
			return false;
	}
	late->is_open = true;
	return printer->sink.receive(&printer->sink, report, err);
}

static bool write_page(struct invocation *invocation, struct html_page *page, const struct recording *recording,
		       const char *path, struct error *err)
{
	struct html_about about = exports_about(invocation, NULL, recording->run.date);
	about.source = text_concat(invocation->pool, "the recording ", recording->input->name,
				   recording->is_cut_short ? ", which is cut short" : "");
	return exports_write_page(invocation->pool, page, about, path, err);
}

bool stat_report_run(struct invocation *invocation, struct error *err)
{
	struct pool *pool = invocation->pool;
	const struct option_use *path = options_last_use(&invocation->arguments, "input");
	struct stat_settings settings;
	struct late_printer late = { { print }, .settings = &settings };
	struct perfdata_input input;
	if (!check_usage(pool, &invocation->arguments, err) ||
	    !stat_settings_read(pool, &invocation->arguments, &settings, err) ||
	    !printer_init(&late.printer, invocation, &settings, err) ||
	    !cli_open_recording(pool, path ? path->value : NULL, &input, err) ||
	    !cli_use_descriptor(invocation, FILE_READ, text_concat(pool, "the recording ", input.name), input.fd,
				err) ||
	    !cli_use_option_files(invocation, err))
		return false;

	/* perf's clients look for this heading. */
	const char *subject = input.is_pipe && input.fd == STDIN_FILENO ? "'pipe'" : NULL;
	struct recording *recording = recording_new(pool, &input);
	struct html_page *page = NULL;
	struct playback_request request = { &settings, subject, &invocation->notes, &late.sink,
					    settings.html ? &page : NULL };
	struct error later;
	bool ok = playback_run(recording, &request, err);
	if (page)
		ok &= write_page(invocation, page, recording, settings.html, ok ? err : &later);
	if (!settings.quiet)
		cli_warn_of_recording(invocation, recording);
	return ok;
}
