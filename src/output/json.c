/* The report as one JSON object a line, with perf's keys and types. */
#include "output/format.h"

#include <inttypes.h>

enum { DECIMALS = 6 };

static void put_text_member(const char *key, const char *text, struct buffer *out)
{
	buffer_printf(out, "\"%s\" : ", key);
	text_put_json(out, text);
	buffer_put(out, ", ");
}

static void label_aggr(struct writer *writer, const struct row *row, struct buffer *out)
{
	const struct aggr_id *aggr = row->aggr;
	if (aggr->region) {
		put_text_member("region", aggr->region->path, out);
		buffer_printf(out, "\"calls\" : %" PRIu64 ", ", aggr->region->calls);
		aggr = aggr->region->within;
	}
	if (aggr->kind == AGGR_CPU)
		buffer_printf(out, "\"cpu\" : \"%d\", ", aggr->cpu.number);
	else if (aggr->kind != AGGR_GLOBAL)
		put_text_member(aggr_specs[aggr->kind].name, aggr->label, out);
	if (aggr_specs[writer->layout.mode].by_topology)
		buffer_printf(out, "\"%s\" : %u, ", writer->dialect->cpus_key, row->cpus);
}

static void label_cgroup(struct writer *writer UNUSED, const char *cgroup, struct buffer *out)
{
	put_text_member("cgroup", cgroup, out);
}

static void label_series(struct writer *writer, const struct series *series, struct buffer *out)
{
	buffer_put(out, "\", ");
	put_text_member("unit", series->unit, out);
	put_text_member("event", series->name, out);
	if (writer->layout.has_cgroups)
		label_cgroup(writer, series->cgroup ? series->cgroup : "", out);
}

/* Without its quotes. */
static void label_metric(struct writer *writer, const char *name, struct buffer *out)
{
	buffer_clear(&writer->scratch);
	text_put_json(&writer->scratch, name);
	buffer_add(out, writer->scratch.data + 1, writer->scratch.length - 2);
}

static void label_heading(struct writer *writer UNUSED, const char *heading, struct buffer *out)
{
	buffer_put(out, ", \"metricgroup\" : ");
	text_put_json(out, heading);
	buffer_put(out, "}\n");
}

static void label_column(struct writer *writer UNUSED, struct grid_column *column, struct buffer *out)
{
	text_put_json(out, column->name);
	buffer_put(out, " : \"");
}

static void begin(struct writer *writer, const struct report *report, struct buffer *out UNUSED)
{
	buffer_put_char(&writer->stamp, '{');
	if (report->kind == REPORT_INTERVAL) {
		buffer_put(&writer->stamp, "\"interval\" : ");
		number_put_seconds(&writer->stamp, report->stamp_ns);
		buffer_put(&writer->stamp, ", ");
	}
}

static void put_times(const struct report *report, const struct row *row, struct buffer *out)
{
	if (report->runs > 1) {
		buffer_put(out, "\"variance\" : ");
		number_put_fixed(out, row->spread, 2);
		buffer_put(out, ", ");
	}
	buffer_put(out, "\"event-runtime\" : ");
	number_put_integer(out, row->total->running_ns);
	buffer_put(out, ", \"pcnt-running\" : ");
	number_put_fixed(out, number_percent_running(row->total), 2);
	if (row->aggr->region && count_has_value(row->total->state)) {
		buffer_put(out, ", \"overhead\" : ");
		number_put_fixed(out, row->overhead * row->series->scale, DECIMALS);
	}
}

static void put_metric(const struct writer *writer, const struct metric_value *metric, struct label name,
		       struct buffer *out)
{
	buffer_put(out, "\"metric-value\" : \"");
	if (metric->status == METRIC_HAS_VALUE)
		number_put_fixed(out, metric->value, DECIMALS);
	else
		buffer_put(out, writer->dialect->no_value);
	buffer_put(out, "\", \"metric-unit\" : \"");
	put_metric_name(writer, metric, name, out);
	if (writer->dialect->json_thresholds && metric->threshold != THRESHOLD_UNKNOWN)
		buffer_printf(out, "\", \"metric-threshold\" : \"%s",
			      metric->threshold == THRESHOLD_BAD ? "bad" : "good");
	buffer_put(out, "\"}\n");
}

static void put_row(struct writer *writer, const struct report *report, size_t index, struct buffer *out)
{
	const struct row *row = &report->rows[index];
	const struct row_labels *labels = &writer->layout.rows[index];
	const struct metric_labels *names = &writer->layout.metrics[labels->first_metric];
	bool line_is_open = !labels->under_heading;
	if (line_is_open) {
		put_line_start(writer, labels->aggr, out);
		buffer_put(out, "\"counter-value\" : \"");
		put_count(row, DECIMALS, out);
		put_label(writer, labels->series, out);
		put_times(report, row, out);
		line_is_open = metric_is_printed(writer, metric_beside_count(row));
		buffer_put(out, line_is_open ? ", " : writer->dialect->no_metric_members);
		if (!line_is_open)
			buffer_put(out, "}\n");
	}
	for (uint32_t i = 0; i < row->n_metrics; i++) {
		const struct metric_value *metric = &row->metrics[i];
		if (names[i].heading.length) {
			put_line_start(writer, labels->aggr, out);
			put_times(report, row, out);
			put_label(writer, names[i].heading, out);
		}
		if (!metric_is_printed(writer, metric) || !metric_is_shown(metric, labels))
			continue;
		if (!line_is_open)
			put_line_start(writer, labels->aggr, out);
		put_metric(writer, metric, names[i].name, out);
		line_is_open = false;
	}
}

static void put_grid_line(struct writer *writer, const struct report *report, const struct grid_line *line,
			  struct buffer *out)
{
	const struct grid *grid = &writer->layout.grid;
	bool empty = true;
	put_line_start(writer, line->label, out);
	for (size_t i = 0; i < grid->n_columns; i++) {
		const struct metric_value *metric = grid_metric(grid, report, line, i);
		if (!metric_is_printed(writer, metric))
			continue;
		if (!empty)
			buffer_put(out, ", ");
		put_label(writer, grid->columns[i].label, out);
		if (metric->status == METRIC_HAS_VALUE)
			number_put_fixed(out, metric->value, metric->style->decimals);
		else
			buffer_put(out, "none");
		buffer_put_char(out, '"');
		empty = false;
	}
	buffer_put(out, empty ? "\"metric-value\" : \"none\"}\n" : "}\n");
}

const struct format json_format = {
	.label_aggr = label_aggr,
	.label_series = label_series,
	.label_metric = label_metric,
	.label_heading = label_heading,
	.label_cgroup = label_cgroup,
	.label_column = label_column,
	.begin = begin,
	.put_row = put_row,
	.put_grid_line = put_grid_line,
};
