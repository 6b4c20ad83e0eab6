#include "tool/watch/table.h"

#include "base/text.h"
#include "output/naming.h"
#include "output/number.h"

#include <math.h>

#define THE_COUNT UINT32_MAX /* as a feed's metric */

/* Where one number of each report goes. */
struct watch_feed {
	uint32_t row, metric, line, column;
};

struct connector {
	struct watch_table *table;
	struct buffer key;
	struct map lines;
	struct map taken; /* how often each line has had each name */
};

struct watch_table watch_table_new(struct pool *pool, bool counts_tasks, bool metric_only)
{
	return (struct watch_table){ pool, counts_tasks, metric_only, .column_keys.pool = pool };
}

static uint32_t find_line(struct connector *connector, const struct row *row)
{
	struct watch_table *table = connector->table;
	struct buffer *key = &connector->key;
	const char *cgroup = row->series->cgroup, *label = row->aggr->label;
	buffer_clear(key);
	buffer_add(key, &(uintptr_t){ (uintptr_t)row->aggr }, sizeof(uintptr_t));
	buffer_put(key, cgroup ?: "");
	size_t line = map_intern(&connector->lines, key->data, key->length, table->lines.n);
	if (line == table->lines.n) {
		label = text_concat(table->layout_pool, cgroup ?: "", cgroup && *label ? " " : "", label);
		vec_add(table->layout_pool, &table->lines,
			(struct watch_line){ *label ? label : "all", .is_task = table->counts_tasks || cgroup });
	}
	return (uint32_t)line;
}

static struct watch_column new_column(struct pool *pool, const struct series *series, const struct metric_style *style)
{
	if (!style)
		return (struct watch_column){ pool_strdup(pool, series->name),
					      text_concat(pool, series->unit, series->snapshot ? "" : "/s"), true };
	const char *name = style->kind == METRIC_EXPRESSION ? style->name : naming_lone_metric(pool, series, style);
	if (series->core_pmu && !strstr(name, series->core_pmu))
		name = text_concat(pool, series->core_pmu, "/", name, "/");
	return (struct watch_column){ pool_strdup(pool, name),
				      pool_strdup(pool, style->kind == METRIC_PERCENT ? "%" : style->unit), false,
				      style->decimals };
}

/* An event that was asked for twice has two columns. */
static uint32_t find_column(struct connector *connector, uint32_t line, const struct series *series,
			    const struct metric_style *style)
{
	struct watch_table *table = connector->table;
	struct buffer *key = &connector->key;
	buffer_clear(key);
	buffer_add(key, series->name, strlen(series->name) + 1);
	buffer_put(key, style ? style->name : "");
	buffer_add(key, &line, sizeof line);
	uint32_t n_before = (uint32_t)map_count(&connector->taken, key->data, key->length);
	key->length -= sizeof line; /* all lines share the column, so its key ends with the repeat instead */
	buffer_add(key, &n_before, sizeof n_before);
	return (uint32_t)map_index(&table->column_keys, key->data, key->length, table->pool, &table->columns,
				   new_column(table->pool, series, style));
}

static void connect_row(struct connector *connector, const struct row *row, uint32_t row_pos)
{
	struct watch_table *table = connector->table;
	uint32_t line = find_line(connector, row);
	if (!table->metric_only)
		vec_add(table->layout_pool, &table->feeds,
			(struct watch_feed){ row_pos, THE_COUNT, line,
					     find_column(connector, line, row->series, NULL) });
	for (uint32_t i = 0; i < row->n_metrics; i++) {
		const struct metric_style *style = row->metrics[i].style;
		if (!metric_is_per_second(style))
			vec_add(table->layout_pool, &table->feeds,
				(struct watch_feed){ row_pos, i, line,
						     find_column(connector, line, row->series, style) });
	}
}

