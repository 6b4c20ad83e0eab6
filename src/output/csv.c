/* The report as CSV. Each function here that writes a field writes the separator after it, unless it says not. */
#include "base/text.h"
#include "output/format.h"
#include "output/naming.h"
#include "output/number.h"

enum { COUNT_FIELDS = 5 }; /* value, unit, event, run time and share running */

static inline void put_separator(const struct writer *writer, struct buffer *out)
{
	if (writer->separator_length == 1)
		buffer_put_char(out, *writer->style.separator);
	else
		buffer_put(out, writer->style.separator);
}

static void put_empty_fields(const struct writer *writer, size_t count, struct buffer *out)
{
	while (count--)
		put_separator(writer, out);
}

/* A field that only ends in the start of a longer separator would be split early too. */
static bool needs_quotes(const struct writer *writer, size_t start, struct buffer *out)
{
	size_t end = out->length;
	put_separator(writer, out);
	const char *field = buffer_text(out) + start;
	bool split_early = writer->separator_length && strstr(field, writer->style.separator) < out->data + end;
	out->length = end;
	return split_early || strcspn(field, "\"\n\r") < end - start;
}

/* Puts quotes around the field that began at `start`, if it must have them. No separator. */
static void quote_if_needed(struct writer *writer, size_t start, struct buffer *out)
{
	if (!needs_quotes(writer, start, out))
		return;
	buffer_clear(&writer->scratch);
	buffer_add(&writer->scratch, out->data + start, out->length - start);
	out->length = start;
	buffer_put_char(out, '"');
	for (const char *c = buffer_text(&writer->scratch); *c; c++)
		buffer_fill(out, *c, *c == '"' ? 2 : 1);
	buffer_put_char(out, '"');
}

/* Ends a field that holds a number or words of our own. */
static inline void end_field(struct writer *writer, size_t start, struct buffer *out)
{
	if (!writer->separator_is_plain)
		quote_if_needed(writer, start, out);
	put_separator(writer, out);
}

static void put_words(struct writer *writer, const char *words, struct buffer *out)
{
	size_t start = out->length;
	buffer_put(out, words);
	end_field(writer, start, out);
}

static void put_fixed(struct writer *writer, double number, int decimals, struct buffer *out)
{
	size_t start = out->length;
	number_put_fixed(out, number, decimals);
	end_field(writer, start, out);
}

static void put_integer(struct writer *writer, uint128 number, struct buffer *out)
{
	size_t start = out->length;
	number_put_integer(out, number);
	end_field(writer, start, out);
}

/* A user's name, which neither a spreadsheet nor a terminal may act on. No separator. */
static void put_last_name(struct writer *writer, const char *name, struct buffer *out)
{
	size_t start = out->length;
	if (*name && strchr("=+-@\t\r", *name))
		buffer_put_char(out, '\'');
	while (*name) {
		size_t length = strcspn(name, "\t\n\r");
		buffer_clear(&writer->scratch);
		buffer_add(&writer->scratch, name, length);
		text_put_printable(out, buffer_text(&writer->scratch));
		name += length;
		if (*name)
			buffer_put_char(out, *name++);
	}
	quote_if_needed(writer, start, out);
}

static void put_name(struct writer *writer, const char *name, struct buffer *out)
{
	put_last_name(writer, name, out);
	put_separator(writer, out);
}

static void label_place(struct writer *writer, const struct row *row, struct buffer *out)
{
	if (row->place->kind != PLACE_WHOLE)
		put_name(writer, row->place->label, out);
	if (naming_shows_cpus(writer->layout.mode))
		put_integer(writer, row->cpus, out);
}

static void label_series(struct writer *writer, const struct series *series, struct buffer *out)
{
	put_name(writer, series->unit, out);
	put_name(writer, series->name, out);
	if (writer->layout.has_cgroups)
		put_name(writer, series->cgroup ? series->cgroup : "", out);
}

static void label_column(struct writer *writer, struct grid_column *column, struct buffer *out)
{
	put_name(writer, column->name, out);
}

static void put_column_names(struct writer *writer, const struct report *report, struct buffer *out)
{
	if (writer->stamp.length)
		put_words(writer, "time", out);
	if (report->places != PLACE_WHOLE)
		put_words(writer, naming_place_kind(report->places), out);
	if (naming_shows_cpus(report->places))
		put_words(writer, "cpus", out);
	if (report->has_cgroups)
		put_words(writer, "cgroup", out);
	put_label(writer, writer->layout.grid.heading, out);
	buffer_put_char(out, '\n');
}

