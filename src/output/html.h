/* html.h: collects reports, then draws them as one self-contained page. Pure: the caller does the writing.
 * Memory does not grow with the number of intervals. */
#pragma once

#include "base/buffer.h"
#include "engine/count/report.h"

/* What the page says besides the counts. */
struct html_about {
	const char *command; /* the command line that made it, or NULL */
	const char *source;  /* "the fixture skylake.yaml"; NULL for a live run */
	const char *const *notes;
	size_t n_notes;
	bool unscaled; /* --no-scale */
};

struct html_page;

struct html_page *html_new(struct pool *pool);
/* Takes each interval, and the summary or total. Without one of those two, totals are the sums of the intervals, and
 * a metric's is its mean over them. Places must have their socket, die and core filled in. */
void html_add_report(struct html_page *page, const struct report *report);
/* Takes the same counts by CPU, for the heat map alone, where the other reports have no places. The summary or total
 * is enough. */
void html_add_cpu_report(struct html_page *page, const struct report *report);
/* Appends the page. It may be called again after more reports. */
void html_render(const struct html_page *page, const struct html_about *about, struct buffer *out);
