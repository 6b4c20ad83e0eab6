#include "output/number.h"
#include "output/page/marks.h"
#include "output/page/parts.h"
#include "output/width.h"

enum { MOST_LISTED_PLACES = 4 };

/* One track over all its places. */
struct overview {
	struct total total;
	unsigned marks;
	size_t n_cells, n_values;
	const struct cell *lowest, *highest; /* NULL if none has a value */
};

struct table {
	const struct tally *tally;
	const struct html_about *about;
	struct buffer *out;
	struct buffer scratch;
};

static struct overview overview_of(const struct tally *tally, const struct track *track)
{
	struct overview view = { 0 };
	vec_each (index, &track->cells) {
		const struct cell *cell = &tally->cells.at[*index];
		view.marks |= cell->marks;
		view.n_cells += cell->shown;
		if (!cell->is_echo) {
			view.total.value += cell->total.value;
			view.total.enabled_ns += cell->total.enabled_ns;
			view.total.running_ns += cell->total.running_ns;
		}
		if (!(cell->marks & MARK_VALUE))
			continue;
		view.n_values++;
		if (!view.lowest || cell_value(track, cell) < cell_value(track, view.lowest))
			view.lowest = cell;
		if (!view.highest || cell_value(track, cell) > cell_value(track, view.highest))
			view.highest = cell;
	}
	return view;
}

static void group_digits(struct table *table, size_t start)
{
	static const struct number_style style = { ".", ",", "\3" };
	width_localize(table->out, start, &style, true, &table->scratch);
}

static void put_count(struct table *table, const struct track *track, uint128 count)
{
	size_t start = table->out->length;
	number_put_count(table->out, count, track->series.scale, track->decimals);
	group_digits(table, start);
}

static void put_cell_value(struct table *table, const struct track *track, const struct cell *cell)
{
	size_t start = table->out->length;
	if (!(cell->marks & MARK_VALUE)) {
		buffer_put(table->out, "none");
	} else if (track_is_figure(track)) {
		number_put_fixed(table->out, cell_value(track, cell), track->decimals);
		group_digits(table, start);
	} else {
		put_count(table, track, cell->total.value);
	}
}

/* Only counts add up over places. A level or a figure is given as a range. */
static void put_value(struct table *table, const struct track *track, const struct overview *view)
{
	struct buffer *out = table->out;
	if (!view->lowest) {
		const char *words = view->marks == MARK_UNSUPPORTED ? "not supported" : "not counted";
		buffer_printf(out, "<i>%s</i>", track_is_figure(track) ? "no value" : words);
		return;
	}
	if (track->kind == TRACK_COUNT) {
		put_count(table, track, view->total.value);
	} else {
		put_cell_value(table, track, view->lowest);
		if (view->highest != view->lowest) {
			buffer_put(out, " to ");
			put_cell_value(table, track, view->highest);
		}
	}
	if (view->n_cells == 1 && table->tally->runs > 1 && !track_is_figure(track))
		buffer_printf(out, " <small>&plusmn;%.2f%%</small>", view->lowest->spread);
}

static void put_aggr(struct table *table, const struct track *track, const struct cell *cell, const char *words)
{
	buffer_printf(table->out, "<span>%s<b>", words);
	page_put_text(table->out, table->tally->spots.at[cell->spot].label);
	buffer_put(table->out, "</b> ");
	put_cell_value(table, track, cell);
	buffer_put(table->out, "</span> ");
}

static void put_places(struct table *table, const struct track *track, const struct overview *view)
{
	if (view->n_cells > MOST_LISTED_PLACES) {
		if (view->lowest != view->highest) {
			put_aggr(table, track, view->lowest, "least ");
			put_aggr(table, track, view->highest, "most ");
		}
		return;
	}
	vec_each (index, &track->cells) {
		const struct cell *cell = &table->tally->cells.at[*index];
		if (cell->shown && table->tally->spots.at[cell->spot].kind != AGGR_GLOBAL)
			put_aggr(table, track, cell, "");
	}
}

static void put_remarks(struct table *table, const struct track *track, const struct overview *view)
{
	struct buffer *out = table->out;
	bool unscaled = table->about->unscaled;
	if (marks_grade(view->marks)) {
		buffer_printf(out, "<span class=\"tag %s\">%s</span> ", marks_grade(view->marks),
			      marks_word(view->marks, unscaled));
		if (view->lowest && view->total.running_ns != view->total.enabled_ns)
			buffer_printf(out, "ran %.2f%% of the time; ", number_percent_running(&view->total));
		if (view->lowest && view->n_values < view->n_cells)
			buffer_printf(out, "no value at %zu of %zu places; ", view->n_cells - view->n_values,
				      view->n_cells);
		marks_put_reasons(view->marks, unscaled, out);
	}
	if (track_is_figure(track) && view->lowest && !view->lowest->settled_by)
		buffer_put(out, " <i>mean of the intervals</i>");
}

static void put_track(struct table *table, const struct track *track)
{
	struct buffer *out = table->out;
	struct overview view = overview_of(table->tally, track);
	buffer_put(out, "<tr><th scope=\"row\">");
	page_put_text(out, track->series.name);
	if (track->event) {
		buffer_put(out, " <small>");
		page_put_text(out, track->event);
		buffer_put(out, "</small>");
	}
	if (track->series.cgroup) {
		buffer_put(out, " <span class=\"cgroup\">");
		page_put_text(out, track->series.cgroup);
		buffer_put(out, "</span>");
	}
	buffer_put(out, "</th><td class=\"value\">");
	put_value(table, track, &view);
	buffer_put(out, "</td><td class=\"unit\">");
	page_put_text(out, track->series.unit);
	buffer_put(out, "</td><td class=\"places\">");
	put_places(table, track, &view);
	buffer_put(out, "</td><td class=\"remarks\">");
	put_remarks(table, track, &view);
	buffer_put(out, "</td></tr>\n");
}

static void put_tracks(struct table *table, bool metrics)
{
	bool any = false;
	vec_each (track, &table->tally->tracks) {
		if (track_is_figure(track) != metrics || !track_is_shown(table->tally, track))
			continue;
		if (!any)
			buffer_printf(table->out, "<tbody><tr class=\"part\"><th colspan=\"5\">%s</th></tr>\n",
				      metrics ? "Metrics" : "Events");
		any = true;
		put_track(table, track);
	}
	buffer_put(table->out, any ? "</tbody>\n" : "");
}

void page_put_totals(const struct tally *tally, const struct html_about *about, struct buffer *out)
{
	struct table table = { tally, about, out, { .pool = pool_new(tally->pool) } };
	buffer_put(out, "<table>\n");
	put_tracks(&table, false);
	put_tracks(&table, true);
	buffer_put(out, "</table>\n");
	pool_free(table.scratch.pool);
}
