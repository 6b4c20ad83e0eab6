/* The screen: a title, two lines of headings, the table, and a line of keys. Only the cells on it are formatted. */
#include "output/naming.h"
#include "output/number.h"
#include "output/width.h"
#include "tool/watch/watch.h"

#include <math.h>

enum {
	TITLE_LINE,
	NAME_LINE,
	UNIT_LINE,
	FIRST_TABLE_LINE,
	FRAME_LINES = FIRST_TABLE_LINE + 1,
};

enum { GAP = 2, LEAST_COLUMN_WIDTH = 7, LEAST_LABEL_WIDTH = 8, RATE_DECIMALS = 2, SMALL_RATE_DECIMALS = 4 };

static const char *const help[] = {
	"Left, Right or <, >  sort by the previous or the next column",
	"r                    reverse the order",
	"Up, Down, PgUp, PgDn scroll",
	"a, A                 go to the next or the previous aggregation",
	"p or Space           pause the screen; counting goes on",
	"h or ?               show this help",
	"q                    quit",
	"",
	"Counts are per second. K, M and G stand for 10^3, 10^6 and 10^9.",
	"(50%)                an estimate: the event had a counter for 50% of the time",
	"(scaled)             a metric that is worked out from an estimate",
	"(partial)            some readings are missing, so the number is not complete",
	"<not counted>        the event got no counter, or its CPU is offline",
	"<not supported>      the kernel would not open the event",
	"",
};

struct painter {
	struct watch *watch;
	struct canvas *canvas;
	const struct watch_rank *lines; /* those on the screen */
	size_t n_lines;
};

static char *skip_characters(char *text, size_t count)
{
	for (; count && *text; count--)
		text += text_utf8_length(text) ?: 1;
	return text;
}

/* Makes the text safe, and cuts it at the edge of the screen. */
static void put(struct painter *painter, size_t line, size_t column, const char *text, unsigned style)
{
	struct canvas *canvas = painter->canvas;
	struct buffer *safe = &painter->watch->scratch;
	if (line >= canvas->height || column >= canvas->width)
		return;
	buffer_clear(safe);
	text_put_printable(safe, text);
	*skip_characters(buffer_text(safe), canvas->width - column) = '\0';
	canvas->put(canvas, line, column, safe->data, style);
}

static size_t width_of(struct painter *painter, const char *text)
{
	return width_of_name(text, &painter->watch->scratch);
}

static void put_rate(struct buffer *out, double rate)
{
	static const char prefixes[] = " KMGTPE";
	size_t prefix = 0;
	for (; fabs(rate) >= 999.995 && prefixes[prefix + 1]; prefix++)
		rate /= 1000;
	number_put_fixed(out, rate, rate == 0 ? 0 : fabs(rate) < 0.1 ? SMALL_RATE_DECIMALS : RATE_DECIMALS);
	buffer_put_char(out, prefixes[prefix]);
}

static const char *text_of_cell(struct buffer *out, const struct watch_column *column, const struct watch_cell *cell)
{
	if (cell->state == WATCH_EMPTY)
		return "";
	if (cell->state < WATCH_PARTIAL)
		return naming_missing_count(cell->state == WATCH_NOT_SUPPORTED ? COUNT_UNSUPPORTED : COUNT_STARVED);
	buffer_clear(out);
	if (cell->state == WATCH_SCALED && column->is_event)
		buffer_printf(out, "(%.0f%%) ", fmax(1, floor(cell->running_percent)));
	else if (cell->state != WATCH_EXACT)
		buffer_put(out, cell->state == WATCH_SCALED ? "(scaled) " : "(partial) ");
	if (column->is_event)
		put_rate(out, cell->value);
	else
		number_put_fixed(out, cell->value, column->decimals);
	return buffer_text(out);
}

