/* child.h: runs a helper program to its end, within limits, and keeps what it wrote.
 * The command that is being counted is not one of these: the backend starts that. */
#pragma once

#include "base/buffer.h"

/* A third descriptor that the program may write to, beside its standard output and error. */
enum { CHILD_REPORT_FD = 3 };

struct child_request {
	const char *name; /* for messages */
	/* Called in the child to execute the program. It returns only on failure, and must not use a pool. */
	bool (*exec)(const void *context, struct error *err);
	const void *context;
	size_t most_bytes;     /* of all its output together */
	unsigned milliseconds; /* 0 for no limit. With one, all that the program started is killed with it */
};

struct child_result {
	struct buffer output, errors, report;
	int status;     /* its exit status, or 128 plus `signal` */
	int signal;     /* that killed it, or 0 */
	bool cut_short; /* it passed a limit, and was killed */
};

/* The program's standard input is /dev/null. False if it could not be started. */
bool child_run(struct pool *pool, const struct child_request *request, struct child_result *result, struct error *err);
/* As child_run() with no time limit, for a program on PATH. Passing `most_bytes` is an error. */
bool child_run_program(struct pool *pool, const char *const *argv, const char *const *environment, size_t most_bytes,
		       struct child_result *result, struct error *err);
/* The first line of its standard error, or "". */
const char *child_complaint(struct child_result *result);
