#include "tool/stat/explain_formats.h"

#include "base/text.h"
#include "output/number.h"

#include <inttypes.h>

static void put_text(struct buffer *out, const char *key, const char *text)
{
	buffer_printf(out, ", \"%s\" : ", key);
	text_put_json(out, text);
}

static void put_integer(struct buffer *out, const char *key, uint128 number)
{
	buffer_printf(out, ", \"%s\" : ", key);
	number_put_integer(out, number);
}

static void put_reading(struct buffer *out, const char *key, struct reading reading)
{
	buffer_printf(out, ", \"%s\" : {\"value\" : %" PRIu64 ", \"enabled\" : %" PRIu64 ", \"running\" : %" PRIu64 "}",
		      key, reading.value, reading.enabled_ns, reading.running_ns);
}

static void put_step(struct buffer *out, const struct step *step)
{
	const struct counter *counter = step->counter;
	buffer_put(out, "{\"pmu\" : ");
	text_put_json(out, step->pmu);
	if (!cpu_is_any(counter->cpu))
		buffer_printf(out, ", \"cpu\" : %d", counter->cpu.number);
	if (counter->target && counter->target->kind == THREAD_TARGET)
		buffer_printf(out, ", \"tid\" : %d", counter->target->tid);
	if (step->has_reading)
		put_reading(out, "raw", step->after);
	if (step->has_start && !step->start_is_unknown)
		put_reading(out, "before", step->before);
	if (step->has_delta)
		put_reading(out, "delta", step->delta);
	put_text(out, "state", count_state_name(step->count.state));
	if (step->scaled_from_ns)
		put_integer(out, "scaled-from", step->scaled_from_ns);
	if (step->added)
		put_integer(out, "adds", step->count.value);
	put_text(out, "reason", step->reason);
	buffer_put_char(out, '}');
}

static void put_formula(struct buffer *out, const char *key, const struct trail *trail,
			const struct metric_value *metric, bool with_values)
{
	struct buffer formula = { .pool = out->pool };
	trail_put_formula(trail, metric, with_values, &formula);
	put_text(out, key, buffer_text(&formula));
	pool_release(formula.data);
}

static void put_metric(struct buffer *out, const struct trail *trail, const struct metric_value *metric)
{
	buffer_put(out, "{\"name\" : ");
	text_put_json(out, metric->style->name);
	put_text(out, "unit", metric->style->unit);
	put_formula(out, "expression", trail, metric, false);
	put_formula(out, "filled-in", trail, metric, true);
	put_text(out, "state", metric->partial ? "partial" : count_state_name(metric->state));
	if (metric->status)
		put_text(out, "reason", trail_gap(metric));
	else
		buffer_printf(out, ", \"value\" : %.17g", metric->value);
	buffer_put_char(out, '}');
}

static void put_total(struct buffer *out, const struct trail *trail, const struct row *row)
{
	const char *verdict = trail_verdict(trail, row);
	put_text(out, "state", trail_state(row->total));
	if (count_has_value(row->total->state)) {
		put_integer(out, "count", row->total->value);
		buffer_printf(out, ", \"scale\" : %.17g, \"value\" : ", row->series->scale);
		number_put_count(out, row->total->value, row->series->scale, 6);
	}
	put_text(out, "unit", row->series->unit);
	put_integer(out, "enabled", row->total->enabled_ns);
	put_integer(out, "running", row->total->running_ns);
	put_integer(out, "runs", trail->report->runs);
	put_text(out, "takes", trail_membership(trail, row));
	if (*verdict)
		put_text(out, "reason", verdict);
}

void explain_row_as_json(const struct trail *trail, const struct row *row, struct buffer *out)
{
	static const char *const kinds[] = {
		[REPORT_INTERVAL] = "interval", [REPORT_SUMMARY] = "summary", [REPORT_TOTAL] = "total"
	};
	buffer_printf(out, "{\"explain\" : \"%s\", \"time\" : ", kinds[trail->report->kind]);
	number_put_seconds(out, trail->report->stamp_ns);
	put_text(out, "at", row->aggr->label);
	put_text(out, "event", row->series->name);
	if (row->series->cgroup)
		put_text(out, "cgroup", row->series->cgroup);
	put_total(out, trail, row);
	buffer_put(out, ", \"readings\" : [");
	for (size_t i = 0; i < trail_n_steps(trail, row); i++) {
		struct step step = trail_step(trail, row, i);
		buffer_put(out, i ? ", " : "");
		put_step(out, &step);
	}
	buffer_put(out, "], \"metrics\" : [");
	for (uint32_t i = 0, n_shown = 0; i < row->n_metrics; i++) {
		if (!trail_shows_metric(&row->metrics[i]))
			continue;
		buffer_put(out, n_shown++ ? ", " : "");
		put_metric(out, trail, &row->metrics[i]);
	}
	buffer_put(out, "]}\n");
}
