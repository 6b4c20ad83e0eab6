#include "cli/stat_record.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* As in perf, three letters will do. */
static bool stands_for(const char *word, const char *verb)
{
	return strlen(word) >= 3 && text_after(verb, word);
}

const struct command_spec *stat_record_spec(struct pool *pool)
{
	struct command_spec *spec = pool_copy(pool, &stat_spec, 1, sizeof stat_spec);
	struct option_spec *options = pool_copy(pool, spec->options, spec->n_options, sizeof *options);
	for (size_t i = 0; i < spec->n_options; i++)
		if (options[i].letter == 'o')
			options[i].help = "record to this file, not to " DEFAULT_RECORDING "; - is standard output";
	spec->options = options;
	spec->name = "stat record";
	spec->summary = "Count as stat does, and save the readings for `stat report`.";
	spec->examples = "pmulab stat record -a -I 1000 -e cycles,instructions -o run.data -- make\n"
			 "pmulab stat report -i run.data --per-socket\n";
	return spec;
}

bool stat_take_verb(struct invocation *invocation, enum stat_verb *verb, struct error *err)
{
	struct pool *pool = invocation->pool;
	struct arguments *arguments = &invocation->arguments;
	string_vec words = arguments->operands;
	const char *word = words.n && !arguments->has_dashes ? words.at[0] : "";
	*verb = stands_for(word, "record") ? STAT_RECORD : stands_for(word, "report") ? STAT_REPORT : STAT_COUNT;
	if (*verb == STAT_COUNT)
		return true;
	const struct command_spec *spec = *verb == STAT_RECORD ? stat_record_spec(pool) : stat_report_spec(pool);
	struct buffer help = { .pool = pool };
	arguments->operands = (string_vec){ 0 };
	if (!options_parse(pool, spec, words.at + 1, words.n - 1, arguments, err))
		return false;
	if (!arguments->wants_help)
		return true;
	options_put_help(spec, &help);
	return cli_print(&help, err);
}

bool stat_record_init(struct stat_record *record, struct invocation *invocation, struct stat_settings *settings,
		      struct error *err)
{
	const struct option_use *output = options_last_use(&settings->arguments, "output");
	*record = (struct stat_record){ invocation, output && output->value ? output->value : DEFAULT_RECORDING };
	settings->output = NULL;
	/* Whoever reads the pipe prints the report. */
	settings->quiet |= text_equal(record->path, "-") && !settings->log_fd && !settings->verbosity;
	return recorder_check(settings, err);
}

/* The command's own output would land among the records, so it goes to standard error. */
static bool take_standard_output(struct recorder_output *output, struct error *err)
{
	if (isatty(STDOUT_FILENO)) {
		error_usage(err, "-o - would write binary data to the terminal");
		return error_hint(err, "pipe it to `pmulab stat report -i -`, or name a file");
	}
	output->name = "standard output";
	output->is_pipe = true;
	output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	return (output->fd >= 0 && dup2(STDERR_FILENO, STDOUT_FILENO) >= 0) ||
	       error_set(err, errno, "cannot write to standard output");
}

static bool create_file(struct pool *pool, struct recorder_output *output, struct error *err)
{
	struct stat status;
	const char *old = pool_printf(pool, "%s.old", output->name);
	/* A link, such as /dev/stdout, stays where it is. */
	if (lstat(output->name, &status) == 0 && S_ISREG(status.st_mode) && status.st_size &&
	    rename(output->name, old) < 0)
		return error_set(err, errno, "cannot keep the earlier %s as %s", output->name, old);
	output->fd = file_open(pool, output->name, O_WRONLY | O_CREAT | O_TRUNC);
	if (output->fd < 0)
		return error_set(err, -output->fd, "cannot create %s", output->name);
	output->is_pipe = fstat(output->fd, &status) < 0 || !S_ISREG(status.st_mode);
	return true;
}

bool stat_record_open(struct stat_record *record, struct stat_job *job, struct report_sink **sink, struct error *err)
{
	struct invocation *invocation = record->invocation;
	struct recorder_output output = { .name = record->path };
	bool is_piped = text_equal(record->path, "-");
	job->request.names_threads = true; /* for a report with --per-thread */
	record->recorder = recorder_new(job, err);
	if (!record->recorder ||
	    !(is_piped ? take_standard_output(&output, err) : create_file(job->pool, &output, err)))
		return false;
	vec_add(job->pool, &output.command_line, "pmulab");
	vec_each (word, &invocation->words)
		vec_add(job->pool, &output.command_line, *word);
	*sink = recorder_sink(record->recorder, output, *sink);
	return true;
}
