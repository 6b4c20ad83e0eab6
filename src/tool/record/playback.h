/* playback.h: turns a recording into reports, through the plan and the arithmetic of a live run. */
#pragma once

#include "output/html.h"
#include "tool/options/settings.h"
#include "tool/record/recording.h"

struct playback_request {
	/* The recording decides what these leave open. Its `summary` and `metric_only` are copied into them. */
	struct stat_settings *settings;
	const char *target_name; /* in place of the recorded one; or NULL */
	struct notes *notes;
	struct report_sink *sink;
	struct html_page **page; /* unless NULL, it is given a new page, which takes every report too */
};

/* Reads the recording to its end. With --strict, a missing count is an error, after the reports. */
bool playback_run(struct recording *recording, const struct playback_request *request, struct error *err);

/* listing.c: a recording's contents as text, laid out as perf does it. */

/* Appends a record of a recording of counts, as for `report -D`. Most other records give nothing. */
void listing_put_record(struct record record, struct buffer *out);

/* The readings, as for `script`. Start as `{ pool }`. */
struct reading_lister {
	struct pool *pool;
	uint64_t layout;
	VEC(const struct counter *) order;
};

/* Appends each counter's scaled count for the report's span, after a heading if it is the first. */
void listing_put_readings(struct reading_lister *lister, const struct report *report, struct buffer *out);
