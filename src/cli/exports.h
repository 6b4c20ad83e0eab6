/* exports.h: the files that stat writes beside its report: --html and --prometheus. */
#pragma once

#include "cli/cli.h"
#include "tool/stat/job.h"

struct exports {
	struct report_sink sink, cpu_sink;
	struct view by_cpu;
	struct report_sink *next; /* gets each report first */
	struct invocation *invocation;
	const struct stat_settings *settings;
	struct html_page *page;
	struct prometheus *prometheus;
	struct buffer text;
	bool has_report;
};

/* Asks of the request what the exports need. */
void exports_open(struct exports *exports, struct invocation *invocation, struct stat_job *job,
		  struct report_sink *next);
/* Writes the page, if anything was reported. `fixture_path` is NULL for a live run. */
bool exports_close(struct exports *exports, const char *fixture_path, struct error *err);
