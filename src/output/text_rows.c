/* The rows of the text report. The widths are perf's, down to the spaces at the end of a line. */
#include "output/format.h"
#include "output/width.h"

enum {
	COMM_WIDTH = 16,
	CPUS_WIDTH = 4,
	EVENT_WIDTH = 32,
	METRIC_WIDTH = 8,
	METRIC_NAME_WIDTH = 26,
	CPU_MODE_INDENT = 8,
	COLUMN_WIDTH = 20,
	REGION_INDENT = 2,
};

static void label_aggr(struct writer *writer, const struct row *row, struct buffer *out)
{
	const struct aggr_id *aggr = row->aggr;
	size_t start = out->length;
	if (aggr->kind == AGGR_GLOBAL || aggr->region)
		return;
	if (aggr->kind == AGGR_THREAD)
		width_fill(out, width_of_name(aggr->comm ? aggr->comm : aggr->label, &writer->scratch), COMM_WIDTH);
	text_put_printable(out, aggr->label);
	width_fill(out, width_since(out, start), aggr_specs[aggr->kind].text_width);
	buffer_put_char(out, ' ');
	if (aggr_specs[writer->layout.mode].by_topology)
		buffer_printf(out, "%*u ", CPUS_WIDTH, row->cpus);
}

static void put_region(struct writer *writer, const struct region_id *region, struct buffer *out)
{
	buffer_fill(out, ' ', 1 + REGION_INDENT * (size_t)region->depth);
	text_put_printable(out, region->name);
	buffer_put(out, "  (");
	text_put_number(writer, (double)region->calls, 0, 0, out);
	buffer_put(out, region->calls == 1 ? " call" : " calls");
	if (*region->within->label) {
		buffer_put(out, " in ");
		text_put_printable(out, region->within->label);
	}
	buffer_put(out, ")\n");
}

static void put_overhead(struct writer *writer, const struct row *row, struct buffer *out)
{
	double percent = number_percent_overhead(row);
	if (percent < 0.005)
		return;
	buffer_put(out, "  [");
	text_put_number(writer, percent, 2, 0, out);
	buffer_put(out, "% overhead]");
}

static void label_cgroup(struct writer *writer UNUSED, const char *cgroup, struct buffer *out)
{
	buffer_put_char(out, ' ');
	width_put_name(out, cgroup, CGROUP_WIDTH);
}

static void label_series(struct writer *writer, const struct series *series, struct buffer *out)
{
	buffer_put_char(out, ' ');
	width_put_name(out, series->unit, writer->layout.unit_width);
	buffer_put_char(out, ' ');
	width_put_name(out, series->name, EVENT_WIDTH);
	if (writer->layout.has_cgroups)
		label_cgroup(writer, series->cgroup ? series->cgroup : "", out);
}

static void label_metric(struct writer *writer UNUSED, const char *name, struct buffer *out)
{
	text_put_printable(out, name);
}

static void label_heading(struct writer *writer, const char *heading, struct buffer *out)
{
	size_t start = out->length;
	buffer_put_char(out, ' ');
	width_fill(out, width_of_name(heading, &writer->scratch), writer->dialect->group_width);
	text_put_printable(out, heading);
	width_fill(out, width_since(out, start), writer->dialect->group_column);
}

static void label_column(struct writer *writer, struct grid_column *column, struct buffer *out)
{
	size_t width = width_of_name(column->name, &writer->scratch);
	column->width = width > COLUMN_WIDTH ? width + 1 : COLUMN_WIDTH;
	width_fill(out, width, COLUMN_WIDTH);
	text_put_printable(out, column->name);
	buffer_put_char(out, ' ');
}

/* Returns the width, which is at least METRIC_WIDTH. */
static size_t put_value(struct writer *writer, const struct metric_value *metric, struct buffer *out)
{
	if (metric->status != METRIC_HAS_VALUE) {
		buffer_printf(out, "%*s", METRIC_WIDTH, writer->dialect->no_value ?: "");
		return METRIC_WIDTH;
	}
	const struct metric_style *style = metric->style;
	bool coloured = writer->style.colour && metric->threshold != THRESHOLD_UNKNOWN;
	/* A percent sign, or a space in its stead, keeps the points of built-in ratios in one column. */
	bool has_sign = style->kind == METRIC_PERCENT || (style->kind == METRIC_RATIO && style->decimals == 2);
	if (coloured)
		buffer_put(out, metric->threshold == THRESHOLD_BAD ? "\033[31m" : "\033[32m");
	size_t used = text_put_number(writer, metric->value, style->decimals, METRIC_WIDTH - has_sign, out);
	if (has_sign)
		buffer_put_char(out, style->kind == METRIC_PERCENT ? '%' : ' ');
	if (coloured)
		buffer_put(out, "\033[m");
	return used + has_sign;
}

