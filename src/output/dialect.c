#include "output/dialect.h"

#include "base/text.h"

static const struct dialect dialects[] = {
	{
		.version = "6.12",
		.time_unit = "ns",
		.cpus_heading = "cpus",
		.cpus_key = "aggregate-number",
		/* 6.12's own linter wants both keys, and a number. The empty unit says that it is none. */
		.no_metric_members = ", \"metric-value\" : \"0.000000\", \"metric-unit\" : \"\"",
		.summary_has_title = true,
		.group_width = 32,
		.group_column = 49,
		.metric_indent = 49,
		.trouble_status = EXIT_TROUBLE,
	},
	{
		.version = "7.3",
		.default_is_metrics = true,
		.no_ratios = true,
		.counts_counters = true,
		.pmu_before_event = true,
		.time_unit = "",
		.cpus_heading = "ctrs",
		.cpus_key = "counters",
		.no_value = "nan",
		.no_metric_members = "",
		.json_thresholds = true,
		.group_width = 20,
		.metric_indent = 56,
		.mean_time_decimals = 9,
		.refuses_csv_with_json = true,
		.timeout_gives_status = true,
		.nothing_counted = "No supported events found.",
		.trouble_status = 1,
		.statuses = { [ERROR_OPTIONS_CONFLICT] = 22, [ERROR_NO_SUCH_METRIC] = 2, [ERROR_NO_SUCH_TASK] = 22 },
	},
};

const struct dialect *const default_dialect = dialects;

const struct dialect *dialect_named(const char *version, struct error *err)
{
	if (!version || !*version)
		return default_dialect;
	array_each (dialect, dialects) {
		const char *rest = text_after(version, dialect->version);
		if (rest && (!*rest || *rest == '.'))
			return dialect;
	}
	error_usage(err, "unknown dialect '%s'", version);
	error_hint(err, "--dialect and PMULAB_DIALECT take 6.12 or 7.3");
	return NULL;
}

int dialect_exit_status(const struct dialect *dialect, const struct error *err)
{
	return dialect->statuses[err->kind] ?: err->usage ? EXIT_USAGE : dialect->trouble_status;
}
