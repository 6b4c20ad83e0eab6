/* The JSON that the script draws. A mark in it is a key of "marks", which has those that there is something to say of.
 */
#include "base/text.h"
#include "output/number.h"
#include "output/page/marks.h"
#include "output/page/view.h"

#include <math.h>

enum { TOTAL_DIGITS = 15, PRECISE_DIGITS = 6, COARSE_DIGITS = 3 };

struct writer {
	struct buffer *out;
	struct buffer scratch;
	bool marks_used[MARKS_LIMIT];
};

/* Begins an element of an array or an object. */
static void put_comma(struct buffer *out)
{
	if (!strchr("[{", out->data[out->length - 1]))
		buffer_put_char(out, ',');
}

/* Reads as it does in the tables. No `<` may stand in a script element: "</script" would end it, and "<!--" would hide
 * its end. */
static void put_text(struct writer *writer, const char *key, const char *text)
{
	if (!text)
		return;
	put_comma(writer->out);
	buffer_printf(writer->out, "\"%s\":\"", key);
	buffer_clear(&writer->scratch);
	text_put_printable(&writer->scratch, text);
	for (const char *c = buffer_text(&writer->scratch); *c; c++) {
		if (strchr("<\"\\", *c))
			buffer_printf(writer->out, "\\u%04x", *c);
		else
			buffer_put_char(writer->out, *c);
	}
	buffer_put_char(writer->out, '"');
}

static void put_number(struct buffer *out, double number)
{
	put_comma(out);
	if (isfinite(number))
		buffer_printf(out, "%.*g", TOTAL_DIGITS, number);
	else
		buffer_put(out, "null");
}

static void put_track(struct writer *writer, const struct track_list *tracks, const struct track *track)
{
	static const char *const kinds[] = {
		[TRACK_COUNT] = "count", [TRACK_LEVEL] = "level", [TRACK_METRIC] = "metric", [TRACK_RATIO] = "ratio"
	};
	put_comma(writer->out);
	buffer_printf(writer->out,
		      "\n{\"kind\":\"%s\",\"decimals\":%d,\"event\":%u,\"shown\":%d,\"asked\":%d,\"addsUp\":%d",
		      kinds[track->kind], track->decimals, track->event.pos, track_is_shown(track), track->asked,
		      track->adds_up);
	put_text(writer, "name", track->series.name);
	put_text(writer, "unit", track->series.unit);
	put_text(writer, "detail", track_detail(tracks, track));
	put_text(writer, "parent", track->parent);
	put_text(writer, "pmu", track->series.core_pmu);
	buffer_put_char(writer->out, '}');
}

/* [unit, total, mark, percentage running, samples], and the sum of the intervals if that differs from the total. */
static void put_cell(struct writer *writer, struct page_view *view, const struct track *track, const struct cell *cell)
{
	struct buffer *out = writer->out;
	struct cell_total total = cell_total(cell);
	unsigned marks = total.marks;
	if (!marks)
		return;
	writer->marks_used[marks] = true;
	put_comma(out);
	buffer_printf(out, "[%u", cell->unit.pos);
	put_number(out, marks & MARK_VALUE ? track_value(track, &total) : NAN);
	buffer_printf(out, ",%u,%.4g,\"", marks, number_percent_running(&total.count));
	buffer_put(out, timeline_end_line(&view->timeline, cell->line));
	buffer_put_char(out, '"');
	if (cell_intervals_disagree(track, cell))
		put_number(out, track_value(track, &cell->of_intervals));
	buffer_put_char(out, ']');
}

static void put_cells(struct writer *writer, struct page_view *view)
{
	buffer_put(writer->out, ",\"cells\":{");
	vec_each (track, &view->tracks->all) {
		cell_list cells = view_cells_of(view, track);
		if (!track_is_shown(track))
			continue;
		put_comma(writer->out);
		buffer_printf(writer->out, "\n\"%td\":[", track - view->tracks->all.at);
		vec_each (cell, &cells)
			put_cell(writer, view, track, &view->cells.at[cell->pos]);
		buffer_put_char(writer->out, ']');
	}
	buffer_put_char(writer->out, '}');
	for (unsigned marks = 0; marks < MARKS_LIMIT; marks++)
		writer->marks_used[marks] |= view->timeline.marks_used[marks];
}

static void put_time_axis(const struct timeline *timeline, struct buffer *out)
{
	buffer_printf(out, ",\"merged\":%.0f,\"droppedBits\":%u,\"digits\":%d,\"edges\":[", exp2(timeline->halvings),
		      timeline->dropped_bits, timeline->dropped_bits ? COARSE_DIGITS : PRECISE_DIGITS);
	put_number(out, (double)timeline->start_ns / NS_PER_SECOND);
	vec_each (step, &timeline->steps)
		put_number(out, (double)step->end_ns / NS_PER_SECOND);
	buffer_put(out, "],\"spans\":[");
	vec_each (step, &timeline->steps)
		put_number(out, (double)step->span_ns / NS_PER_SECOND);
	buffer_put_char(out, ']');
}

static void put_view(struct writer *writer, struct page_view *view)
{
	struct buffer *out = writer->out;
	put_comma(out);
	buffer_printf(out, "\n{\"kind\":\"%s\",\"asked\":%d,\"countsTasks\":%d,\"units\":[",
		      aggr_specs[view->kind].name, view->asked, view->counts_tasks);
	vec_each (unit, &view->units) {
		put_comma(out);
		buffer_printf(out, "{\"at\":[%d,%d,%d,%d]", unit->socket, unit->die, unit->core, unit->cpu.number);
		put_text(writer, "label", unit->label);
		put_text(writer, "scope", unit->scope);
		put_text(writer, "region", unit->region_name);
		if (unit->region_name)
			buffer_printf(out, ",\"calls\":%ju", (uintmax_t)unit->calls);
		buffer_put_char(out, '}');
	}
	buffer_put_char(out, ']');
	put_time_axis(&view->timeline, out);
	put_cells(writer, view);
	buffer_put_char(out, '}');
}

static void put_marks(struct writer *writer, bool unscaled)
{
	for (unsigned marks = 0; marks < MARKS_LIMIT; marks++) {
		if (!writer->marks_used[marks] || !marks_grade(marks))
			continue;
		put_comma(writer->out);
		buffer_printf(writer->out, "\"%u\":{\"grade\":\"%s\",\"word\":\"%s\",\"why\":\"", marks,
			      marks_grade(marks), marks_word(marks, unscaled));
		marks_put_reasons(marks, unscaled, writer->out);
		buffer_put(writer->out, "\"}");
	}
}

void page_put_data(struct html_page *page, struct buffer *out)
{
	struct writer writer = { out, { .pool = page->tracks.pool } };
	buffer_put(out, "{\"tracks\":[");
	vec_each (track, &page->tracks.all)
		put_track(&writer, &page->tracks, track);
	buffer_put(out, "],\n\"views\":[");
	vec_each (view, &page->views)
		put_view(&writer, *view);
	buffer_put(out, "],\n\"marks\":{");
	put_marks(&writer, page->unscaled);
	buffer_put(out, "}}");
}
