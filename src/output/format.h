/* format.h: what writer.c and the three formats share. Private to them.
 *
 * Whatever stays the same from one interval to the next is escaped and padded once for each layout, into a label.
 * A row is then a few labels and a few numbers. */
#pragma once

#include "base/text.h"
#include "output/naming.h"
#include "output/number.h"
#include "output/writer.h"

/* A stretch of the layout's text. */
struct label {
	uint32_t start, length;
};

struct row_labels {
	struct label aggr, series;
	uint32_t first_metric; /* in the layout's `metrics` */
	uint8_t decimals;
	bool under_heading; /* it shows its metrics under their heading, and no count */
};

struct metric_labels {
	struct label name; /* empty for a rate, whose name changes with its size */
	struct label heading;
};

/* With --metric-only: a line for each cgroup and aggregation unit, a column for each metric. */
struct grid {
	struct grid_column {
		const char *name;
		struct label label;
		size_t width;
	} * columns;
	size_t n_columns;
	struct grid_line {
		struct label label;
		size_t index;                   /* of its cells, and in `shown` */
		const struct region_id *region; /* or NULL */
	} * lines;
	size_t n_lines;
	struct grid_cell {
		uint32_t row, metric; /* row is NO_ROW where the line has no such metric */
	} * cells;
	uint32_t *line_of_row;
	bool *shown;
	struct label heading; /* the names of the columns */
};

#define NO_ROW UINT32_MAX

struct layout {
	uint64_t id;
	struct pool *pool;
	struct buffer text;
	enum aggr_mode mode;
	bool has_cgroups;
	size_t unit_width;
	struct row_labels *rows;
	struct metric_labels *metrics;
	struct grid grid;
};

struct writer {
	struct pool *pool;
	struct output_style style;
	const struct format *format;
	const struct dialect *dialect;
	struct layout layout;
	struct buffer stamp;        /* what each line of this report begins with */
	struct buffer scratch;      /* for a field that is written a second time */
	struct buffer last_heading; /* of the columns */
	bool new_columns;           /* they differ from those of the last report */
	uint64_t intervals;         /* written so far */
	bool separator_is_plain;    /* it cannot occur in a number or in our own words */
};

struct format {
	/* These make labels. */
	void (*label_aggr)(struct writer *writer, const struct row *row, struct buffer *out);
	void (*label_series)(struct writer *writer, const struct series *series, struct buffer *out);
	void (*label_metric)(struct writer *writer, const char *name, struct buffer *out);
	void (*label_heading)(struct writer *writer, const char *heading, struct buffer *out);
	void (*label_cgroup)(struct writer *writer, const char *cgroup, struct buffer *out);
	void (*label_column)(struct writer *writer, struct grid_column *column, struct buffer *out);

	/* Fills the stamp, and appends what stands above the rows. */
	void (*begin)(struct writer *writer, const struct report *report, struct buffer *out);
	void (*put_row)(struct writer *writer, const struct report *report, size_t index, struct buffer *out);
	void (*put_grid_line)(struct writer *writer, const struct report *report, const struct grid_line *line,
			      struct buffer *out);
	/* These may be NULL. The first appends what stands above the rows of a region. */
	void (*put_region)(struct writer *writer, const struct region_id *region, struct buffer *out);
	void (*end)(struct writer *writer, const struct report *report, struct buffer *out);
};

extern const struct format text_format, csv_format, json_format;

/* Makes the labels, or with --metric-only the grid, of a new layout. */
void layout_prepare(struct writer *writer, const struct report *report);
void grid_prepare(struct writer *writer, const struct report *report);

/* The label made of what was appended to the layout's text since it had the length `start`. */
static inline struct label label_since(const struct layout *layout, size_t start)
{
	if (layout->text.length > UINT32_MAX)
		pool_exhausted(layout->pool);
	return (struct label){ (uint32_t)start, (uint32_t)(layout->text.length - start) };
}

static inline void put_label(const struct writer *writer, struct label label, struct buffer *out)
{
	buffer_add(out, writer->layout.text.data + label.start, label.length);
}

/* The time, and the socket, core or thread. */
static inline void put_line_start(const struct writer *writer, struct label aggr, struct buffer *out)
{
	buffer_add(out, writer->stamp.data, writer->stamp.length);
	put_label(writer, aggr, out);
}

static inline void put_count(const struct row *row, int decimals, struct buffer *out)
{
	if (count_has_value(row->total->state))
		number_put_count(out, row->total->value, row->series->scale, decimals);
	else
		buffer_put(out, naming_missing_count(row->total->state));
}

/* A rate's name changes with its size, so it has no label. */
static inline void put_metric_name(const struct writer *writer, const struct metric_value *metric, struct label name,
				   struct buffer *out)
{
	if (metric->style->kind == METRIC_RATE)
		buffer_put(out, metric->style->name);
	else
		put_label(writer, name, out);
}

/* Whether text and JSON have anything to print for the metric, which may be NULL. */
static inline bool metric_is_printed(const struct writer *writer, const struct metric_value *metric)
{
	return metric && (metric->status == METRIC_HAS_VALUE || writer->dialect->no_value);
}

/* A metric was asked for by name, so the name shows even with no number. A built-in ratio just stays away. */
static inline bool metric_is_shown(const struct metric_value *metric, const struct row_labels *labels)
{
	if (labels->under_heading)
		return metric->style->heading != NULL;
	return metric->status == METRIC_HAS_VALUE || metric->style->kind == METRIC_EXPRESSION;
}

/* The metric that shares the line of the row's count, or NULL. A second built-in ratio never does. */
static inline const struct metric_value *metric_beside_count(const struct row *row)
{
	for (uint32_t i = 0; i < row->n_metrics; i++) {
		const struct metric_value *metric = &row->metrics[i];
		if (metric->style->kind == METRIC_EXPRESSION)
			return metric;
		if (metric->status == METRIC_HAS_VALUE)
			return i == 0 ? metric : NULL;
	}
	return NULL;
}

/* The metric in one column of a line, or NULL if its row is not shown. */
static inline const struct metric_value *grid_metric(const struct grid *grid, const struct report *report,
						     const struct grid_line *line, size_t column)
{
	struct grid_cell cell = grid->cells[line->index * grid->n_columns + column];
	if (cell.row == NO_ROW)
		return NULL;
	const struct metric_value *metric = &report->rows[cell.row].metrics[cell.metric];
	return metric->status == METRIC_HAS_VALUE || !report->rows[cell.row].hidden ? metric : NULL;
}

/* text_frame.c: what stands above and below the rows of the text report. */

enum {
	COUNT_WIDTH = 18,
	CGROUP_WIDTH = 16,
};

/* Appends a number in the locale's way, with spaces before it up to `width`. Returns how wide that came out. */
size_t text_put_number(struct writer *writer, double number, int decimals, size_t width, struct buffer *out);
/* Appends nothing for a standard error of 0. */
void text_put_standard_error(struct writer *writer, double percent, struct buffer *out);

void text_begin(struct writer *writer, const struct report *report, struct buffer *out);
void text_end(struct writer *writer, const struct report *report, struct buffer *out);
