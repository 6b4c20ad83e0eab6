/* html.h: collects reports, then draws them as one self-contained page. Pure: the caller does the writing.
 * Memory is bounded, however many intervals there are, and an interval costs only as much as it has rows. */
#pragma once

#include "base/buffer.h"
#include "engine/count/report.h"

#include <time.h>

/* What the page says besides the counts. */
struct html_about {
	const char *command; /* the command line that made it, or NULL */
	const char *source;  /* "the fixture skylake.yaml"; NULL for a live run */
	time_t date;         /* when counting began; 0 if that is not known */
	string_vec notes;
};

enum html_target {
	HTML_TASKS,
	HTML_CPUS,
	HTML_CPUS_WITHOUT_TOPOLOGY, /* as in some of perf's recordings */
};

struct html_page;

/* `asked` is how the user wants the counts added up. */
struct html_page *html_new(struct pool *pool, enum html_target target, const struct aggregation *asked);
/* The page shows the same counts in several aggregations: in all, by socket, by CPU and as asked. Give each of these
 * views every interval, and the summary or total. Without one of those two, a count's total is the sum of its
 * intervals, and a metric's is its mean over them. */
const view_list *html_views(const struct html_page *page);
bool html_has_counts(const struct html_page *page);
/* Appends the page, which then takes no more reports. */
void html_render(struct html_page *page, const struct html_about *about, struct buffer *out);
