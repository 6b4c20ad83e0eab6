/* pmulab fuzz: looks for miscounts on made-up machines. */
#include "lab/fuzz/fuzz.h"
#include "cli/cli.h"
#include "lab/peer/peer.h"

#include <inttypes.h>
#include <stdio.h>

enum { DEFAULT_RUNS = 1000, RUNS_TO_A_LINE = 20 };

struct settings {
	const char *seed, *folder;
	struct peer peer;
	int runs;
};

static const struct option_spec options[] = {
	{ 'o', "output", OPTION_TEXT, offsetof(struct settings, folder), "DIR",
	  "write each finding here, as a fixture" },
	{ 0, "seed", OPTION_TEXT, offsetof(struct settings, seed), "N",
	  "the same seed gives the same machines; 1 by default" },
	{ 0, "runs", OPTION_NUMBER, offsetof(struct settings, runs), "N", "how many to try; 1000 by default", 0, 1 },
	{ 0, "with", OPTION_TEXT, offsetof(struct settings, peer.program), "PERF",
	  "also compare this perf's rows with ours" },
};

static const struct command_spec spec = {
	.name = "fuzz",
	.operands = "-o DIR",
	.summary = "Look for miscounts on made-up machines, and keep them as fixtures.",
	.examples = "pmulab fuzz --seed 7 --runs 2000 -o findings\n"
		    "pmulab fuzz --runs 200 --with tools/perf/perf -o findings\n",
	OPTION_TABLE(options),
};

struct reporter {
	struct fuzz_listener listener;
	const struct fuzz_request *request;
	struct buffer text;
	size_t n_findings, n_new, n_known;
};

static void progress(struct fuzz_listener *listener, uint64_t run, bool shrinking)
{
	struct reporter *reporter = CONTAINER_OF(listener, struct reporter, listener);
	if (!shrinking && !reporter->request->bench.peer && run % RUNS_TO_A_LINE != 1)
		return;
	char line[128];
	snprintf(line, sizeof line, "run %" PRIu64 " of %" PRIu64 ", findings: %zu%s", run, reporter->request->runs,
		 reporter->n_findings, shrinking ? ", shrinking another" : "");
	cli_progress(line);
}

static bool found(struct fuzz_listener *listener, const struct fuzz_finding *finding, struct error *err)
{
	struct reporter *reporter = CONTAINER_OF(listener, struct reporter, listener);
	reporter->n_findings++;
	reporter->n_new += finding->description != NULL;
	reporter->n_known += finding->known_difference != NULL;
	cli_progress("");
	text_put_printable(&reporter->text, finding->path);
	buffer_printf(&reporter->text, "\n  run %" PRIu64 ": ", finding->run);
	text_put_printable(&reporter->text, finding->description ?: "found before");
	if (finding->known_difference)
		buffer_printf(&reporter->text, "\n  known, see differences.md: %s\n", finding->known_difference);
	else
		buffer_printf(&reporter->text, "\n  %s%s\n",
			      reporter->request->bench.peer ? "not in differences.md: " : "", finding->kind);
	return cli_print(&reporter->text, err);
}

static bool run(struct invocation *invocation, struct error *err)
{
	struct pool *pool = invocation->pool;
	struct settings settings = { .seed = "1", .runs = DEFAULT_RUNS };
	if (!cli_store_options(invocation, &settings, err))
		return false;
	if (!settings.folder || !*settings.folder || invocation->arguments.operands.n) {
		error_usage(err, "fuzz needs -o DIR, a folder for its findings, and takes no operands");
		return error_hint(err, "for example: pmulab fuzz --seed 7 --runs 2000 -o findings");
	}
	struct fuzz_request request = { .runs = (uint64_t)settings.runs,
					.folder = settings.folder,
					.bench = { laws_replay, settings.peer.program ? &settings.peer : NULL } };
	struct reporter reporter = { { progress, found }, &request, { .pool = pool } };
	request.listener = &reporter.listener;
	if (!text_to_u64(settings.seed ?: "", 10, &request.seed))
		return error_usage(err, "--seed needs a whole number from 0 to 2^64 - 1, not '%s'",
				   settings.seed ?: "");
	if (!cli_find_peer(invocation, &settings.peer, err))
		return false;
	bool finished = fuzz(pool, &request, err);
	cli_progress("");
	if (!finished)
		return false;
	if (settings.peer.program)
		buffer_printf(&reporter.text, "known differences: %zu\n", reporter.n_known);
	buffer_printf(&reporter.text, "runs: %d, findings: %zu, new: %zu\n", settings.runs, reporter.n_findings,
		      reporter.n_new);
	invocation->status = reporter.n_findings > 0;
	return cli_print(&reporter.text, err);
}

const struct subcommand fuzz_subcommand = { &spec, run };
