#include "support/sample_report.h"

const struct metric_style sample_ghz = { METRIC_RATIO, "GHz", "", 3 };
const struct metric_style sample_ipc = { METRIC_RATIO, "insn per cycle", "", 2 };
const struct metric_style sample_stalls = { METRIC_RATIO, "stalled cycles per insn", "", 2 };
const struct metric_style sample_misses = { METRIC_PERCENT, "of all branches", "", 2 };
const struct metric_style sample_rate = { METRIC_RATE, "K/sec", "", 3 };
const struct metric_style sample_bandwidth = { METRIC_EXPRESSION, "memory_bandwidth_total", "MB/s", 1 };

struct row_parts {
	struct total total;
	struct aggr_id aggr;
	struct series series;
	struct metric_value metrics[3];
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
	for (row->n_metrics = 0; row->n_metrics < ARRAY_LENGTH(parts->metrics) && sample->metrics[row->n_metrics].style;
	     row->n_metrics++)
		parts->metrics[row->n_metrics] = sample->metrics[row->n_metrics];
	row->spread = sample->spread;
	row->hidden = sample->hidden;
}

struct report *sample_report(struct pool *pool, const struct sample_row *rows)
{
	static uint64_t layouts;
	struct report *report = pool_one(pool, struct report);
	*report = (struct report){ .kind = REPORT_TOTAL,
				   .aggr_mode = rows->percore ? AGGR_CPU : rows->aggr.kind,
				   .target_name = "'true'",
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
		parts[i].aggr = sample->aggr.label ? sample->aggr : (struct aggr_id){ .label = "", .cpu = ANY_CPU };
		parts[i].series = (struct series){ sample->event,    sample->unit ? sample->unit : "",
						   sample->cgroup,   sample->scale ? sample->scale : 1,
						   sample->snapshot, sample->percore };
		made[i] = (struct row){ &parts[i].aggr, &parts[i].series, &parts[i].total, parts[i].metrics,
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
