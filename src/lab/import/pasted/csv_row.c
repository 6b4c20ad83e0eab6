/* [time] [label [cpus]] count unit event [cgroup] [std-error%] run-time running% [metric label]
 *
 * perf quotes nothing, so with -x, a field may be cut in pieces: cpu/event=1,umask=2/, or 100,00 in German. */
#include "lab/import/pasted/reader.h"

#include <ctype.h>

struct fields {
	struct pool *pool;
	const char *separator;
	const char *const *at, *const *end;
};

static size_t n_left(const struct fields *fields)
{
	return (size_t)(fields->end - fields->at);
}

/* Whether the next two fields are the halves of a number with a decimal comma. `suffix` ends the second. */
static bool is_cut_number(const struct fields *fields, const char *suffix)
{
	if (!text_equal(fields->separator, ",") || n_left(fields) < 2)
		return false;
	const char *whole = fields->at[0], *fraction = fields->at[1];
	size_t length = strspn(fraction, DIGITS);
	return is_made_of(whole + (*whole == '-'), DIGITS) && length && text_equal(fraction + length, suffix);
}

static const char *take_number_text(struct fields *fields, const char *suffix)
{
	size_t n = 1 + (size_t)is_cut_number(fields, suffix);
	fields->at += n;
	return text_join(fields->pool, fields->at - n, n, ",");
}

static bool take_std_error(struct fields *fields, struct pasted_row *row)
{
	if (!n_left(fields))
		return false;
	struct fields rest = *fields;
	const char *text = take_number_text(&rest, "%");
	if (!text_ends_with(text, "%") ||
	    !printed_read_plain(pool_strndup(fields->pool, text, strlen(text) - 1), &row->std_error))
		return false;
	*fields = rest;
	return true;
}

/* Everything after the event and its cgroup. */
static bool take_times(struct fields fields, struct pasted_row *row)
{
	row->std_error = (struct printed){ 0 };
	take_std_error(&fields, row);
	if (n_left(&fields) < 2 || !printed_read_grouped(*fields.at++, &row->run_ns) || !printed_is_whole(&row->run_ns))
		return false;
	/* A spreadsheet drops the zeros of 100.00, so in "100,12,/sec" the 12 is a metric. */
	bool is_cut = is_cut_number(&fields, "") && strlen(fields.at[1]) == 2 &&
		      (n_left(&fields) == 2 || strchr("-" DIGITS, *fields.at[2]));
	if (!printed_read_plain(is_cut ? take_number_text(&fields, "") : *fields.at++, &row->running_percent) ||
	    row->running_percent.negative || printed_value(&row->running_percent) > 101)
		return false;
	take_std_error(&fields, row);
	if (n_left(&fields) >= 2) {
		const char *value = take_number_text(&fields, "");
		row_add_metric(fields.pool, row, value, text_join(fields.pool, fields.at, n_left(&fields), " "));
	}
	return true;
}

/* How many fields the event's name takes. */
static size_t event_length(const struct fields *fields)
{
	const char *slash = strchr(*fields->at, '/');
	if (slash && !strchr(slash + 1, '/') && !text_after(*fields->at, "mem:"))
		for (size_t i = 1; i < n_left(fields); i++)
			if (strchr(fields->at[i], '/'))
				return i + 1;
	if (text_equal(fields->separator, " ") && n_left(fields) > 1 && *fields->at[1] == '[')
		return 2;
	size_t length = 1;
	if (strpbrk(fields->separator, ":/-_"))
		while (length < n_left(fields) && !isdigit((unsigned char)*fields->at[length]))
			length++;
	return length;
}

static bool take_count_and_rest(struct fields fields, struct parsed_line *line)
{
	struct pasted_row row = line->row;
	if (n_left(&fields) < 2)
		return false;
	bool is_cut = is_cut_number(&fields, "");
	if (field_state(*fields.at, &row))
		fields.at++;
	else if (!printed_read_grouped(take_number_text(&fields, ""), &row.value))
		return false;
	if (!n_left(&fields) || isdigit((unsigned char)**fields.at))
		return false;
	/* Before perf 3.14 a row had no unit, and ended with the event. */
	if (n_left(&fields) == 1 && name_split(fields.pool, *fields.at).kind > NAME_HARDWARE)
		return false;
	row.unit = n_left(&fields) > 1 ? *fields.at++ : "";
	size_t length = event_length(&fields);
	row.event = text_join(fields.pool, fields.at, length, fields.separator);
	fields.at += length;
	struct printed number;
	if (!*row.event || printed_read_plain(row.event, &number))
		return false;

	if (!n_left(&fields)) {
		/* Somebody has cut off the other columns. */
		if (*fields.separator == ' ' || !name_looks_like_event(fields.pool, row.event) ||
		    (*row.unit && !word_in(row.unit, "msec ns MiB Joules")))
			return false;
	} else if (!take_times(fields, &row)) {
		row.cgroup = **fields.at ? *fields.at : NULL;
		fields.at++;
		if (!take_times(fields, &row))
			return false;
	}
	/* A decimal comma would be in the running percentage too. */
	if (is_cut && row.running_percent.text && row.running_percent.point != ',')
		return false;
	line->row = row;
	return true;
}

