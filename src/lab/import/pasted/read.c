/* Goes through the lines, and decides where each report starts and ends. */
#include "lab/import/pasted/reader.h"

#include <ctype.h>

enum { MOST_QUOTED = 100, MOST_LINES_NAMED = 5 };

struct reader {
	struct pool *pool, *scratch;
	const struct pasted_text *text;
	struct notes *notes;
	pasted_reports *reports;
	size_t n_rows;
	VEC(struct pasted_line) doubtful_lines; /* weak rows outside any report */
	size_t n_doubtful_above;                /* how many of them stand right above the current line */
	size_t n_not_understood;
	uint32_t run_on_line, source; /* the first line that has lost its line breaks; the last line's source */
	struct map known_strings;
	string_vec strings;

	struct pasted_report report;
	char separator[8];
	bool after_footer, under_heading;
	bool after_break, after_prose; /* since the last row: any other line, and one that is not empty */
	const char *last_prose;        /* the names of the columns, if lines of numbers follow */
};

/* Copies a string out of the scratch pool, once: most are repeated in every interval. */
static const char *keep(struct reader *reader, const char *text)
{
	if (!text)
		return NULL;
	size_t index = map_index_text(&reader->known_strings, text, reader->pool, &reader->strings,
				      pool_strdup(reader->pool, text));
	return reader->strings.at[index];
}

static struct printed keep_number(struct reader *reader, struct printed number)
{
	number.text = keep(reader, number.text);
	return number;
}

static void note_not_understood(struct reader *reader, const struct pasted_line *line)
{
	if (strstr(line->text, "E+"))
		notes_add(reader->notes,
			  "%s: a spreadsheet has rounded some numbers, as in 2.4E+09; use the file that perf wrote",
			  reader->text->name);
	if (++reader->n_not_understood > MOST_LINES_NAMED)
		return;
	word_vec words = words_of(reader->scratch, line->text);
	struct buffer quote = { .pool = reader->scratch };
	vec_each (word, &words)
		buffer_printf(&quote, " %s", word->text);
	notes_add(reader->notes, "%s:%u: this looks like a row, but was not understood and is left out:%.*s%s",
		  reader->text->name, line->number, MOST_QUOTED, buffer_text(&quote),
		  quote.length > MOST_QUOTED ? "..." : "");
}

/* A command line that no rows have followed yet is kept for the next report. */
static void end_report(struct reader *reader)
{
	struct pasted_command command = reader->report.command;
	if (reader->report.rows.n) {
		vec_add(reader->pool, reader->reports, reader->report);
		command = (struct pasted_command){ 0 };
	}
	reader->report = (struct pasted_report){ .command = command };
	reader->after_footer = reader->under_heading = false;
	*reader->separator = '\0';
}

static bool is_of_cpus(enum aggr_mode kind)
{
	return kind == AGGR_CPU || kind == AGGR_CORE;
}

static bool belongs_to_report(const struct reader *reader, const struct parsed_line *line)
{
	const struct pasted_report *report = &reader->report;
	const struct pasted_row *row = &line->row, *first = report->rows.at, *last = vec_last(&report->rows);
	if (reader->after_footer || line->format != report->format ||
	    (line->kind == LINE_COLUMNS) != report->metric_only)
		return false;
	bool with_percore =
		is_of_cpus(row->aggr.kind) && is_of_cpus(first->aggr.kind) && !row->has_cpus && !first->has_cpus;
	if (row->aggr.kind != first->aggr.kind && !with_percore)
		return false;
	if (row->stamp_ns)
		return last->stamp_ns && row->stamp_ns >= last->stamp_ns;
	/* A summary follows its intervals. With no headings, a repeat of the first row starts a new report. */
	return last->stamp_ns || report->target || !reader->after_break ||
	       !(text_same(row->event, first->event) && text_equal(row->aggr.label, first->aggr.label));
}

static void add_metrics(struct reader *reader, struct pasted_row *row, const pasted_metrics *metrics, uint32_t line)
{
	vec_each (metric, metrics)
		vec_add(reader->pool, &row->metrics,
			(struct pasted_metric){ line, keep_number(reader, metric->value),
						keep(reader, metric->label) });
}

