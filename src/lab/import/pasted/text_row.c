/* [time] [label [cpus]] count [unit] event [cgroup] [# metric] [( +- std-error% )] [(running%)] */
#include "lab/import/pasted/reader.h"

#include <ctype.h>

enum { MOST_WORDS_IN_THREAD_NAME = 8 };

static const char known_units[] = "msec ns us ms sec MiB KiB GiB MB kB KB GB Bytes Joules Watts mWatts C MHz M";

struct cursor {
	struct pool *pool;
	const struct word *at, *end;
};

/* Reads "(66.67%)", "[66.67%]", "(scaled from 66.67%)" or "( +- 0.12% )" at `open`. Returns what follows, or NULL. */
static char *read_bracket(struct pool *pool, char *open, struct pasted_row *row)
{
	char *number = open + 1 + strspn(open + 1, " \t");
	if (text_after(number, "scaled from"))
		number += strcspn(number, DIGITS);
	bool is_std_error = text_after(number, "+-");
	if (is_std_error)
		number += 2 + strspn(number + 2, " \t");
	size_t length = strspn(number, "0123456789.,");
	if (number[length] != '%')
		return NULL;
	char *close = number + length + 1 + strspn(number + length + 1, " \t");
	if (!*close || !strchr(")]", *close))
		return NULL;
	bool read = printed_read_plain(pool_strndup(pool, number, length),
				       is_std_error ? &row->std_error : &row->running_percent);
	return read ? close + 1 : NULL;
}

/* Cuts off the running percentage, the standard error, and an arrow with which the writer points at the line. */
static void cut_tail(struct pool *pool, char *text, struct pasted_row *row)
{
	for (char *c = text; *c;) {
		char *after = strchr("([", *c) ? read_bracket(pool, c, row) : NULL;
		if (after || (*c == '<' && c[1] && strchr("-=<", c[1])))
			*c = '\0';
		c = after ? after : c + 1;
	}
}

/* Cuts off "# 1.50 insn per cycle". False if there is no such mark. */
static bool cut_metric(struct pool *pool, char *text, struct pasted_row *row)
{
	for (char *mark = text; (mark = strchr(mark, '#')); mark++) {
		char *value = mark + 1 + strspn(mark + 1, " \t");
		bool stands_apart = mark == text || isspace((unsigned char)mark[-1]) || mark[-1] == '/';
		const char *size = value + (*value == '-');
		bool is_number = isdigit((unsigned char)*size) || text_after(size, "nan") || text_after(size, "inf");
		/* "# text" is the writer's remark, but "#1" may be part of a thread's name. */
		bool is_remark = value > mark + 1 && mark > text;
		if (!stands_apart || (*value && !is_number && !is_remark))
			continue;
		size_t length = strcspn(value, " \t");
		row_add_metric(pool, row, pool_strndup(pool, value, length), value + length);
		*mark = '\0';
		return is_number;
	}
	return false;
}

static bool is_group_of_three(const struct word *word)
{
	struct printed unused;
	return word->gap == 1 && strspn(word->text, DIGITS) == 3 && printed_read_plain(word->text, &unused);
}

static bool take_count(struct cursor *cursor, struct pasted_row *row)
{
	if (cursor->at == cursor->end)
		return false;
	const char *text = cursor->at++->text;
	if (field_state(text, row))
		return true;
	if (is_made_of(text, DIGITS))
		for (; cursor->at < cursor->end && is_group_of_three(cursor->at); cursor->at++)
			text = pool_printf(cursor->pool, "%s %s", text, cursor->at->text);
	/* simpleperf puts this after a clock, whose decimals tell its unit as well. */
	if (text_ends_with(text, "(ms)"))
		text = pool_strndup(cursor->pool, text, strlen(text) - strlen("(ms)"));
	return printed_read_grouped(text, &row->value);
}

/* "1.00 msec task-clock" and "100 cycles web" have the same shape. The unit follows its count after one space. */
static bool starts_with_unit(const struct cursor *cursor)
{
	const struct word *first = cursor->at;
	if (cursor->end - first < 2 || strchr("([", *first[1].text))
		return false;
	if (word_in(first->text, known_units))
		return true;
	return first->gap == 1 && !name_looks_like_event(cursor->pool, first->text) &&
	       name_looks_like_event(cursor->pool, first[1].text);
}

/* The terms of an event may have been typed with spaces, and old versions print r1a8 as "raw 0x1a8". */
static const char *take_name(struct cursor *cursor, const char *name)
{
	if (text_equal(name, "raw") && cursor->at < cursor->end && text_after(cursor->at->text, "0x"))
		return text_concat(cursor->pool, "r", cursor->at++->text + 2);
	const char *slash = strchr(name, '/'), *whole = name;
	if (!slash || strchr(slash + 1, '/') || text_after(name, "mem:"))
		return name;
	for (const struct word *word = cursor->at; word < cursor->end; word++) {
		whole = pool_printf(cursor->pool, "%s%*s%s", whole, (int)word->gap, "", word->text);
		if (strchr(word->text, '/')) {
			cursor->at = word + 1;
			return whole;
		}
	}
	return name;
}

