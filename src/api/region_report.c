#include "api/region_report.h"

#include "base/file.h"
#include "base/text.h"
#include "output/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

struct region_report {
	struct pool *pool;
	const struct host *host;
	struct notes notes;
	struct machine *machine;
	struct event_list events;
	struct output_style style;
	const char *output; /* with %p still in it; or NULL */
	const char *folder; /* the working directory at the first call */
	uint64_t start_ns;
	bool has_failed;
	struct error failure;
};

bool region_report_is_wanted(void)
{
	return host_variable("PMULAB_EVENTS") || host_variable("PMULAB_METRICS");
}

struct region_report *region_report_new(struct pool *pool)
{
	struct region_report *report = pool_one(pool, struct region_report);
	report->notes.pool = report->events.pool = report->pool = pool;
	return report;
}

static bool choose_format(struct region_report *report, struct error *err)
{
	static const char *const names[] = { [OUTPUT_TEXT] = "text", [OUTPUT_CSV] = "csv", [OUTPUT_JSON] = "json" };
	const char *name = text_trim(pool_strdup(report->pool, host_variable("PMULAB_FORMAT") ?: "text"));
	for (enum output_format format = 0; format < ARRAY_LENGTH(names); format++) {
		report->style = (struct output_style){ .format = format, .separator = "," };
		if (!strcasecmp(name, names[format]))
			return true;
	}
	return error_usage(err, "PMULAB_FORMAT must be text, csv or json, not '%s'", name);
}

static const char *output_path(const struct region_report *report, struct pool *pool)
{
	struct buffer path = { .pool = pool };
	if (*report->output != '/')
		buffer_printf(&path, "%s/", report->folder);
	for (const char *c = report->output; *c; c++) {
		if (text_after(c, "%p"))
			buffer_printf(&path, "%d", getpid());
		else
			buffer_put_char(&path, *c);
		c += text_after(c, "%p") || text_after(c, "%%");
	}
	return buffer_text(&path);
}

static bool write_output(const struct region_report *report, int flags, const struct buffer *text, struct error *err)
{
	SCRATCH_POOL(scratch, report->pool);
	const char *path = output_path(report, scratch);
	int fd = file_open(scratch, path, O_WRONLY | O_CREAT | flags);
	int rc = fd < 0 ? fd : file_write_fd(fd, text->data, text->length);
	return rc == 0 || error_set(err, -rc, "cannot write the regions to %s", path);
}

/* Reports are appended, so that a parent and its children can share a file. So it is emptied at the start. */
static bool prepare_output(struct region_report *report, struct error *err)
{
	char folder[PATH_MAX];
	const char *output = host_variable("PMULAB_OUTPUT");
	struct stat file, fixture;
	if (!output)
		return true;
	report->output = pool_strdup(report->pool, output);
	report->folder = pool_strdup(report->pool, getcwd(folder, sizeof folder) ?: ".");
	/* A file that standard output or error already goes to is not ours to empty. */
	if (stat(output_path(report, report->pool), &file) < 0 || !S_ISREG(file.st_mode) || text_after(output, "/dev/"))
		return true;
	if (report->host->fixture && stat(report->host->fixture->path, &fixture) == 0 &&
	    file.st_dev == fixture.st_dev && file.st_ino == fixture.st_ino)
		return error_usage(err, "PMULAB_OUTPUT is the same file as PMULAB_FIXTURE: %s", output);
	return write_output(report, O_TRUNC, &(struct buffer){ 0 }, err);
}

bool region_report_prepare(struct region_report *report, const struct host *host, struct error *err)
{
	const char *events = host_variable("PMULAB_EVENTS"), *metrics = host_variable("PMULAB_METRICS");
	report->host = host;
	report->machine = machine_new(report->pool, host_backend(report->pool, host), &report->notes);
	return choose_format(report, err) &&
	       host_choose_events(host, report->machine, events, metrics, &report->events, err) &&
	       prepare_output(report, err);
}

static uint64_t now_ns(const struct region_report *report)
{
	host_catch_up(report->host, report->machine->backend);
	return counters_call(report->machine->backend, now_ns);
}

struct ledger *region_report_begin(struct region_report *report, struct pool *pool, struct error *err)
{
	report->start_ns = now_ns(report);
	return ledger_new(pool, &report->events, false, NULL, err);
}

void region_report_fail(struct region_report *report, const struct error *err)
{
	report->has_failed = true;
	report->failure = *err;
}

static void put_note(enum output_format format, const char *note, struct buffer *out)
{
	buffer_put(out, format == OUTPUT_JSON ? "{\"note\" : " : format == OUTPUT_CSV ? "# " : "pmulab: ");
	(format == OUTPUT_JSON ? text_put_json : text_put_printable)(out, note);
	buffer_put(out, format == OUTPUT_JSON ? "}\n" : "\n");
}

static void say_error(struct pool *pool, const struct error *err)
{
	struct buffer plain = { .pool = pool }, line = { .pool = pool };
	error_describe_briefly(err, &plain);
	put_note(OUTPUT_TEXT, buffer_text(&plain), &line);
	file_write_fd(STDERR_FILENO, line.data, line.length);
}

bool region_report_write(struct region_report *own, const struct ledger *ledger, struct error *err)
{
	struct pool *pool = pool_new(own->pool);
	struct buffer text = { .pool = pool };
	struct report report = { REPORT_TOTAL, .layout = 1, .runs = 1 };
	bool incomplete;
	if (own->has_failed || !ledger_report(pool, ledger, own->machine, &own->events,
					      &(struct aggregation){ AGGR_GLOBAL }, &report, &incomplete, err)) {
		say_error(pool, own->has_failed ? &own->failure : err);
		return false;
	}
	if (!report.n_rows && !incomplete)
		return true;
	report.target_name = pool_printf(pool, "'%s', process id '%d'", program_invocation_short_name, getpid());
	report.span_ns = now_ns(own) - own->start_ns;
	writer_put_report(writer_new(pool, &own->style), &report, &text);
	vec_each (note, &own->notes.lines)
		put_note(own->style.format, *note, &text);
	bool is_written = own->output && write_output(own, O_APPEND, &text, err);
	if (own->output && !is_written)
		say_error(pool, err);
	return is_written || file_write_fd(STDERR_FILENO, text.data, text.length) == 0;
}
