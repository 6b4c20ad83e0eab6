/* What stands above and below the rows of the text report. */
#include "output/format.h"
#include "output/width.h"

#include <math.h>

enum {
	STAMP_WIDTH = 16,
	SECONDS_WIDTH = 18,
	INTERVALS_PER_HEADING = 26,
	MOST_DECIMALS = 15,
	PERCENT_PER_MARK = 5,
	MOST_MARKS = 1000,
};

size_t text_put_number(struct writer *writer, double number, int decimals, size_t width, struct buffer *out)
{
	size_t start = out->length;
	number_put_fixed(out, number, decimals);
	size_t used = width_localize(out, start, &writer->style.numbers, false, &writer->scratch);
	width_align_right(out, start, used, width);
	return used > width ? used : width;
}

void text_put_standard_error(struct writer *writer, double percent, struct buffer *out)
{
	if (percent == 0)
		return;
	buffer_put(out, "  ( +-");
	text_put_number(writer, percent, 2, 6, out);
	buffer_put(out, "% )");
}

static void put_column_names(struct writer *writer, struct buffer *out)
{
	if (writer->layout.has_cgroups)
		buffer_fill(out, ' ', 1 + CGROUP_WIDTH);
	buffer_put_char(out, ' ');
	put_label(writer, writer->layout.grid.heading, out);
	buffer_put_char(out, '\n');
}

static void put_interval_heading(struct writer *writer, struct buffer *out)
{
	enum aggr_mode mode = writer->layout.mode;
	buffer_put(out, "#           time");
	if (mode != AGGR_GLOBAL) {
		buffer_put_char(out, ' ');
		width_put_name(out, mode == AGGR_THREAD ? "            comm-pid" : aggr_specs[mode].name,
			       aggr_specs[mode].text_width);
	}
	if (aggr_specs[mode].by_topology)
		buffer_printf(out, " %s", writer->dialect->cpus_heading);
	if (writer->style.metric_only)
		put_column_names(writer, out);
	else
		buffer_printf(out, " %*s %*s events\n", COUNT_WIDTH, "counts", (int)writer->layout.unit_width, "unit");
}

static void begin_interval(struct writer *writer, const struct report *report, struct buffer *out)
{
	number_put_seconds(&writer->stamp, report->stamp_ns);
	width_align_right(&writer->stamp, 0, writer->stamp.length, STAMP_WIDTH);
	buffer_put_char(&writer->stamp, ' ');

	if (writer->style.clear_screen)
		buffer_put(out, "\033[H\033[2J\n");
	if (writer->style.clear_screen || writer->new_columns || writer->intervals % INTERVALS_PER_HEADING == 0)
		put_interval_heading(writer, out);
}

void text_begin(struct writer *writer, const struct report *report, struct buffer *out)
{
	if (report->kind == REPORT_INTERVAL) {
		begin_interval(writer, report, out);
		return;
	}
	if (report->kind == REPORT_TOTAL || !writer->intervals || writer->dialect->summary_has_title) {
		buffer_put(out, "\n Performance counter stats for ");
		text_put_printable(out, report->target_name);
		if (report->runs > 1)
			buffer_printf(out, " (%u runs)", report->runs);
		buffer_put(out, ":\n\n");
	}
	if (writer->style.metric_only) {
		width_put_name(out, report->aggr_mode == AGGR_PORT ? "port" : "",
			       aggr_specs[report->aggr_mode].text_width);
		put_column_names(writer, out);
	}
}

static void put_seconds(struct writer *writer, uint64_t ns, const char *words, struct buffer *out)
{
	size_t start = out->length;
	number_put_seconds(out, ns);
	size_t used = width_localize(out, start, &writer->style.numbers, false, &writer->scratch);
	width_align_right(out, start, used, SECONDS_WIDTH);
	buffer_put(out, words);
}

/* Two more than it takes to reach the error's first digit. */
static int decimals_for(double error)
{
	if (error <= 0 || error > 1)
		return 2;
	return (int)fmin(ceil(-log10(error)) + 2, MOST_DECIMALS);
}

static void put_run_table(struct writer *writer, const struct report *report, int decimals, struct buffer *out)
{
	int indent = SECONDS_WIDTH - decimals - 2;
	buffer_printf(out, "%*s# Table of individual measurements:\n", indent, "");
	for (uint32_t i = 0; i < report->runs; i++) {
		double seconds = (double)report->run_times.each_ns[i] / NS_PER_SECOND;
		double off = seconds - report->run_times.mean_seconds;
		text_put_number(writer, seconds, decimals, SECONDS_WIDTH, out);
		buffer_put(out, off < 0 ? " (" : " (+");
		text_put_number(writer, off, decimals, 0, out);
		buffer_put(out, ") #");
		if (seconds > 0)
			buffer_fill(out, '#', (size_t)fmin(fabs(100 * off / seconds) / PERCENT_PER_MARK, MOST_MARKS));
		buffer_put_char(out, '\n');
	}
	buffer_printf(out, "\n%*s# Final result:\n", indent, "");
}

static void put_mean_time(struct writer *writer, const struct report *report, struct buffer *out)
{
	const struct run_times *times = &report->run_times;
	int decimals = writer->dialect->mean_time_decimals ?: decimals_for(times->error_seconds);
	if (writer->style.run_table)
		put_run_table(writer, report, decimals, out);
	text_put_number(writer, times->mean_seconds, decimals, SECONDS_WIDTH, out);
	buffer_put(out, " +- ");
	text_put_number(writer, times->error_seconds, decimals, 0, out);
	buffer_put(out, " seconds time elapsed");
	if (times->mean_seconds > 0)
		text_put_standard_error(writer, 100 * times->error_seconds / times->mean_seconds, out);
}

void text_end(struct writer *writer, const struct report *report, struct buffer *out)
{
	if (report->kind == REPORT_INTERVAL)
		return;
	if (report->n_rows)
		buffer_put_char(out, '\n');
	if (report->runs > 1)
		put_mean_time(writer, report, out);
	else
		put_seconds(writer, report->span_ns, " seconds time elapsed", out);
	if (report->has_workload_times) {
		buffer_put(out, "\n\n");
		put_seconds(writer, report->user_ns, " seconds user\n", out);
		put_seconds(writer, report->system_ns, " seconds sys\n", out);
	}
	buffer_put(out, "\n\n");
}
