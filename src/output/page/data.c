/* The JSON that page.js draws. A mark in it is a key of "marks"; 0 means that there is nothing to say. */
#include "base/text.h"
#include "output/naming.h"
#include "output/number.h"
#include "output/page/marks.h"
#include "output/page/parts.h"

#include <math.h>

enum {
	MOST_THREAD_CELLS = 256, /* of one track: the largest */
	CELL_BUDGET = 300000,    /* once it is spent, further tracks get no heat map */
};

struct sheet {
	struct pool *pool;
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
static void put_text(struct sheet *sheet, const char *key, const char *text)
{
	if (!text || !*text)
		return;
	put_comma(sheet->out);
	buffer_printf(sheet->out, "\"%s\":\"", key);
	buffer_clear(&sheet->scratch);
	text_put_printable(&sheet->scratch, text);
	for (const char *c = buffer_text(&sheet->scratch); *c; c++) {
		if (strchr("<\"\\", *c))
			buffer_printf(sheet->out, "\\u%04x", *c);
		else
			buffer_put_char(sheet->out, *c);
	}
	buffer_put_char(sheet->out, '"');
}

static void put_number(struct buffer *out, double number, int digits)
{
	if (isfinite(number))
		buffer_printf(out, "%.*g", digits, number);
	else
		buffer_put(out, "null");
}

static unsigned mark_key(struct sheet *sheet, unsigned marks)
{
	if (!marks || !marks_grade(marks))
		return 0;
	sheet->marks_used[marks] = true;
	return marks;
}

static void begin_track(struct sheet *sheet, const struct tally *tally, const struct track *track)
{
	static const char *const kinds[] = {
		[TRACK_COUNT] = "count", [TRACK_LEVEL] = "level", [TRACK_METRIC] = "figure", [TRACK_RATIO] = "figure"
	};
	put_comma(sheet->out);
	buffer_printf(sheet->out, "\n{\"kind\":\"%s\",\"decimals\":%d,\"places\":%zu", kinds[track->kind],
		      track->decimals, track->cells.n);
	unsigned marks = track_marks(tally, track);
	if (!(marks & MARK_VALUE))
		buffer_printf(sheet->out, ",\"missing\":%u", mark_key(sheet, marks));
	put_text(sheet, "name", track->series.name);
	put_text(sheet, "unit", track->series.unit);
	put_text(sheet, "cgroup", track->series.cgroup);
	put_text(sheet, "event", track->event);
}

/* Each point is its mean alone if there is no more to say, else [mean, mark] or [mean, mark, low, high]. */
static void put_points(struct sheet *sheet, const struct timeline *timeline, struct line_id line, bool with_range)
{
	enum { DIGITS = 6 };
	struct buffer *out = sheet->out;
	put_comma(out);
	buffer_put(out, "\"points\":[");
	for (size_t i = 0; i < timeline->n_buckets; i++) {
		struct point point = timeline_point(timeline, line, i);
		unsigned mark = mark_key(sheet, point.marks);
		bool ranged = with_range && point.high - point.low > 1e-4 * fabs(point.high);
		put_comma(out);
		buffer_put(out, mark || ranged ? "[" : "");
		put_number(out, point.seconds > 0 ? point.sum / point.seconds : NAN, DIGITS);
		if (mark || ranged)
			buffer_printf(out, ",%u", mark);
		if (ranged)
			buffer_printf(out, ",%.4g,%.4g", point.low, point.high);
		buffer_put(out, mark || ranged ? "]" : "");
	}
	buffer_put_char(out, ']');
}

static void put_cell_lines(struct sheet *sheet, const struct tally *tally, const struct track *track)
{
	buffer_put(sheet->out, ",\"lines\":[");
	vec_each (index, &track->cells) {
		const struct cell *cell = &tally->cells.at[*index];
		if (track->cells.n > MOST_CELL_LINES || !cell->shown || !line_exists(cell->line))
			continue;
		put_comma(sheet->out);
		buffer_put_char(sheet->out, '{');
		put_text(sheet, "place", tally->spots.at[cell->spot].label);
		put_points(sheet, &tally->timeline, cell->line, tally->timeline.halvings > 0);
		buffer_put_char(sheet->out, '}');
	}
	buffer_put_char(sheet->out, ']');
}

static void put_time(struct sheet *sheet, const struct tally *tally)
{
	const struct timeline *timeline = &tally->timeline;
	struct buffer *out = sheet->out;
	buffer_printf(out, "\"time\":{\"merged\":%.0f,\"edges\":[", exp2(timeline->halvings));
	number_put_seconds(out, timeline->start_ns);
	for (size_t i = 0; i < timeline->n_buckets; i++)
		buffer_printf(out, ",%.10g", (double)timeline->end_ns[i] / NS_PER_SECOND);
	buffer_put(out, "],\"tracks\":[");
	vec_each (track, &tally->tracks) {
		if (!timeline->n_buckets || !track_is_shown(tally, track))
			continue;
		begin_track(sheet, tally, track);
		put_points(sheet, timeline, track->line, true);
		put_cell_lines(sheet, tally, track);
		buffer_put_char(out, '}');
	}
	buffer_put(out, "]},\n");
}

struct ranked_cell {
	double value; /* -INFINITY for none */
	const struct cell *cell;
};

typedef VEC(struct ranked_cell) ranked_cells;

static int compare_largest_first(const void *a, const void *b)
{
	const struct ranked_cell *first = a, *second = b;
	return first->value != second->value ? COMPARE(second->value, first->value)
					     : COMPARE(first->cell->spot, second->cell->spot);
}

static void choose_cells(struct sheet *sheet, const struct tally *tally, const struct track *track,
			 ranked_cells *chosen)
{
	bool threads = false;
	chosen->n = 0;
	vec_each (index, &track->cells) {
		const struct cell *cell = &tally->cells.at[*index];
		enum aggr_mode kind = tally->spots.at[cell->spot].kind;
		threads |= kind == AGGR_THREAD;
		if (cell->shown && kind != AGGR_GLOBAL)
			vec_add(sheet->pool, chosen,
				(struct ranked_cell){ cell->marks & MARK_VALUE ? cell_value(track, cell) : -INFINITY,
						      cell });
	}
	if (threads) {
		vec_sort(chosen, compare_largest_first);
		chosen->n = chosen->n < MOST_THREAD_CELLS ? chosen->n : MOST_THREAD_CELLS;
	}
}

/* Each cell is [spot, value], or [spot, value, mark, share running]. */
static void put_cells(struct sheet *sheet, const ranked_cells *chosen, bool *spots_used)
{
	enum { DIGITS = 15 };
	struct buffer *out = sheet->out;
	buffer_put(out, ",\"cells\":[");
	vec_each (ranked, chosen) {
		const struct cell *cell = ranked->cell;
		unsigned mark = mark_key(sheet, cell->marks);
		spots_used[cell->spot] = true;
		put_comma(out);
		buffer_printf(out, "[%u,", cell->spot);
		put_number(out, ranked->value, DIGITS);
		if (mark)
			buffer_printf(out, ",%u,%.4g", mark, number_percent_running(&cell->total));
		buffer_put_char(out, ']');
	}
	buffer_put(out, "]}");
}

static void put_spots(struct sheet *sheet, const struct tally *tally, const bool *spots_used)
{
	buffer_put(sheet->out, "\"spots\":{");
	for (size_t i = 0; i < tally->spots.n; i++) {
		const struct spot *spot = &tally->spots.at[i];
		if (!spots_used[i])
			continue;
		put_comma(sheet->out);
		buffer_printf(sheet->out, "\"%zu\":{\"at\":[%d,%d,%d,%d]", i, spot->socket, spot->die, spot->core,
			      spot->cpu.number);
		put_text(sheet, "kind", aggr_specs[spot->kind].name);
		put_text(sheet, "label", spot->label);
		buffer_put_char(sheet->out, '}');
	}
	buffer_put_char(sheet->out, '}');
}

static void put_heat(struct sheet *sheet, const struct tally *tally)
{
	bool *spots_used = pool_array(sheet->pool, tally->spots.n, bool);
	ranked_cells chosen = { 0 };
	size_t spent = 0, left_out = 0;
	buffer_put(sheet->out, "\"heat\":{\"tracks\":[");
	vec_each (track, &tally->tracks) {
		choose_cells(sheet, tally, track, &chosen);
		if (!chosen.n || !track_is_shown(tally, track))
			continue;
		if (spent >= CELL_BUDGET) {
			left_out++;
			continue;
		}
		spent += chosen.n;
		begin_track(sheet, tally, track);
		put_cells(sheet, &chosen, spots_used);
	}
	buffer_printf(sheet->out, "],\"leftOut\":%zu,\n", left_out);
	put_spots(sheet, tally, spots_used);
	buffer_put(sheet->out, "},\n");
}

static void put_marks(struct sheet *sheet, bool unscaled)
{
	buffer_put(sheet->out, "\"marks\":{");
	for (unsigned marks = 0; marks < MARKS_LIMIT; marks++) {
		if (!sheet->marks_used[marks])
			continue;
		put_comma(sheet->out);
		buffer_printf(sheet->out, "\"%u\":{\"grade\":\"%s\",\"word\":\"%s\",\"why\":\"", marks,
			      marks_grade(marks), marks_word(marks, unscaled));
		marks_put_reasons(marks, unscaled, sheet->out);
		buffer_put(sheet->out, "\"}");
	}
	buffer_put_char(sheet->out, '}');
}

void page_put_data(const struct tally *tally, const struct tally *aggrs, const struct html_about *about,
		   struct buffer *out)
{
	struct pool *pool = pool_new(tally->pool);
	struct sheet sheet = { .pool = pool, .out = out, .scratch.pool = pool };
	buffer_put_char(out, '{');
	put_time(&sheet, tally);
	put_heat(&sheet, aggrs);
	put_marks(&sheet, about->unscaled);
	buffer_put_char(out, '}');
	pool_free(pool);
}
