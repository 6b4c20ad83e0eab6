/* The fields that text, CSV and JSON rows have in common. */
#include "lab/import/pasted/reader.h"

#include <ctype.h>

enum { TAB_WIDTH = 8 };

/* Rules out most prose: a row that starts with a letter starts with a label, a thread or a metric group. */
static bool may_be_row(const char *text)
{
	const char *id = text_after(text, "CPU") ?: text + (*text == 'S' || *text == 'N');
	if (!isalpha((unsigned char)*id) || text_after(text, "summary") || strchr(text, '#'))
		return true;
	for (const char *dash = text; (dash = strchr(dash, '-')); dash++)
		if (isdigit((unsigned char)dash[1]))
			return true;
	return false;
}

/* Gives the names and labels of perf 2.6, and of simpleperf, today's spelling. */
static void modernize(struct pasted_row *row, enum pasted_format format)
{
	static const struct {
		const char *old, *today;
	} events[] = { { "task-clock-msecs", "task-clock" },
		       { "cpu-clock-msecs", "cpu-clock" },
		       { "CPU-migrations", "cpu-migrations" } },
	  labels[] = { { "CPUs", "CPUs utilized" }, { "cpus used", "CPUs utilized" } };
	array_each (name, events)
		if (text_equal(row->event, name->old))
			row->event = name->today;
	/* A clock was in milliseconds with six decimals, and had no unit. JSON gives nanoseconds six decimals too. */
	if (!*row->unit && row->value.decimals == 6 && format != PASTED_JSON &&
	    (text_after(row->event, "task-clock") || text_after(row->event, "cpu-clock")))
		row->unit = "msec";
	vec_each (metric, &row->metrics) {
		array_each (label, labels)
			if (text_equal(metric->label, label->old))
				metric->label = label->today;
	}
}

bool line_parse(struct pool *pool, const char *text, const struct line_context *context, struct parsed_line *line)
{
	if (strnlen(text, LONGEST_ROW) == LONGEST_ROW || !may_be_row(text))
		return false;
	if (!json_line_parse(pool, text, line) && !csv_line_parse(pool, text, context, line) &&
	    !text_line_parse(pool, text, context, line))
		return false;
	if (line->kind == LINE_ROW)
		modernize(&line->row, line->format);
	return true;
}

bool line_is_verbose(const char *text)
{
	const char *numbers = strstr(text, ": ");
	size_t n_spaces = 0;
	for (const char *c = numbers; c && *c; c++)
		n_spaces += *c == ' ';
	return (n_spaces == 3 || n_spaces == 4) && is_made_of(numbers, DIGITS ": -");
}

bool line_has_lost_breaks(struct pool *pool, const char *text)
{
	const char *heading = strstr(text, REPORT_HEADING), *rows = heading ? strstr(heading, "':") : text;
	if (!rows || strchr(text, '{'))
		return false;
	char *spaced = pool_strndup(pool, rows, LONGEST_ROW);
	for (char *c = spaced; (c = strpbrk(c, ",;"));)
		*c = ' ';
	word_vec words = words_of(pool, spaced);
	size_t n_rows = heading != NULL;
	for (size_t i = 1; i < words.n; i++) {
		const char *before = words.at[i - 1].text, *word = words.at[i].text;
		if (!isalpha((unsigned char)*word) ||
		    !(is_made_of(before, DIGITS) || word_in(before, "msec MiB ns " NOT_COUNTED " " NOT_SUPPORTED)))
			continue;
		/* "instructions insn_per_cycle" is a unit and a metric. */
		bool is_unit = i + 1 < words.n && isalpha((unsigned char)*words.at[i + 1].text) &&
			       strchr(words.at[i + 1].text, '_');
		struct name_parts parts = name_split(pool, word);
		n_rows += !is_unit &&
			  (name_is_generic(&parts) || parts.pmu || (parts.kind == NAME_ALIAS && strchr(word, '.')));
	}
	return n_rows > 1;
}

word_vec words_of(struct pool *pool, const char *text)
{
	word_vec words = { 0 };
	char *copy = pool_strdup(pool, text);
	for (size_t at = 0; words.n < MOST_WORDS;) {
		size_t gap = 0;
		for (; text[at] == ' ' || text[at] == '\t'; at++)
			gap += text[at] == ' ' ? 1 : TAB_WIDTH;
		if (!text[at])
			break;
		size_t end = at + strcspn(text + at, " \t");
		copy[end] = '\0';
		vec_add(pool, &words, (struct word){ copy + at, gap, end });
		at = end;
	}
	return words;
}