static size_t measure_column(struct painter *painter, size_t pos)
{
	struct watch_column *column = &painter->watch->table.columns.at[pos];
	if (!column->shown)
		return 0;
	if (!column->width)
		column->width =
			MAX(LEAST_COLUMN_WIDTH, MAX(width_of(painter, column->name), width_of(painter, column->unit)));
	for (size_t i = 0; i < painter->n_lines; i++) {
		size_t width = strlen(text_of_cell(&painter->watch->text, column, &painter->lines[i].line->cells[pos]));
		column->width = MAX(column->width, width);
	}
	return GAP + column->width;
}

/* Scrolls sideways just as far as it takes to show the column that the lines are sorted by. */
static void scroll_to_sort_column(struct painter *painter, size_t room)
{
	struct watch *watch = painter->watch;
	size_t first = watch->sort_column == BY_LABEL ? 0 : watch->sort_column;
	for (size_t used = first > watch->first_column ? measure_column(painter, first) : 0;
	     first > watch->first_column; first--) {
		used += measure_column(painter, first - 1);
		if (used > room)
			break;
	}
	watch->first_column = first;
}

/* A heading that does not fit loses its end. */
static void put_heading(struct painter *painter, size_t line, size_t left, size_t width, const char *text, bool sorts)
{
	put(painter, line, left + width - MIN(width, width_of(painter, text)), text,
	    sorts ? CANVAS_BOLD : CANVAS_INVERSE);
}

/* A number is never cut: one that does not fit is left out. */
static void put_column(struct painter *painter, size_t pos, size_t left)
{
	struct watch *watch = painter->watch;
	const struct watch_column *column = &watch->table.columns.at[pos];
	size_t width = MIN(column->width, painter->canvas->width - left);
	bool sorts = pos == watch->sort_column;
	put_heading(painter, NAME_LINE, left, width, column->name, sorts);
	put_heading(painter, UNIT_LINE, left, width, column->unit, false);
	for (size_t i = 0; i < painter->n_lines; i++) {
		const char *text = text_of_cell(&watch->text, column, &painter->lines[i].line->cells[pos]);
		if (strlen(text) <= width)
			painter->canvas->put(painter->canvas, FIRST_TABLE_LINE + i, left + width - strlen(text), text,
					     sorts ? CANVAS_BOLD : 0);
	}
}

static const char *noun_of(const struct watch_table *table)
{
	if (table->aggr_mode == AGGR_GLOBAL)
		return table->has_cgroups ? "cgroup" : "total";
	return table->aggr_mode == AGGR_CPU ? "CPU" : aggr_specs[table->aggr_mode].name;
}

/* A label that is too long loses its start, since its end is what tells threads and cgroups apart. Returns the width.
 */
static size_t put_labels(struct painter *painter)
{
	struct watch *watch = painter->watch;
	size_t most = MAX(LEAST_LABEL_WIDTH, painter->canvas->width / 3), widest = LEAST_LABEL_WIDTH;
	put(painter, NAME_LINE, 0, noun_of(&watch->table),
	    watch->sort_column == BY_LABEL ? CANVAS_BOLD : CANVAS_INVERSE);
	for (size_t i = 0; i < painter->n_lines; i++) {
		buffer_clear(&watch->text);
		text_put_printable(&watch->text, painter->lines[i].line->label);
		size_t width = width_since(&watch->text, 0);
		bool is_cut = width > most;
		if (is_cut)
			put(painter, FIRST_TABLE_LINE + i, 0, "..", 0);
		put(painter, FIRST_TABLE_LINE + i, is_cut ? 2 : 0,
		    skip_characters(buffer_text(&watch->text), is_cut ? width - most + 2 : 0), 0);
		widest = MAX(widest, MIN(width, most));
	}
	/* Otherwise the columns would move whenever a longer name came to the top. */
	return watch->label_width = MIN(most, MAX(watch->label_width, widest));
}