static void connect(struct watch_table *table, const struct report *report)
{
	pool_free(table->layout_pool);
	table->layout_pool = NULL;
	memset(&table->lines, 0, sizeof table->lines);
	memset(&table->feeds, 0, sizeof table->feeds);
	table->order.n = 0;
	table->layout_pool = pool_new(table->pool);

	SCRATCH_POOL(scratch, table->layout_pool);
	struct connector connector = { table, { scratch }, { scratch }, { scratch } };
	for (uint32_t i = 0; i < report->n_rows; i++)
		connect_row(&connector, &report->rows[i], i);
	vec_each (line, &table->lines)
		line->cells = pool_array(table->layout_pool, table->columns.n, struct watch_cell);
	table->layout = report->layout;
}

static enum watch_state state_of(enum count_state state, bool partial)
{
	if (!count_has_value(state))
		return state == COUNT_UNSUPPORTED ? WATCH_NOT_SUPPORTED : WATCH_NOT_COUNTED;
	return partial ? WATCH_PARTIAL : state == COUNT_SCALED ? WATCH_SCALED : WATCH_EXACT;
}

static struct watch_cell cell_of_count(const struct row *row, bool is_task, double seconds)
{
	const struct total *total = row->total;
	if (total->state == COUNT_IDLE && is_task && !row->series->snapshot)
		return (struct watch_cell){ .state = WATCH_EXACT };
	double count = number_scaled_count(total->value, row->series);
	return (struct watch_cell){ row->series->snapshot ? count : count / seconds,
				    (float)number_percent_running(total), state_of(total->state, total->partial) };
}

static struct watch_cell cell_of_metric(const struct metric_value *metric, bool is_task)
{
	if (metric->status == METRIC_HAS_VALUE)
		return (struct watch_cell){ metric->value, 100, state_of(metric->state, metric->partial) };
	if (metric->state == COUNT_IDLE && is_task)
		return (struct watch_cell){ .state = metric->style->kind == METRIC_RATE ? WATCH_EXACT : WATCH_EMPTY };
	/* As in stat, a ratio that nobody asked for is left out where it cannot be worked out. */
	bool is_missed = metric->status == METRIC_INPUT_MISSING && metric->style->kind == METRIC_EXPRESSION;
	return (struct watch_cell){ .state = is_missed ? state_of(metric->state, false) : WATCH_EMPTY };
}

void watch_table_take(struct watch_table *table, const struct report *report)
{
	double seconds = (double)(report->span_ns ?: 1) / NS_PER_SECOND;
	if (table->layout != report->layout)
		connect(table, report);
	table->aggr_mode = report->aggr_mode;
	table->has_cgroups = report->has_cgroups;
	table->stamp_ns = report->stamp_ns;
	vec_each (line, &table->lines)
		line->shown = false;
	vec_each (feed, &table->feeds) {
		const struct row *row = &report->rows[feed->row];
		struct watch_line *line = &table->lines.at[feed->line];
		struct watch_cell *cell = &line->cells[feed->column];
		if (row->hidden) {
			*cell = (struct watch_cell){ 0 };
			continue;
		}
		const struct metric_value *metric = feed->metric == THE_COUNT ? NULL : &row->metrics[feed->metric];
		*cell = metric ? cell_of_metric(metric, line->is_task) : cell_of_count(row, line->is_task, seconds);
		line->shown = true;
		table->columns.at[feed->column].shown |=
			cell->state != WATCH_EMPTY || (metric && metric->style->kind == METRIC_EXPRESSION);
	}
}

static int by_key(const void *a, const void *b)
{
	const struct watch_rank *x = a, *y = b;
	return COMPARE(y->key, x->key) ?: COMPARE(x->line, y->line);
}

void watch_table_sort(struct watch_table *table, size_t column, bool reversed)
{
	table->order.n = 0;
	vec_each (line, &table->lines) {
		if (!line->shown)
			continue;
		const struct watch_cell *cell = column < table->columns.n ? &line->cells[column] : NULL;
		double key = cell ? cell->value : (double)(table->lines.at - line);
		bool has_key = !cell || cell->state >= WATCH_PARTIAL;
		vec_add(table->pool, &table->order,
			(struct watch_rank){ !has_key   ? -INFINITY
					     : reversed ? -key
							: key,
					     line });
	}
	vec_sort(&table->order, by_key);
}
