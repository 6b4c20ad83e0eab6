/* The report as CSV. Each function here that writes a field writes the separator after it, unless it says not.
 * A write function takes a place in room that is already reserved, and returns the end of what it wrote. */
#include "base/text.h"
#include "output/format.h"
#include "output/naming.h"
#include "output/number.h"

enum {
	COUNT_FIELDS = 5,     /* value, unit, event, run time and share running */
	MOST_OWN_FIELDS = 10, /* of a line, beside its labels */
};

static inline char *write_separator(const struct writer *writer, char *at)
{
	if (writer->separator_length != 1)
		return mempcpy(at, writer->style.separator, writer->separator_length);
	*at = *writer->style.separator;
	return at + 1;
}

static char *write_empty_fields(const struct writer *writer, size_t count, char *at)
{
	while (count--)
		at = write_separator(writer, at);
	return at;
}

/* A field that only ends in the start of a longer separator would be split early too. Needs room for a separator. */
static bool needs_quotes(const struct writer *writer, const char *field, char *end)
{
	*write_separator(writer, end) = '\0';
	return (writer->separator_length && strstr(field, writer->style.separator) < end) ||
	       field + strcspn(field, "\"\n\r") < end;
}

/* Puts quotes around the field, if it must have them, and returns its new end. No separator. */
static char *quote_if_needed(const struct writer *writer, char *field, char *end)
{
	if (!needs_quotes(writer, field, end))
		return end;
	char *new_end = end + 2;
	for (const char *c = field; c < end; c++)
		new_end += *c == '"';
	char *at = new_end;
	for (*--at = '"'; end > field;) {
		*--at = *--end;
		if (*at == '"')
			*--at = '"';
	}
	*field = '"';
	return new_end;
}

/* A field of our own holds a number or a few words, and this is the room that it needs. */
static inline size_t field_room(const struct writer *writer, int decimals)
{
	return number_room(decimals) + sizeof "\"%\"" + writer->separator_length;
}

/* No separator. */
static inline char *end_last_field(const struct writer *writer, char *field, char *end)
{
	return writer->separator_is_plain ? end : quote_if_needed(writer, field, end);
}

static inline char *end_field(const struct writer *writer, char *field, char *end)
{
	return write_separator(writer, end_last_field(writer, field, end));
}

/* No separator. A few letters are not worth a call. */
static inline char *write_words(char *at, const char *words)
{
	while (*words)
		*at++ = *words++;
	return at;
}

static void put_words(const struct writer *writer, const char *words, struct buffer *out)
{
	char *at = buffer_reserve(out, field_room(writer, 0));
	buffer_end_at(out, end_field(writer, at, write_words(at, words)));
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
	char *end = buffer_reserve(out, out->length - start + field_room(writer, 0));
	buffer_end_at(out, quote_if_needed(writer, out->data + start, end));
}

static void put_name(struct writer *writer, const char *name, struct buffer *out)
{
	put_last_name(writer, name, out);
	buffer_put(out, writer->style.separator);
}

static void label_aggr(struct writer *writer, const struct row *row, struct buffer *out)
{
	if (row->aggr->kind != AGGR_GLOBAL)
		put_name(writer, row->aggr->label, out);
	if (!aggr_specs[writer->layout.mode].by_topology)
		return;
	char *at = buffer_reserve(out, field_room(writer, 0));
	buffer_end_at(out, end_field(writer, at, number_write_integer(at, row->cpus)));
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
	if (report->aggr_mode != AGGR_GLOBAL)
		put_words(writer, aggr_specs[report->aggr_mode].name, out);
	if (aggr_specs[report->aggr_mode].by_topology)
		put_words(writer, "cpus", out);
	if (report->has_cgroups)
		put_words(writer, "cgroup", out);
	put_label(writer, writer->layout.grid.heading, out);
	buffer_put_char(out, '\n');
}

static HOT void begin(struct writer *writer, const struct report *report, struct buffer *out)
{
	if (report->kind == REPORT_INTERVAL) {
		char *at = buffer_reserve(&writer->stamp, field_room(writer, 0));
		buffer_end_at(&writer->stamp, end_field(writer, at, number_write_seconds(at, report->stamp_ns)));
	} else if (report->kind == REPORT_SUMMARY && !writer->style.no_csv_summary) {
		put_words(writer, "summary", &writer->stamp);
	}
	if (writer->new_columns)
		put_column_names(writer, report, out);
}

/* Makes room for a whole line, so that its fields need not ask, and writes its start. */
static inline char *begin_line(const struct writer *writer, const struct row_labels *labels, struct label last,
			       int decimals, struct buffer *out)
{
	size_t label_room =
		writer->stamp.length + labels->aggr.length + labels->series.length + last.length + SHORT_LABEL;
	char *at = buffer_reserve(out, label_room + MOST_OWN_FIELDS * field_room(writer, labels->decimals + decimals));
	return write_line_start(writer, labels->aggr, at);
}

