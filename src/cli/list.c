#include "cli/cli.h"

#include "api/setup/own_metrics.h"
#include "base/file.h"
#include "tool/list/list.h"

struct settings {
	struct list_request request;
	const char *fixture, *output;
	string_vec metric_files;
	bool json, raw_dump;
	int debug;
};

#define FIELD(name) offsetof(struct settings, name)

static const struct option_spec options[] = {
	{ 'd', "desc", OPTION_FLAG, FIELD(request.descriptions), NULL, "show descriptions (the default)", 0, 0 },
	{ 'v', "long-desc", OPTION_FLAG, FIELD(request.long_descriptions), NULL,
	  "show the long descriptions, and each box of an uncore PMU", 0, 0 },
	{ 0, "details", OPTION_FLAG, FIELD(request.details), NULL,
	  "show each event's terms and each metric's formula" },
	{ 0, "deprecated", OPTION_FLAG, FIELD(request.deprecated), NULL, "show deprecated events too", 0, 0 },
	{ 0, "unit", OPTION_TEXT, FIELD(request.pmu), "PMU", "only the events and metrics of this PMU", 0, 0 },
	{ 'j', "json", OPTION_FLAG, FIELD(json), NULL, "print JSON", 0, 0 },
	{ 0, "raw-dump", OPTION_FLAG, FIELD(raw_dump), NULL, "print only the names, on one line", 0, 0 },
	{ 'o', "output", OPTION_TEXT, FIELD(output), "FILE", "write to this file",
	  OPTION_REACHES_OUT | OPTION_REPLACES_FILE, 0 },
	{ 0, "debug", OPTION_COUNTER, FIELD(debug), NULL, NULL, 0, 0 },
	{ 0, "metric-file", OPTION_LIST, FIELD(metric_files), "FILE", "list the metrics of this file too",
	  OPTION_OURS | OPTION_REACHES_OUT | OPTION_READS_FILE, 0 },
	FIXTURE_OPTION(struct settings),
};

static const struct command_spec spec = {
	.name = "list",
	.operands = "[hw|sw|cache|pmu|tracepoint|metric|metricgroup|GLOB|WORD...]",
	.summary = "Show the events, PMUs and metrics of this machine or of a fixture.",
	.examples = "pmulab list\n"
		    "pmulab list cache_miss\n"
		    "pmulab list 'sched:*'\n"
		    "pmulab list --details metric\n",
	OPTION_TABLE(options),
};

static bool run(struct invocation *invocation, struct error *err)
{
	struct pool *pool = invocation->pool;
	struct settings settings = { { .filters = invocation->arguments.operands, .descriptions = true } };
	struct list_request *request = &settings.request;
	struct chosen_backend chosen;
	if (!cli_store_options(invocation, &settings, err) ||
	    !cli_choose_backend(invocation, settings.fixture, &chosen, err))
		return false;
	struct event_context context = cli_event_context(invocation, chosen.backend);
	request->deprecated |= settings.json;
	request->form = settings.json ? LIST_JSON : settings.raw_dump ? LIST_NAMES : LIST_TEXT;
	struct buffer text = { .pool = pool };
	if (!own_metrics_load(pool, chosen.fixture, &settings.metric_files, &request->own_metrics, err) ||
	    !list_write(&context, request, &text, err))
		return false;
	return settings.output ? file_replace(settings.output, text.data, text.length, err) : cli_print(&text, err);
}

const struct subcommand list_subcommand = { &spec, run };