static void add_row(struct reader *reader, const struct pasted_row *row, uint32_t line)
{
	struct pasted_row *kept = vec_add(reader->pool, &reader->report.rows, *row);
	kept->line = line;
	kept->aggr.label = keep(reader, row->aggr.label);
	kept->unit = keep(reader, row->unit);
	kept->event = keep(reader, row->event);
	kept->cgroup = keep(reader, row->cgroup);
	kept->value = keep_number(reader, row->value);
	kept->run_ns = keep_number(reader, row->run_ns);
	kept->running_percent = keep_number(reader, row->running_percent);
	kept->std_error = keep_number(reader, row->std_error);
	kept->metrics = (pasted_metrics){ 0 };
	add_metrics(reader, kept, &row->metrics, line);
	reader->n_rows++;
}

static void take_rows(struct reader *reader, const struct parsed_line *line, uint32_t number)
{
	struct pasted_report *report = &reader->report;
	/* --metric-only prints a bare time stamp for a CPU or socket that has no metric. */
	if (line->kind == LINE_COLUMNS && !line->row.metrics.n && line->row.aggr.kind == AGGR_GLOBAL)
		return;
	if (report->rows.n ? !belongs_to_report(reader, line) : reader->after_footer)
		end_report(reader);
	if (!report->line)
		report->line = number;
	report->format = line->format;
	report->metric_only = line->kind == LINE_COLUMNS;
	memcpy(reader->separator, line->separator, sizeof reader->separator);
	reader->after_break = reader->after_prose = reader->under_heading = false;
	if (line->kind == LINE_ROW) {
		add_row(reader, &line->row, number);
		return;
	}
	vec_each (metric, &line->row.metrics) {
		struct pasted_row row = line->row;
		row.metrics.n = 0;
		row.unit = "";
		row.event = metric->label;
		row.value = metric->value;
		add_row(reader, &row, number);
	}
}

static void take_metric(struct reader *reader, const struct parsed_line *line, uint32_t number)
{
	struct pasted_report *report = &reader->report;
	reader->under_heading |= line->kind == LINE_LOOSE_METRIC;
	if (reader->under_heading || !report->rows.n) {
		report->n_loose_metrics += line->row.metrics.n;
		return;
	}
	if (reader->after_footer || reader->after_prose)
		return;
	struct pasted_row *row = vec_last(&report->rows);
	add_metrics(reader, row, &line->row.metrics, number);
	if (!row->running_percent.text)
		row->running_percent = keep_number(reader, line->row.running_percent);
	if (!row->std_error.text)
		row->std_error = keep_number(reader, line->row.std_error);
}

static bool in_report(const struct reader *reader)
{
	const struct pasted_report *report = &reader->report;
	return !reader->after_footer && (report->target || (report->rows.n && !reader->after_prose));
}

static bool take_columns(struct reader *reader, const struct pasted_line *line)
{
	const struct pasted_report *report = &reader->report;
	bool expected = report->rows.n ? report->metric_only && !reader->after_footer
				       : report->command.metric_only || report->target;
	struct parsed_line columns;
	if ((!expected && !columns_are_headed(reader->scratch, reader->last_prose)) ||
	    !columns_parse(reader->scratch, reader->last_prose, line->text, &columns))
		return false;
	take_rows(reader, &columns, line->number);
	return true;
}

static bool counts_cpus(const char *target)
{
	return text_after(target, "'system wide") || text_after(target, "'CPU");
}

/* Only CPU-wide counts have cgroups. In other rows a word after the event is a remark, or the row is damaged. */
static bool can_have_cgroup(const struct reader *reader, const struct pasted_row *row)
{
	const char *target = reader->after_footer ? NULL : reader->report.target;
	if (row->aggr.kind == AGGR_THREAD || (target && !counts_cpus(target)))
		return false;
	for (const char *c = row->cgroup; *c; c += text_utf8_length(c))
		if (!text_utf8_length(c) || (isascii(*c) && !isalnum(*c) && !strchr("/._-:@\\+= ", *c)))
			return false;
	const char *path = pool_printf(reader->scratch, "/%s/", row->cgroup);
	return !strstr(path, "/./") && !strstr(path, "/../");
}

/* Takes the doubtful lines from `first` on as rows, or only notes them. */
static void settle_doubtful_lines(struct reader *reader, size_t first, bool are_rows)
{
	struct pool *outer = reader->scratch;
	for (size_t i = first; i < reader->doubtful_lines.n; i++) {
		const struct pasted_line *line = &reader->doubtful_lines.at[i];
		struct parsed_line parsed;
		reader->scratch = pool_new(reader->pool);
		line_parse(reader->scratch, text_trim(line->text), &(struct line_context){ .in_report = true },
			   &parsed);
		if (are_rows && parsed.kind == LINE_ROW)
			take_rows(reader, &parsed, line->number);
		else if (parsed.kind == LINE_ROW)
			note_not_understood(reader, line);
		pool_free(reader->scratch);
	}
	reader->scratch = outer;
	reader->doubtful_lines.n = first;
	reader->n_doubtful_above = 0;
}

