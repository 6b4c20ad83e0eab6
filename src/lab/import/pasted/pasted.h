/* pasted.h: the reports of perf stat in a text that somebody pasted, as they were printed. */
#pragma once

#include "base/notes.h"
#include "engine/count/report.h"
#include "lab/import/pasted/printed.h"

/* For the lines of a text, and for its rows. 64 events on 4,096 CPUs are 262,144. */
enum { PASTED_ROW_LIMIT = 500000 };

enum pasted_format { PASTED_TEXT, PASTED_CSV, PASTED_JSON };

/* A printed ratio or metric. */
struct pasted_metric {
	uint32_t line;
	struct printed value;
	const char *label; /* with single spaces: "insn per cycle", "of all branches", "MB/s memory_bandwidth_total" */
};

typedef VEC(struct pasted_metric) pasted_metrics;

/* The numbers of a label such as S1-D0-L3-ID4. */
struct pasted_aggr {
	enum aggr_mode kind;
	const char *label; /* as it is printed today: S0-C1 has become S0-D0-C1 */
	int socket, die, cache_level;
	int id; /* of the CPU, cluster, cache, core, node or thread */
};

struct pasted_row {
	uint32_t line;
	uint64_t stamp_ns; /* 0 outside an interval */
	struct pasted_aggr aggr;
	bool has_cpus;
	uint32_t cpus;

	enum { PASTED_COUNT, PASTED_NOT_COUNTED, PASTED_NOT_SUPPORTED } state;
	struct printed value;
	uint64_t went_back_by; /* audit_wrapped_counts() has found that the counter went backwards, or 0 */
	const char *unit;      /* or "" */
	const char *event;
	const char *cgroup; /* or NULL */
	struct printed run_ns, running_percent, std_error;
	pasted_metrics metrics;
};

/* What the command line above a report says, where that was pasted too. */
struct pasted_command {
	uint32_t line; /* 0 if there is none */
	uint32_t interval_ms, runs;
	bool all_cpus, no_scale, metric_only;
	const char *cpus, *pids, *tids; /* or NULL */
};

struct pasted_report {
	uint32_t line;
	enum pasted_format format;
	struct pasted_command command;
	const char *target; /* from the heading: "'system wide'", "process id '100'". Or NULL */
	uint32_t runs;      /* from the heading, or 0 */
	/* It holds no counts. Each row is one metric, with its column's name as the event. */
	bool metric_only;
	VEC(struct pasted_row) rows;
	/* Metrics under a heading such as TopdownL1, which is printed instead of their events. */
	size_t n_loose_metrics;
	struct printed elapsed, elapsed_error, user, sys;
};

typedef VEC(struct pasted_report) pasted_reports;

struct pasted_text {
	const char *name; /* for messages */
	const char *bytes;
	size_t length;
	char decimal_point; /* '.' or ',', or 0 to go by the text */
	bool is_direct;     /* it comes straight from the program, so its lines have no prefixes and are whole */
};

/* Finds at least one report, each with a row, or fails. Lines that look like rows and are not understood are noted. */
bool pasted_read(struct pool *pool, const struct pasted_text *text, pasted_reports *reports, struct notes *notes,
		 struct error *err);

/* The rows of one interval, of the summary, or of the whole run. */
struct period {
	const struct pasted_row *rows;
	size_t n_rows;
	uint64_t stamp_ns; /* 0 if it is not an interval */
	uint64_t span_ns;  /* 0 if the report does not say */
};

typedef VEC(struct period) period_vec;

period_vec periods_of(struct pool *pool, const struct pasted_report *report);
/* What -I was, or the likeliest value. 0 if the report has no intervals. */
uint32_t interval_ms_of(const struct pasted_report *report, const period_vec *periods);

/* How many decimals of a clock's row make nanoseconds: 6 for msec, and 0 where perf has left out the unit and scale. */
int clock_decimals(const struct pasted_row *row);
