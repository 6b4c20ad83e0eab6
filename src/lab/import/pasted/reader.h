/* reader.h: the steps from a pasted text to its reports. Private to this folder. */
#pragma once

#include "lab/import/pasted/names.h"
#include "lab/import/pasted/pasted.h"

struct pasted_line {
	uint32_t number; /* in the text as it was given, from 1 */
	size_t width;    /* before the quote marks were taken off */
	char *text;      /* spaces at both ends are kept */
	uint32_t piece;  /* a line with several JSON objects is split into pieces, which have one number */
	uint32_t source; /* lines that differ in this came from different hosts */
};

typedef VEC(struct pasted_line) pasted_lines;

/* "<not counted>" and "<not supported>" come out as these, so that each is one word. */
#define NOT_COUNTED "<not_counted>"
#define NOT_SUPPORTED "<not_supported>"

/* perf goes on with "s for", and simpleperf with "istics". */
#define REPORT_HEADING "Performance counter stat"

/* False if there are more than PASTED_ROW_LIMIT lines that are not empty. */
bool lines_clean(struct pool *pool, const char *text, pasted_lines *lines);
/* Skips marks that come on some lines only, or a varying number of times, and so are no prefix: those of quoted mail
 * and of code, and the terminal's echo of Ctrl-C. */
char *skip_opening_marks(char *text);
/* Also brings together the lines of each host, if those of several are mixed. */
void lines_strip_prefixes(struct pool *parent, pasted_lines *lines);

struct unwrapper {
	struct pool *pool;
	const pasted_lines *lines;
	size_t width; /* of the terminal that broke them, or 0 */
	size_t next;
};

struct unwrapper unwrapper_new(struct pool *pool, const pasted_lines *lines);
/* False after the last. A joined line keeps the number of its first piece. */
bool unwrapper_next(struct unwrapper *unwrapper, struct pasted_line *line);

/* Reads a line that names perf stat. *has_options is false if it only mentions it. */
bool frame_command(struct pool *pool, const char *text, struct pasted_command *command, bool *has_options);
/* Sets the target and the number of runs. */
bool frame_heading(struct pool *pool, const char *text, struct pasted_report *report);
/* Sets the time that the line gives. A line of --table is taken too. */
bool frame_footer(struct pool *pool, const char *text, struct pasted_report *report);

/* A line that is longer, or has more words, is not a row. */
enum { LONGEST_ROW = 8192, MOST_WORDS = 512 };

/* Its strings are in the pool that it was parsed with. */
struct parsed_line {
	enum {
		LINE_ROW,
		LINE_METRIC,       /* one more metric of the row above, perhaps with that row's percentages */
		LINE_LOOSE_METRIC, /* a metric under a heading */
		LINE_COLUMNS,      /* of --metric-only: `row` gives the time and aggregation unit, and the metrics */
	} kind;
	enum pasted_format format;
	struct pasted_row row;
	char separator[8]; /* of CSV */
	bool weak;         /* it could also be prose or the workload's own output */
};

/* What the lines before have shown. */
struct line_context {
	bool in_report;        /* after a heading or a row */
	const char *separator; /* of the CSV rows above, or NULL */
	bool counts_cpus;      /* the heading says so, and rows may therefore have cgroups */
};

/* Tries each format. `text` is trimmed. */
bool line_parse(struct pool *pool, const char *text, const struct line_context *context, struct parsed_line *line);

bool text_line_parse(struct pool *pool, const char *text, const struct line_context *context, struct parsed_line *line);
bool csv_line_parse(struct pool *pool, const char *text, const struct line_context *context, struct parsed_line *line);
bool json_line_parse(struct pool *pool, const char *text, struct parsed_line *line);
/* A line of numbers under `heading`, in text or CSV. Both keep their leading spaces. `heading` may be "". */
bool columns_parse(struct pool *pool, const char *heading, const char *text, struct parsed_line *line);

/* Whether the line looks like the names of such columns. */
bool columns_are_headed(struct pool *pool, const char *heading);

/* The fields that the formats share. */

/* A time stamp of -I counts from the start of the run, and one of a log from 1970. */
static inline bool is_interval_stamp(uint64_t stamp_ns)
{
	return stamp_ns < NS_PER_SECOND * NS_PER_SECOND;
}

struct word {
	const char *text;
	size_t gap; /* the spaces before it; a tab is many */
	size_t end; /* the offset after it */
};

typedef VEC(struct word) word_vec;

word_vec words_of(struct pool *pool, const char *text);
/* Trimmed fields, less their quotes and the apostrophe that keeps a spreadsheet from taking one for a formula. */
string_vec fields_of(struct pool *pool, const char *text, const char *separator);
/* Seconds with nine decimals. */
bool field_stamp(const char *text, uint64_t *stamp_ns);
/* Any label but a thread's. */
bool field_aggr(struct pool *pool, const char *text, struct pasted_aggr *aggr);
bool field_thread(const char *text, struct pasted_aggr *aggr);
bool field_cpus(const char *text, struct pasted_row *row);
/* Whether rows of this aggregation unit have a column for the number of CPUs. */
bool aggr_has_cpus(const struct pasted_aggr *aggr);
/* Takes <not counted> and <not supported>. */
bool field_state(const char *text, struct pasted_row *row);
/* Adds a metric to the row, unless it has no label or its value is not a number. */
void row_add_metric(struct pool *pool, struct pasted_row *row, const char *value, const char *label);

/* Whether it is a raw reading that -v prints among the rows: "cycles: 0: 500 1000 1000". */
bool line_is_verbose(const char *text);
/* Whether several rows, or a heading and a row, stand in this one line. */
bool line_has_lost_breaks(struct pool *pool, const char *text);

/* Takes the decimal point from --decimal-point, the report's other numbers or the other reports, in that order. If
 * none shows it, 1,234 is read as a whole count with a note, or is an error where it could be a fraction. */
bool separators_settle(struct pool *pool, const struct pasted_text *text, pasted_reports *reports, struct notes *notes,
		       struct error *err);