static bool take_event(struct cursor *cursor, const struct line_context *context, struct parsed_line *line)
{
	struct pasted_row *row = &line->row;
	row->unit = starts_with_unit(cursor) ? cursor->at++->text : "";
	if (cursor->at == cursor->end)
		return false;
	const struct word *name = cursor->at++;
	if (word_in(name->text, known_units) || strchr("(<#%+=", *name->text) ||
	    !name->text[strspn(name->text, "0123456789.,'%-")])
		return false;
	row->event = take_name(cursor, name->text);
	if (cursor->at < cursor->end && *cursor->at->text == '[' && text_ends_with(cursor->at->text, "]"))
		row->event = pool_printf(cursor->pool, "%s %s", name->text, cursor->at++->text);
	if (cursor->at < cursor->end && text_equal(cursor->at->text, "(msec)")) {
		row->unit = "msec";
		cursor->at++;
	}
	bool in_columns = name->gap > 1;
	if (cursor->at < cursor->end) {
		in_columns |= cursor->at->gap > 1;
		row->cgroup = cursor->at++->text;
	}

	bool marked = row->stamp_ns || row->metrics.n || row->running_percent.text || row->std_error.text ||
		      row->state != PASTED_COUNT || (row->aggr.kind != AGGR_GLOBAL && row->aggr.kind != AGGR_THREAD);
	struct name_parts parts = name_split(cursor->pool, row->event);
	line->weak = !marked && !name_is_generic(&parts) && !parts.pmu;
	/* Where runs of spaces were squeezed, a cgroup looks like the next word of a sentence. */
	const char *mark = row->cgroup ? strpbrk(row->cgroup, "/.") : NULL;
	bool is_cgroup = in_columns || marked || context->counts_cpus || (mark && (*mark == '/' || mark[1]));
	if (cursor->at < cursor->end || (row->cgroup && !is_cgroup))
		return false;
	return name_looks_like_event(cursor->pool, row->event) || (in_columns && (marked || context->in_report));
}

static bool take_rest(struct cursor cursor, const struct line_context *context, struct parsed_line *line)
{
	struct parsed_line tried = *line;
	if (!take_count(&cursor, &tried.row) || !take_event(&cursor, context, &tried))
		return false;
	*line = tried;
	return true;
}

static bool take_thread_row(struct cursor cursor, const char *text, const struct line_context *context,
			    struct parsed_line *line)
{
	const struct word *first = cursor.at;
	size_t start = first->end - strlen(first->text);
	while (cursor.at < cursor.end && cursor.at - first < MOST_WORDS_IN_THREAD_NAME) {
		const char *label = pool_strndup(cursor.pool, text + start, cursor.at++->end - start);
		if (field_thread(label, &line->row.aggr) && take_rest(cursor, context, line))
			return true;
	}
	return false;
}

/* What may stand before a metric that has no count: nothing, a thread, or a heading such as "TopdownL1 (cpu_core)". */
static bool take_metric_line(struct cursor cursor, struct parsed_line *line)
{
	if (cursor.at < cursor.end && aggr_has_cpus(&line->row.aggr) && field_cpus(cursor.at->text, &line->row))
		cursor.at++;
	if (cursor.at == cursor.end || field_thread(cursor.end[-1].text, &line->row.aggr)) {
		line->kind = LINE_METRIC;
		return true;
	}
	line->kind = LINE_LOOSE_METRIC;
	const char *first = cursor.at->text;
	return cursor.end - cursor.at <= 2 && (isupper((unsigned char)*first) || *first == '(') &&
	       (cursor.at + 1 == cursor.end || *cursor.at[1].text == '(');
}

bool text_line_parse(struct pool *pool, const char *text, const struct line_context *context, struct parsed_line *line)
{
	*line = (struct parsed_line){ .format = PASTED_TEXT, .row.aggr.label = "" };
	struct pasted_row *row = &line->row;
	char *head = pool_strdup(pool, text);
	cut_tail(pool, head, row);
	bool has_metric = cut_metric(pool, head, row);

	word_vec words = words_of(pool, head);
	if (!words.n) {
		line->kind = LINE_METRIC;
		return has_metric || row->running_percent.text || row->std_error.text;
	}
	struct cursor cursor = { pool, words.at, words.at + words.n };
	cursor.at += field_stamp(cursor.at->text, &row->stamp_ns);
	bool has_aggr = cursor.at < cursor.end && field_aggr(pool, cursor.at->text, &row->aggr);
	cursor.at += has_aggr;

	/* The rows of a percore event name a core, but not its number of CPUs. */
	bool is_percore = row->aggr.kind == AGGR_CORE && strstr(head, "percore") && cursor.end - cursor.at > 1 &&
			  (is_group_of_three(&cursor.at[1]) || !strchr("<0123456789", *cursor.at[1].text));
	struct cursor rest = cursor;
	if (aggr_has_cpus(&row->aggr) && !is_percore && (rest.at == rest.end || !field_cpus(rest.at++->text, row)))
		return has_metric && take_metric_line(cursor, line);
	if (take_rest(rest, context, line))
		return true;
	if (!has_aggr && cursor.at < cursor.end && take_thread_row(cursor, head, context, line))
		return true;
	return has_metric && take_metric_line(cursor, line);
}
