/* dialect.h: the differences between the versions of perf that `stat` can print like. */
#pragma once

#include "base/error.h"

struct dialect {
	const char *version;

	/* Events and rows. */
	bool default_is_metrics; /* the default events, and those of -d, are the inputs of named metrics */
	bool no_ratios;          /* no "insn per cycle" or "K/sec" unless a metric asks for it */
	bool counts_counters;    /* a socket's row says how many counters it adds up, not how many CPUs */
	bool pmu_before_event;   /* with -A, `msr/tsc/` and not `tsc` or `tsc [msr]` */
	const char *time_unit;   /* of duration_time, user_time and system_time */

	/* Layout. */
	const char *cpus_heading, *cpus_key; /* in text and CSV; in JSON */
	const char *no_value;                /* for a metric that has none, in text and JSON; NULL leaves it out */
	const char *no_metric_members;       /* ends a JSON row that has no metric */
	bool json_thresholds;
	bool summary_has_title;
	size_t group_width;     /* text: a metric group's heading is right-aligned in this */
	size_t group_column;    /* and padded to this */
	size_t metric_indent;   /* text: of a metric with no count beside it */
	int mean_time_decimals; /* 0 to choose by the standard error */

	/* Endings. */
	bool refuses_csv_with_json;
	bool timeout_gives_status;   /* the status is that of the command, which --timeout has killed */
	const char *nothing_counted; /* fail with these words if no event is supported; or NULL */
	int trouble_status;
	int statuses[N_ERROR_KINDS]; /* 0 for the usual one */
};

extern const struct dialect *const default_dialect;

/* "7.3" or "7.3.8"; NULL or "" is the default. NULL sets a usage error. */
const struct dialect *dialect_named(const char *version, struct error *err);
int dialect_exit_status(const struct dialect *dialect, const struct error *err);
