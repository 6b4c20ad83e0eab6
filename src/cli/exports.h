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
	time_t date; /* when counting began */
	struct prometheus *prometheus;
	struct buffer text;
};

/* Asks of the request what the exports need. */
void exports_open(struct exports *exports, struct invocation *invocation, struct stat_job *job,
		  struct report_sink *next);
/* Writes the page, if anything was reported. `fixture` is NULL for a live run. */
bool exports_close(struct exports *exports, const struct fixture *fixture, struct error *err);

/* What a page says of this run, with the notes so far. `fixture` is NULL for a live run. */
struct html_about exports_about(const struct invocation *invocation, const struct fixture *fixture, time_t date);
/* Writes nothing if the page has no counts. */
bool exports_write_page(struct pool *pool, struct html_page *page, struct html_about about, const char *path,
			struct error *err);