static inline void end_line(char *at, struct buffer *out)
{
	*at = '\n';
	buffer_end_at(out, at + 1);
}

static inline char *write_count(const struct writer *writer, const struct row *row, const struct row_labels *labels,
				char *at)
{
	if (!count_has_value(row->total->state))
		return end_field(writer, at, write_words(at, naming_missing_count(row->total->state)));
	return end_field(writer, at, number_write_count(at, row->total->value, labels->scale, labels->decimals));
}

static inline HOT char *write_times(const struct writer *writer, const struct report *report, const struct row *row,
				    char *at)
{
	static const char whole_share[] = "100.00";
	if (report->runs > 1)
		at = end_field(writer, at, write_words(number_write_fixed(at, row->spread, 2), "%"));
	at = end_field(writer, at, number_write_integer(at, row->total->running_ns));
	if (row->total->running_ns == row->total->enabled_ns)
		return end_field(writer, at, mempcpy(at, whole_share, sizeof whole_share - 1));
	return end_field(writer, at, number_write_fixed(at, number_share_running(row->total), 2));
}

/* `figure` may be NULL. */
static inline char *write_value(const struct writer *writer, const struct metric_value *metric, char *at)
{
	if (!metric || metric->status != METRIC_HAS_VALUE)
		return write_separator(writer, at);
	return end_field(writer, at, number_write_fixed(at, metric->value, metric->style->decimals));
}

/* The last two fields. No separator. */
static inline char *write_figure(const struct writer *writer, const struct metric_value *metric, struct label name,
				 char *at)
{
	at = write_value(writer, metric, at);
	if (metric && metric->style->kind == METRIC_RATE)
		return end_last_field(writer, at, write_words(at, metric->style->name));
	return write_label(writer, name, at);
}

/* perf puts a heading's times at the front, and the heading in the last field. */
static void put_heading(const struct writer *writer, const struct report *report, size_t index, struct label heading,
			struct buffer *out)
{
	char *at = write_separator(writer, begin_line(writer, &writer->layout.rows[index], heading, 0, out));
	at = write_times(writer, report, &report->rows[index], at);
	at = write_empty_fields(writer, 3U + report->has_cgroups, at);
	end_line(write_label(writer, heading, at), out);
}

/* The lines of the row's figures, from `first` on. */
static void put_figure_lines(const struct writer *writer, const struct report *report, size_t index, size_t first,
			     struct buffer *out)
{
	const struct row *row = &report->rows[index];
	const struct row_labels *labels = &writer->layout.rows[index];
	const struct figure_labels *names = &writer->layout.metrics[labels->first_figure];
	for (size_t i = first; i < row->n_metrics; i++) {
		const struct metric_value *metric = &row->metrics[i];
		if (!figure_is_shown(metric, labels))
			continue;
		if (names[i].heading.length)
			put_heading(writer, report, index, names[i].heading, out);
		char *at = begin_line(writer, labels, names[i].name, metric->style->decimals, out);
		at = write_empty_fields(writer, (size_t)COUNT_FIELDS + report->has_cgroups + (report->runs > 1), at);
		end_line(write_figure(writer, metric, names[i].name, at), out);
	}
}

static HOT void put_row(struct writer *writer, const struct report *report, size_t index, struct buffer *out)
{
	const struct row *row = &report->rows[index];
	const struct row_labels *labels = &writer->layout.rows[index];
	size_t n_done = 0;
	if (!labels->under_heading) {
		const struct metric_value *beside = figure_beside_count(row);
		struct label name = { 0 };
		if (beside) {
			n_done = (size_t)(beside - row->metrics) + 1;
			name = writer->layout.metrics[labels->first_figure + n_done - 1].name;
		}
		char *at = begin_line(writer, labels, name, beside ? beside->style->decimals : 0, out);
		at = write_count(writer, row, labels, at);
		at = write_label(writer, labels->series, at);
		at = write_times(writer, report, row, at);
		end_line(write_figure(writer, beside, name, at), out);
	}
	if (n_done < row->n_metrics)
		put_figure_lines(writer, report, index, n_done, out);
}

static void put_grid_line(struct writer *writer, const struct report *report, const struct grid_line *line,
			  struct buffer *out)
{
	const struct grid *grid = &writer->layout.grid;
	put_line_start(writer, line->label, out);
	for (size_t i = 0; i < grid->n_columns; i++) {
		const struct metric_value *metric = grid_figure(grid, report, line, i);
		char *at = buffer_reserve(out, field_room(writer, metric ? metric->style->decimals : 0));
		buffer_end_at(out, write_value(writer, metric, at));
	}
	buffer_put_char(out, '\n');
}

const struct format csv_format = {
	.label_aggr = label_aggr,
	.label_series = label_series,
	.label_figure = put_last_name,
	.label_heading = put_last_name,
	.label_cgroup = put_name,
	.label_column = label_column,
	.begin = begin,
	.put_row = put_row,
	.put_grid_line = put_grid_line,
};
