#include "lab/capture/internal.h"

#include "backend/fake/fixture/write/yaml.h"
#include "base/map.h"
#include "base/words.h"
#include "lab/replay/result.h"

/* YAML cannot hold other bytes, so no expectation could name their row. */
static bool is_utf8(const char *text)
{
	while (*text && text_utf8_length(text))
		text += text_utf8_length(text);
	return !*text;
}

static const char *aggr_label_of(struct pool *pool, const struct report *report, const struct result_row *row,
				 struct anonymizer *anonymizer)
{
	const char *dash = report->aggr_mode == AGGR_THREAD ? strrchr(row->at, '-') : NULL;
	if (!dash || text_equal(dash, "-0")) /* the row of no thread in particular */
		return row->at;
	return pool_printf(pool, "%s%s",
			   anonymize_thread(anonymizer, pool_strndup(pool, row->at, (size_t)(dash - row->at))), dash);
}

struct wanted_row {
	const struct result_row *row;
	const char *at, *cgroup, *value;
	bool is_ambiguous; /* another row has the same names, and another value */
};

static void put_row(struct buffer *out, const struct report *report, const struct wanted_row *wanted)
{
	struct yaml_writer yaml = { .out = out, .depth = 3, .levels[3] = { .is_list = true } };
	yaml_open_map(&yaml, NULL, YAML_FLOW);
	if (report->kind == REPORT_INTERVAL)
		yaml_seconds(&yaml, "time", report->stamp_ns);
	if (*wanted->at || report->aggr_mode != AGGR_GLOBAL)
		yaml_text(&yaml, "at", wanted->at);
	if (report->has_cgroups)
		yaml_text(&yaml, "cgroup", wanted->cgroup);
	yaml_text(&yaml, wanted->row->kind == RESULT_EVENT ? "event" : "metric", wanted->row->name);
	yaml_text(&yaml, "value", wanted->value);
	yaml_close(&yaml);
}

void capture_case_put_rows(struct buffer *out, const struct report *report, bool metric_only,
			   struct anonymizer *anonymizer)
{
	SCRATCH_POOL(pool, out->pool);
	struct result result = { 0 };
	struct map by_names = { .pool = pool };
	struct buffer names = { .pool = pool }, value = { .pool = pool };
	VEC(struct wanted_row) rows = { 0 };
	result_add_report(pool, &result, report, metric_only);
	vec_each (row, &result.rows) {
		struct wanted_row wanted = { row, aggr_label_of(pool, report, row, anonymizer),
					     anonymize_cgroup(anonymizer, pool, row->cgroup ?: "") };
		buffer_clear(&names);
		buffer_clear(&value);
		buffer_printf(&names, "%d %zu %zu %s%s%s", row->kind == RESULT_EVENT, strlen(wanted.at),
			      strlen(wanted.cgroup), wanted.at, wanted.cgroup, row->name);
		result_put_value(&value, row, row->decimals);
		size_t pos = map_find_text(&by_names, buffer_text(&names));
		if (pos < rows.n) {
			rows.at[pos].is_ambiguous |= !text_equal(rows.at[pos].value, buffer_text(&value));
		} else if (rows.n < CAPTURE_CASE_ROWS && is_utf8(buffer_text(&names))) {
			map_intern_text(&by_names, buffer_text(&names), rows.n);
			wanted.value = pool_strdup(pool, buffer_text(&value));
			vec_add(pool, &rows, wanted);
		}
	}
	/* A rate only repeats its count. */
	vec_each (wanted, &rows) {
		const struct result_row *row = wanted->row;
		bool is_value = row->outcome == RESULT_NUMBER && !text_ends_with(row->name, "/sec");
		if (!wanted->is_ambiguous && (row->kind == RESULT_EVENT || is_value))
			put_row(out, report, wanted);
	}
}

size_t capture_case_put(struct buffer *out, const string_vec *args, const struct buffer *rows, const char *message,
			int status)
{
	struct yaml_writer yaml = { .out = out };
	SCRATCH_POOL(scratch, out->pool);
	yaml_open_list(&yaml, "cases", YAML_BLOCK);
	yaml_open_map(&yaml, NULL, YAML_BLOCK);
	yaml_text(&yaml, "name", "as captured");
	yaml_text(&yaml, "args", words_quote(scratch, args->at, args->n));
	buffer_put(out, "    exit: ");
	size_t status_at = out->length;
	buffer_printf(out, "%-3d\n", status);
	if (rows->length) {
		buffer_put(out,
			   "    expect: # what the run printed first; put the right value in place of a wrong one\n");
		buffer_add(out, rows->data, rows->length);
	} else if (message) {
		yaml_text(&yaml, "message", message);
	} else {
		buffer_put(out,
			   "    expect: [{event: none, value: absent}] # the run printed no row that can be named\n");
	}
	return status_at;
}