/* Returns how many columns are off the screen. */
static size_t put_table(struct painter *painter)
{
	struct watch *watch = painter->watch;
	size_t width = painter->canvas->width, left_out = 0;
	buffer_clear(&watch->text);
	buffer_fill(&watch->text, ' ', width);
	put(painter, NAME_LINE, 0, buffer_text(&watch->text), CANVAS_INVERSE);
	put(painter, UNIT_LINE, 0, buffer_text(&watch->text), CANVAS_INVERSE);

	size_t start = put_labels(painter), left = start;
	scroll_to_sort_column(painter, width - MIN(width, start));
	for (size_t pos = 0; pos < watch->table.columns.n; pos++) {
		if (!watch->table.columns.at[pos].shown)
			continue;
		size_t needed = pos >= watch->first_column && left + GAP < width ? measure_column(painter, pos) : 0;
		if (needed && (left + needed <= width || left == start))
			put_column(painter, pos, left + GAP);
		else
			left_out++;
		left += needed;
	}
	return left_out;
}

static void put_title(struct painter *painter)
{
	struct watch *watch = painter->watch;
	const struct watch_table *table = &watch->table;
	struct buffer *text = &watch->text;
	buffer_clear(text);
	buffer_printf(text, "%s%.1f s", watch->paused ? "PAUSED  " : "", (double)table->stamp_ns / NS_PER_SECOND);
	if (table->layout)
		buffer_printf(text, "  sorted by %s%s",
			      watch->sort_column == BY_LABEL ? noun_of(table)
							     : table->columns.at[watch->sort_column].name,
			      watch->reversed ? ", reversed" : "");
	if (painter->n_lines < table->order.n)
		buffer_printf(text, "  lines %zu-%zu of %zu", watch->first_line + 1,
			      watch->first_line + painter->n_lines, table->order.n);
	buffer_printf(text, "  %s", watch->request->target_name);
	put(painter, TITLE_LINE, 0, buffer_text(text), CANVAS_BOLD);
}

static void put_keys(struct painter *painter, size_t columns_left_out)
{
	struct watch *watch = painter->watch;
	struct buffer *text = &watch->text;
	size_t n_notes = watch->notes->lines.n;
	buffer_clear(text);
	buffer_put(text, "q quit  h help");
	if (n_notes)
		buffer_printf(text, " and %zu note%s", n_notes, n_notes == 1 ? "" : "s");
	buffer_put(text, "  a aggregation  p pause  <> sort");
	if (columns_left_out)
		buffer_printf(text, " (%zu more column%s)", columns_left_out, columns_left_out == 1 ? "" : "s");
	if (painter->canvas->height >= FRAME_LINES)
		put(painter, painter->canvas->height - 1, 0, buffer_text(text), 0);
}

static void put_help(struct painter *painter)
{
	size_t line = 0, width = MAX(painter->canvas->width, 1);
	put(painter, line++, 0, "Help. Press any key to go back.", CANVAS_BOLD);
	array_each (text, help)
		put(painter, line++, 0, *text, 0);
	vec_each (note, &painter->watch->notes->lines)
		for (char *rest = (char *)*note; *rest; rest = skip_characters(rest, width))
			put(painter, line++, 0, rest, 0);
}

void watch_draw(struct watch *watch, struct canvas *canvas)
{
	struct watch_table *table = &watch->table;
	struct painter painter = { watch, canvas };
	watch->is_stale = false;
	if (watch->shows_help) {
		put_help(&painter);
		return;
	}
	watch_table_sort(table, watch->sort_column, watch->reversed);
	watch->page_lines = canvas->height - MIN(canvas->height, FRAME_LINES);
	painter.n_lines = MIN(watch->page_lines, table->order.n);
	watch->first_line = MIN(watch->first_line, table->order.n - painter.n_lines);
	painter.lines = painter.n_lines ? &table->order.at[watch->first_line] : NULL;
	put_title(&painter);
	if (!table->layout)
		put(&painter, FIRST_TABLE_LINE - 1, 0, "Counting the first interval...", 0);
	put_keys(&painter, table->layout ? put_table(&painter) : 0);
}
