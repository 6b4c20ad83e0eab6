#include "tool/stat/explain_formats.h"

#include "base/text.h"
#include "output/number.h"

#include <inttypes.h>

struct page {
	struct buffer *out;
	const char *line_start;
	struct buffer line;
};

/* Lines hold users' names, so each is made safe as it ends. */
static void end_line(struct page *page)
{
	buffer_put(page->out, page->line_start);
	text_put_printable(page->out, buffer_text(&page->line));
	buffer_put_char(page->out, '\n');
	buffer_clear(&page->line);
}

static void put_value(struct buffer *line, const struct row *row)
{
	if (!count_has_value(row->total->state)) {
		buffer_put(line, row->total->state == COUNT_UNSUPPORTED ? "<not supported>" : "<not counted>");
		return;
	}
	number_put_count(line, row->total->value, row->series->scale, number_count_decimals(row->series));
	if (*row->series->unit)
		buffer_printf(line, " %s", row->series->unit);
}

static void put_heading(struct page *page, const struct trail *trail, const struct row *row)
{
	struct buffer *line = &page->line;
	if (trail->report->kind == REPORT_INTERVAL) {
		number_put_seconds(line, trail->report->stamp_ns);
		buffer_put_char(line, ' ');
	}
	buffer_printf(line, "%s%s%s%s", trail->report->kind == REPORT_SUMMARY ? "summary " : "", row->aggr->label,
		      *row->aggr->label ? " " : "", row->series->name);
	if (row->series->cgroup)
		buffer_printf(line, " in %s", row->series->cgroup);
	buffer_put(line, " = ");
	put_value(line, row);
	buffer_printf(line, " (%s)", trail_state(row->total));
	end_line(page);
	buffer_printf(line, "  takes %s", trail_membership(trail, row));
	if (trail->report->runs > 1)
		buffer_printf(line, "; it is the mean of %u runs, and these are the last run's", trail->report->runs);
	end_line(page);
}

static void put_reading(struct page *page, const char *label, struct reading reading)
{
	buffer_printf(&page->line, "    %-7s value %" PRIu64 ", enabled %" PRIu64 " ns, running %" PRIu64 " ns", label,
		      reading.value, reading.enabled_ns, reading.running_ns);
	end_line(page);
}

static void put_step(struct page *page, const struct step *step)
{
	struct buffer *line = &page->line;
	const struct counter *counter = step->counter;
	buffer_printf(line, "  %s", step->pmu);
	if (!cpu_is_any(counter->cpu))
		buffer_printf(line, " on CPU %d", counter->cpu.number);
	else if (counter->target && counter->target->kind == THREAD_TARGET)
		buffer_printf(line, " for thread %d%s", counter->target->tid,
			      counter->whole_family ? " and its descendants" : "");
	else if (step->event->source != SOURCE_DURATION_TIME)
		buffer_put(line, " for the command");
	end_line(page);
	if (step->has_reading)
		put_reading(page, "read", step->after);
	if (step->has_reading && step->has_start && !step->start_is_unknown)
		put_reading(page, "before", step->before);
	if (step->has_delta && step->has_start)
		put_reading(page, "delta", step->delta);
	if (!step->added)
		buffer_put(line, "    left out");
	else if (step->scaled_from_ns)
		buffer_printf(line, "    adds    %" PRIu64 " * %" PRIu64 " / %" PRIu64 " = %" PRIu64, step->delta.value,
			      step->scaled_to_ns, step->scaled_from_ns, step->count.value);
	else
		buffer_printf(line, "    adds    %" PRIu64, step->count.value);
	buffer_printf(line, ": %s", step->reason);
	end_line(page);
}

static void put_total(struct page *page, const struct trail *trail, const struct row *row)
{
	struct buffer *line = &page->line;
	const char *verdict = trail_verdict(trail, row);
	buffer_put(line, "  ");
	if (count_has_value(row->total->state)) {
		buffer_put(line, trail->report->runs > 1 ? "mean " : "total ");
		number_put_integer(line, row->total->value);
		if (row->series->scale != 1) {
			buffer_printf(line, " * scale %.15g = ", row->series->scale);
			put_value(line, row);
		}
		buffer_printf(line, ", running %.2f%% of the time%s", number_percent_running(row->total),
			      *verdict ? "; " : "");
	}
	buffer_put(line, verdict);
	end_line(page);
}

static void put_metric(struct page *page, const struct trail *trail, const struct metric_value *metric)
{
	struct buffer *line = &page->line;
	buffer_printf(line, "  %s = ", metric->style->name);
	trail_put_formula(trail, metric, false, line);
	end_line(page);
	buffer_put(line, "    = ");
	trail_put_formula(trail, metric, true, line);
	end_line(page);
	if (metric->status) {
		buffer_printf(line, "    has no value: %s", trail_gap(metric));
	} else {
		buffer_put(line, "    = ");
		number_put_fixed(line, metric->value, metric->style->decimals);
		buffer_printf(line, "%s%s%s", *metric->style->unit ? " " : "", metric->style->unit,
			      metric->partial ? " (partial)" : "");
	}
	end_line(page);
}

void explain_row_as_text(const struct trail *trail, const struct row *row, const char *line_start, struct buffer *out)
{
	struct page page = { out, line_start, { .pool = out->pool } };
	put_heading(&page, trail, row);
	for (size_t i = 0; i < trail_n_steps(trail, row); i++) {
		struct step step = trail_step(trail, row, i);
		put_step(&page, &step);
	}
	put_total(&page, trail, row);
	for (uint32_t i = 0; i < row->n_metrics; i++)
		if (trail_shows_metric(&row->metrics[i]))
			put_metric(&page, trail, &row->metrics[i]);
	if (!*line_start)
		end_line(&page);
	pool_release(page.line.data);
}
