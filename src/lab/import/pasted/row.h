/* row.h: makes sense of one line of a report, in each of the formats. */
#pragma once

#include "lab/import/pasted/pasted.h"

/* Longer lines, and lines of more words, are no rows. */
enum { LONGEST_ROW = 8192, MOST_WORDS = 512 };

/* Its strings are in the pool that it was parsed with. */
struct parsed_line {
	enum {
		LINE_ROW,
		LINE_FIGURE,       /* one more figure of the row above, perhaps with that row's share and spread */
		LINE_LOOSE_FIGURE, /* a figure under a heading */
		LINE_COLUMNS,      /* of --metric-only: `row` gives the time and place, and the figures */
	} kind;
	enum pasted_format format;
	struct pasted_row row;
	char separator[8]; /* of CSV */
	bool weak;         /* it might as well be prose, or a program's own output */
};

/* What the lines before have shown. */
struct line_context {
	bool in_report;        /* after a heading or a row */
	const char *separator; /* of the CSV rows above, or NULL */
};

/* Tries each format. `text` is trimmed. */
bool line_parse(struct pool *pool, const char *text, const struct line_context *context, struct parsed_line *line);

bool text_line_parse(struct pool *pool, const char *text, const struct line_context *context, struct parsed_line *line);
bool csv_line_parse(struct pool *pool, const char *text, const struct line_context *context, struct parsed_line *line);
bool json_line_parse(struct pool *pool, const char *text, struct parsed_line *line);
/* A line of numbers under `heading`, in text or CSV. Both keep their leading spaces. `heading` may be "". */
bool columns_parse(struct pool *pool, const char *heading, const char *text, struct parsed_line *line);

/* Whether the line looks like the names of such columns. */
bool columns_are_headed(const char *heading);

/* The fields that the formats share. */

struct word {
	const char *text;
	size_t gap; /* the spaces before it; a tab is many */
	size_t end; /* the offset after it */
};

typedef VEC(struct word) word_vec;

word_vec words_of(struct pool *pool, const char *text);
/* Trimmed fields, less their quotes and the apostrophe that keeps a spreadsheet from taking one for a formula. */
string_vec fields_of(struct pool *pool, const char *text, const char *separator);
bool is_digits(const char *text);
/* Seconds with nine decimals. */
bool field_stamp(const char *text, uint64_t *stamp_ns);
/* Any label but a thread's. */
bool field_aggr(struct pool *pool, const char *text, struct pasted_aggr *aggr);
bool field_thread(const char *text, struct pasted_aggr *aggr);
bool field_cpus(const char *text, struct pasted_row *row);
/* Whether rows of this place have a column for the number of CPUs. */
bool aggr_has_cpus(const struct pasted_aggr *aggr);
/* Takes <not counted> and <not supported>. */
bool field_state(const char *text, struct pasted_row *row);
/* Adds a figure to the row, unless it has no label or its value is not a number. */
void row_add_figure(struct pool *pool, struct pasted_row *row, const char *value, const char *label);
