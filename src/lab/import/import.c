#include "lab/import/import.h"

#include "base/file.h"
#include "base/text.h"
#include "lab/import/replica/replica.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_INPUT = 64 << 20, MOST_REPORTS_LISTED = 10 };

static const char *report_lines(struct pool *pool, const pasted_reports *reports)
{
	struct buffer text = { .pool = pool };
	for (size_t i = 0; i < reports->n && i < MOST_REPORTS_LISTED; i++)
		buffer_printf(&text, "%s%u", i ? ", " : "", reports->at[i].line);
	buffer_put(&text, reports->n > MOST_REPORTS_LISTED ? ", ..." : "");
	return buffer_text(&text);
}

static bool import_pasted(const struct import_request *request, const char *bytes, size_t length,
			  struct import_result *result, struct error *err)
{
	struct pool *pool = request->pool;
	size_t wanted = request->report ? (size_t)request->report - 1 : 0;
	struct pasted_text text = { request->name, bytes, length, request->decimal_point };
	pasted_reports reports = { 0 };
	if (!pasted_read(pool, &text, &reports, request->notes, err))
		return false;
	if (wanted >= reports.n)
		return error_usage(err, "--report %d: %s holds only %zu", request->report, request->name, reports.n);
	if (reports.n > 1 && !request->report)
		notes_add(request->notes,
			  "%s holds %zu reports, at lines %s; all are checked, but the fixture has the first: choose "
			  "another with --report N",
			  request->name, reports.n, report_lines(pool, &reports));

	finding_vec own = { 0 };
	struct complaints complaints = { pool, request->name };
	for (size_t i = 0; i < reports.n; i++) {
		if (request->report && i != wanted)
			continue;
		audit_wrapped_counts(&reports.at[i], &complaints);
		finding_vec findings = audit_report(pool, &reports.at[i], &complaints);
		if (i == wanted)
			own = findings;
	}
	result->findings = complaints_lines(&complaints);
	struct replica replica = { pool, request->notes, request->name, &reports.at[wanted] };
	if (!replica_plan(&replica, err) || !replica_write(&replica, &own, &result->fixture, &result->args, err))
		return false;
	result->contents = replica_contents(&replica);
	return true;
}

bool import_bytes(const struct import_request *request, const char *bytes, size_t length, struct import_result *result,
		  struct error *err)
{
	enum { MAGIC_LENGTH = 8 };
	*result = (struct import_result){ .fixture.pool = request->pool };
	if (length >= MAGIC_LENGTH &&
	    (!memcmp(bytes, "PERFILE2", MAGIC_LENGTH) || !memcmp(bytes, "2ELIFREP", MAGIC_LENGTH)))
		return import_perfdata(request, bytes, length, result, err);
	return import_pasted(request, bytes, length, result, err);
}

bool import_path(struct import_request *request, const char *input, struct import_result *result, struct error *err)
{
	bool is_piped = text_equal(input, "-");
	request->name = is_piped ? "(standard input)" : input;
	struct stat status;
	if (!is_piped && stat(input, &status) == 0 && S_ISDIR(status.st_mode)) {
		*result = (struct import_result){ .fixture.pool = request->pool };
		return import_tree(request, input, result, err);
	}
	struct buffer bytes = { .pool = request->pool };
	int rc = is_piped ? file_read_fd(STDIN_FILENO, LARGEST_INPUT, &bytes) : 0;
	if (rc == -EFBIG)
		return error_set(err, 0, "standard input is longer than the limit of %d MiB", LARGEST_INPUT >> 20);
	if (rc < 0)
		return error_set(err, -rc, "cannot read standard input");
	return (is_piped || file_read(input, LARGEST_INPUT, &bytes, err)) &&
	       import_bytes(request, buffer_text(&bytes), bytes.length, result, err);
}
