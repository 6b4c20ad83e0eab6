/* The report as CSV. A function that writes a field also writes the separator after it, unless its name says "last". */
#include "output/format.h"

enum { OVERHEAD_DECIMALS = 6 };
enum { COUNT_FIELDS = 5 }; /* value, unit, event, running time and running percentage */

static void put_separator(const struct writer *writer, struct buffer *out)
{
	for (const char *c = writer->style.separator; *c; c++)
		buffer_put_char(out, *c);
}

static void put_empty_fields(const struct writer *writer, size_t count, struct buffer *out)
{
	while (count--)
		put_separator(writer, out);
}

/* The field is what was appended since `start`. One that only ends in the start of a longer separator would be split
 * early too, so the search runs over the field with its separator. */
static void quote_if_needed(struct writer *writer, size_t start, struct buffer *out)
{
	size_t length = out->length - start;
	buffer_clear(&writer->scratch);
	buffer_add(&writer->scratch, out->data + start, length);
	put_separator(writer, &writer->scratch);
	const char *field = buffer_text(&writer->scratch), *separator = writer->style.separator;
	if ((!*separator || strstr(field, separator) >= field + length) && strcspn(field, "\"\n\r") >= length)
		return;
	out->length = start;
	buffer_put_char(out, '"');
	for (size_t i = 0; i < length; i++)
		buffer_fill(out, field[i], field[i] == '"' ? 2 : 1);
	buffer_put_char(out, '"');
}

/* Ends a field that holds a number or our own words. */
static inline void end_field(struct writer *writer, size_t start, struct buffer *out)
{
	if (!writer->separator_is_plain)
		quote_if_needed(writer, start, out);
	put_separator(writer, out);
}

static inline void put_words(struct writer *writer, const char *words, struct buffer *out)
{
	size_t start = out->length;
	buffer_put(out, words);
	end_field(writer, start, out);
}

static void put_integer(struct writer *writer, uint128 number, struct buffer *out)
{
	size_t start = out->length;
	number_put_integer(out, number);
	end_field(writer, start, out);
}

static void put_fixed(struct writer *writer, double number, int decimals, struct buffer *out)
{
	size_t start = out->length;
	number_put_fixed(out, number, decimals);
	end_field(writer, start, out);
}

/* A user's name, which neither a spreadsheet nor a terminal may act on. */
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
	if (out->length > start)
		quote_if_needed(writer, start, out);
}

static void put_name(struct writer *writer, const char *name, struct buffer *out)
{
	put_last_name(writer, name, out);
	put_separator(writer, out);
}

static void label_aggr(struct writer *writer, const struct row *row, struct buffer *out)
{
	const struct region_id *region = row->aggr->region;
	if (region) {
		put_name(writer, region->path, out);
		put_integer(writer, region->calls, out);
	}
	if (row->aggr->kind != AGGR_GLOBAL)
		put_name(writer, (region ? region->within : row->aggr)->label, out);
	if (aggr_specs[writer->layout.mode].by_topology)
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
	if (report->has_regions) {
		put_words(writer, "region", out);
		put_words(writer, "calls", out);
	}
	if (report->aggr_mode != AGGR_GLOBAL)
		put_words(writer, aggr_specs[report->aggr_mode].name, out);
	if (aggr_specs[report->aggr_mode].by_topology)
		put_words(writer, writer->dialect->cpus_heading, out);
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

static void put_times(struct writer *writer, const struct report *report, const struct row *row, struct buffer *out)
{
	if (report->runs > 1) {
		size_t start = out->length;
		number_put_fixed(out, row->spread, 2);
		buffer_put_char(out, '%');
		end_field(writer, start, out);
	}
	put_integer(writer, row->total->running_ns, out);
	if (row->total->running_ns == row->total->enabled_ns)
		put_words(writer, "100.00", out);
	else
		put_fixed(writer, number_percent_running(row->total), 2, out);
}

/* `metric` may be NULL. */
static void put_value(struct writer *writer, const struct metric_value *metric, struct buffer *out)
{
	if (metric && metric->status == METRIC_HAS_VALUE)
		put_fixed(writer, metric->value, metric->style->decimals, out);
	else
		put_separator(writer, out);
}

static void put_metric(struct writer *writer, const struct metric_value *metric, struct label name, struct buffer *out)
{
	put_value(writer, metric, out);
	size_t start = out->length;
	put_metric_name(writer, metric, name, out);
	if (metric->style->kind == METRIC_RATE && !writer->separator_is_plain)
		quote_if_needed(writer, start, out);
}

/* A region's lines have one more field: the overhead in the count, if the line has one. */
static void end_line(struct writer *writer, const struct row *row, bool has_count, struct buffer *out)
{
	if (row->aggr->region)
		put_separator(writer, out);
	if (row->aggr->region && has_count && count_has_value(row->total->state)) {
		size_t start = out->length;
		number_put_fixed(out, row->overhead * row->series->scale,
				 row->series->scale == 1 ? 0 : OVERHEAD_DECIMALS);
		quote_if_needed(writer, start, out);
	}
	buffer_put_char(out, '\n');
}

static void put_row(struct writer *writer, const struct report *report, size_t index, struct buffer *out)
{
	const struct row *row = &report->rows[index];
	const struct row_labels *labels = &writer->layout.rows[index];
	const struct metric_labels *names = &writer->layout.metrics[labels->first_metric];
	const struct metric_value *beside = labels->under_heading ? NULL : metric_beside_count(row);
	if (!labels->under_heading) {
		put_line_start(writer, labels->aggr, out);
		size_t start = out->length;
		put_count(row, labels->decimals, out);
		end_field(writer, start, out);
		put_label(writer, labels->series, out);
		put_times(writer, report, row, out);
		if (!beside) {
			put_separator(writer, out);
			end_line(writer, row, true, out);
		}
	}
	for (uint32_t i = 0; i < row->n_metrics; i++) {
		const struct metric_value *metric = &row->metrics[i];
		if (!metric_is_shown(metric, labels))
			continue;
		/* perf puts a heading's times at the front, and the heading in the last field. */
		if (names[i].heading.length) {
			put_line_start(writer, labels->aggr, out);
			put_separator(writer, out);
			put_times(writer, report, row, out);
			put_empty_fields(writer, 3U + report->has_cgroups, out);
			put_label(writer, names[i].heading, out);
			end_line(writer, row, false, out);
		}
		if (metric != beside) {
			put_line_start(writer, labels->aggr, out);
			put_empty_fields(writer, (size_t)COUNT_FIELDS + report->has_cgroups + (report->runs > 1), out);
		}
		put_metric(writer, metric, names[i].name, out);
		end_line(writer, row, metric == beside, out);
	}
}

static void put_grid_line(struct writer *writer, const struct report *report, const struct grid_line *line,
			  struct buffer *out)
{
	const struct grid *grid = &writer->layout.grid;
	put_line_start(writer, line->label, out);
	for (size_t i = 0; i < grid->n_columns; i++)
		put_value(writer, grid_metric(grid, report, line, i), out);
	buffer_put_char(out, '\n');
}

const struct format csv_format = {
	.label_aggr = label_aggr,
	.label_series = label_series,
	.label_metric = put_last_name,
	.label_heading = put_last_name,
	.label_cgroup = put_name,
	.label_column = label_column,
	.begin = begin,
	.put_row = put_row,
	.put_grid_line = put_grid_line,
};
