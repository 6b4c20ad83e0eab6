/* exports.h: the files that stat writes beside its report: --html and --prometheus. */
#pragma once

#include "cli/cli.h"
#include "output/html.h"
#include "tool/stat/job.h"

struct exports {
	struct report_sink sink;
	struct report_sink *next; /* gets each report first */
	struct invocation *invocation;
	const struct stat_settings *settings;
	struct html_page *page;
	struct html_about about;
	struct prometheus *prometheus;
	struct buffer text;
};

/* Asks of the request what the exports need. */
void exports_open(struct exports *exports, struct invocation *invocation, struct stat_job *job,
		  struct report_sink *next);
/* Writes the page, if anything was reported. `fixture` is NULL for a live run. */
bool exports_close(struct exports *exports, const struct fixture *fixture, struct error *err);

/* "the fixture PATH" or "the capture PATH", for a page's heading. NULL for NULL. */
const char *exports_name_source(struct pool *pool, const struct fixture *fixture);
/* Fills in the command line and the notes. */
void exports_describe(const struct invocation *invocation, struct html_about *about);
/* Does so and writes the page, unless it has no counts. */
bool exports_write_page(struct invocation *invocation, struct html_page *page, struct html_about about,
			const char *path, struct error *err);
