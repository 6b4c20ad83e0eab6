#include "lab/check/check.h"

#include "output/number.h"

#include <math.h>

enum { MOST_SHOWN = 8 };

static bool has_name(const struct expected_row *wanted, const struct result_row *row)
{
	const char *name = row->kind == RESULT_EVENT ? wanted->event : wanted->metric;
	return name && text_equal(name, row->name) &&
	       (!wanted->beside || !row->beside || text_equal(wanted->beside, row->beside));
}

bool judge_picks(const struct expected_row *wanted, const struct result_row *row)
{
	if (wanted->when == AT_STAMP && (row->when != REPORT_INTERVAL || row->stamp_ns != wanted->stamp_ns))
		return false;
	if (wanted->when == AT_SUMMARY && row->when != REPORT_SUMMARY)
		return false;
	/* A figure with no value is not printed, so it is no row to one who asks for none. A ratio's is never one. */
	bool is_gap = row->kind != RESULT_EVENT && row->outcome != RESULT_NUMBER;
	if (is_gap && wanted->outcome != EXPECT_NOT_COUNTED &&
	    (wanted->outcome == EXPECT_ABSENT || row->kind == RESULT_RATIO))
		return false;
	return has_name(wanted, row) && (!wanted->at || text_equal(wanted->at, row->at)) &&
	       (!wanted->cgroup || text_equal(wanted->cgroup, row->cgroup ?: ""));
}

static bool number_agrees(struct expected_number wanted, double got, struct buffer *scratch)
{
	buffer_clear(scratch);
	number_put_fixed(scratch, got, wanted.decimals);
	return !wanted.digits || text_equal(wanted.digits, buffer_text(scratch));
}

static bool is_within(const struct expected_row *wanted, const struct result_row *row)
{
	if (!wanted->within.digits || row->outcome != RESULT_NUMBER)
		return false;
	double value = strtod(wanted->value.digits, NULL), percent = strtod(wanted->within.digits, NULL);
	return fabs((double)row->count * row->scale - value) <= fabs(value) * percent / 100;
}

static bool value_agrees(const struct expected_row *wanted, const struct result_row *row, struct buffer *scratch)
{
	if (wanted->outcome == EXPECT_ANY_VALUE)
		return true;
	buffer_clear(scratch);
	result_put_value(scratch, row, wanted->value.decimals);
	const char *value = wanted->outcome == EXPECT_NUMBER ? wanted->value.digits : outcome_words[wanted->outcome];
	return text_equal(value, buffer_text(scratch)) || is_within(wanted, row);
}

static bool agrees(const struct expected_row *wanted, const struct result_row *row, struct buffer *scratch)
{
	return value_agrees(wanted, row, scratch) &&
	       (row->cpus_unknown || number_agrees(wanted->cpus, row->cpus, scratch)) &&
	       number_agrees(wanted->running, row->running, scratch) &&
	       number_agrees(wanted->spread, row->spread, scratch) &&
	       (!wanted->state || !row->state || text_equal(wanted->state, row->state));
}

static void put_wanted(struct buffer *out, const struct expected_row *wanted)
{
	buffer_put(out, "wanted: ");
	expectation_put(out, wanted);
	buffer_printf(out, " (line %u)\n", wanted->position.line);
}

/* Shows at least as many decimals as were compared. */
static void put_got(struct buffer *out, const char *label, struct result_row row, int decimals, size_t *n_shown)
{
	if (++*n_shown == MOST_SHOWN + 1)
		buffer_put(out, "        and more\n");
	if (*n_shown > MOST_SHOWN)
		return;
	row.decimals = decimals > row.decimals ? decimals : row.decimals;
	buffer_put(out, label);
	expectation_put_row(out, &row);
	buffer_put_char(out, '\n');
}

static void show_what_there_is(const struct expected_row *wanted, const struct result *got, struct buffer *out)
{
	size_t n_shown = 0;
	bool name_occurs = vec_any(row, &got->rows, has_name(wanted, row));
	buffer_printf(out, "actual: no such row%s\n", got->rows.n ? ", but these" : "");
	vec_each (row, &got->rows)
		if (!name_occurs || has_name(wanted, row))
			put_got(out, "        ", *row, 0, &n_shown);
}

/* The rows that each expectation may select, so that many expectations on a long report do not take quadratic time. */
struct candidates {
	struct row_index index;
	bool *picked;
	struct buffer scratch;
};

static struct row_key key_of(const struct expected_row *wanted)
{
	bool any_time = wanted->when != AT_STAMP;
	return (struct row_key){ any_time ? 0 : wanted->stamp_ns, wanted->at, .name = wanted->event ?: wanted->metric,
				 .any_time = any_time };
}

