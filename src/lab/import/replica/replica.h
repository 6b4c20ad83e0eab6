/* replica.h: a machine and a run, made up so that they print a pasted report again. */
#pragma once

#include "backend/fake/fixture/write/draft.h"
#include "engine/event/event.h"
#include "lab/import/pasted/audit.h"

enum {
	MOST_CORE_PMUS = 4,
	MOST_REPLICA_EVENTS = 4096,
	MOST_REPLICA_READINGS = 750000,
	MOST_REPLICA_COUNTERS = 1500000,
	MOST_READS_IN_CASE = 500000, /* well within what `check` allows a case */
};

#define NO_PMU SIZE_MAX

/* An aggregation unit of the report: a socket, a core, a thread and so on. */
struct aggr_unit {
	struct pasted_aggr aggr;
	uint32_t n_cpus;
	uint32_t n_of_kind[MOST_CORE_PMUS]; /* on a hybrid: how many of them each core PMU has */
	cpuset cpus;
};

/* An event of the report. One that is listed twice is two of these. */
struct report_event {
	const struct pasted_row *first;
	struct name_parts parts;
	size_t n_series;
	uint64_t digest; /* a hash of all its counts */
	bool has_gaps;   /* some row is missing, not counted, or not all the time */

	int decimals;           /* the most that any of its counts needs */
	const char *scale_text; /* NULL if a count is shown as it is */
	long double scale;
	size_t pmu; /* in `pmus`, or NO_PMU */

	const char *typed;   /* what -e is given; NULL for an event that is left out */
	const char *shown;   /* its name in the replay */
	const char *counter; /* its name in `counters`; NULL if only `attr` can say it */
	struct perf_event_attr attr;
	bool has_counters; /* false for a time event, and for a duplicate of an earlier event */
	bool is_stand_in;
	/* For a task on a hybrid: the next event that counts the same on another kind of core. They form a ring. */
	struct report_event *counterpart;
};

/* The rows of one event in one aggregation unit. */
struct row_series {
	size_t event, unit;
	uint32_t n_cpus;
	const struct pasted_row **rows; /* one for each period, or NULL */
};

/* The caller sets the first four members. */
struct replica {
	struct pool *pool;
	struct notes *notes;
	const char *name; /* of the input */
	const struct pasted_report *report;

	period_vec periods;
	size_t n_counted; /* the periods less the summary */
	size_t n_in_case; /* the periods that a case replays: all, or the first intervals of a long report */
	uint32_t interval_ms, runs;
	uint64_t lead_in_ns; /* the time before the first interval, if the start of the report was left out */

	enum { TARGET_COMMAND, TARGET_TASKS, TARGET_CPUS } target;
	enum aggr_mode aggr_mode;
	bool all_threads;   /* -a --per-thread */
	cpuset chosen_cpus; /* for -C; empty for all */
	VEC(struct aggr_unit) units;
	VEC(struct report_event) events;
	VEC(struct row_series) all_series;
	struct map series_index;
	size_t *series_of_row; /* by the row's position in the report */

	struct machine_draft machine;
	pmu_drafts pmus;
	string_vec tracepoints;
	size_t n_core_pmus; /* those with `cpus`, which come first */
};

bool replica_plan(struct replica *replica, struct error *err);
/* Appends the fixture. `findings` are the report's own. *args gets the arguments of `pmulab stat` that replay it. */
bool replica_write(const struct replica *replica, const finding_vec *findings, struct buffer *fixture,
		   const char **args, struct error *err);
/* "6 rows of 3 events" */
const char *replica_contents(const struct replica *replica);

/* The rest is private to this folder. First the steps of replica_plan(), in order. Each notes what it guesses. */
bool replica_index(struct replica *replica, struct error *err);
void replica_choose_target(struct replica *replica);
bool replica_choose_times(struct replica *replica, struct error *err);
void replica_declare_pmus(struct replica *replica);
bool replica_lay_out_cpus(struct replica *replica, struct error *err);
bool replica_resolve_events(struct replica *replica, struct error *err);

bool replica_refuse(const struct replica *replica, uint32_t line, const char *what, int limit, struct error *err);
/* Or NULL. */
const struct row_series *replica_series(const struct replica *replica, size_t event, size_t unit);
struct report_event *replica_event_of(const struct replica *replica, const struct pasted_row *row);
/* Adds the event to a PMU that counts anywhere, and gives how `counters` names it. */
const char *replica_declare_stand_in(struct replica *replica, struct report_event *event);
/* The kernel's count that is shown as the row's value. False if there is none. */
bool replica_count_of(const struct report_event *event, const struct pasted_row *row, uint64_t *count);
/* How long the run of this index takes, in a report with no intervals. */
uint64_t replica_run_ns(const struct replica *replica, uint32_t run);

/* `pmulab`, `about`, `machine`, `pmus` and `tracepoints`. */
void replica_write_machine(const struct replica *replica, struct yaml_writer *yaml);
/* `tasks`, `cgroups` and `workload`. */
void replica_write_tasks(const struct replica *replica, struct yaml_writer *yaml);
void replica_write_counters(const struct replica *replica, struct yaml_writer *yaml);
/* The words of `pmulab stat` that replay the report, with `selection` instead of -e and -M, for the first
 * `n_periods`. */
string_vec replica_args(const struct replica *replica, const string_vec *selection, size_t n_periods);
/* `metrics` and `cases`. What the writer's buffer holds so far is replayed, and what comes out otherwise than it was
 * printed is noted. *args gets those that replay the whole report. */
bool replica_write_cases(const struct replica *replica, const finding_vec *findings, struct yaml_writer *yaml,
			 const char **args, struct error *err);
