#include "output/format.h"

#include <ctype.h>

/* Enough for any number, so that neither the stamp nor the scratch buffer grows in an interval. */
enum { FIELD_ROOM = 512 };

static bool is_plain(const char *separator)
{
	for (const char *c = separator; *c; c++)
		if (isalnum((unsigned char)*c) || strchr(" .-%/<>", *c))
			return false;
	return true;
}

struct writer *writer_new(struct pool *pool, const struct output_style *style)
{
	static const struct format *const formats[] = {
		[OUTPUT_TEXT] = &text_format,
		[OUTPUT_CSV] = &csv_format,
		[OUTPUT_JSON] = &json_format,
	};
	struct writer *writer = pool_one(pool, struct writer);
	*writer = (struct writer){
		.pool = pool,
		.style = *style,
		.dialect = style->dialect ?: default_dialect,
		.format = formats[style->format],
		.stamp = { .pool = pool },
		.scratch = { .pool = pool },
		.last_heading = { .pool = pool },
	};
	buffer_reserve(&writer->stamp, FIELD_ROOM);
	buffer_reserve(&writer->scratch, FIELD_ROOM);
	writer->separator_is_plain = style->format == OUTPUT_CSV && is_plain(style->separator);
	return writer;
}

void writer_put_file_header(struct writer *writer, time_t date, struct buffer *out)
{
	char words[32];
	if (writer->style.format != OUTPUT_JSON && ctime_r(&date, words))
		buffer_printf(out, "# started on %s\n", words);
}

/* *last is the region that was put before, or NULL. */
static void put_region(struct writer *writer, const struct region_id *region, const struct region_id **last,
		       struct buffer *out)
{
	if (region != *last && writer->format->put_region)
		writer->format->put_region(writer, region, out);
	*last = region;
}

static void put_rows(struct writer *writer, const struct report *report, struct buffer *out)
{
	const struct region_id *region = NULL;
	for (size_t i = 0; i < report->n_rows; i++) {
		if (report->rows[i].hidden)
			continue;
		put_region(writer, report->rows[i].aggr->region, &region, out);
		writer->format->put_row(writer, report, i, out);
	}
}

static void put_grid(struct writer *writer, const struct report *report, struct buffer *out)
{
	struct grid *grid = &writer->layout.grid;
	memset(grid->shown, 0, grid->n_lines * sizeof *grid->shown);
	for (size_t i = 0; i < report->n_rows; i++)
		grid->shown[grid->line_of_row[i]] |= !report->rows[i].hidden;
	const struct region_id *region = NULL;
	for (size_t i = 0; i < grid->n_lines; i++) {
		if (!grid->shown[grid->lines[i].index])
			continue;
		put_region(writer, grid->lines[i].region, &region, out);
		writer->format->put_grid_line(writer, report, &grid->lines[i], out);
	}
}

void writer_put_report(struct writer *writer, const struct report *report, struct buffer *out)
{
	writer->new_columns = false;
	if (writer->layout.id != report->layout)
		layout_prepare(writer, report);

	buffer_clear(&writer->stamp);
	writer->format->begin(writer, report, out);
	(writer->style.metric_only ? put_grid : put_rows)(writer, report, out);
	if (writer->format->end)
		writer->format->end(writer, report, out);
	writer->intervals += report->kind == REPORT_INTERVAL;
}
