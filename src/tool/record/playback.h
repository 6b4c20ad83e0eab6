/* playback.h: turns a recording into reports, through the plan and the arithmetic of a live run. */
#pragma once

#include "output/html.h"
#include "tool/options/settings.h"
#include "tool/record/recording.h"

struct playback_request {
	/* What these do not say is as it was recorded. Once the first round is read, `summary` and `metric_only` are.
	 */
	struct stat_settings *settings;
	const char *target_name; /* in place of the recorded one; or NULL */
	struct notes *notes;
	struct report_sink *sink;
	struct html_page **page; /* unless NULL, it is given a new page, which takes every report too */
};

/* Reads the recording to its end. With --strict, a missing count is an error, after the reports. */
bool playback_run(struct recording *recording, const struct playback_request *request, struct error *err);

/* The same for a perf.data in memory, with the settings that were recorded. */
bool playback_of_memory(struct pool *pool, const void *bytes, size_t size, struct notes *notes,
			struct report_sink *sink, struct error *err);
