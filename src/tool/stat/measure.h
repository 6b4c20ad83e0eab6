/* measure.h: a whole measurement: its runs, the hooks around them, the reports and the notes. */
#pragma once

#include "tool/stat/request.h"

struct outcome {
	int status;      /* the first of the runs' that is not 0 */
	bool incomplete; /* some count was missing or partial */
	bool detached;   /* in some run the kernel took the command's counters off, which no row's state shows */
	bool interrupted;
	struct workload_end workload; /* of the last run */
};

/* Sends the reports to `sink`, and adds to the machine's notes. Opening may change the events: their names, modes and
 * groups. If a run cannot be made, the mean of those before it is still reported. */
bool measure(struct pool *pool, struct machine *machine, const struct run_request *request, struct event_list *events,
	     struct report_sink *sink, struct outcome *outcome, struct error *err);
/* Runs the shell command of an option such as --pre, unless it is NULL. It is an error if the command fails. */
bool run_hook(struct backend *backend, const char *option, const char *command, bool silent, struct error *err);