/* A line with the fields from the count to the running percentage empty, but perhaps for a heading. */
static bool take_metric_line(struct fields fields, struct parsed_line *line)
{
	if (n_left(&fields) && aggr_has_cpus(&line->row.aggr) && field_cpus(*fields.at, &line->row))
		fields.at++;
	if (n_left(&fields) && field_thread(*fields.at, &line->row.aggr))
		fields.at++;
	/* Spaces and tabs at the start of the line are gone. */
	if (n_left(&fields) && **fields.at && !(isspace((unsigned char)*fields.separator) && !line->row.stamp_ns))
		return false;
	/* A heading's lines may have the times of the events that it hides. */
	bool has_times = n_left(&fields) > 4 && is_made_of(fields.at[1], DIGITS) &&
			 isdigit((unsigned char)*fields.at[2]) && !isdigit((unsigned char)*fields.end[-1]) &&
			 *fields.end[-1];
	line->kind = has_times || (n_left(&fields) && text_after(fields.end[-1], "Topdown")) ? LINE_LOOSE_METRIC
											     : LINE_METRIC;
	if (line->kind == LINE_LOOSE_METRIC)
		return true;
	for (; n_left(&fields) && !strpbrk((char[]){ **fields.at, 0 }, "-0123456789"); fields.at++)
		if (**fields.at)
			line->kind = LINE_LOOSE_METRIC;
	if (!n_left(&fields))
		return !isspace((unsigned char)*fields.separator);
	const char *value = take_number_text(&fields, "");
	if (!n_left(&fields) || isdigit((unsigned char)**fields.at))
		return false;
	row_add_metric(fields.pool, &line->row, value, text_join(fields.pool, fields.at, n_left(&fields), " "));
	return true;
}

static bool take_row(struct fields fields, bool metrics_too, bool is_percore, struct parsed_line *line)
{
	struct pool *pool = fields.pool;
	const char *separator = fields.separator;
	bool has_aggr = n_left(&fields) && field_aggr(pool, *fields.at, &line->row.aggr);
	fields.at += has_aggr;

	if (n_left(&fields) && aggr_has_cpus(&line->row.aggr) && field_cpus(*fields.at, &line->row)) {
		if (take_count_and_rest((struct fields){ pool, separator, fields.at + 1, fields.end }, line))
			return true;
		line->row.has_cpus = false;
	}
	if ((!aggr_has_cpus(&line->row.aggr) || is_percore) && take_count_and_rest(fields, line))
		return true;
	for (size_t n = 1; !has_aggr && n < n_left(&fields) && n <= 8; n++) {
		struct parsed_line tried = *line;
		if (field_thread(text_join(pool, fields.at, n, separator), &tried.row.aggr) &&
		    take_count_and_rest((struct fields){ pool, separator, fields.at + n, fields.end }, &tried)) {
			*line = tried;
			return true;
		}
	}
	return metrics_too && take_metric_line(fields, line);
}

static bool parse_with(struct pool *pool, const char *text, const char *separator, bool metrics_too,
		       struct parsed_line *line)
{
	if (!strstr(text, separator))
		return false;
	*line = (struct parsed_line){ .format = PASTED_CSV, .row.aggr.label = "" };
	memcpy(line->separator, separator, strlen(separator));
	string_vec all = fields_of(pool, text, separator);
	struct fields fields = { pool, separator, all.at, all.at + all.n };
	fields.at += field_stamp(*fields.at, &line->row.stamp_ns) || text_equal(*fields.at, "summary");
	bool is_percore = strstr(text, "percore");
	struct parsed_line stamped = *line;
	if (take_row(fields, metrics_too, is_percore, line))
		return true;
	/* A spreadsheet drops the zeros at the end of a time stamp too. */
	struct printed seconds;
	if (fields.at > all.at || isspace((unsigned char)*separator) || !printed_read_plain(*fields.at++, &seconds) ||
	    !seconds.digits || !printed_in_units(&seconds, 9, &stamped.row.stamp_ns))
		return false;
	*line = stamped;
	return take_row(fields, false, is_percore, line) && line->row.running_percent.text;
}

/* If `mark` is the point of a running percentage, the separator is what stands between that and the run time. */
static bool separator_before_running(const char *text, const char *mark, char *separator, size_t size)
{
	if (strspn(mark + 1, DIGITS) != 2)
		return false;
	const char *end = mark;
	while (end > text && isdigit((unsigned char)end[-1]))
		end--;
	const char *start = end;
	while (start > text && !isdigit((unsigned char)start[-1]))
		start--;
	size_t length = (size_t)(end - start);
	if (end == mark || start == text || !length || length >= size)
		return false;
	*(char *)mempcpy(separator, start, length) = '\0';
	return true;
}

bool csv_line_parse(struct pool *pool, const char *text, const struct line_context *context, struct parsed_line *line)
{
	static const char *const usual[] = { ",", ";", "\t", "|" };
	if (context->separator && parse_with(pool, text, context->separator, true, line))
		return true;
	array_each (separator, usual)
		if (parse_with(pool, text, *separator, false, line) &&
		    (line->row.running_percent.text || **separator != '\t'))
			return true;
	char separator[sizeof line->separator];
	size_t tries = 0;
	for (const char *mark = text; tries < 8 && (mark = strpbrk(mark, ".,")); mark++) {
		if (!separator_before_running(text, mark, separator, sizeof separator))
			continue;
		tries++;
		if (parse_with(pool, text, separator, false, line) && line->row.running_percent.text)
			return true;
	}
	return false;
}
