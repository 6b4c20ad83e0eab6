/* A run with a fault gives the right output, or one whose gaps are marked, or an error. Never a wrong number. */
#include "faults/trial.h"

#include "base/error.h"

#include <json-c/json.h>

struct hearing {
	struct pool *pool;
	const struct scenario *scenario;
	const struct trial *clean, *trial;
	string_vec news; /* the messages that the clean run lacks */
	bool failed;
};

static bool has_line(const string_vec *lines, const char *wanted)
{
	vec_each (line, lines)
		if (text_equal(*line, wanted))
			return true;
	return false;
}

static void add_new_lines(struct pool *pool, const char *text, const char *old_text, string_vec *found)
{
	if (text_equal(text, old_text))
		return;
	string_vec lines = text_split(pool, text, '\n'), old_lines = text_split(pool, old_text, '\n');
	vec_each (line, &lines)
		if (**line && !has_line(&old_lines, *line))
			vec_add(pool, found, *line);
}

static bool was_said(const struct hearing *hearing, const char *subject, const char *verdict)
{
	vec_each (line, &hearing->news)
		if (strstr(*line, subject) && strstr(*line, verdict))
			return true;
	return false;
}

static bool names_the_cause(const struct hearing *hearing)
{
	static const char *const causes[] = {
		[FAULT_BACKEND] = "Input/output error", [FAULT_ALLOCATION] = "memory", [FAULT_WRITE] = "No space left"
	};
	return was_said(hearing, "", causes[hearing->trial->fault.kind]);
}

/* Rows */

struct json_row {
	const char *key; /* its time, place, event and cgroup */
	const char *event, *value, *metric, *figure_name;
};

typedef VEC(struct json_row) json_rows;

static const char *member(struct pool *pool, json_object *object, const char *name)
{
	return pool_strdup(pool, json_object_get_string(json_object_object_get(object, name)) ?: "");
}

static json_rows read_rows(struct pool *pool, const char *text)
{
	static const char *const key_names[] = { "interval", "cpu",  "core",   "cache", "cluster", "die",
						 "socket",   "node", "thread", "event", "cgroup" };
	json_rows rows = { 0 };
	string_vec lines = text_split(pool, text, '\n');
	vec_each (line, &lines) {
		if (!**line)
			continue;
		json_object *object = json_tokener_parse(*line);
		struct buffer key = { .pool = pool };
		array_each (name, key_names)
			buffer_printf(&key, "%s|", member(pool, object, *name));
		vec_add(pool, &rows,
			(struct json_row){ object ? buffer_text(&key) : *line, member(pool, object, "event"),
					   member(pool, object, "counter-value"), member(pool, object, "metric-value"),
					   member(pool, object, "metric-unit") });
		json_object_put(object);
	}
	return rows;
}

static const char *judge_count(const struct hearing *hearing, const struct json_row *row, const struct json_row *right)
{
	if (row->value[0] == '<')
		return text_equal(row->value, right->value) || was_said(hearing, row->event, "")
			       ? NULL
			       : "has no count, and no note says why";
	if (text_equal(row->value, right->value))
		return NULL;
	if (!was_said(hearing, row->event, "partial") && !was_said(hearing, row->event, "not scaled") &&
	    !was_said(hearing, "", "would not be counted again"))
		return "has a wrong count that is not called partial";
	return strtod(row->value, NULL) <= strtod(right->value, NULL) ? NULL : "is called partial, but is too high";
}

/* The lines of a row's further figures have no event, and so share a key: any of them may be the right one. */
static const char *judge_row(const struct hearing *hearing, const struct json_row *row, const json_rows *right_rows)
{
	const char *complaint = "should not be there";
	vec_each (right, right_rows) {
		if (!text_equal(row->key, right->key))
			continue;
		complaint = judge_count(hearing, row, right);
		bool same_figure =
			text_equal(row->metric, right->metric) && text_equal(row->figure_name, right->figure_name);
		if (!complaint && !same_figure && *row->figure_name && !was_said(hearing, "", "partial"))
			complaint = "has a wrong figure";
		if (!complaint)
			break;
	}
	return complaint;
}

