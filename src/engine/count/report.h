/* report.h: the rows of one interval or one whole run, free of any format. Every output starts from here.
 * A report and all that it points to are valid only during the call that receives it. */
#pragma once

#include "engine/count/aggr.h"
#include "engine/count/count.h"

#include <string.h>

/* An event as the report names it: the same on several PMUs where those are merged. */
struct series {
	const char *name;
	const char *unit;   /* or "" */
	const char *cgroup; /* or NULL */
	double scale;       /* what is shown is the count times this */
	bool snapshot;      /* its value is a level, such as a temperature, and is not added up over time */
	bool percore; /* percore=1 is in force: with -A its rows are for cores, or CPUs that show their core's sum */
	bool is_time; /* duration_time, user_time or system_time */
	const char *core_pmu; /* on a hybrid, its kind of core; NULL if it adds up several kinds */
};

enum threshold {
	THRESHOLD_UNKNOWN,
	THRESHOLD_GOOD,
	THRESHOLD_BAD,
};

/* Why a metric has no value. */
enum metric_status {
	METRIC_HAS_VALUE,
	METRIC_NO_PARTNER,    /* a built-in ratio whose other event was not asked for, or that does not apply */
	METRIC_INPUT_MISSING, /* an input has no count here: `state` says why */
	METRIC_DIVIDED_BY_ZERO,
	METRIC_NOT_A_NUMBER, /* the expression itself gives NaN or an infinity */
};

/* What a ratio or metric is, whatever its value. */
struct metric_style {
	enum {
		METRIC_RATIO,      /* "1.39  insn per cycle", "3.104 GHz" */
		METRIC_PERCENT,    /* "2.18% of all branches" */
		METRIC_RATE,       /* "52.000 K/sec", "0.875 CPUs utilized": --metric-only drops these */
		METRIC_EXPRESSION, /* from an expression: "61.4 MB/s  memory_bandwidth_total" */
	} kind;
	const char *name; /* "insn per cycle", "of all branches", "K/sec", "memory_bandwidth_total" */
	const char *unit; /* a metric's: "MB/s", "%"; else "" */
	int decimals;     /* in text and CSV */
	/* A metric of the Default group stands under a heading, such as "TopdownL1", in place of its events. Else NULL.
	 */
	const char *heading;
	/* A top-down metric is a part of this one, or with "" of the top level. NULL for any other metric. */
	const char *parent;
};

/* Such a ratio only says how fast its event is counted. */
static inline bool metric_is_per_second(const struct metric_style *style)
{
	return style->kind == METRIC_RATE && strstr(style->name, "/sec");
}

/* A built-in ratio or a metric, for one row. */
struct metric_value {
	const struct metric_style *style; /* a rate's changes with its size: /sec, K/sec, M/sec, G/sec */
	double value;                     /* finite; in the style's unit; 0 if there is a gap */
	enum metric_status status;
	enum count_state state; /* the worst of its inputs */
	bool partial;           /* an input is */
	enum threshold threshold;
};

struct row {
	const struct aggr_id *aggr;
	const struct series *series;
	const struct total *total; /* with -r the value is the mean, and the times are the last run's */
	struct metric_value
		*metrics; /* the first shares the row's line; each other one that has a value gets its own */
	uint32_t n_metrics;
	uint32_t cpus;   /* how many CPUs' readings go into it */
	double spread;   /* with -r: the standard error of the mean, as a percentage of the mean */
	double overhead; /* for a region: how much of the count its own calls would have made with nothing between them
			  */
	bool hidden;     /* left out of this report, as a zero is with -a --per-thread */
};

/* The time that the runs of -r took. */
struct run_times {
	const uint64_t *each_ns;
	double mean_seconds, error_seconds; /* the error is that of the mean */
};

struct report {
	enum report_kind {
		REPORT_INTERVAL,
		REPORT_SUMMARY, /* the whole run, after its intervals */
		REPORT_TOTAL,   /* the whole run, or the mean of the runs */
	} kind;
	enum aggr_mode aggr_mode;
	const char *target_name; /* "'system wide'", "'ls -l'", "process id '100'": the text's heading ends with it */
	bool has_regions;        /* every row's unit has one */
	bool has_cgroups;        /* some series has one, so every row has the column */

	const struct row *rows; /* in the order of printing, hidden ones included */
	size_t n_rows;
	/* While this stays the same, so do the rows' number, order, units, series and cpus, and the number of their
	 * metrics. So a writer can prepare its labels once. Never 0. */
	uint64_t layout;

	uint64_t stamp_ns;          /* from the start of counting to this reading */
	uint64_t span_ns;           /* what the counts cover; with -r the mean */
	uint32_t runs;              /* 1 without -r */
	struct run_times run_times; /* if runs > 1 */
	bool has_workload_times;    /* a single run that counts the command itself */
	uint64_t user_ns, system_ns;

	const struct report_source *source; /* see engine/rows/reporter.h. NULL for regions */
};

/* Receives each report. Returning false, with *err set, ends the run. */
struct report_sink {
	bool (*receive)(struct report_sink *sink, const struct report *report, struct error *err);
};

/* One more way to add up the same readings. Its sink gets each report after the main one has. */
struct view {
	struct aggregation aggregation; /* the sink may change it between intervals */
	struct report_sink *sink;
};

typedef VEC(struct view *) view_list;