/* A row or the elapsed time shows that the doubtful lines right above it are rows. */
static void take_doubtful_lines_above(struct reader *reader)
{
	settle_doubtful_lines(reader, reader->doubtful_lines.n - reader->n_doubtful_above, true);
}

static bool take_parsed(struct reader *reader, const struct pasted_line *line, const char *text)
{
	struct line_context context = { in_report(reader), *reader->separator ? reader->separator : NULL,
					in_report(reader) && !reader->after_prose &&
						counts_cpus(reader->report.target ?: "") };
	struct parsed_line parsed;
	if (reader->report.metric_only && take_columns(reader, line))
		return true;
	if (!line_parse(reader->scratch, text, &context, &parsed))
		return take_columns(reader, line);
	if (parsed.kind == LINE_METRIC || parsed.kind == LINE_LOOSE_METRIC) {
		take_metric(reader, &parsed, line->number);
		return true;
	}
	if (parsed.row.cgroup && !can_have_cgroup(reader, &parsed.row))
		return false;
	const struct pasted_report *report = &reader->report;
	bool awaited = parsed.kind == LINE_COLUMNS
			       ? report->command.metric_only || report->metric_only
			       : context.in_report && (!report->rows.n || report->format == PASTED_TEXT);
	if (parsed.weak && !awaited) {
		vec_add(reader->pool, &reader->doubtful_lines, *line);
		reader->n_doubtful_above++;
		return true;
	}
	if (parsed.format == PASTED_TEXT)
		take_doubtful_lines_above(reader);
	reader->n_doubtful_above = 0;
	take_rows(reader, &parsed, line->number);
	return true;
}

static bool take_frame(struct reader *reader, const struct pasted_line *line, const char *text)
{
	struct pasted_report *report = &reader->report, heading = { 0 };
	if (frame_heading(reader->pool, text, &heading)) {
		reader->n_doubtful_above = 0;
		bool heads_summary = report->rows.n && vec_last(&report->rows)->stamp_ns && !report->target;
		if (!heads_summary) {
			end_report(reader);
			report->line = line->number;
		}
		report->target = heading.target;
		report->runs = heading.runs;
		reader->last_prose = "";
		return true;
	}
	if (frame_footer(reader->scratch, text, &heading)) {
		take_doubtful_lines_above(reader);
		frame_footer(reader->pool, text, report);
		reader->after_footer = true;
		return true;
	}
	struct pasted_command command;
	bool has_options;
	if (!frame_command(reader->pool, text, &command, &has_options))
		return false;
	reader->n_doubtful_above = 0;
	if (has_options || strchr("$#%", *text)) {
		end_report(reader);
		report->command = command;
		report->command.line = line->number;
		reader->last_prose = "";
	}
	return true;
}

static bool has_number(const word_vec *words)
{
	return vec_any(word, words, isdigit((unsigned char)*word->text) || text_after(word->text, "<not"));
}

static bool looks_like_row(struct reader *reader, const char *text)
{
	if (strstr(text, "\"counter-value\"") || strstr(text, "\"event-runtime\""))
		return true;
	char *spaced = pool_strndup(reader->scratch, text, LONGEST_ROW);
	for (char *c = spaced; (c = strpbrk(c, ",;|\""));)
		*c = ' ';
	word_vec words = words_of(reader->scratch, spaced);
	struct pasted_aggr aggr;
	if (!words.n)
		return false;
	const char *first = words.at->text;
	bool starts_so = isdigit((unsigned char)first[*first == '-']) || text_after(first, "<not") ||
			 field_aggr(reader->scratch, first, &aggr) || field_thread(first, &aggr);
	uint64_t stamp_ns;
	/* The names of the columns of --metric-only have events in them. */
	if (!starts_so && formula_is_mentioned(text) && !has_number(&words))
		return false;
	if (words.n > 2 && starts_so &&
	    (field_stamp(first, &stamp_ns) || (isalpha((unsigned char)*first) && words.at[1].gap > 1)))
		return true;
	if (in_report(reader) &&
	    (starts_so || (strstr(text, "  ") && *text != '#' && strpbrk(text, DIGITS) && reader->report.rows.n)))
		return true;
	vec_each (word, &words) {
		struct name_parts parts = name_split(reader->scratch, word->text);
		bool is_event = (name_is_generic(&parts) && parts.kind != NAME_RAW) || parts.pmu;
		/* Prose has single spaces. */
		if (is_event && (starts_so || in_report(reader)) && (word->gap > 1 || word + 1 == words.at + words.n))
			return true;
	}
	return false;
}

