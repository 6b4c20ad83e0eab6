#include "lab/import/pasted/separators.h"

#include "base/text.h"
#include "lab/import/pasted/names.h"

/* Which marks have been seen as the decimal point. */
struct evidence {
	bool point, comma;
};

static void weigh(struct evidence *evidence, const struct printed *number)
{
	evidence->point |= number->point == '.';
	evidence->comma |= number->point == ',';
}

/* The decimal point, or 0 if the evidence is for neither or for both. */
static char verdict(struct evidence evidence)
{
	if (evidence.point == evidence.comma)
		return 0;
	return evidence.point ? '.' : ',';
}

/* The time stamps tell nothing: perf writes them with a point in every locale. */
static void weigh_report(struct evidence *evidence, const struct pasted_report *report)
{
	weigh(evidence, &report->elapsed);
	weigh(evidence, &report->user);
	vec_each (row, &report->rows) {
		weigh(evidence, &row->value);
		weigh(evidence, &row->share);
		weigh(evidence, &row->spread);
		vec_each (metric, &row->metrics)
			weigh(evidence, &metric->value);
	}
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
		if (!value->doubtful || (point && point != value->doubtful))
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
					  value->doubtful == '.' ? ',' : '.', value->doubtful);
		}
		notes_add(notes,
			  "%s; guessed the first, here and below, since a count is whole; --decimal-point=%c gives the "
			  "second",
			  doubt, value->doubtful);
		noted = true;
	}
	return true;
}

bool separators_settle(struct pool *pool, const struct pasted_text *text, pasted_reports *reports, struct notes *notes,
		       struct error *err)
{
	struct evidence everywhere = { 0 };
	vec_each (report, reports)
		weigh_report(&everywhere, report);
	vec_each (report, reports) {
		struct evidence own = { 0 };
		weigh_report(&own, report);
		char point = verdict(own.point || own.comma ? own : everywhere);
		if (text->decimal_point)
			point = text->decimal_point;
		if (!settle_report(pool, text, report, point, notes, err))
			return false;
	}
	return true;
}
