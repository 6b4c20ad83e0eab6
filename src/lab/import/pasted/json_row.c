/* perf's lines are not always JSON: it leaves out a comma after some keys, writes 100,00 in German, and escapes
 * nothing. So the members are found here, and only a string with an escape is left to the library. */
#include "lab/import/pasted/reader.h"

#include <errno.h>
#include <json-c/json.h>

struct member {
	const char *key, *value;
	bool is_quoted;
};

typedef VEC(struct member) member_vec;

static void release_object(void *object)
{
	json_object_put(object);
}

static const char *take_string(struct pool *pool, const char **text)
{
	const char *start = *text, *end = start + 1;
	for (; *end != '"'; end += 1 + (*end == '\\' && end[1]))
		if (!*end)
			return NULL;
	*text = end + 1;
	size_t length = (size_t)(end - start) - 1;
	errno = 0;
	json_object *string =
		memchr(start + 1, '\\', length) ? json_tokener_parse(pool_strndup(pool, start, length + 2)) : NULL;
	bool exhausted = errno == ENOMEM;
	if (string)
		pool_defer(pool, release_object, string);
	if (exhausted)
		pool_exhausted(pool);
	return string ? json_object_get_string(string) : pool_strndup(pool, start + 1, length);
}

static const char *take_bare_value(struct pool *pool, const char **text)
{
	size_t length = strcspn(*text, " \t\"}");
	const char *value = pool_strndup(pool, *text, length - (length && (*text)[length - 1] == ','));
	*text += length;
	return value;
}

static bool split_members(struct pool *pool, const char *text, member_vec *members)
{
	for (;;) {
		size_t gap = strspn(text, " \t,{}");
		if (text[gap] != '"')
			return memchr(text, '}', gap);
		text += gap;
		const char *key = take_string(pool, &text);
		text += strspn(text, " \t");
		if (!key || *text++ != ':')
			return false;
		text += strspn(text, " \t");
		bool is_quoted = *text == '"';
		const char *value = is_quoted ? take_string(pool, &text) : take_bare_value(pool, &text);
		if (!value)
			return false;
		vec_add(pool, members, (struct member){ key, value, is_quoted });
	}
}

static const char *value_of(const member_vec *members, const char *key)
{
	const struct member *found = vec_find(member, members, text_equal(member->key, key));
	return found ? found->value : NULL;
}

/* False if the member is there and is not a number. */
static bool read_number(const member_vec *members, const char *key, struct printed *number)
{
	const char *text = value_of(members, key);
	return !text || (printed_read_plain(text, number) && !number->negative);
}

/* Takes the time and the aggregation unit. A key that rows do not have is a column of --metric-only. */
static bool read_member(struct pool *pool, const struct member *member, struct pasted_row *row)
{
	const char *key = member->key, *value = member->value;
	struct printed seconds;
	if (word_in(key, "interval timestamp"))
		return printed_read_plain(value, &seconds) && printed_in_units(&seconds, 9, &row->stamp_ns);
	if (text_equal(key, "cpu"))
		return field_aggr(pool, pool_printf(pool, "CPU%s", value), &row->aggr);
	if (word_in(key, "socket die cluster cache core node"))
		return field_aggr(pool, value, &row->aggr);
	if (text_equal(key, "thread"))
		return field_thread(value, &row->aggr);
	if (word_in(key, "aggregate-number counters"))
		return field_cpus(value, row);
	if (!word_in(key,
		     "counter-value unit event cgroup variance event-runtime pcnt-running metric-value metric-unit "
		     "metric-threshold metricgroup"))
		row_add_metric(pool, row, value, key);
	return true;
}

/* perf 6.1 prints each column of --metric-only as {"metric-value" : "1.50"}, within the row. */
static void take_nameless_columns(struct pool *pool, const member_vec *members, struct parsed_line *line)
{
	size_t column = 0;
	line->kind = LINE_COLUMNS;
	vec_each (member, members)
		if (text_equal(member->key, "metric-value"))
			row_add_metric(pool, &line->row, member->value, pool_printf(pool, "column %zu", ++column));
}

/* Tells --metric-only from the JSON that the workload logs: perf puts quotes around each metric's value. */
static bool has_lead_and_columns(const member_vec *members, const struct pasted_row *row)
{
	vec_each (member, members)
		if (!member->is_quoted && !word_in(member->key, "interval timestamp aggregate-number counters"))
			return false;
	return is_interval_stamp(row->stamp_ns) && (row->stamp_ns || row->aggr.kind != AGGR_GLOBAL);
}

bool json_line_parse(struct pool *pool, const char *text, struct parsed_line *line)
{
	member_vec members = { 0 };
	text += strspn(text, "[ ");
	if (*text != '{' || !split_members(pool, text + 1, &members))
		return false;
	*line = (struct parsed_line){ .format = PASTED_JSON, .row.aggr.label = "" };
	struct pasted_row *row = &line->row;
	vec_each (member, &members)
		if (!read_member(pool, member, row))
			return false;

	const char *count = value_of(&members, "counter-value"), *metric = value_of(&members, "metric-value");
	const char *label = value_of(&members, "metric-unit"), *unit = value_of(&members, "unit");
	bool is_heading = value_of(&members, "metricgroup");
	if (!count && !metric && !is_heading && !value_of(&members, "event")) {
		line->kind = LINE_COLUMNS;
		line->weak = !formula_is_mentioned(text) && !has_lead_and_columns(&members, row);
		return true;
	}
	row->metrics.n = 0;
	if (!count && metric && !label) {
		take_nameless_columns(pool, &members, line);
		return true;
	}
	if (metric && label)
		row_add_metric(pool, row, metric, label);
	if (!count) {
		line->kind = is_heading ? LINE_LOOSE_METRIC : LINE_METRIC;
		return metric || is_heading;
	}
	row->unit = unit ? unit : "";
	row->event = value_of(&members, "event");
	row->cgroup = value_of(&members, "cgroup");
	if (row->cgroup && !*row->cgroup)
		row->cgroup = NULL;
	return row->event && *row->event &&
	       (field_state(count, row) || read_number(&members, "counter-value", &row->value)) &&
	       read_number(&members, "variance", &row->std_error) &&
	       read_number(&members, "event-runtime", &row->run_ns) &&
	       read_number(&members, "pcnt-running", &row->running_percent);
}
