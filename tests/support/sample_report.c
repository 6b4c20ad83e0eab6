#include "support/sample_report.h"

const struct figure_style sample_ghz = { FIGURE_RATIO, "GHz", "", 3 };
const struct figure_style sample_ipc = { FIGURE_RATIO, "insn per cycle", "", 2 };
const struct figure_style sample_stalls = { FIGURE_RATIO, "stalled cycles per insn", "", 2 };
const struct figure_style sample_misses = { FIGURE_PERCENT, "of all branches", "", 2 };
const struct figure_style sample_rate = { FIGURE_RATE, "K/sec", "", 3 };
const struct figure_style sample_bandwidth = { FIGURE_METRIC, "memory_bandwidth_total", "MB/s", 1 };

struct row_parts {
	struct total total;
	struct place place;
	struct series series;
	struct figure figures[3];
};

static void fill_counts(struct row *row, const struct sample_row *sample)
{
	struct row_parts *parts = CONTAINER_OF(row->total, struct row_parts, total);
	enum count_state state = sample->missed_ns ? COUNT_SCALED : sample->state;
	bool enabled = count_has_value(state) || state == COUNT_STARVED;
	parts->total = (struct total){
		.value = sample->value,
		.enabled_ns = enabled ? NS_PER_SECOND : 0,
		.running_ns = count_has_value(state) ? NS_PER_SECOND - sample->missed_ns : 0,
		.state = state,
		.partial = sample->partial,
	};
	for (row->n_figures = 0; row->n_figures < ARRAY_LENGTH(parts->figures) && sample->figures[row->n_figures].style;
	     row->n_figures++)
		parts->figures[row->n_figures] = sample->figures[row->n_figures];
	row->spread = sample->spread;
	row->hidden = sample->hidden;
}

struct report *sample_report(struct pool *pool, const struct sample_row *rows)
{
	static uint64_t layouts;
	struct report *report = pool_one(pool, struct report);
	*report = (struct report){ .kind = REPORT_TOTAL,
				   .places = rows->percore ? PLACE_CPU : rows->place.kind,
				   .subject = "'true'",
				   .layout = ++layouts,
				   .stamp_ns = NS_PER_SECOND,
				   .span_ns = NS_PER_SECOND,
				   .runs = 1 };
	while (rows[report->n_rows].event)
		report->n_rows++;
	struct row *made = pool_array(pool, report->n_rows, struct row);
	struct row_parts *parts = pool_array(pool, report->n_rows, struct row_parts);
	for (size_t i = 0; i < report->n_rows; i++) {
		const struct sample_row *sample = &rows[i];
		parts[i].place = sample->place.label ? sample->place : (struct place){ .label = "", .cpu = ANY_CPU };
		parts[i].series = (struct series){ sample->event,    sample->unit ? sample->unit : "",
						   sample->cgroup,   sample->scale ? sample->scale : 1,
						   sample->snapshot, sample->percore };
		made[i] = (struct row){ &parts[i].place, &parts[i].series, &parts[i].total, parts[i].figures,
					.cpus = sample->cpus };
		fill_counts(&made[i], sample);
		report->has_cgroups |= sample->cgroup != NULL;
	}
	report->rows = made;
	return report;
}

void sample_next_interval(struct report *report, unsigned second, const struct sample_row *rows)
{
	report->kind = REPORT_INTERVAL;
	report->stamp_ns = second * NS_PER_SECOND;
	for (size_t i = 0; i < report->n_rows; i++)
		fill_counts((struct row *)&report->rows[i], &rows[i]);
}
