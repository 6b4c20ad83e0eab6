#include "cli/subcommands.h"

#include "engine/event/tables/tables.h"
#include "lab/replay/capture_playback.h"
#include "tool/compare/gate.h"
#include "tool/compare/table.h"
#include "tool/stat/own_metrics.h"

#include <stdio.h>

struct settings {
	string_vec events, metrics, metric_files, gates;
	int runs, warmups;
	bool json, markdown, show_output;
	const char *fixture;
};

#define AT(field) offsetof(struct settings, field)

static const struct option_spec options[] = {
	{ 'e', "event", OPTION_LIST, AT(events), "EVENTS", "compare these, in place of stat's default set" },
	{ 'M', "metrics", OPTION_LIST, AT(metrics), "NAMES", "compare these metrics" },
	{ 0, "metric-file", OPTION_LIST, AT(metric_files), "FILE", "read metrics of your own", OPTION_READS_FILE },
	{ 'r', "repeat", OPTION_NUMBER, AT(runs), "RUNS", "run each this often; by default for a few seconds", 0, 2 },
	{ 0, "warmup", OPTION_NUMBER, AT(warmups), "N", "first run each this often, uncounted; by default once" },
	{ 0, "fail-above", OPTION_LIST, AT(gates), "NAME=3%", "exit 1 if the whole interval lies above that" },
	{ 'j', "json-output", OPTION_FLAG, AT(json), NULL, "print JSON, one object a line" },
	{ 0, "markdown", OPTION_FLAG, AT(markdown), NULL, "print Markdown" },
	{ 0, "show-output", OPTION_FLAG, AT(show_output), NULL, "let the commands read and print" },
	FIXTURE_OPTION(struct settings),
};

static const struct command_spec spec = {
	.name = "compare",
	.operands = "\"COMMAND A\" \"COMMAND B\"...",
	.summary = "Tell whether a change moved any counter.",
	.examples = "pmulab compare './old input' './new input'\n"
		    "pmulab compare -e instructions --fail-above instructions=3% ./old ./new\n",
	OPTION_TABLE(options),
};

struct session {
	VEC(struct gate) gates;
	struct comparison comparison;
};

/* A gate's name is checked as soon as a run has shown what there is, not after all of them. */
static bool before_round(void *context, int round, int rounds, struct error *err)
{
	const struct session *session = context;
	char line[64];
	snprintf(line, sizeof line, rounds ? "round %d of %d" : "round %d", round, rounds);
	cli_progress(line);
	vec_each (gate, &session->gates)
		if (round == 2 && !gate_check_name(*gate, &session->comparison, err))
			return false;
	return true;
}

static void pass_on(struct pool *pool, const char *option, const string_vec *values, string_vec *words)
{
	vec_each (value, values) {
		vec_add(pool, words, option);
		vec_add(pool, words, *value);
	}
}

static bool read_settings(struct invocation *invocation, struct settings *settings, struct session *session,
			  struct error *err)
{
	size_t n_commands = invocation->arguments.operands.n;
	if (!cli_store_options(invocation, settings, err))
		return false;
	if (n_commands < 2 || n_commands > COMPARE_MOST_COMMANDS) {
		error_usage(err, "compare takes from 2 to %d commands, and got %zu", COMPARE_MOST_COMMANDS, n_commands);
		return error_hint(err, "quote each as one word: pmulab compare 'ls -l' 'ls -lR'");
	}
	if (settings->json && settings->markdown)
		return error_usage(err, "-j cannot be used with --markdown");
	vec_each (text, &settings->gates)
		if (!gate_parse(invocation->pool, *text, vec_add(invocation->pool, &session->gates, { 0 }), err))
			return false;
	return true;
}

static bool run(struct invocation *invocation, struct error *err)
{
	struct pool *pool = invocation->pool;
	struct settings settings = { .warmups = 1 };
	struct session session = { 0 };
	struct chosen_backend chosen;
	if (!read_settings(invocation, &settings, &session, err) ||
	    !cli_choose_backend(invocation, settings.fixture, &chosen, err) ||
	    !fixture_has_model(chosen.fixture, "pmulab compare", err))
		return false;
	struct stat_context context = { chosen.backend, &invocation->notes, .table_folders = tables_folders(pool) };
	struct compare_request request = { .commands = invocation->arguments.operands,
					   .runs = settings.runs,
					   .warmups = settings.warmups,
					   .show_output = settings.show_output,
					   .before_round = before_round,
					   .context = &session };
	pass_on(pool, "-e", &settings.events, &request.stat_options);
	pass_on(pool, "-M", &settings.metrics, &request.stat_options);
	bool ok = own_metrics_load(pool, chosen.fixture, &settings.metric_files, &context.own_metrics, err) &&
		  compare_run(pool, &request, &context, &session.comparison, err);
	cli_progress("");
	if (!ok)
		return false;

	struct buffer table = { .pool = pool };
	bool tripped = false;
	compare_put_table(&session.comparison,
			  settings.json       ? TABLE_JSON
			  : settings.markdown ? TABLE_MARKDOWN
					      : TABLE_TEXT,
			  &table);
	if (!cli_print(&table, err))
		return false;
	invocation->status = session.comparison.interrupted_status;
	vec_each (gate, &session.gates)
		if (!invocation->status && !gate_judge(*gate, &session.comparison, &invocation->notes, &tripped, err))
			return false;
	invocation->status |= tripped;
	return true;
}

const struct subcommand compare_subcommand = { &spec, run };