static void begin(struct writer *writer, const struct report *report, struct buffer *out)
{
	if (report->kind == REPORT_INTERVAL) {
		number_put_seconds(&writer->stamp, report->stamp_ns);
		end_field(writer, 0, &writer->stamp);
	} else if (report->kind == REPORT_SUMMARY && !writer->style.no_csv_summary) {
		put_words(writer, "summary", &writer->stamp);
	}
	if (writer->new_columns)
		put_column_names(writer, report, out);
}

static void put_count(struct writer *writer, const struct row *row, int decimals, struct buffer *out)
{
	size_t start = out->length;
	if (count_has_value(row->total->state))
		number_put_count(out, row->total->value, row->series, decimals);
	else
		buffer_put(out, naming_missing_count(row->total->state));
	end_field(writer, start, out);
}

static void put_times(struct writer *writer, const struct report *report, const struct row *row, struct buffer *out)
{
	if (report->runs > 1) {
		size_t start = out->length;
		number_put_fixed(out, row->spread, 2);
		buffer_put_char(out, '%');
		end_field(writer, start, out);
	}
	put_integer(writer, row->total->running_ns, out);
	size_t start = out->length;
	if (row->total->running_ns == row->total->enabled_ns)
		buffer_put(out, "100.00");
	else
		number_put_fixed(out, number_share_running(row->total), 2);
	end_field(writer, start, out);
}

/* The last two fields, and the end of the line. */
static void put_figure(struct writer *writer, const struct figure *figure, struct label name, struct buffer *out)
{
	if (figure->gap == FIGURE_HAS_VALUE)
		put_fixed(writer, figure->value, figure->style->decimals, out);
	else
		put_separator(writer, out);
	if (figure->style->kind == FIGURE_RATE) {
		put_words(writer, figure->style->name, out);
		out->length -= writer->separator_length;
	} else {
		put_label(writer, name, out);
	}
	buffer_put_char(out, '\n');
}

/* perf puts a heading's times at the front, and the heading in the last field. */
static void put_heading(struct writer *writer, const struct report *report, size_t index, struct label heading,
			struct buffer *out)
{
	put_line_start(writer, writer->layout.rows[index].place, out);
	put_separator(writer, out);
	put_times(writer, report, &report->rows[index], out);
	put_empty_fields(writer, 3U + report->has_cgroups, out);
	put_label(writer, heading, out);
	buffer_put_char(out, '\n');
}

static void put_row(struct writer *writer, const struct report *report, size_t index, struct buffer *out)
{
	const struct row *row = &report->rows[index];
	const struct row_labels *labels = &writer->layout.rows[index];
	const struct figure_labels *names = &writer->layout.figures[labels->first_figure];
	bool line_is_open = !labels->under_heading;
	if (line_is_open) {
		put_line_start(writer, labels->place, out);
		put_count(writer, row, labels->decimals, out);
		put_label(writer, labels->series, out);
		put_times(writer, report, row, out);
		line_is_open = figure_beside_count(row) != NULL;
		if (!line_is_open) {
			put_separator(writer, out);
			buffer_put_char(out, '\n');
		}
	}
	for (uint32_t i = 0; i < row->n_figures; i++) {
		if (!figure_is_shown(&row->figures[i], labels))
			continue;
		if (names[i].heading.length)
			put_heading(writer, report, index, names[i].heading, out);
		if (!line_is_open) {
			put_line_start(writer, labels->place, out);
			put_empty_fields(writer, (size_t)COUNT_FIELDS + report->has_cgroups + (report->runs > 1), out);
		}
		put_figure(writer, &row->figures[i], names[i].name, out);
		line_is_open = false;
	}
}

static void put_grid_line(struct writer *writer, const struct report *report, const struct grid_line *line,
			  struct buffer *out)
{
	const struct grid *grid = &writer->layout.grid;
	put_line_start(writer, line->label, out);
	for (size_t i = 0; i < grid->n_columns; i++) {
		const struct figure *figure = grid_figure(grid, report, line, i);
		if (figure)
			put_fixed(writer, figure->value, figure->style->decimals, out);
		else
			put_separator(writer, out);
	}
	buffer_put_char(out, '\n');
}

const struct format csv_format = {
	.label_place = label_place,
	.label_series = label_series,
	.label_figure = put_last_name,
	.label_heading = put_last_name,
	.label_cgroup = put_name,
	.label_column = label_column,
	.begin = begin,
	.put_row = put_row,
	.put_grid_line = put_grid_line,
};
