/* internal.h: the parts that capture.c puts together. */
#pragma once

#include "backend/files.h"
#include "base/buffer.h"
#include "engine/count/report.h"
#include "engine/metric/definition.h"
#include "tool/options/settings.h"

/* anonymizer.c: with --anonymize, replaces the names of the command, threads and cgroups. One name always gets the
 * same replacement. Each result is valid as long as `pool` and the argument are. */

struct anonymizer *anonymizer_new(struct pool *pool, const struct stat_settings *settings);
const char *anonymize_thread(struct anonymizer *anonymizer, const char *name);
/* "/web/db" may become "/cgroup1/cgroup2". Slashes stay where they are. */
const char *anonymize_cgroup(struct anonymizer *anonymizer, struct pool *pool, const char *path);
/* The command line, less the options that a fixture's case may not have or that would hide its report. */
string_vec anonymize_args(struct anonymizer *anonymizer, struct pool *pool);

/* head.c: the part of a capture that is an ordinary fixture. */

/* Appends a fixture of the backend's machine, and returns a fake that has booted it. */
struct backend *capture_head_put_machine(struct buffer *out, struct backend *backend, const char *about);
/* Appends the key `metrics`, unless there are none. */
void capture_head_put_metrics(struct buffer *out, const metric_definitions *metrics);

/* case.c: the test case that a capture comes with. */

/* The most rows that it expects. */
enum { CAPTURE_CASE_ROWS = 1000 };

/* Appends entries of `expect` for a report's rows, as lines to stand in the case. */
void capture_case_put_rows(struct buffer *out, const struct report *report, bool metric_only,
			   struct anonymizer *anonymizer);
/* Appends the key `cases`. It expects `rows` if there are any, else `message` if that is not NULL, else no rows.
 * Returns where in *out the exit status stands, with room for three digits. */
size_t capture_case_put(struct buffer *out, const string_vec *args, const struct buffer *rows, const char *message,
			int status);

/* file.c: a file of a head and a log. The log is only appended to, and the head can be replaced. */

struct capture_file {
	struct pool *pool;
	const char *real_path; /* NULL unless it is a regular file: in any other the head stays as it is */
	int fd;
	size_t head_length;
	bool keeps_earlier; /* until capture_file_start(), what is written waits in `held` */
	struct buffer held;
};

/* Each returns 0 or -errno. */

/* Locks the file: -EWOULDBLOCK says that another run has it. */
int capture_file_create(struct pool *pool, const char *path, struct capture_file *file);
int capture_file_begin(struct capture_file *file, const struct buffer *head);
int capture_file_append(struct capture_file *file, const char *bytes, size_t length);
/* Gives up the earlier contents of the file, if it still has them. */
int capture_file_start(struct capture_file *file);
/* At once: whenever we are killed, the file has the one head or the other. It copies the log, so do it early. */
int capture_file_replace_head(struct capture_file *file, const struct buffer *head);
/* Overwrites a few bytes of the head. */
int capture_file_patch(struct capture_file *file, size_t offset, const char *text);