/* Tells rows that have lost their line breaks from a sentence that has several counts in it. */
static bool is_run_on(struct reader *reader, const char *text)
{
	struct parsed_line parsed;
	return strstr(text, REPORT_HEADING) || strchr(text, '#') || strstr(text, ",,") ||
	       strstr(text, "seconds time elapsed") ||
	       line_parse(reader->scratch, text, &(struct line_context){ 0 }, &parsed);
}

static void take_line(struct reader *reader, const struct pasted_line *line)
{
	const char *text = text_trim(pool_strdup(reader->scratch, line->text));
	if (line->source != reader->source)
		end_report(reader);
	reader->source = line->source;
	if (line_is_verbose(text))
		return;
	if (!reader->text->is_direct && line_has_lost_breaks(reader->scratch, text) && is_run_on(reader, text)) {
		reader->run_on_line = reader->run_on_line ?: line->number;
		return;
	}
	if (*text && (take_frame(reader, line, text) || take_parsed(reader, line, text)))
		return;
	bool names_columns = reader->report.command.metric_only && formula_is_mentioned(text);
	if (!names_columns && looks_like_row(reader, text)) {
		note_not_understood(reader, line);
		return;
	}
	reader->after_break = true;
	reader->after_prose |= *text != '\0';
	if (*text)
		reader->n_doubtful_above = 0;
	if (text_after(text, "# started on"))
		end_report(reader);
	else if (*text && (!reader->report.metric_only || *text == '#' || reader->after_footer))
		reader->last_prose = line->text;
}

static bool refuse_as_too_long(const struct pasted_text *text, const char *what, struct error *err)
{
	error_set(err, 0, "%s has more %s than the limit of %d", text->name, what, PASTED_ROW_LIMIT);
	return error_hint(err, "keep only the intervals that show the fault");
}

bool pasted_read(struct pool *pool, const struct pasted_text *text, pasted_reports *reports, struct notes *notes,
		 struct error *err)
{
	if (memchr(text->bytes, '\0', text->length)) {
		error_set(err, 0, "%s holds NUL bytes: it is not text, or it is UTF-16", text->name);
		return error_hint(err, "save a report as UTF-8, or unpack an archive and give its folder");
	}
	pasted_lines lines;
	if (!lines_clean(pool, pool_strndup(pool, text->bytes, text->length), &lines))
		return refuse_as_too_long(text, "lines", err);
	if (!text->is_direct)
		lines_strip_prefixes(pool, &lines);
	struct unwrapper unwrapper = text->is_direct ? (struct unwrapper){ pool, &lines } : unwrapper_new(pool, &lines);
	struct reader reader = { .pool = pool,
				 .text = text,
				 .notes = notes,
				 .reports = reports,
				 .known_strings.pool = pool,
				 .last_prose = "" };
	for (struct pasted_line line; unwrapper_next(&unwrapper, &line);) {
		reader.scratch = pool_new(pool);
		take_line(&reader, &line);
		if (reader.n_rows > PASTED_ROW_LIMIT)
			return refuse_as_too_long(text, "rows", err);
		pool_free(reader.scratch);
	}
	end_report(&reader);
	/* Rows with no heading and no event that we know may be a program's output. They count if there are no others.
	 */
	settle_doubtful_lines(&reader, 0, !reports->n);
	end_report(&reader);
	if (reader.n_not_understood > MOST_LINES_NAMED)
		notes_add(notes, "%s: %zu more lines were not understood and are left out", text->name,
			  reader.n_not_understood - MOST_LINES_NAMED);
	if (reader.run_on_line && !reports->n) {
		error_set(err, 0, "%s:%u: the line breaks are missing between the rows", text->name,
			  reader.run_on_line);
		return error_hint(
			err, "copy the report from the page's source or the original mail, or put each row on a line");
	}
	if (reader.run_on_line)
		notes_add(notes, "%s:%u: the line breaks are missing between these rows, so they are left out",
			  text->name, reader.run_on_line);
	if (!reports->n) {
		error_set(err, 0, "%s holds no rows of perf stat", text->name);
		return error_hint(err, "paste its text, CSV or JSON as it was printed; it goes to standard error, so "
				       "save it with 2>FILE");
	}
	return separators_settle(pool, text, reports, notes, err);
}
