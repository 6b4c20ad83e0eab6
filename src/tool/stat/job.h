/* job.h: `stat` from its settings to its reports, on any backend. It prints nothing. */
#pragma once

#include "engine/metric/definition.h"
#include "output/writer.h"
#include "tool/options/settings.h"
#include "tool/stat/measure.h"

/* What a job is given besides its command line. */
struct stat_context {
	struct backend *backend;
	struct notes *notes;
	struct listener *listener; /* or NULL */
	metric_definitions own_metrics;
	string_vec table_folders;
	struct tables *tables;        /* in place of those in the folders; or NULL */
	struct backend *real_backend; /* runs the command of --regions; NULL where no command may be run */
};

struct stat_job {
	struct pool *pool;
	const struct stat_settings *settings;
	struct machine *machine;
	struct backend *regions_backend;
	struct event_list events;
	struct run_request request;
	struct output_style style; /* in the C locale, with no colour */
	bool tables_missed;        /* a name was unknown, and there are no vendor tables to look it up in */
};

/* Resolves the target and the events. Opens no counter. *job is set even on failure. */
bool stat_job_prepare(struct pool *pool, const struct stat_settings *settings, const struct stat_context *context,
		      struct stat_job *job, struct error *err);
/* With --strict, a missing count is an error, after the reports. */
bool stat_job_run(struct stat_job *job, struct report_sink *sink, struct outcome *outcome, struct error *err);

/* The parts of stat_job_prepare() that need no machine. Options that are overruled are noted. */
bool stat_aggregation_of(const struct stat_settings *settings, struct notes *notes, struct aggregation *aggregation,
			 struct error *err);
struct output_style stat_style_of(const struct stat_settings *settings, struct notes *notes);
/* Fails if --strict was given and some count is missing or partial. */
bool stat_check_strict(const struct stat_settings *settings, bool incomplete, struct error *err);

/* events.c: adds the events of -e, --pfm-events and the metric options, with -G and --filter applied; then the default
 * set if there are none, and those of -d. */
bool stat_choose_events(struct stat_job *job, const struct stat_context *context, struct error *err);

/* regions.c: as measure(), for one run of --regions. The command really runs, even if the job's machine is a fixture.
 * It counts its own regions with libpmulab, and we only read its ledger. */
bool measure_regions(struct pool *pool, struct stat_job *job, struct report_sink *sink, struct outcome *outcome,
		     struct error *err);
