#include "output/prometheus.h"

#include "base/map.h"
#include "base/text.h"
#include "output/number.h"

#include <math.h>

enum { DECIMALS = 9 };

/* Prometheus wants seconds and bytes where PMUs and tables have msec and MiB. BASE_NONE is any other unit. */
enum base_unit { BASE_NONE, BASE_SECONDS, BASE_BYTES, BASE_JOULES, BASE_WATTS, BASE_CELSIUS, N_BASE_UNITS };

static const char *const base_unit_names[N_BASE_UNITS] = { "", "seconds", "bytes", "joules", "watts", "celsius" };

static const struct spelling {
	const char *text;
	enum base_unit base;
} spellings[] = {
	{ "s", BASE_SECONDS },     { "sec", BASE_SECONDS }, { "seconds", BASE_SECONDS }, { "B", BASE_BYTES },
	{ "Bytes", BASE_BYTES },   { "bytes", BASE_BYTES }, { "J", BASE_JOULES },        { "Joules", BASE_JOULES },
	{ "joules", BASE_JOULES }, { "W", BASE_WATTS },     { "Watts", BASE_WATTS },     { "watts", BASE_WATTS },
	{ "C", BASE_CELSIUS },
};

static const struct prefix {
	const char *text;
	double factor;
} prefixes[] = {
	{ "", 1 },    { "n", 1e-9 }, { "u", 1e-6 },    { "m", 1e-3 },    { "k", 1e3 },     { "K", 1e3 },
	{ "M", 1e6 }, { "G", 1e9 },  { "Ki", 0x1p10 }, { "Mi", 0x1p20 }, { "Gi", 0x1p30 },
};

/* *factor gets how many of the base unit make one `unit`. */
static enum base_unit base_unit_of(const char *unit, double *factor)
{
	array_each (prefix, prefixes) {
		const char *rest = text_after(unit, prefix->text);
		array_each (spelling, spellings) {
			if (text_same(rest, spelling->text)) {
				*factor = prefix->factor;
				return spelling->base;
			}
		}
	}
	*factor = 1;
	return BASE_NONE;
}

/* What is kept of one row from report to report, and from layout to layout. */
struct history {
	const char *labels; /* as written, braces included; they also tell rows apart */
	uint128 sum;
	uint64_t gaps;
	bool counted;    /* it has had a value */
	bool may_return; /* an offline CPU comes back; a dead thread or cgroup does not */
};

struct source {
	struct history history;
	double to_base_unit;
	enum base_unit unit;
	const char **metric_labels; /* NULL for a rate */
};

/* A family's name and the two lines above its samples. */
struct family {
	const char *name, *heading;
};

struct prometheus {
	struct pool *pool;
	struct family counters[N_BASE_UNITS], snapshots[N_BASE_UNITS], running, gaps, metrics;

	uint64_t layout;
	struct pool *layout_pool;
	struct source *sources; /* one for each row, then those that are away */
	size_t n_sources;
};

static struct family family(struct pool *pool, const char *name, const char *type, const char *help)
{
	return (struct family){ name, pool_printf(pool, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type) };
}

struct prometheus *prometheus_new(struct pool *pool)
{
	struct prometheus *prometheus = pool_one(pool, struct prometheus);
	prometheus->pool = pool;
	for (enum base_unit unit = 0; unit < N_BASE_UNITS; unit++) {
		const char *name = base_unit_names[unit];
		prometheus->counters[unit] =
			family(pool, *name ? pool_printf(pool, "pmulab_event_%s_total", name) : "pmulab_events_total",
			       "counter", "What an event has counted since counting began.");
		prometheus->snapshots[unit] =
			family(pool, *name ? pool_printf(pool, "pmulab_level_%s", name) : "pmulab_level", "gauge",
			       "The last reading of an event that is a level.");
	}
	prometheus->running = family(pool, "pmulab_running_ratio", "gauge",
				     "The share of the last interval's enabled time in which an event was counted.");
	prometheus->gaps = family(pool, "pmulab_gaps_total", "counter",
				  "Intervals in which some or all of an event's count was unknown.");
	prometheus->metrics = family(pool, "pmulab_metric", "gauge", "A metric or ratio over the last interval.");
	return prometheus;
}

