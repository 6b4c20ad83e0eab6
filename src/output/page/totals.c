/* The table of totals. Each cell of the first view is a row, and beside it stand the units that it is made of. */
#include "output/number.h"
#include "output/page/document.h"
#include "output/page/marks.h"
#include "output/page/view.h"

enum { MOST_LISTED_UNITS = 4 };

/* The cells of a more detailed view that belong to one row. */
struct breakdown {
	const struct cell *listed[MOST_LISTED_UNITS];
	const struct cell *lowest, *highest; /* NULL if none has a value */
	size_t n_cells;
};

struct table {
	const struct page_view *whole;
	const struct page_view *parts; /* or NULL */
	bool unscaled;
	struct buffer *out;
	struct buffer scratch;
	struct breakdown *breakdowns; /* of the track at hand, for each unit of `whole` */
};

static double value_of(const struct track *track, const struct cell *cell)
{
	struct cell_total total = cell_total(cell);
	return track_value(track, &total);
}

static void add_to_breakdown(struct breakdown *breakdown, const struct track *track, const struct cell *cell)
{
	if (breakdown->n_cells < MOST_LISTED_UNITS)
		breakdown->listed[breakdown->n_cells] = cell;
	breakdown->n_cells++;
	if (!(cell_total(cell).marks & MARK_VALUE))
		return;
	if (!breakdown->lowest || value_of(track, cell) < value_of(track, breakdown->lowest))
		breakdown->lowest = cell;
	if (!breakdown->highest || value_of(track, cell) > value_of(track, breakdown->highest))
		breakdown->highest = cell;
}

static void break_down(struct table *table, const struct track *track)
{
	cell_list rows = view_cells_of(table->whole, track), cells = view_cells_of(table->parts, track);
	vec_each (pos, &rows)
		table->breakdowns[table->whole->cells.at[pos->pos].unit.pos] = (struct breakdown){ 0 };
	vec_each (pos, &cells) {
		const struct cell *cell = &table->parts->cells.at[pos->pos];
		const char *scope = table->parts->units.at[cell->unit.pos].scope;
		size_t row = view_find_scope(table->whole, scope, &table->scratch);
		if (row != MAP_ABSENT && cell_total(cell).marks)
			add_to_breakdown(&table->breakdowns[row], track, cell);
	}
}

static void put_number(struct table *table, const struct track *track, struct cell_total total)
{
	size_t start = table->out->length;
	if (track_is_event(track))
		number_put_count(table->out, total.count.value, track->series.scale, track->decimals);
	else
		number_put_fixed(table->out, track_value(track, &total), track->decimals);
	document_group_digits(table->out, start);
}

static void put_value(struct table *table, const struct track *track, const struct cell *cell)
{
	struct cell_total total = cell_total(cell);
	if (!(total.marks & MARK_VALUE)) {
		const char *words = total.marks == MARK_UNSUPPORTED ? "not supported" : "not counted";
		buffer_printf(table->out, "<i>%s</i>", track_is_event(track) ? words : "no value");
		return;
	}
	put_number(table, track, total);
	if (table->whole->runs > 1 && track_is_event(track))
		buffer_printf(table->out, " <small>&plusmn;%.2f%%</small>", cell->spread);
}

static void put_unit(struct table *table, const struct track *track, const struct cell *cell, const char *words)
{
	struct cell_total total = cell_total(cell);
	buffer_printf(table->out, "<span>%s", words);
	document_put_between(table->out, "<b>", table->parts->units.at[cell->unit.pos].label, "</b> ");
	if (total.marks & MARK_VALUE)
		put_number(table, track, total);
	else
		buffer_put(table->out, "none");
	buffer_put(table->out, "</span> ");
}

static void put_units(struct table *table, const struct track *track, const struct breakdown *breakdown)
{
	if (breakdown->n_cells <= MOST_LISTED_UNITS) {
		for (size_t i = 0; i < breakdown->n_cells; i++)
			put_unit(table, track, breakdown->listed[i], "");
	} else if (breakdown->lowest != breakdown->highest) {
		put_unit(table, track, breakdown->lowest, "least ");
		put_unit(table, track, breakdown->highest, "most ");
	}
}