static void put_metric(struct writer *writer, const struct metric_value *metric, struct label name, struct buffer *out)
{
	buffer_put(out, " # ");
	size_t used = put_value(writer, metric, out);
	buffer_put_char(out, ' ');
	size_t start = out->length;
	put_metric_name(writer, metric, name, out);
	width_fill(out, used + out->length - start, METRIC_WIDTH + METRIC_NAME_WIDTH);
}

/* The heading that the row above left open, or NULL. A heading's metrics span rows when they need several groups. */
static const char *heading_above(const struct report *report, size_t index)
{
	const struct row *row = &report->rows[index], *above = NULL;
	while (index-- && !above)
		above = report->rows[index].hidden ? NULL : &report->rows[index];
	bool continues = above && above->n_metrics && above->aggr == row->aggr &&
			 text_same(above->series->cgroup, row->series->cgroup);
	return continues ? above->metrics[above->n_metrics - 1].style->heading : NULL;
}

static void put_metrics(struct writer *writer, const struct row *row, const struct row_labels *labels,
			const char *open_heading, struct buffer *out)
{
	const struct metric_labels *names = &writer->layout.metrics[labels->first_metric];
	bool first = labels->under_heading || metric_beside_count(row);
	if (!first)
		buffer_fill(out, ' ', sizeof " # " + METRIC_WIDTH + METRIC_NAME_WIDTH);
	for (uint32_t i = 0; i < row->n_metrics; i++) {
		if (!metric_is_shown(&row->metrics[i], labels))
			continue;
		if (!first) {
			buffer_put_char(out, '\n');
			put_line_start(writer, labels->aggr, out);
		}
		if (names[i].heading.length && first && text_same(row->metrics[i].style->heading, open_heading))
			buffer_fill(out, ' ', writer->dialect->metric_indent);
		else if (names[i].heading.length)
			put_label(writer, names[i].heading, out);
		else if (!first)
			buffer_fill(out, ' ',
				    writer->dialect->metric_indent +
					    (writer->layout.mode == AGGR_CPU ? CPU_MODE_INDENT : 0));
		put_metric(writer, &row->metrics[i], names[i].name, out);
		first = false;
	}
}

static void put_row(struct writer *writer, const struct report *report, size_t index, struct buffer *out)
{
	const struct row *row = &report->rows[index];
	const struct row_labels *labels = &writer->layout.rows[index];
	put_line_start(writer, labels->aggr, out);
	if (!labels->under_heading) {
		size_t start = out->length;
		put_count(row, labels->decimals, out);
		size_t used = width_localize(out, start, &writer->style.numbers, count_has_value(row->total->state),
					     &writer->scratch);
		width_align_right(out, start, used, COUNT_WIDTH);
		put_label(writer, labels->series, out);
	}
	put_metrics(writer, row, labels, labels->under_heading ? heading_above(report, index) : NULL, out);
	if (report->runs > 1)
		text_put_standard_error(writer, row->spread, out);
	if (row->total->running_ns != row->total->enabled_ns) {
		buffer_put(out, "  (");
		text_put_number(writer, number_percent_running(row->total), 2, 0, out);
		buffer_put(out, "%)");
	}
	put_overhead(writer, row, out);
	buffer_put_char(out, '\n');
}

static void put_grid_line(struct writer *writer, const struct report *report, const struct grid_line *line,
			  struct buffer *out)
{
	const struct grid *grid = &writer->layout.grid;
	put_line_start(writer, line->label, out);
	for (size_t i = 0; i < grid->n_columns; i++) {
		const struct metric_value *metric = grid_metric(grid, report, line, i);
		size_t start = out->length;
		size_t used = metric ? put_value(writer, metric, out) : 0;
		width_align_right(out, start, used, grid->columns[i].width);
		buffer_put_char(out, ' ');
	}
	buffer_put_char(out, '\n');
}

const struct format text_format = {
	.label_aggr = label_aggr,
	.label_series = label_series,
	.label_metric = label_metric,
	.label_heading = label_heading,
	.label_cgroup = label_cgroup,
	.label_column = label_column,
	.begin = text_begin,
	.put_region = put_region,
	.put_row = put_row,
	.put_grid_line = put_grid_line,
	.end = text_end,
};
