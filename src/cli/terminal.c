/* Standard output and standard error. */
#include "cli/cli.h"

#include "base/file.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

bool cli_print(struct buffer *text, struct error *err)
{
	int rc = file_write_fd(STDOUT_FILENO, text->data, text->length);
	buffer_clear(text);
	return rc == 0 || error_set(err, -rc, "cannot write to standard output");
}

bool cli_print_help(struct pool *pool, const struct command_spec *spec, struct error *err)
{
	struct buffer help = { .pool = pool };
	options_put_help(spec, &help);
	return cli_print(&help, err);
}

void cli_say(struct invocation *invocation, const char *format, ...)
{
	char message[2048];
	FORMAT_INTO(message, format);

	struct buffer line = { .pool = invocation->pool };
	buffer_put(&line, "pmulab: ");
	text_put_line(&line, message);
	file_write_fd(STDERR_FILENO, line.data, line.length);
	pool_release(line.data);
}

void cli_say_notes(struct invocation *invocation)
{
	while (!invocation->quiet && invocation->n_notes_said < invocation->notes.lines.n)
		cli_say(invocation, "%s", invocation->notes.lines.at[invocation->n_notes_said++]);
}

void cli_progress(const char *line)
{
	if (isatty(STDERR_FILENO))
		dprintf(STDERR_FILENO, "\r%s\033[K", line);
}

bool cli_wants_colour(int fd)
{
	const char *no_colour = getenv("NO_COLOR");
	return !(no_colour && *no_colour) && !text_same(getenv("TERM"), "dumb") && isatty(fd);
}