/* An empty label is the same as none. The format has three escapes, and takes only UTF-8. */
static void put_label(struct buffer *out, const char *name, const char *value)
{
	if (!value || !*value)
		return;
	buffer_printf(out, "%c%s=\"", out->length ? ',' : '{', name);
	while (*value) {
		size_t length = text_utf8_length(value);
		bool is_8_bit_control = length == 2 && *value == '\xc2' && (unsigned char)value[1] < 0xa0;
		length = is_8_bit_control ? 0 : length;
		if (*value == '\n')
			buffer_put(out, "\\n");
		else if (*value == '"' || *value == '\\')
			buffer_printf(out, "\\%c", *value);
		else if (!length || (unsigned char)*value < ' ')
			buffer_printf(out, "\\\\x%02x", (unsigned char)*value);
		else
			buffer_add(out, value, length);
		value += length ? length : 1;
	}
	buffer_put_char(out, '"');
}

struct labeller {
	struct pool *pool; /* of the labels */
	struct buffer text;
	struct map taken;
};

/* Two samples with equal labels would make node_exporter drop the file, so an event asked for again is numbered. */
static const char *finish_labels(struct labeller *labeller, const struct row *row, const char *unit)
{
	struct buffer *text = &labeller->text;
	put_label(text, "event", *row->series->name ? row->series->name : "unnamed");
	put_label(text, "unit", unit);
	const struct region_id *region = row->aggr->region;
	put_label(text, "place", (region ? region->within : row->aggr)->label);
	put_label(text, "region", region ? region->path : NULL);
	put_label(text, "cgroup", row->series->cgroup);
	size_t n_before = map_count(&labeller->taken, text->data, text->length);
	if (n_before)
		buffer_printf(text, ",copy=\"%zu\"", n_before + 1);
	buffer_put(text, "} ");
	const char *labels = pool_strdup(labeller->pool, buffer_text(text));
	buffer_clear(text);
	return labels;
}

static struct source source_of(struct labeller *labeller, const struct row *row)
{
	struct source source = { .history.may_return = !row->series->cgroup && row->aggr->kind != AGGR_THREAD };
	double factor;
	source.unit = base_unit_of(row->series->unit, &factor);
	source.to_base_unit = row->series->scale * factor;
	source.history.labels = finish_labels(labeller, row, source.unit == BASE_NONE ? row->series->unit : NULL);
	if (row->n_metrics)
		source.metric_labels = pool_array(labeller->pool, row->n_metrics, const char *);
	for (uint32_t i = 0; i < row->n_metrics; i++) {
		const struct metric_style *style = row->metrics[i].style;
		if (style->kind == METRIC_RATE)
			continue;
		put_label(&labeller->text, "metric", style->name);
		source.metric_labels[i] =
			finish_labels(labeller, row, style->kind == METRIC_PERCENT ? "%" : style->unit);
	}
	return source;
}

static void prepare_layout(struct prometheus *prometheus, const struct report *report)
{
	struct pool *pool = pool_new(prometheus->pool), *scratch = pool_new(pool);
	struct labeller labeller = { .pool = pool, .text.pool = scratch, .taken.pool = scratch };
	struct map row_of_labels = { .pool = scratch };
	struct source *sources = pool_array(pool, report->n_rows + prometheus->n_sources, struct source);
	size_t n_sources = report->n_rows;
	for (size_t i = 0; i < report->n_rows; i++) {
		sources[i] = source_of(&labeller, &report->rows[i]);
		map_intern_text(&row_of_labels, sources[i].history.labels, i);
	}
	for (size_t i = 0; i < prometheus->n_sources; i++) {
		struct history history = prometheus->sources[i].history;
		size_t index = map_find_text(&row_of_labels, history.labels);
		if (index != MAP_ABSENT) {
			history.labels = sources[index].history.labels;
			sources[index].history = history;
		} else if (history.may_return) {
			history.labels = pool_strdup(pool, history.labels);
			sources[n_sources++].history = history;
		}
	}
	pool_free(scratch);
	pool_free(prometheus->layout_pool);
	prometheus->layout = report->layout;
	prometheus->layout_pool = pool;
	prometheus->sources = sources;
	prometheus->n_sources = n_sources;
}

static bool has_count(const struct row *row)
{
	return !row->hidden && count_has_value(row->total->state);
}

/* Nothing happened, which is not the same as not knowing. */
static bool is_idle(const struct row *row)
{
	return row->total->state == COUNT_IDLE || (row->hidden && count_has_value(row->total->state));
}