static struct candidates find_candidates(struct pool *pool, const struct fixture_case *wanted, const struct result *got)
{
	struct candidates found = { row_index_new(pool), pool_array(pool, got->rows.n, bool), { .pool = pool } };
	vec_each (expected, &wanted->expect)
		row_index_list(&found.index, key_of(expected));
	for (uint32_t i = 0; wanted->expect.n && i < got->rows.n; i++) {
		const struct result_row *row = &got->rows.at[i];
		/* An expectation may leave out the time, the aggregation unit or both. */
		for (int form = 0; form < 4; form++) {
			struct row_key key = { form & 1 ? 0 : row->stamp_ns, form & 2 ? NULL : row->at,
					       .name = row->name, .any_time = form & 1 };
			row_positions *list = row_index_find(&found.index, key);
			if (list)
				vec_add(pool, list, i);
		}
	}
	return found;
}

static void judge_row(const struct expected_row *wanted, const struct result *got, struct candidates *candidates,
		      struct buffer *out)
{
	const row_positions *list = row_index_list(&candidates->index, key_of(wanted));
	size_t n_picked = 0, n_shown = 0;
	vec_each (pos, list) {
		const struct result_row *row = &got->rows.at[*pos];
		if (!judge_picks(wanted, row))
			continue;
		n_picked++;
		candidates->picked[*pos] = true;
		if (agrees(wanted, row, &candidates->scratch))
			continue;
		if (!n_shown)
			put_wanted(out, wanted);
		put_got(out, "actual: ", *row, wanted->value.decimals, &n_shown);
	}
	if (!n_picked && wanted->outcome != EXPECT_ABSENT) {
		put_wanted(out, wanted);
		show_what_there_is(wanted, got, out);
	}
}

static void judge_rows(struct pool *pool, const struct fixture_case *wanted, const struct result *got,
		       struct buffer *out)
{
	struct candidates candidates = find_candidates(pool, wanted, got);
	size_t n_shown = 0, n_failed = 0;
	vec_each (expected, &wanted->expect) {
		size_t before = out->length;
		judge_row(expected, got, &candidates, out);
		n_failed += out->length > before;
		if (n_failed == 4 * MOST_SHOWN) {
			buffer_put(out, "the rest is not compared\n");
			return;
		}
	}
	for (size_t i = 0; wanted->only && i < got->rows.n; i++)
		if (!candidates.picked[i] && got->rows.at[i].kind == RESULT_EVENT)
			put_got(out, "not wanted: ", got->rows.at[i], 0, &n_shown);
}

static string_vec trimmed_lines(struct pool *pool, const char *text)
{
	string_vec lines = text_split(pool, text, '\n');
	vec_each (line, &lines)
		for (char *end = strchr(*line, '\0'); end > *line && (end[-1] == ' ' || end[-1] == '\r');)
			*--end = '\0';
	lines.n -= !**vec_last(&lines); /* what follows the last newline */
	return lines;
}

static void put_line(struct buffer *out, const char *label, const string_vec *lines, size_t i)
{
	buffer_put(out, label);
	text_put_line(out, i < lines->n ? *lines->at[i] ? lines->at[i] : "(an empty line)" : "(no more lines)");
}

static void judge_output(struct pool *pool, const char *wanted_text, const char *got_text, struct buffer *out)
{
	string_vec wanted = trimmed_lines(pool, wanted_text), got = trimmed_lines(pool, got_text);
	for (size_t i = 0, n_shown = 0; (i < wanted.n || i < got.n) && n_shown < MOST_SHOWN; i++) {
		if (i < wanted.n && i < got.n && text_equal(wanted.at[i], got.at[i]))
			continue;
		buffer_printf(out, "line %zu of the output:\n", i + 1);
		put_line(out, "wanted: ", &wanted, i);
		put_line(out, "actual: ", &got, i);
		n_shown++;
	}
}

bool judge(const struct fixture_case *wanted, const struct result *got, struct buffer *complaints)
{
	SCRATCH_POOL(scratch, complaints->pool);
	size_t before = complaints->length;
	if (got->status != wanted->exit_status)
		buffer_printf(complaints, "wanted: exit status %d\nactual: exit status %d\n", wanted->exit_status,
			      got->status);
	if (wanted->message && !strstr(got->messages, wanted->message)) {
		buffer_put(complaints, "wanted: a message that contains '");
		text_put_printable(complaints, wanted->message);
		buffer_printf(complaints, "'\nactual: %s\n", *got->messages ? "other messages" : "none");
	}
	judge_rows(scratch, wanted, got, complaints);
	if (wanted->output)
		judge_output(scratch, wanted->output, got->output, complaints);
	if (complaints->length == before)
		return true;
	if (*got->messages)
		buffer_printf(complaints, "messages:\n%.4000s", got->messages);
	return false;
}
