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
	arguments->operands = (string_vec){ 0 };
	return options_parse(pool, spec, words.at + 1, words.n - 1, arguments, err) &&
	       (!arguments->wants_help || cli_print_help(pool, spec, err));
}

bool stat_record_init(struct stat_record *record, struct invocation *invocation, struct stat_settings *settings,
		      struct error *err)
{
	const struct option_use *output = options_last_use(&settings->arguments, "output");
	const char *path = output && output->value ? output->value : DEFAULT_RECORDING;
	struct stat status;
	*record = (struct stat_record){ .invocation = invocation, .output.name = path };
	settings->output = NULL;
	/* Whoever reads the pipe prints the report. */
	settings->quiet |= text_equal(path, "-") && !settings->log_fd && !settings->verbosity;
	if (!recorder_check(settings, err))
		return false;
	if (text_equal(path, "-"))
		return cli_use_descriptor(invocation, FILE_WRITTEN, "-o -", STDOUT_FILENO, err);
	/* A link, such as /dev/stdout, stays where it is. */
	if (lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size)
		record->old_path = text_concat(invocation->pool, path, ".old");
	return cli_use_file(invocation, FILE_WRITTEN, "the recording", path, err) &&
	       cli_use_file(invocation, FILE_REPLACED, "keeping the earlier recording as", record->old_path, err);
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

static bool create_file(struct stat_record *record, struct error *err)
{
	struct recorder_output *output = &record->output;
	struct stat status;
	if (record->old_path && rename(output->name, record->old_path) < 0 && errno != ENOENT)
		return error_set(err, errno, "cannot keep the earlier %s as %s", output->name, record->old_path);
	output->fd = file_open(record->invocation->pool, output->name, O_WRONLY | O_CREAT | O_TRUNC);
	if (output->fd < 0)
		return error_set(err, -output->fd, "cannot create %s", output->name);
	output->is_pipe = fstat(output->fd, &status) < 0 || !S_ISREG(status.st_mode);
	return true;
}

/* The file is created at the first report, so that a run that never starts leaves an earlier one as it was. */
static bool receive(struct report_sink *sink, const struct report *report, struct error *err)
{
	struct stat_record *record = CONTAINER_OF(sink, struct stat_record, sink);
	struct error later;
	if (record->spare_descriptor) {
		pool_free(record->spare_descriptor);
		record->spare_descriptor = NULL;
		if (!create_file(record, err)) {
			record->next->receive(record->next, report, &later);
			return false;
		}
		record->next = recorder_sink(record->recorder, record->output, record->next);
	}
	return record->next->receive(record->next, report, err);
}

bool stat_record_open(struct stat_record *record, struct stat_job *job, struct report_sink **sink, struct error *err)
{
	struct recorder_output *output = &record->output;
	struct stat status;
	job->request.names_threads = true; /* for a report with --per-thread */
	record->recorder = recorder_new(job, err);
	if (!record->recorder)
		return false;
	vec_add(job->pool, &output->command_line, "pmulab");
	vec_append(job->pool, &output->command_line, &record->invocation->words);
	bool is_piped = text_equal(output->name, "-");
	if (is_piped || (stat(output->name, &status) == 0 && !S_ISREG(status.st_mode))) {
		if (!(is_piped ? take_standard_output(output, err) : create_file(record, err)))
			return false;
		*sink = recorder_sink(record->recorder, *output, *sink);
		return true;
	}
	record->spare_descriptor = pool_new(job->pool);
	file_open(record->spare_descriptor, "/dev/null", O_RDONLY);
	record->sink.receive = receive;
	record->next = *sink;
	*sink = &record->sink;
	return file_can_replace(output->name, err);
}
