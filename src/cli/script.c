/* `script` and `report -D`, which list a recording of counts and leave all else to perf itself. */
#include "cli/cli.h"

#include "base/file.h"
#include "cli/stat_record.h"
#include "tool/record/playback.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PRINT_FROM = 1 << 16 };

struct settings {
	const char *input;
	bool dump, ignored;
};

static const struct option_spec options[] = {
	{ 'i', "input", OPTION_TEXT, offsetof(struct settings, input), "FILE",
	  "read this, not " DEFAULT_RECORDING "; - is standard input" },
	{ 'D', "dump-raw-trace", OPTION_FLAG, offsetof(struct settings, dump), NULL, "list the records" },
	{ 'f', "force", OPTION_FLAG, offsetof(struct settings, ignored) },
	{ 0, "stdio", OPTION_FLAG, offsetof(struct settings, ignored) },
};

static const struct command_spec script_spec = {
	.name = "script",
	.operands = "",
	.summary = "List the readings that `stat record` saved. perf is run for any other file.",
	.examples = "pmulab script -i perf.data\n",
	OPTION_TABLE(options),
};

static const struct command_spec report_spec = {
	.name = "report",
	.operands = "-D",
	.summary = "List the records that `stat record` saved. For the counts, use `stat report`.",
	.examples = "pmulab report -D -i perf.data\n",
	OPTION_TABLE(options),
};

bool cli_open_recording(struct pool *pool, const char *path, struct perfdata_input *input, struct error *err)
{
	struct stat status;
	if (path ? text_equal(path, "-") : fstat(STDIN_FILENO, &status) == 0 && S_ISFIFO(status.st_mode))
		return perfdata_input_open(pool, "standard input", STDIN_FILENO, input, err);
	path = path ?: DEFAULT_RECORDING;
	int fd = file_open(pool, path, O_RDONLY);
	if (fd >= 0)
		return perfdata_input_open(pool, path, fd, input, err);
	error_set(err, -fd, "cannot open %s", path);
	return fd == -ENOENT && error_hint(err, "make one with `pmulab stat record`, or name another with -i FILE");
}

void cli_warn_of_recording(struct invocation *invocation, const struct recording *recording)
{
	const char *warning = recording_warning(recording);
	if (warning)
		cli_say(invocation, "%s", warning);
}

/* What we have read of a pipe is gone from it, so a child puts that back in front of the rest. */
static bool refill_standard_input(const struct perfdata_input *input, struct error *err)
{
	int ends[2];
	pid_t child = pipe(ends) < 0 ? -1 : fork();
	if (child < 0)
		return error_set(err, errno, "cannot pass standard input on to perf");
	if (!child) {
		close(ends[0]);
		close(STDOUT_FILENO);
		close(STDERR_FILENO);
		for (ssize_t got = (ssize_t)input->window.left;
		     got > 0 && !file_write_fd(ends[1], input->storage, (size_t)got);)
			got = read(STDIN_FILENO, input->storage, PERFDATA_WINDOW_SIZE);
		_exit(0);
	}
	dup2(ends[0], STDIN_FILENO);
	close(ends[0]);
	close(ends[1]);
	return true;
}

struct lister {
	struct record_observer observer;
	struct report_sink sink;
	struct reading_lister readings;
	struct buffer text;
};

static bool dump_record(struct record_observer *observer, struct record record, struct error *err)
{
	struct lister *lister = CONTAINER_OF(observer, struct lister, observer);
	listing_put_record(record, &lister->text);
	return lister->text.length < PRINT_FROM || cli_print(&lister->text, err);
}

static bool list_readings(struct report_sink *sink, const struct report *report, struct error *err)
{
	struct lister *lister = CONTAINER_OF(sink, struct lister, sink);
	listing_put_readings(&lister->readings, report, &lister->text);
	return cli_print(&lister->text, err);
}

static bool dump_records(struct lister *lister, struct recording *recording, struct error *err)
{
	struct error later;
	bool ok = true;
	recording->observer = &lister->observer;
	while (ok && !recording->has_ended) {
		ok = recording_next(recording, err);
		ok &= cli_print(&lister->text, ok ? err : &later);
	}
	return ok;
}

static bool list(struct invocation *invocation, struct perfdata_input *input, bool dump, struct error *err)
{
	struct pool *pool = invocation->pool;
	struct recording *recording = recording_new(pool, input);
	struct lister lister = { { dump_record }, { list_readings }, { pool }, { pool } };
	struct notes of_rows = { .pool = pool };
	struct playback_request request = { pool_one(pool, struct stat_settings), .notes = &of_rows,
					    .sink = &lister.sink };
	bool ok = dump ? dump_records(&lister, recording, err) : playback_run(recording, &request, err);
	cli_warn_of_recording(invocation, recording);
	return ok;
}

static bool run(struct invocation *invocation, struct error *err)
{
	const struct command_spec *spec = text_equal(invocation->words.at[0], "script") ? &script_spec : &report_spec;
	struct pool *pool = invocation->pool;
	struct arguments *arguments = &invocation->arguments;
	struct settings settings = { 0 };
	struct perfdata_input input = { 0 };
	if (!options_parse(pool, spec, invocation->words.at + 1, invocation->words.n - 1, arguments, err) ||
	    arguments->operands.n)
		return perf_hand_over(invocation, err);
	if (arguments->wants_help)
		return cli_print_help(pool, spec, err);
	if (!cli_store_options(invocation, &settings, err))
		return false;
	if (!cli_open_recording(pool, settings.input, &input, err)) /* samples may be a folder */
		return err->cause == EISDIR && perf_hand_over(invocation, err);
	if (input.has_samples)
		return (input.fd != STDIN_FILENO || input.can_seek || refill_standard_input(&input, err)) &&
		       perf_hand_over(invocation, err);
	if (spec == &script_spec || settings.dump)
		return list(invocation, &input, settings.dump, err);
	error_usage(err, "%s holds counts, not samples", input.name);
	return error_hint(err, "`pmulab stat report` prints them, and `pmulab report -D` lists their records");
}

const struct subcommand script_subcommand = { &script_spec, run, .parses_its_words = true };
const struct subcommand report_subcommand = { &report_spec, run, .parses_its_words = true };
