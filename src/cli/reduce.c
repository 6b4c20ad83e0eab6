/* pmulab reduce: shrinks a failing fixture. */
#include "lab/reduce/reduce.h"
#include "base/file.h"
#include "cli/cli.h"
#include "cli/limits.h"
#include "engine/event/tables/tables.h"
#include "lab/peer/peer.h"

#include <stdio.h>

struct settings {
	const char *output;
	struct peer peer;
};

static const struct option_spec options[] = {
	{ 'o', "output", OPTION_TEXT, offsetof(struct settings, output), "FILE", "write the small fixture here",
	  OPTION_REPLACES_FILE },
	{ 0, "with", OPTION_TEXT, offsetof(struct settings, peer.program), "PERF",
	  "shrink a case that this perf fails" },
};

static const struct command_spec spec = {
	.name = "reduce",
	.operands = "FIXTURE -o FILE",
	.summary = "Shrink a failing fixture or capture to the smallest that fails in the same way.",
	.examples = "pmulab reduce capture.yaml -o small.yaml\n"
		    "pmulab reduce server.yaml --with tools/perf/perf -o small.yaml\n",
	OPTION_TABLE(options),
};

#define SIZE_FORMAT "CPUs: %zu, events: %zu, intervals: %zu"

static void progress(size_t n_trials, struct reduce_size size)
{
	char line[160];
	snprintf(line, sizeof line, "trial %zu, " SIZE_FORMAT, n_trials + 1, size.cpus, size.events, size.intervals);
	cli_progress(line);
	limits_restart();
}

static bool run(struct invocation *invocation, struct error *err)
{
	struct pool *pool = invocation->pool;
	struct settings settings = { 0 };
	if (!cli_store_options(invocation, &settings, err))
		return false;
	if (!settings.output || !*settings.output || invocation->arguments.operands.n != 1) {
		error_usage(err, "reduce needs one fixture, and -o FILE for the small one");
		return error_hint(err, "for example: pmulab reduce capture.yaml -o small.yaml");
	}
	if (!cli_use_file(invocation, FILE_READ, "the fixture", invocation->arguments.operands.at[0], err))
		return false;
	struct reduce_request request = { invocation->arguments.operands.at[0], tables_folders(pool),
					  settings.peer.program ? &settings.peer : NULL, progress };
	struct reduction reduction;
	limits_enforce(pool, request.path, 3); /* a trial also writes and loads its fixture */
	bool reduced = cli_find_peer(invocation, &settings.peer, err) && reduce(pool, &request, &reduction, err);
	cli_progress("");
	if (!reduced || !file_replace(settings.output, reduction.text.data, reduction.text.length, err))
		return false;
	cli_say(invocation, "wrote %s, where case '%s' still fails. " SIZE_FORMAT, settings.output, reduction.case_name,
		reduction.size.cpus, reduction.size.events, reduction.size.intervals);
	return true;
}

const struct subcommand reduce_subcommand = { &spec, run };
