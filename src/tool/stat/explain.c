#include "tool/stat/explain.h"

#include "base/text.h"
#include "tool/stat/explain_formats.h"

static bool name_matches(const char *name, const char *filter, bool exactly)
{
	return name && (exactly ? text_equal(name, filter) : strcasestr(name, filter) != NULL);
}

static bool row_matches(const struct row *row, const char *filter, bool exactly)
{
	for (uint32_t i = 0; i < row->n_metrics; i++)
		if (trail_shows_metric(&row->metrics[i]) && name_matches(row->metrics[i].style->name, filter, exactly))
			return true;
	return name_matches(row->aggr->label, filter, exactly) || name_matches(row->series->name, filter, exactly) ||
	       name_matches(row->series->cgroup, filter, exactly);
}

size_t explain_put_report(const struct report *report, const char *filter, enum output_format format,
			  struct buffer *out)
{
	SCRATCH_POOL(scratch, out->pool);
	struct trail trail = trail_new(scratch, report);
	const struct row *end = report->rows + report->n_rows;
	bool exactly = false;
	size_t n_explained = 0;
	for (const struct row *row = report->rows; row < end && *filter && !exactly; row++)
		exactly = row_matches(row, filter, true);
	for (const struct row *row = report->rows; row < end; row++) {
		/* Without a filter, a hidden row is explained only if its readings were left out, as duplicates of a
		 * package's. */
		bool unremarkable = row->hidden && !*filter && trail_sum(&trail, row)->tally.states;
		if (unremarkable || !row_matches(row, filter, exactly))
			continue;
		if (format == OUTPUT_JSON)
			explain_row_as_json(&trail, row, out);
		else
			explain_row_as_text(&trail, row, format == OUTPUT_CSV ? "# " : "", out);
		n_explained++;
	}
	return n_explained;
}
