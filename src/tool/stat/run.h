/* run.h: one run, from opening the counters to their last reading: the delay, the intervals, and every way to end. */
#pragma once

#include "tool/stat/control.h"
#include "tool/stat/detachment.h"
#include "tool/stat/reporting.h"

/* What stays the same from run to run. */
struct runner {
	const struct run_request *request;
	struct pool *pool;
	struct backend *backend;
	struct notes *notes;
	struct session *session; /* with --exact, that of the current pass */
	struct passes passes;
	struct reporting reporting;
	struct snapshot interval_start;
	struct control_reader control;
	bool controlled;
};

struct run_end {
	int status;       /* to exit with */
	bool interrupted; /* by a signal, a stop command or the end of a replay: no further run should start */
	enum coverage coverage;
	struct run_totals totals;
	struct workload_end workload;
};

/* Reports the intervals, and leaves the counters open with their last readings in the session's snapshot. */
bool run_once(struct runner *runner, struct run_end *end, struct error *err);
