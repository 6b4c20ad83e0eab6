/* From a printed report to records. The reading itself is that of pasted reports. */
#include "lab/import/pasted/pasted.h"
#include "lab/peer/peer.h"
#include "tool/options/settings.h"

#include <math.h>

/* A metric's label is its unit, then its name. These are how the labels of the built-in ratios end. */
bool peer_is_ratio(const char *label)
{
	static const char *const endings[] = { " per cycle", " per insn",   " utilized", " idle",
					       " branches",  " cache refs", " accesses" };
	return array_any(ending, endings, text_ends_with(label, *ending)) ||
	       (!strchr(label, ' ') && (text_equal(label, "GHz") || text_ends_with(label, "/sec")));
}

static void add_metric(struct pool *pool, struct result *result, struct result_row row, const char *label,
		       const struct printed *value)
{
	/* JSON fills the place of a missing ratio with a zero. */
	if (!value->text || !*label || text_equal(label, "(null)"))
		return;
	/* A column of --metric-only has its event before the label: "branch-misses of all branches". */
	label = strstr(label, "of all ") ?: text_after(label, "% ") ?: label;
	/* One whose heading is missing is called "column 2". */
	const char *last_space = text_after(label, "column ") ? NULL : strrchr(label, ' ');
	row.beside = row.name;
	row.kind = peer_is_ratio(label) ? RESULT_RATIO : RESULT_METRIC;
	row.name = pool_strdup(pool, row.kind == RESULT_METRIC && last_space ? last_space + 1 : label);
	row.outcome = RESULT_NUMBER;
	row.count = 1;
	row.scale = (double)printed_value(value);
	row.decimals = value->decimals;
	vec_add(pool, &result->rows, row);
}

/* With no zeros after the point, so that a whole count keeps all its digits. */
static void set_count(struct result_row *row, const struct printed *value)
{
	int decimals = value->decimals;
	for (row->count = value->digits; decimals > 0 && row->count % 10 == 0; decimals--)
		row->count /= 10;
	row->scale = pow(10, -decimals);
	row->decimals = value->decimals;
}

/* With -A, perf 6.12 calls a software event "cpu-clock [software]". It is the same row. */
static const char *event_name(struct pool *pool, const char *printed)
{
	static const char suffix[] = " [software]";
	return pool_strndup(pool, printed, strlen(printed) - (text_ends_with(printed, suffix) ? strlen(suffix) : 0));
}

static void add_row(struct pool *pool, struct result *result, const struct pasted_row *pasted, bool metric_only)
{
	bool follows_intervals = result->rows.n && result->rows.at[0].when == REPORT_INTERVAL;
	struct result_row row = {
		.when = pasted->stamp_ns ? REPORT_INTERVAL : (follows_intervals ? REPORT_SUMMARY : REPORT_TOTAL),
		.stamp_ns = pasted->stamp_ns,
		.at = pool_strdup(pool, pasted->aggr.label),
		.cgroup = pasted->cgroup && *pasted->cgroup ? pool_strdup(pool, pasted->cgroup) : NULL,
		.cpus = pasted->cpus,
		.cpus_unknown = !pasted->has_cpus,
		.running = pasted->running_percent.text ? (double)printed_value(&pasted->running_percent) : 100,
		.spread = pasted->std_error.text ? (double)printed_value(&pasted->std_error) : 0,
	};
	if (metric_only) {
		add_metric(pool, result, row, pasted->event, &pasted->value);
		return;
	}
	row.name = event_name(pool, pasted->event);
	if (pasted->state == PASTED_COUNT)
		set_count(&row, &pasted->value);
	else
		row.outcome = pasted->state == PASTED_NOT_COUNTED ? RESULT_NOT_COUNTED : RESULT_NOT_SUPPORTED;
	vec_add(pool, &result->rows, row);
	vec_each (metric, &pasted->metrics)
		add_metric(pool, result, row, metric->label, &metric->value);
}

/* The table of --metric-only cannot be told by its looks, so the reader is shown the command line above it. */
static const char *with_command(struct pool *pool, string_vec args, const char *report)
{
	struct stat_settings settings;
	struct error err;
	if (!stat_settings_parse(pool, args.at, args.n, &settings, &err) || !settings.metric_only)
		return report;
	return pool_printf(pool, "$ perf stat --metric-only\n%s", report);
}

void peer_read_rows(struct pool *pool, string_vec args, struct result *result)
{
	SCRATCH_POOL(scratch, pool);
	const char *printed = with_command(scratch, args, result->output);
	struct pasted_text text = { UNREAD_LINE, printed, strlen(printed), '.', .is_direct = true };
	struct buffer messages = { .pool = pool };
	struct notes notes = { .pool = scratch };
	pasted_reports reports = { 0 };
	struct error err;
	result->rows.n = 0;
	/* A report may well have no rows: `stat -n`, or a run that failed. */
	if (pasted_read(scratch, &text, &reports, &notes, &err))
		vec_each (report, &reports)
			vec_each (row, &report->rows)
				add_row(pool, result, row, report->metric_only);
	buffer_put(&messages, result->messages);
	vec_each (note, &notes.lines)
		buffer_printf(&messages, "%s\n", *note);
	result->messages = buffer_text(&messages);
}
