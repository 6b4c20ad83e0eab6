#include "tool/stat/render.h"

#include "tool/stat/explain.h"

struct renderer renderer_new(struct pool *pool, const struct stat_settings *settings, struct output_style style,
			     struct number_style numbers, struct notes *notes)
{
	style.numbers =
		settings->big_numbers ? numbers : (struct number_style){ .decimal_point = numbers.decimal_point };
	return (struct renderer){ settings, notes, writer_new(pool, &style), style.format, false };
}

bool renderer_shows(const struct renderer *renderer, const struct report *report)
{
	return !renderer->settings->quiet && (report->kind != REPORT_SUMMARY || renderer->settings->summary);
}

void renderer_put_report(struct renderer *renderer, const struct report *report, struct buffer *out)
{
	const char *filter = renderer->settings->explain;
	if (!renderer_shows(renderer, report))
		return;
	struct report labelled = *report;
	if (report->kind == REPORT_TOTAL && renderer->settings->summary)
		labelled.kind = REPORT_SUMMARY;
	writer_put_report(renderer->writer, &labelled, out);
	if (!filter)
		return;
	renderer->has_explained |= explain_put_report(report, filter, renderer->format, out) > 0;
	if (!renderer->has_explained && *filter)
		notes_add(renderer->notes, "--explain: no row's place, event or metric matches '%s'", filter);
}
