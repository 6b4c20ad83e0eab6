/* process.h: runs a prepared program to its end, within limits, and keeps what it wrote. */
#pragma once

#include "lab/exec/exec.h"

/* The descriptor on which the program is to write its report. */
#define PEER_REPORT_FD 3

struct process_limits {
	unsigned milliseconds;
	size_t bytes;
};

struct process_output {
	struct buffer report, messages; /* the messages are its standard output and error */
	int exit_code;                  /* if `signal` is 0 */
	int signal;
	bool cut_short; /* it passed a limit, and was killed */
};

/* Its standard input is /dev/null. */
bool peer_process_run(struct pool *pool, const struct exec_plan *plan, struct process_limits limits,
		      struct process_output *out, struct error *err);
