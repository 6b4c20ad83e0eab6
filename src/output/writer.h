/* writer.h: turns reports into perf stat's text, CSV or JSON. Pure: the caller does the writing. */
#pragma once

#include "base/buffer.h"
#include "engine/count/report.h"
#include "output/dialect.h"

#include <time.h>

enum output_format { OUTPUT_TEXT, OUTPUT_CSV, OUTPUT_JSON };

/* A locale's way to write numbers, as in struct lconv. All NULL is the C locale. Only text uses it. */
struct number_style {
	const char *decimal_point, *thousands_separator, *grouping;
};

struct output_style {
	enum output_format format;
	const char *separator; /* for CSV */
	struct number_style numbers;
	bool metric_only;
	bool no_csv_summary; /* leave out the word "summary" */
	bool run_table;      /* --table */
	bool clear_screen;   /* before each interval */
	bool colour;
	const struct dialect *dialect; /* NULL for the default */
};

struct writer;

/* `style` is copied; its strings are borrowed. */
struct writer *writer_new(struct pool *pool, const struct output_style *style);
/* Appends what a report file (-o) begins with. */
void writer_put_file_header(struct writer *writer, time_t date, struct buffer *out);
/* Appends one report. Allocates only for a new layout, or while `out` is still growing. */
void writer_put_report(struct writer *writer, const struct report *report, struct buffer *out);
