/* settings.h: the command line of `pmulab stat`, as it was given. */
#pragma once

#include "engine/count/aggr.h"
#include "output/dialect.h"
#include "tool/options/options.h"

struct stat_settings {
	struct arguments arguments; /* -e, -G, --filter and --pfm-events are taken from here, in order */
	const char *const *command; /* ends with NULL; or NULL */

	int detail;
	bool no_events, all_user, all_kernel;
	const char *cputype, *pmu_filter;

	string_vec metrics, metric_files;
	bool metric_only, metric_no_group, metric_no_merge, metric_no_threshold;
	bool topdown, smi_cost, transaction;
	int topdown_level;
	const char *iostat;

	bool all_cpus, no_inherit, follow_threads;
	const char *cpus, *pids, *tids, *each_cgroup;

	bool aggr[N_AGGR_MODES]; /* the flags that choose a mode */
	const char *per_cache;
	bool percore_show_thread, hybrid_merge, scale, hide_zeros;

	int interval_ms, interval_count, timeout_ms, delay_ms, runs;
	bool summary, exact, regions, sync;
	const char *pre, *post, *control;

	const char *dialect_name;
	const struct dialect *dialect; /* set even if reading fails */
	const char *separator, *output, *explain, *html, *prometheus;
	bool json, big_numbers, append, table, no_csv_summary, interval_clear, quiet, strict;
	int log_fd, verbosity;

	bool bpf_counters, record_tpebs, affinity;
	const char *bpf_attr_map, *bpf_program, *tpebs_mode;

	const char *fixture, *capture;
	bool anonymize;
};

/* watch takes some of stat's options, into the same settings. */
extern const struct command_spec stat_spec, watch_spec;

/* From arguments that were parsed by stat_spec. Refuses the pairs of options that cannot go together. */
bool stat_settings_read(struct pool *pool, const struct arguments *arguments, struct stat_settings *settings,
			struct error *err);
/* The same from the words that follow `pmulab stat`. */
bool stat_settings_parse(struct pool *pool, const char *const *words, size_t n_words, struct stat_settings *settings,
			 struct error *err);

/* Whether the option, or its opposite, was given. */
static inline bool stat_was_given(const struct stat_settings *settings, const char *name)
{
	return options_last_use(&settings->arguments, name) != NULL;
}

/* perfconfig.c: the two settings of perf's configuration file that concern stat. */

/* Applies stat.big-num and stat.no-csv-summary from the file's text, unless the command line has decided them.
 * The text is changed. The error names the line, but not the file. */
bool perfconfig_apply(char *text, struct stat_settings *settings, struct error *err);