static const char *judge_rows(const struct hearing *hearing)
{
	json_rows rows = read_rows(hearing->pool, hearing->trial->out);
	json_rows right_rows = read_rows(hearing->pool, hearing->clean->out);
	vec_each (row, &rows) {
		const char *complaint = judge_row(hearing, row, &right_rows);
		if (complaint)
			return pool_printf(hearing->pool, "the row %s %s", row->key, complaint);
	}
	return rows.n == right_rows.n || hearing->news.n ? NULL : "rows are missing, and no note says why";
}

/* Whole outputs */

/* Only a failed backend call can change what there is to report. */
static bool may_differ(const struct hearing *hearing)
{
	return hearing->trial->fault.kind == FAULT_BACKEND && hearing->news.n;
}

static bool is_right(const struct hearing *hearing, const char *text, const char *right)
{
	if (text_equal(text, right) || may_differ(hearing) || (hearing->failed && text_after(right, text)))
		return true;
	return hearing->failed && hearing->scenario->traits & SAYS_ON_STDOUT;
}

static const char *judge_files(const struct hearing *hearing)
{
	bool proven = hearing->scenario->proof && !hearing->failed;
	if (proven && hearing->trial->disproof && !hearing->news.n)
		return pool_printf(hearing->pool, "its file is no good, and nothing says so:\n%s",
				   hearing->trial->disproof);
	vec_each (file, &hearing->trial->files) {
		const struct buffer *bytes = &file->bytes, *right = NULL;
		if (hearing->failed && hearing->scenario->may_leave && strstr(file->path, hearing->scenario->may_leave))
			continue;
		vec_each (other, &hearing->clean->files)
			if (text_equal(file->path, other->path))
				right = &other->bytes;
		if (!right)
			return pool_printf(hearing->pool, "it left %s", file->path);
		bool begins_right = bytes->length <= right->length && !memcmp(bytes->data, right->data, bytes->length);
		if (!proven && !may_differ(hearing) &&
		    !(begins_right && (hearing->failed || bytes->length == right->length)))
			return pool_printf(hearing->pool, "%s is wrong", file->path);
	}
	bool all_there = hearing->trial->files.n == hearing->clean->files.n;
	return all_there || hearing->failed ? NULL : "a file is missing, though it succeeded";
}

static const char *judge_outputs(const struct hearing *hearing)
{
	const struct trial *trial = hearing->trial, *clean = hearing->clean;
	unsigned traits = hearing->scenario->traits;
	const char *complaint = NULL;
	if (traits & JSON_ROWS && trial->fault.kind == FAULT_BACKEND)
		complaint = text_equal(trial->out, clean->out) ? NULL : judge_rows(hearing);
	else if (!is_right(hearing, trial->out, clean->out))
		complaint = "the output is wrong, and nothing says so";
	bool notes_are_lost = trial->injection.lost_a_message && !(traits & ON_STDERR);
	if (!hearing->failed && !notes_are_lost && !names_the_cause(hearing) &&
	    !is_right(hearing, trial->err, clean->err))
		complaint = complaint ?: "standard error is wrong";
	return complaint ?: judge_files(hearing);
}

const char *judge_trial(struct pool *pool, const struct scenario *scenario, const struct trial *clean,
			const struct trial *trial)
{
	if (trial->injection.blocks > 0)
		return "it leaked memory";
	if (trial->left_descriptor)
		return "it leaked a descriptor";
	if (trial->left_child)
		return "it left a child";

	struct hearing hearing = { pool, scenario, clean, trial, .failed = trial->status != clean->status };
	string_vec lines = { 0 };
	add_new_lines(pool, trial->err, clean->err, &lines);
	vec_each (line, &lines)
		if (strstr(*line, "pmulab: ") || scenario->traits & SAYS_ON_STDOUT)
			vec_add(pool, &hearing.news, *line);
	if (scenario->traits & SAYS_ON_STDOUT)
		add_new_lines(pool, trial->out, clean->out, &hearing.news);
	hearing.failed |= trial->status && names_the_cause(&hearing);

	if (trial->status != clean->status && !trial->status)
		return "it succeeded only with the fault";
	if (trial->status != clean->status && !names_the_cause(&hearing) && !trial->injection.lost_a_message)
		return "it failed, and did not say why";
	return scenario->traits & REAL_KERNEL ? NULL : judge_outputs(&hearing);
}
