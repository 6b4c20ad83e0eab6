/* Decides whether the mark in 1,234 groups thousands or is a decimal point. */
#include "lab/import/pasted/reader.h"

enum { SEEN_POINT = 1, SEEN_COMMA = 2 };

static unsigned point_of(const struct printed *number)
{
	return number->point == '.' ? SEEN_POINT : number->point == ',' ? SEEN_COMMA : 0;
}

/* The decimal points that the report uses. Time stamps do not count: perf writes them with '.' in every locale. */
static unsigned points_in(const struct pasted_report *report)
{
	unsigned seen = point_of(&report->elapsed) | point_of(&report->user);
	vec_each (row, &report->rows) {
		seen |= point_of(&row->value) | point_of(&row->running_percent) | point_of(&row->std_error);
		vec_each (metric, &row->metrics)
			seen |= point_of(&metric->value);
	}
	return seen;
}

static bool must_be_whole(struct pool *pool, const struct pasted_row *row)
{
	return text_equal(row->unit, "ns") || (!*row->unit && name_split(pool, row->event).kind != NAME_CLOCK);
}

static bool settle_report(struct pool *pool, const struct pasted_text *text, struct pasted_report *report, char point,
			  struct notes *notes, struct error *err)
{
	bool noted = false;
	vec_each (row, &report->rows) {
		struct printed *value = &row->value, fraction = *value;
		fraction.decimals = 3;
		if (!value->ambiguous_mark || (point && point != value->ambiguous_mark))
			continue;
		bool whole = must_be_whole(pool, row);
		if (point && (text->decimal_point || !whole)) {
			*value = fraction;
			continue;
		}
		if (noted && whole)
			continue;
		const char *doubt = pool_printf(
			pool, "%s:%u: %s is ambiguous: it could be read two ways, as %s or as %s", text->name,
			row->line, value->text, printed_text(pool, value), printed_text(pool, &fraction));
		if (!whole) {
			error_set(err, 0, "%s, and nothing else in the text settles it", doubt);
			return error_hint(err,
					  "give --decimal-point=%c for the first, or --decimal-point=%c for the second",
					  value->ambiguous_mark == '.' ? ',' : '.', value->ambiguous_mark);
		}
		notes_add(notes,
			  "%s; guessed the first, here and below, since a count is whole; --decimal-point=%c gives the "
			  "second",
			  doubt, value->ambiguous_mark);
		noted = true;
	}
	return true;
}

bool separators_settle(struct pool *pool, const struct pasted_text *text, pasted_reports *reports, struct notes *notes,
		       struct error *err)
{
	unsigned everywhere = 0;
	vec_each (report, reports)
		everywhere |= points_in(report);
	vec_each (report, reports) {
		unsigned seen = points_in(report) ?: everywhere;
		char point = (char)(text->decimal_point ?: seen == SEEN_POINT ? '.' : seen == SEEN_COMMA ? ',' : 0);
		if (!settle_report(pool, text, report, point, notes, err))
			return false;
	}
	return true;
}
