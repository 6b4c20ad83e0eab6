#include "cli/printer.h"

#include "base/file.h"
#include "tool/options/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <langinfo.h>
#include <locale.h>
#include <unistd.h>

enum { LARGEST_CONFIG = 1 << 20 };

static bool flush(struct printer *printer, struct error *err)
{
	int rc = file_write_fd(printer->fd, printer->text.data, printer->text.length);
	buffer_clear(&printer->text);
	return rc == 0 || error_set(err, -rc, "cannot write the report to %s", printer->destination);
}

static bool print(struct report_sink *sink, const struct report *report, struct error *err)
{
	struct printer *printer = CONTAINER_OF(sink, struct printer, sink);
	renderer_put_report(&printer->renderer, report, &printer->text);
	return flush(printer, err);
}

/* Without our name before it, since perf's clients know some of these lines. */
static void say(struct listener *listener, const char *line)
{
	struct printer *printer = CONTAINER_OF(listener, struct printer, listener);
	if (printer->invocation->quiet)
		return;
	text_put_line(&printer->text, line);
	file_write_fd(STDERR_FILENO, printer->text.data, printer->text.length);
	buffer_clear(&printer->text);
}

static void say_notes(struct listener *listener)
{
	cli_say_notes(CONTAINER_OF(listener, struct printer, listener)->invocation);
}

static bool read_perfconfig(struct invocation *invocation, struct stat_settings *settings, struct error *err)
{
	struct pool *pool = invocation->pool;
	const char *path = getenv("PERF_CONFIG") ?: text_concat(pool, getenv("HOME") ?: "", "/.perfconfig");
	struct buffer text = { .pool = pool };
	if (access(path, R_OK) != 0 && (errno == ENOENT || errno == EACCES || errno == ENOTDIR))
		return true;
	if (!cli_use_file(invocation, FILE_READ, "perf's configuration", path, err) ||
	    !file_read(path, LARGEST_CONFIG, &text, err))
		return false;
	return perfconfig_apply(buffer_text(&text), settings, err) || error_prefix(err, "%s:", path);
}

static void release_locale(void *locale)
{
	freelocale(locale);
}

static struct number_style numbers_of_locale(struct pool *pool)
{
	locale_t locale = newlocale(LC_NUMERIC_MASK, "", NULL);
	if (!locale)
		return (struct number_style){ 0 };
	pool_defer(pool, release_locale, locale);
	return (struct number_style){ nl_langinfo_l(RADIXCHAR, locale), nl_langinfo_l(THOUSEP, locale),
				      nl_langinfo_l(GROUPING, locale) };
}

static bool use_destination(struct invocation *invocation, const struct stat_settings *settings, struct error *err)
{
	if (settings->quiet)
		return true;
	if (settings->output)
		return cli_use_file(invocation, FILE_WRITTEN, "-o", settings->output, err);
	return cli_use_descriptor(invocation, FILE_WRITTEN,
				  settings->log_fd ? "--log-fd" : "the report on standard error",
				  settings->log_fd ?: STDERR_FILENO, err);
}

bool printer_init(struct printer *printer, struct invocation *invocation, struct stat_settings *settings,
		  struct error *err)
{
	*printer = (struct printer){
		.sink = { print },
		.listener = { say, settings->verbosity, say_notes },
		.invocation = invocation,
		.destination = "standard error",
		.fd = STDERR_FILENO,
		.text.pool = invocation->pool,
	};
	bool for_programs = settings->json || settings->separator;
	bool on_stderr = !settings->output && (!settings->log_fd || settings->log_fd == STDERR_FILENO);
	invocation->quiet =
		settings->quiet || (for_programs && on_stderr && !settings->verbosity && !isatty(STDERR_FILENO));
	return use_destination(invocation, settings, err) &&
	       ((for_programs && !settings->summary) || read_perfconfig(invocation, settings, err));
}

static bool open_destination(struct printer *printer, const struct stat_settings *settings, struct error *err)
{
	struct pool *pool = printer->invocation->pool;
	if (settings->output) {
		printer->destination = settings->output;
		printer->fd =
			file_open(pool, settings->output, O_WRONLY | O_CREAT | (settings->append ? O_APPEND : O_TRUNC));
		return printer->fd >= 0 || error_set(err, -printer->fd, "cannot create %s", settings->output);
	}
	if (!settings->log_fd)
		return true;
	printer->destination = pool_printf(pool, "descriptor %d", settings->log_fd);
	printer->fd = settings->log_fd;
	int flags = fcntl(printer->fd, F_GETFL);
	if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) {
		error_set(err, 0, "--log-fd: descriptor %d is not open for writing", printer->fd);
		return error_hint(err, "open it in the shell, as in `%d>results`", printer->fd);
	}
	if (settings->append)
		fcntl(printer->fd, F_SETFL, flags | O_APPEND);
	return true;
}

bool printer_open(struct printer *printer, const struct stat_settings *settings, struct output_style style,
		  struct backend *backend, struct error *err)
{
	struct invocation *invocation = printer->invocation;
	struct number_style numbers = { 0 };
	if (!settings->quiet && !open_destination(printer, settings, err))
		return false;
	if (style.format == OUTPUT_TEXT) {
		numbers = numbers_of_locale(invocation->pool);
		style.colour = style.colour && cli_wants_colour(printer->fd);
	}
	printer->renderer = renderer_new(invocation->pool, settings, style, numbers, &invocation->notes);
	/* Signals must be able to end the wait for a FIFO's reader above, but a failed write below must not kill us. */
	int rc = backend ? processes_call(backend, catch_signals) : 0;
	if (rc < 0)
		return error_set(err, -rc, "cannot catch signals");
	if (settings->output && !settings->quiet)
		writer_put_file_header(printer->renderer.writer, backend ? processes_call(backend, date) : time(NULL),
				       &printer->text);
	return flush(printer, err);
}