static void put_remarks(struct table *table, const struct track *track, const struct cell *cell)
{
	struct buffer *out = table->out;
	struct cell_total total = cell_total(cell);
	bool has_value = total.marks & MARK_VALUE;
	if (marks_grade(total.marks)) {
		buffer_printf(out, "<span class=\"tag %s\">%s</span> ", marks_grade(total.marks),
			      marks_word(total.marks, table->unscaled));
		if (has_value && total.count.running_ns != total.count.enabled_ns)
			buffer_printf(out, "ran %.2f%% of the time; ", number_percent_running(&total.count));
		marks_put_reasons(total.marks, table->unscaled, out);
		buffer_put(out, ". ");
	}
	if (has_value && cell->of_summary.marks & MARK_IDLE)
		buffer_put(out, "Nothing ran. ");
	if (cell->percent_overhead >= 1)
		buffer_printf(out, "About %.0f%% is the overhead of the region's own calls. ", cell->percent_overhead);
	if (cell_intervals_disagree(track, cell)) {
		buffer_put(out, "The intervals add up to ");
		put_number(table, track, cell->of_intervals);
		buffer_put(out, ", because each is scaled by its own running time, and the total by that of the run.");
	}
	if (!has_value || cell->of_summary.marks & MARK_VALUE)
		return;
	if (!track_is_event(track))
		buffer_put(out, "This is the mean of the intervals.");
	else if (cell->of_summary.marks)
		buffer_put(out, "This is from the intervals that were read.");
}

static void put_row(struct table *table, const struct track *track, const struct cell *cell)
{
	struct buffer *out = table->out;
	const struct unit *unit = &table->whole->units.at[cell->unit.pos];
	document_put_between(out, "<tr><th scope=\"row\">", track->series.name, "");
	document_put_between(out, " <small>", track_detail(table->whole->tracks, track), "</small>");
	document_put_between(out, " <span class=\"scope\">", *unit->label ? unit->label : unit->scope, "</span>");
	buffer_put(out, "</th><td class=\"value\">");
	put_value(table, track, cell);
	document_put_between(out, "</td><td class=\"unit\">", track->series.unit, "</td><td class=\"units\">");
	put_units(table, track, &table->breakdowns[cell->unit.pos]);
	buffer_put(out, "</td><td class=\"remarks\">");
	put_remarks(table, track, cell);
	buffer_put(out, "</td></tr>\n");
}

enum part { ASKED_METRICS, EVENTS, OTHER_METRICS, N_PARTS };

static enum part part_of(const struct track *track)
{
	return track->asked ? ASKED_METRICS : track_is_event(track) ? EVENTS : OTHER_METRICS;
}

static void put_part(struct table *table, enum part part)
{
	static const char *const headings[N_PARTS] = { "Metrics", "Events", "Ratios" };
	bool any = false;
	vec_each (track, &table->whole->tracks->all) {
		if (part_of(track) != part || !track_is_shown(track))
			continue;
		if (!any)
			buffer_printf(table->out, "<tbody><tr class=\"part\"><th colspan=\"5\">%s</th></tr>\n",
				      headings[part]);
		any = true;
		if (table->parts)
			break_down(table, track);
		cell_list cells = view_cells_of(table->whole, track);
		vec_each (pos, &cells)
			if (cell_total(&table->whole->cells.at[pos->pos]).marks)
				put_row(table, track, &table->whole->cells.at[pos->pos]);
	}
	buffer_put(table->out, any ? "</tbody>\n" : "");
}

void page_put_totals(const struct html_page *page, struct buffer *out)
{
	struct pool *pool = page->tracks.pool;
	const struct page_view *whole = page->views.at[0];
	struct table table = { whole, NULL,     page->unscaled,
			       out,   { pool }, pool_array(pool, whole->units.n, struct breakdown) };
	vec_each (view, &page->views)
		if (*view != whole && (!table.parts || (*view)->asked))
			table.parts = *view;
	buffer_put(out, "<table>\n");
	for (enum part part = 0; part < N_PARTS; part++)
		put_part(&table, part);
	buffer_put(out, "</table>\n");
}
