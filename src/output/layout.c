/* Makes the labels of a layout. Rows with the same aggregation unit, series or metric use the same label. */
#include "base/map.h"
#include "output/format.h"
#include "output/width.h"

enum { LEAST_UNIT_WIDTH = sizeof "unit" - 1 };

struct labeller {
	struct writer *writer;
	struct pool *pool;
	struct map known;
	VEC(struct label) labels;
};

enum label_kind { LABEL_AGGR, LABEL_SERIES, LABEL_METRIC, LABEL_HEADING };

static void make_label(struct labeller *labeller, enum label_kind kind, const struct row *row,
		       const struct metric_style *style)
{
	struct writer *writer = labeller->writer;
	struct buffer *text = &writer->layout.text;
	size_t start = text->length;
	switch (kind) {
	case LABEL_AGGR:
		writer->format->label_aggr(writer, row, text);
		break;
	case LABEL_SERIES:
		writer->format->label_series(writer, row->series, text);
		break;
	case LABEL_METRIC:
		writer->format->label_metric(writer, naming_metric(labeller->pool, style), text);
		break;
	case LABEL_HEADING:
		writer->format->label_heading(writer, style->heading, text);
		break;
	}
	vec_add(labeller->pool, &labeller->labels, label_since(&writer->layout, start));
}

static struct label label_of(struct labeller *labeller, enum label_kind kind, const struct row *row,
			     const struct metric_style *style)
{
	uintptr_t key[2] = { (uintptr_t)style, kind };
	if (kind == LABEL_SERIES) {
		key[0] = (uintptr_t)row->series;
	} else if (kind == LABEL_AGGR) {
		key[0] = (uintptr_t)row->aggr;
		key[1] |= (uintptr_t)row->cpus << 2;
	}
	size_t index = map_intern(&labeller->known, key, sizeof key, labeller->labels.n);
	if (index == labeller->labels.n)
		make_label(labeller, kind, row, style);
	return labeller->labels.at[index];
}

/* Only the first metric under a heading carries it. */
static void label_metrics(struct labeller *labeller, const struct row *row, struct row_labels *labels)
{
	struct metric_labels *metrics = &labeller->writer->layout.metrics[labels->first_metric];
	const char *heading = NULL;
	for (uint32_t i = 0; i < row->n_metrics; i++) {
		const struct metric_style *style = row->metrics[i].style;
		if (style->kind != METRIC_RATE)
			metrics[i].name = label_of(labeller, LABEL_METRIC, row, style);
		if (style->heading && !text_same(style->heading, heading)) {
			heading = style->heading;
			metrics[i].heading = label_of(labeller, LABEL_HEADING, row, style);
			labels->under_heading = true;
		}
	}
}

static void label_rows(struct writer *writer, const struct report *report)
{
	struct layout *layout = &writer->layout;
	size_t n_metrics = 0;
	layout->unit_width = LEAST_UNIT_WIDTH;
	for (size_t i = 0; i < report->n_rows; i++) {
		size_t width = width_of_name(report->rows[i].series->unit, &writer->scratch);
		if (width > layout->unit_width && report->rows[i].total->state != COUNT_UNSUPPORTED)
			layout->unit_width = width;
		n_metrics += report->rows[i].n_metrics;
	}
	layout->rows = pool_array(layout->pool, report->n_rows, struct row_labels);
	layout->metrics = pool_array(layout->pool, n_metrics, struct metric_labels);

	SCRATCH_POOL(pool, layout->pool);
	struct labeller labeller = { .writer = writer, .pool = pool, .known = { .pool = pool } };
	uint32_t first_metric = 0;
	for (size_t i = 0; i < report->n_rows; i++) {
		const struct row *row = &report->rows[i];
		struct row_labels *labels = &layout->rows[i];
		labels->aggr = label_of(&labeller, LABEL_AGGR, row, NULL);
		labels->series = label_of(&labeller, LABEL_SERIES, row, NULL);
		labels->decimals = (uint8_t)number_count_decimals(row->series);
		labels->first_metric = first_metric;
		label_metrics(&labeller, row, labels);
		first_metric += row->n_metrics;
	}
}

void layout_prepare(struct writer *writer, const struct report *report)
{
	struct layout *layout = &writer->layout;
	pool_free(layout->pool);
	*layout = (struct layout){ .mode = report->aggr_mode, .has_cgroups = report->has_cgroups };
	layout->pool = layout->text.pool = pool_new(writer->pool);
	if (writer->style.metric_only)
		grid_prepare(writer, report);
	else
		label_rows(writer, report);
	buffer_text(&layout->text); /* an empty label also needs an address */
	layout->id = report->layout;
}
