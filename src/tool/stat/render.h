/* render.h: everything that stat prints for a report: its rows, and with --explain how they came about. */
#pragma once

#include "base/notes.h"
#include "output/writer.h"
#include "tool/options/settings.h"

struct renderer {
	const struct stat_settings *settings;
	struct notes *notes;
	struct writer *writer;
	enum output_format format;
	bool has_explained;
};

/* `numbers` are the locale's; --no-big-num takes their grouping away. */
struct renderer renderer_new(struct pool *pool, const struct stat_settings *settings, struct output_style style,
			     struct number_style numbers, struct notes *notes);
/* Whether the settings ask for this report. Another consumer may have asked for a summary. */
bool renderer_shows(const struct renderer *renderer, const struct report *report);
void renderer_put_report(struct renderer *renderer, const struct report *report, struct buffer *out);