string_vec fields_of(struct pool *pool, const char *text, const char *separator)
{
	string_vec fields = { 0 };
	char *start = pool_alloc(pool, strlen(text) + 1, 1), *out = start;
	bool quoted = false;
	for (;; text++) {
		if (!*text || (!quoted && text_after(text, separator))) {
			*out++ = '\0';
			bool is_guarded = *start == '\'' && start[1] && strchr("=+-@\t", start[1]);
			vec_add(pool, &fields, text_trim(start + is_guarded));
			if (!*text || fields.n == MOST_WORDS)
				return fields;
			start = out;
			text += strlen(separator) - 1;
		} else if (*text == '"' && quoted && text[1] == '"') {
			*out++ = *text++;
		} else if (*text == '"' && (quoted || out == start)) {
			quoted = !quoted;
		} else {
			*out++ = *text;
		}
	}
}

bool field_stamp(const char *text, uint64_t *stamp_ns)
{
	struct printed seconds;
	return printed_read_plain(text, &seconds) && seconds.decimals == 9 && seconds.digits &&
	       printed_in_units(&seconds, 9, stamp_ns);
}

/* Takes `prefix` and a number, which is -1 for an id that the machine does not give. */
static bool take_id(const char **text, const char *prefix, int *id)
{
	const char *number = text_after(*text, prefix);
	if (!number)
		return false;
	size_t length = text_after(number, "-1") ? 2 : strspn(number, DIGITS);
	if (!length || length > 9)
		return false;
	*id = (int)strtol(number, NULL, 10);
	*text = number + length;
	return true;
}

static void take_ids_after_socket(struct pool *pool, const char **text, struct pasted_aggr *aggr)
{
	aggr->kind = take_id(text, "-D", &aggr->die) ? AGGR_DIE : AGGR_SOCKET;
	if (take_id(text, "-CLS", &aggr->id)) {
		aggr->kind = AGGR_CLUSTER;
	} else if (take_id(text, "-C", &aggr->id)) {
		aggr->kind = AGGR_CORE;
		aggr->label = pool_printf(pool, "S%d-D%d-C%d", aggr->socket, aggr->die, aggr->id);
	} else if (take_id(text, "-L", &aggr->cache_level)) {
		bool whole = take_id(text, "-ID", &aggr->id) && aggr->id >= 0 && aggr->id < CPU_LIMIT;
		aggr->kind = whole ? AGGR_CACHE : AGGR_GLOBAL;
	}
}

bool field_aggr(struct pool *pool, const char *text, struct pasted_aggr *aggr)
{
	struct pasted_aggr found = { .label = text };
	if (take_id(&text, "CPU", &found.id))
		found.kind = found.id >= 0 && found.id < CPU_LIMIT ? AGGR_CPU : AGGR_GLOBAL;
	else if (take_id(&text, "N", &found.id))
		found.kind = AGGR_NODE;
	else if (take_id(&text, "S", &found.socket))
		take_ids_after_socket(pool, &text, &found);
	if (*text || found.kind == AGGR_GLOBAL)
		return false;
	*aggr = found;
	return true;
}

bool field_thread(const char *text, struct pasted_aggr *aggr)
{
	const char *dash = strrchr(text, '-');
	int tid;
	if (!dash || !text_to_int(dash + 1, &tid) || tid <= 0)
		return false;
	*aggr = (struct pasted_aggr){ .kind = AGGR_THREAD, .label = text, .id = tid };
	return true;
}

bool field_cpus(const char *text, struct pasted_row *row)
{
	struct printed number;
	uint64_t cpus;
	if (!printed_read_plain(text, &number) || number.decimals > 1 || !printed_is_whole(&number) ||
	    !printed_in_units(&number, 0, &cpus) || cpus > CPU_LIMIT)
		return false;
	row->has_cpus = true;
	row->cpus = (uint32_t)cpus;
	return true;
}

bool aggr_has_cpus(const struct pasted_aggr *aggr)
{
	return aggr->kind != AGGR_GLOBAL && aggr->kind != AGGR_CPU && aggr->kind != AGGR_THREAD;
}

bool field_state(const char *text, struct pasted_row *row)
{
	row->state = text_equal(text, NOT_COUNTED)     ? PASTED_NOT_COUNTED
		     : text_equal(text, NOT_SUPPORTED) ? PASTED_NOT_SUPPORTED
						       : PASTED_COUNT;
	return row->state != PASTED_COUNT;
}

void row_add_metric(struct pool *pool, struct pasted_row *row, const char *value, const char *label)
{
	struct buffer tidy = { .pool = pool };
	word_vec words = words_of(pool, label);
	vec_each (word, &words)
		buffer_printf(&tidy, "%s%s", tidy.length ? " " : "", word->text);
	struct pasted_metric metric = { .label = buffer_text(&tidy) };
	if (*metric.label && !text_equal(metric.label, "(null)") &&
	    printed_read_plain(pool_strndup(pool, value, strcspn(value, "%")), &metric.value))
		vec_add(pool, &row->metrics, metric);
}
