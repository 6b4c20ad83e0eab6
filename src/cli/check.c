#include "cli/cli.h"

#include "base/file.h"
#include "cli/limits.h"
#include "engine/event/tables/tables.h"
#include "lab/peer/peer.h"

#include <stdio.h>
#include <unistd.h>

struct checker {
	const char *junit;
	struct peer peer; /* with no program unless --with is given */
	string_vec table_folders;
	struct check_log log;
	struct buffer tap;
};

#define AT(field) offsetof(struct checker, field)

static const struct option_spec options[] = {
	{ 0, "junit", OPTION_TEXT, AT(junit), "FILE", "also write the verdicts as JUnit's XML", OPTION_REPLACES_FILE },
	{ 0, "with", OPTION_TEXT, AT(peer.program), "PERF", "judge this perf, in place of pmulab" },
	{ 0, "virtual", OPTION_LIST, AT(peer.virtual_names), "NAME",
	  "if PERF is a script, the name of the perf that it starts" },
};

static const struct command_spec spec = {
	.name = "check",
	.operands = "PATH...",
	.summary = "Run the cases of fixture files and folders, and print TAP.",
	.examples = "pmulab check fixtures/\n"
		    "pmulab check --junit report.xml dram.yaml\n"
		    "pmulab check --with tools/perf/perf fixtures/\n",
	OPTION_TABLE(options),
};

static bool report(struct checker *checker, struct verdict verdict, struct error *err)
{
	check_log_add(&checker->log, &verdict, &checker->tap);
	bool is_diagnostic = verdict.kind == VERDICT_BROKEN || (verdict.kind == VERDICT_PASSED && *verdict.details);
	if (!is_diagnostic || (isatty(STDOUT_FILENO) && isatty(STDERR_FILENO))) /* a terminal shows it in the TAP */
		return true;
	/* With no prefix, so that an editor can jump to file:line:column. */
	bool printed = cli_print(&checker->tap, err);
	fprintf(stderr, "%s\n", verdict.details);
	return printed;
}

static struct verdict check_here(struct checker *checker, struct pool *pool, const struct fixture *fixture,
				 const struct fixture_case *wanted)
{
	return checker->peer.program ? peer_check_case(pool, &checker->peer, fixture, wanted)
				     : check_case(pool, fixture, wanted, checker->table_folders);
}

static bool check_file(struct checker *checker, struct pool *pool, const char *path, struct error *err)
{
	struct error fault;
	const struct fixture *fixture = fixture_load(pool, path, &fault);
	if (!fixture)
		return report(checker, check_broken(pool, path, NULL, &fault), err);
	verdict_vec verdicts = { 0 };
	if (!checker->peer.program && limits_are_on() &&
	    !limits_check_cases(pool, fixture, checker->table_folders, &verdicts, err))
		return false;
	for (size_t i = 0; i < fixture->cases.n; i++) {
		SCRATCH_POOL(scratch, pool);
		struct verdict verdict =
			verdicts.n ? verdicts.at[i] : check_here(checker, scratch, fixture, &fixture->cases.at[i]);
		if (!report(checker, verdict, err))
			return false;
	}
	return cli_print(&checker->tap, err);
}

static bool write_junit(struct pool *pool, struct check_log *log, const char *path, struct error *err)
{
	struct buffer xml = { .pool = pool };
	check_log_put_junit(log, &xml);
	return file_replace(path, xml.data, xml.length, err);
}

static bool run(struct invocation *invocation, struct error *err)
{
	struct pool *pool = invocation->pool;
	struct checker checker = { .table_folders = tables_folders(pool),
				   .log = check_log_new(pool),
				   .tap.pool = pool };
	string_vec files = { 0 };
	if (!cli_store_options(invocation, &checker, err))
		return false;
	if (!invocation->arguments.operands.n)
		return error_usage(err, "check needs a fixture, or a folder of them");
	vec_each (path, &invocation->arguments.operands)
		if (!check_find_fixtures(pool, *path, &files, err))
			return false;
	vec_each (file, &files)
		if (!cli_use_file(invocation, FILE_READ, "the fixture", *file, err))
			return false;
	if (checker.junit && !cli_use_descriptor(invocation, FILE_WRITTEN, "standard output", STDOUT_FILENO, err))
		return false;
	if (checker.peer.virtual_names.n && !checker.peer.program)
		return error_usage(err, "--virtual needs --with");
	if (!cli_find_peer(invocation, &checker.peer, err))
		return false;
	vec_each (file, &files) {
		SCRATCH_POOL(scratch, pool);
		if (!check_file(&checker, scratch, *file, err))
			return false;
	}
	check_log_end_tap(&checker.log, &checker.tap);
	if (!cli_print(&checker.tap, err) || (checker.junit && !write_junit(pool, &checker.log, checker.junit, err)))
		return false;
	if (!checker.log.n)
		notes_add(&invocation->notes, "no case was found; a fixture lists its cases under the key `cases`");
	if (checker.log.counts[VERDICT_BROKEN])
		invocation->status = EXIT_TROUBLE;
	else
		invocation->status = checker.log.counts[VERDICT_FAILED] || !checker.log.n;
	return true;
}

const struct subcommand check_subcommand = { &spec, run };
