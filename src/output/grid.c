/* Lays out --metric-only: a line for each cgroup and aggregation unit, a column for each metric that is not a rate. */
#include "base/map.h"
#include "output/format.h"

struct line_draft {
	size_t cgroup; /* in order of appearance */
	int cpu;       /* with -A, where rows come event by event and the first event may lack some CPUs; else 0 */
	struct grid_line line;
};

struct cell_draft {
	size_t line, column;
	struct grid_cell cell;
};

struct draft {
	struct writer *writer;
	struct pool *pool;
	struct buffer key;
	struct map cgroups, line_keys, column_keys, taken_cells, column_names;
	VEC(struct line_draft) lines;
	VEC(struct grid_column) columns;
	VEC(struct cell_draft) cells;
};

static size_t line_of(struct draft *draft, const struct row *row)
{
	struct writer *writer = draft->writer;
	struct layout *layout = &writer->layout;
	const char *name = row->series->cgroup ? row->series->cgroup : "";
	size_t cgroup = map_intern_text(&draft->cgroups, name, draft->cgroups.n);
	buffer_clear(&draft->key);
	buffer_add(&draft->key, &cgroup, sizeof cgroup);
	buffer_put(&draft->key, row->aggr->label);
	size_t index = map_intern(&draft->line_keys, draft->key.data, draft->key.length, draft->lines.n);
	if (index < draft->lines.n)
		return index;

	size_t start = layout->text.length;
	writer->format->label_aggr(writer, row, &layout->text);
	if (layout->has_cgroups)
		writer->format->label_cgroup(writer, name, &layout->text);
	vec_add(draft->pool, &draft->lines,
		(struct line_draft){ .cgroup = cgroup,
				     .cpu = layout->mode == AGGR_CPU ? row->aggr->cpu.number : 0,
				     .line = { label_since(layout, start), index, row->aggr->region } });
	return index;
}

/* JSON keeps only one of two equal keys, so there a second column of one name also names its event. */
static const char *distinct_name(struct draft *draft, const char *name, const char *event)
{
	for (const char *suffix = event;; suffix = NULL) {
		size_t n_before = map_count(&draft->column_names, name, strlen(name));
		if (!n_before)
			return name;
		name = suffix ? pool_printf(draft->pool, "%s (%s)", name, suffix)
			      : pool_printf(draft->pool, "%.*s, %zu)", (int)strlen(name) - 1, name, n_before + 1);
	}
}

/* The key of a metric on an event, with a number before it. */
static const struct buffer *key_of(struct draft *draft, size_t number, const struct series *series,
				   const struct metric_style *style)
{
	buffer_clear(&draft->key);
	buffer_add(&draft->key, &number, sizeof number);
	buffer_add(&draft->key, series->name, strlen(series->name) + 1);
	buffer_put(&draft->key, style->name);
	return &draft->key;
}

/* An event that was asked for twice has two columns. */
static size_t column_of(struct draft *draft, size_t line, const struct series *series, const struct metric_style *style)
{
	const struct buffer *key = key_of(draft, line, series, style);
	key = key_of(draft, map_count(&draft->taken_cells, key->data, key->length), series, style);
	size_t index = map_intern(&draft->column_keys, key->data, key->length, draft->columns.n);
	if (index == draft->columns.n) {
		const char *name = naming_lone_metric(draft->pool, series, style);
		if (draft->writer->style.format == OUTPUT_JSON)
			name = distinct_name(draft, name, series->name);
		vec_add(draft->pool, &draft->columns, (struct grid_column){ .name = name });
	}
	return index;
}

static int compare_lines(const void *a, const void *b)
{
	const struct line_draft *x = a, *y = b;
	return COMPARE(x->cgroup, y->cgroup) ?: COMPARE(x->cpu, y->cpu) ?: COMPARE(x->line.index, y->line.index);
}

static void settle_lines(struct draft *draft, struct layout *layout)
{
	struct grid *grid = &layout->grid;
	grid->n_lines = draft->lines.n;
	grid->lines = pool_array(layout->pool, grid->n_lines, struct grid_line);
	grid->shown = pool_array(layout->pool, grid->n_lines, bool);
	vec_sort(&draft->lines, compare_lines);
	for (size_t i = 0; i < draft->lines.n; i++)
		grid->lines[i] = draft->lines.at[i].line;

	grid->cells = pool_array(layout->pool, grid->n_lines * grid->n_columns, struct grid_cell);
	for (size_t i = 0; i < grid->n_lines * grid->n_columns; i++)
		grid->cells[i].row = NO_ROW;
	vec_each (cell, &draft->cells)
		grid->cells[cell->line * grid->n_columns + cell->column] = cell->cell;
}

static void settle_columns(struct draft *draft, struct layout *layout)
{
	struct writer *writer = draft->writer;
	struct grid *grid = &layout->grid;
	size_t first = layout->text.length;
	grid->n_columns = draft->columns.n;
	grid->columns = pool_array(layout->pool, grid->n_columns, struct grid_column);
	for (size_t i = 0; i < draft->columns.n; i++) {
		size_t start = layout->text.length;
		struct grid_column *column = &grid->columns[i];
		column->name = pool_strdup(layout->pool, draft->columns.at[i].name);
		writer->format->label_column(writer, column, &layout->text);
		column->label = label_since(layout, start);
	}
	grid->heading = label_since(layout, first);

	const char *heading = buffer_text(&layout->text) + first;
	writer->new_columns = !writer->last_heading.data || !text_equal(buffer_text(&writer->last_heading), heading);
	buffer_clear(&writer->last_heading);
	buffer_put(&writer->last_heading, heading);
}

void grid_prepare(struct writer *writer, const struct report *report)
{
	struct layout *layout = &writer->layout;
	SCRATCH_POOL(pool, layout->pool);
	struct draft draft = {
		.writer = writer,
		.pool = pool,
		.key.pool = pool,
		.cgroups.pool = pool,
		.line_keys.pool = pool,
		.column_keys.pool = pool,
		.taken_cells.pool = pool,
		.column_names.pool = pool,
	};
	layout->grid.line_of_row = pool_array(layout->pool, report->n_rows, uint32_t);
	for (uint32_t i = 0; i < report->n_rows; i++) {
		const struct row *row = &report->rows[i];
		size_t line = line_of(&draft, row);
		layout->grid.line_of_row[i] = (uint32_t)line;
		for (uint32_t k = 0; k < row->n_metrics; k++) {
			const struct metric_style *style = row->metrics[k].style;
			if (style->kind == METRIC_RATE)
				continue;
			size_t column = column_of(&draft, line, row->series, style);
			vec_add(pool, &draft.cells, (struct cell_draft){ line, column, { i, k } });
		}
	}
	settle_columns(&draft, layout);
	settle_lines(&draft, layout);
}