static void add_count(struct history *history, const struct row *row)
{
	if (has_count(row)) {
		history->sum += row->total->value;
		history->counted = true;
	}
	history->gaps += has_count(row) ? row->total->partial : !is_idle(row);
}

/* A family's heading stands above its first sample, so an empty family has none. */
struct exposition {
	struct buffer *out;
	const struct family *family;
};

static void begin_sample(struct exposition *file, const struct family *family, const char *labels)
{
	if (file->family != family)
		buffer_put(file->out, family->heading);
	file->family = family;
	buffer_put(file->out, family->name);
	buffer_put(file->out, labels);
}

/* Ends the line after a number with DECIMALS decimals. */
static void end_without_zeros(struct buffer *out)
{
	while (out->data[out->length - 1] == '0')
		out->length--;
	out->length -= out->data[out->length - 1] == '.';
	buffer_put_char(out, '\n');
}

static void end_with_count(struct buffer *out, uint128 count, const struct source *source)
{
	number_put_count(out, count, source->to_base_unit, DECIMALS);
	end_without_zeros(out);
}

static void end_with_value(struct buffer *out, double value)
{
	if (value != 0 && fabs(value) < 1e-3) {
		buffer_printf(out, "%.*g\n", DECIMALS, value);
		return;
	}
	number_put_fixed(out, value, DECIMALS);
	end_without_zeros(out);
}

static bool shows_sum(const struct row *row, const struct history *history)
{
	return !row->series->snapshot && history->counted && (has_count(row) || is_idle(row));
}

static void put_counts(const struct prometheus *prometheus, const struct report *report, enum base_unit unit,
		       struct exposition *file)
{
	for (size_t i = 0; i < report->n_rows; i++) {
		const struct source *source = &prometheus->sources[i];
		if (source->unit == unit && shows_sum(&report->rows[i], &source->history)) {
			begin_sample(file, &prometheus->counters[unit], source->history.labels);
			end_with_count(file->out, source->history.sum, source);
		}
	}
	for (size_t i = 0; i < report->n_rows; i++) {
		const struct source *source = &prometheus->sources[i];
		const struct row *row = &report->rows[i];
		if (source->unit == unit && row->series->snapshot && has_count(row)) {
			begin_sample(file, &prometheus->snapshots[unit], source->history.labels);
			end_with_count(file->out, row->total->value, source);
		}
	}
}

static void put_running_and_gaps(const struct prometheus *prometheus, const struct report *report,
				 struct exposition *file)
{
	for (size_t i = 0; i < report->n_rows; i++) {
		if (has_count(&report->rows[i])) {
			begin_sample(file, &prometheus->running, prometheus->sources[i].history.labels);
			end_with_value(file->out, number_percent_running(report->rows[i].total) / 100);
		}
	}
	for (size_t i = 0; i < report->n_rows; i++) {
		const struct history *history = &prometheus->sources[i].history;
		if (history->counted && history->gaps) {
			begin_sample(file, &prometheus->gaps, history->labels);
			number_put_integer(file->out, history->gaps);
			buffer_put_char(file->out, '\n');
		}
	}
}

static void put_metrics(const struct prometheus *prometheus, const struct report *report, struct exposition *file)
{
	for (size_t i = 0; i < report->n_rows; i++) {
		const struct row *row = &report->rows[i];
		for (uint32_t k = 0; !row->hidden && k < row->n_metrics; k++) {
			const char *labels = prometheus->sources[i].metric_labels[k];
			if (labels && row->metrics[k].status == METRIC_HAS_VALUE) {
				begin_sample(file, &prometheus->metrics, labels);
				end_with_value(file->out, row->metrics[k].value);
			}
		}
	}
}

bool prometheus_put_report(struct prometheus *prometheus, const struct report *report, struct buffer *out)
{
	if (report->kind == REPORT_SUMMARY)
		return false;
	if (prometheus->layout != report->layout)
		prepare_layout(prometheus, report);
	bool in_use[N_BASE_UNITS] = { false };
	for (size_t i = 0; i < report->n_rows; i++) {
		add_count(&prometheus->sources[i].history, &report->rows[i]);
		in_use[prometheus->sources[i].unit] = true;
	}

	struct exposition file = { .out = out };
	for (enum base_unit unit = 0; unit < N_BASE_UNITS; unit++)
		if (in_use[unit])
			put_counts(prometheus, report, unit, &file);
	put_running_and_gaps(prometheus, report, &file);
	put_metrics(prometheus, report, &file);
	return true;
}
