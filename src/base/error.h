/* error.h: what failed, why, and what to do next. Only the command line prints it. */
#pragma once

#include "base/common.h"

enum {
	EXIT_USAGE = 129,  /* the command line is wrong */
	EXIT_TROUBLE = 255 /* anything else that is our failure and not the workload's */
};

/* The failures that a dialect of perf treats apart. The caller sets one after error_set() or error_usage(). */
enum error_kind {
	ERROR_OTHER,
	ERROR_OPTIONS_CONFLICT,
	ERROR_NO_SUCH_METRIC,
	ERROR_NO_SUCH_TASK,
	ERROR_NO_SUCH_CPU,
	N_ERROR_KINDS,
};

struct error {
	int cause;                  /* an errno, or 0 */
	bool usage;                 /* the command line is at fault */
	bool past_limit;            /* the input is larger than a stated limit */
	bool hint_is_about_options; /* it is of no use to a program that calls the library */
	enum error_kind kind : 8;
	char what[768]; /* "cannot open cycles on CPU 18" */
	char hint[512]; /* the next step, or "" when we do not know one */
};

/* Each of these returns false, for `return error_set(...)`. The first three clear the hint. */
PRINTF_LIKE(3) bool error_set(struct error *err, int cause, const char *format, ...);
PRINTF_LIKE(2) bool error_usage(struct error *err, const char *format, ...);
PRINTF_LIKE(2) bool error_limit(struct error *err, const char *format, ...);
PRINTF_LIKE(2) bool error_hint(struct error *err, const char *format, ...);
/* A hint that names an option of the command line. */
PRINTF_LIKE(2) bool error_option_hint(struct error *err, const char *format, ...);
/* Puts context, such as "file:3:7: ", before what failed. */
PRINTF_LIKE(2) bool error_prefix(struct error *err, const char *format, ...);

int error_exit_status(const struct error *err);

struct buffer;
/* Appends "what: cause", then the hint on a line of its own, safe for a terminal and with no last newline. */
void error_describe(const struct error *err, struct buffer *out);
/* For the library: appends it as one line, as it is, without a hint about options. */
void error_describe_briefly(const struct error *err, struct buffer *out);
