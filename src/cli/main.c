/* Finds the subcommand, runs it, and turns its outcome into messages and an exit status. */
#include "cli/cli.h"

#include "base/file.h"
#include "base/suggest.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

struct program {
	const char *name;
	string_vec words;
	int status;
};

static void put_overview(struct buffer *out)
{
	buffer_put(out, "Examples:\n"
			"  pmulab stat -e task-clock,page-faults -- ls\n"
			"  pmulab stat --fixture xeon-gold-6140 -a --per-socket -M DRAM_BW_Use true\n"
			"  pmulab check fixtures/\n"
			"\nUsage: pmulab SUBCOMMAND [OPTION...] [ARG...]\n"
			"Counts events as `perf stat` does, on this machine or on a fixture.\n\n");
	for (const struct subcommand *const *subcommand = subcommands; *subcommand; subcommand++)
		buffer_printf(out, "  %-14s %s\n", (*subcommand)->spec->name, (*subcommand)->spec->summary);
	buffer_put(out, "\n`pmulab SUBCOMMAND --help` says more.\n");
}

/* A name may be two words, as "tables import" is. *n_matched gets how many of `words` it took. */
static const struct subcommand *find_subcommand(const char *const *words, size_t n_words, size_t *n_matched)
{
	for (const struct subcommand *const *subcommand = subcommands; *subcommand; subcommand++) {
		const char *rest = text_after((*subcommand)->spec->name, words[0]);
		if (!rest)
			continue;
		*n_matched = *rest == ' ' && n_words > 1 && text_equal(rest + 1, words[1]) ? 2 : 1;
		if (!*rest || *n_matched == 2)
			return *subcommand;
	}
	return NULL;
}

static bool refuse_subcommand(const char *word, struct error *err)
{
	struct suggestion suggestion = { .typed = word };
	error_usage(err, "unknown %s '%s'", word[0] == '-' ? "option" : "subcommand", word);
	error_hint(err, "`pmulab --help` lists the subcommands");
	for (const struct subcommand *const *subcommand = subcommands; *subcommand; subcommand++) {
		const char *name = (*subcommand)->spec->name, *rest = text_after(name, word);
		if (rest && *rest == ' ')
			return error_hint(err, "did you mean '%s'?", name);
		suggestion_offer(&suggestion, name);
	}
	return suggestion_hint(&suggestion, "", err);
}

static bool is_one_of(const char *word, const char *a, const char *b, const char *c)
{
	return text_equal(word, a) || text_equal(word, b) || text_equal(word, c);
}

static bool dispatch(const struct program *program, struct invocation *invocation, struct error *err)
{
	struct buffer text = { .pool = invocation->pool };
	bool wants_help = program->words.n && is_one_of(program->words.at[0], "help", "--help", "-h");
	const char *const *words = program->words.at + wants_help;
	size_t n_words = program->words.n - wants_help, n_matched;
	if (!n_words) {
		put_overview(&text);
		invocation->status = wants_help ? 0 : EXIT_USAGE;
		return cli_print(&text, err);
	}
	if (is_one_of(words[0], "version", "--version", "-v"))
		return perf_put_version(program->name, &text, err) && cli_print(&text, err);
	const struct subcommand *subcommand = find_subcommand(words, n_words, &n_matched);
	if (!subcommand)
		return perf_has_subcommand(words[0]) ? perf_hand_over(invocation, err)
						     : refuse_subcommand(words[0], err);
	if (subcommand->parses_its_words && !wants_help)
		return subcommand->run(invocation, err);
	if (!options_parse(invocation->pool, subcommand->spec, words + n_matched, n_words - n_matched,
			   &invocation->arguments, err))
		return false;
	if (wants_help || invocation->arguments.wants_help)
		return cli_print_help(invocation->pool, subcommand->spec, err);
	return subcommand->run(invocation, err);
}

static bool run_program(struct pool *pool, void *context, struct error *err)
{
	struct program *program = context;
	struct invocation invocation = { pool, program->words, .notes.pool = pool };
	bool ok = dispatch(program, &invocation, err);
	cli_say_notes(&invocation);
	if (!ok) {
		struct buffer message = { .pool = pool };
		buffer_put(&message, "pmulab: ");
		error_describe(err, &message);
		buffer_put_char(&message, '\n');
		file_write_fd(STDERR_FILENO, message.data, message.length);
	}
	if (!ok && err->cause == EINTR && file_stop_signal())
		invocation.status = 128 + file_stop_signal();
	program->status = ok || invocation.status ? invocation.status : error_exit_status(err);
	return true;
}

static void do_nothing(int signal UNUSED)
{
}

/* A write past the limit on file size is to fail as any other does. A handler, unlike SIG_IGN, is not inherited. */
static void outlive_file_size_limit(void)
{
	if (signal(SIGXFSZ, do_nothing) == SIG_IGN)
		signal(SIGXFSZ, SIG_IGN);
}

/* Otherwise a file that we open would take the number, and get the messages. The stand-in fails as a closed
 * descriptor does, and a command does not inherit it. */
static void reserve_closed_standard_descriptors(void)
{
	struct pollfd standard[] = { { STDIN_FILENO }, { STDOUT_FILENO }, { STDERR_FILENO } };
	poll(standard, ARRAY_LENGTH(standard), 0);
	array_each (descriptor, standard)
		if (descriptor->revents & POLLNVAL)
			open("/dev/null", (descriptor->fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) | O_CLOEXEC);
}

int main(int argc, char **argv)
{
	struct program program = { basename(argv[0]), { (const char **)argv + 1, (size_t)argc - 1 } };
	struct error err;
	reserve_closed_standard_descriptors();
	outlive_file_size_limit();
	if (pool_run(run_program, &program, &err))
		return program.status;
	fprintf(stderr, "pmulab: %s\n", err.what);
	return EXIT_TROUBLE;
}
