#include "lab/replay/capture_playback.h"

#include "backend/capture/recorder.h"
#include "engine/event/select/catalogue.h"
#include "engine/event/tables/tables.h"

#include <ctype.h>

/* An entry is a line of `key=value` words. A key that is not known is passed over. */
struct field {
	const char *key;
	size_t offset;
	enum { TEXT, NUMBER, FLAG } kind;
};

#define OF_EVENT(member) offsetof(struct vendor_event, member)
#define OF_METRIC(member) offsetof(struct metric_definition, member)

static const struct field event_fields[] = {
	{ "name", OF_EVENT(name) },
	{ "pmu", OF_EVENT(pmu) },
	{ "compat", OF_EVENT(compat) },
	{ "terms", OF_EVENT(terms) },
	{ "unit", OF_EVENT(unit) },
	{ "scale", OF_EVENT(scale), NUMBER },
	{ "per-pkg", OF_EVENT(per_package), FLAG },
	{ "latency", OF_EVENT(retire_latency), NUMBER },
	{ NULL },
};

static const struct field metric_fields[] = {
	{ "name", OF_METRIC(name) },
	{ "expr", OF_METRIC(expression) },
	{ "groups", OF_METRIC(groups) },
	{ "unit", OF_METRIC(unit) },
	{ "scale", OF_METRIC(scale), NUMBER },
	{ "threshold", OF_METRIC(threshold) },
	{ "pmu", OF_METRIC(pmu) },
	{ "compat", OF_METRIC(compat) },
	{ "constraint", OF_METRIC(constraint) },
	{ "not-grouped", OF_METRIC(groups_not_grouped) },
	{ "heading", OF_METRIC(default_heading) },
	{ "aggregation", OF_METRIC(aggregation) },
	{ "common", OF_METRIC(common), FLAG },
	{ NULL },
};

static void give_entry(struct pool *pool, struct backend *recorder, const char *kind, const struct field *fields,
		       const void *entry)
{
	string_vec words = { 0 };
	vec_add(pool, &words, kind);
	for (const struct field *field = fields; field->key; field++) {
		const void *value = (const char *)entry + field->offset;
		if (field->kind == TEXT && *(const char *const *)value)
			vec_add(pool, &words, pool_printf(pool, "%s=%s", field->key, *(const char *const *)value));
		else if (field->kind == NUMBER && *(const double *)value != 0)
			vec_add(pool, &words, pool_printf(pool, "%s=%.17g", field->key, *(const double *)value));
		else if (field->kind == FLAG && *(const bool *)value)
			vec_add(pool, &words, pool_printf(pool, "%s=1", field->key));
	}
	log_recorder_give(recorder, &words);
}

static void take_entry(const string_vec *words, const struct field *fields, void *entry)
{
	vec_each (word, words) {
		for (const struct field *field = fields; field->key; field++) {
			const char *rest = text_after(*word, field->key);
			void *value = (char *)entry + field->offset;
			if (!rest || *rest++ != '=')
				continue;
			if (field->kind == TEXT)
				*(const char **)value = rest;
			else if (field->kind == NUMBER)
				*(double *)value = strtod(rest, NULL);
			else
				*(bool *)value = text_equal(rest, "1");
		}
	}
}

/* Everything that names events and metrics is put in one text, in lower case and without escapes. */
static void add_mentions(struct buffer *mentions, const char *text)
{
	for (const char *c = text ?: ""; *c; c++)
		if (*c != '\\')
			buffer_put_char(mentions, (char)tolower((unsigned char)*c));
	buffer_put_char(mentions, '\n');
}

static bool is_in_name(char c)
{
	return isalnum((unsigned char)c) || c == '_';
}

static bool is_mentioned(struct buffer *mentions, const char *name)
{
	const char *text = buffer_text(mentions);
	for (const char *at = text; *name && (at = strcasestr(at, name)); at++)
		if ((at == text || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)]))
			return true;
	return false;
}

static struct buffer mentions_of(struct pool *pool, const struct stat_job *job, const struct stat_context *context)
{
	struct buffer mentions = { .pool = pool };
	vec_each (use, &job->settings->arguments.uses)
		if (text_equal(use->spec->name, "event") || text_equal(use->spec->name, "metrics"))
			add_mentions(&mentions, use->value);
	vec_each (event, &job->events.events)
		add_mentions(&mentions, event->name);
	vec_each (use, &job->events.metrics) {
		add_mentions(&mentions, use->metric->style.name);
		for (size_t i = 0; i < use->metric->n_inputs; i++)
			add_mentions(&mentions, use->metric->input_names[i]);
	}
	vec_each (own, &context->own_metrics) {
		add_mentions(&mentions, own->expression);
		add_mentions(&mentions, own->threshold);
	}
	return mentions;
}

static bool is_in_named_group(struct pool *pool, const struct stat_job *job, const struct metric_definition *metric)
{
	vec_each (argument, &job->settings->metrics) {
		string_vec names = text_split(pool, *argument, ',');
		vec_each (name, &names)
			if (metric_groups_have(metric->groups, text_trim((char *)*name)))
				return true;
	}
	return false;
}

/* In the tables' own order, which is that of a group's rows. */
static void give_metrics(struct pool *pool, struct backend *recorder, const struct stat_job *job,
			 const metric_definitions *metrics, struct buffer *mentions)
{
	bool *is_used = pool_array(pool, metrics->n, bool);
	vec_each (metric, metrics)
		if (is_in_named_group(pool, job, metric))
			add_mentions(mentions, metric->name);
	for (bool found_more = true; found_more;) {
		found_more = false;
		for (size_t i = 0; i < metrics->n; i++) {
			if (is_used[i] || !is_mentioned(mentions, metrics->at[i].name))
				continue;
			is_used[i] = found_more = true;
			add_mentions(mentions, metrics->at[i].expression);
			add_mentions(mentions, metrics->at[i].threshold);
		}
	}
	for (size_t i = 0; i < metrics->n; i++)
		if (is_used[i])
			give_entry(pool, recorder, "metric", metric_fields, &metrics->at[i]);
}

void capture_tables_give(struct backend *recorder, const struct stat_job *job, const struct stat_context *context)
{
	SCRATCH_POOL(pool, job->pool);
	struct notes unheard = { .pool = pool };
	struct event_context names = { .machine = machine_new(pool, recorder, &unheard),
				       .table_folders = context->table_folders.at,
				       .n_table_folders = context->table_folders.n,
				       .tables = context->tables };
	struct tables *tables;
	struct buffer mentions = mentions_of(pool, job, context);
	const metric_definitions *metrics;
	const vendor_events *events;
	struct error fault;
	if (events_tables(&names, &tables, &fault) && tables_all_metrics(tables, &metrics, &fault) &&
	    tables_all_events(tables, &events, &fault)) {
		give_metrics(pool, recorder, job, metrics, &mentions);
		vec_each (event, events)
			if (is_mentioned(&mentions, (*event)->name))
				give_entry(pool, recorder, "event", event_fields, *event);
	} else {
		notes_add(context->notes, "the capture holds no vendor's events or metrics: %s", fault.what);
	}
}

struct tables *capture_tables_take(struct pool *pool, const given_lines *given, struct notes *notes, struct error *err)
{
	vendor_events events = { 0 };
	metric_definitions metrics = { 0 };
	bool is_whole = true;
	vec_each (words, given) {
		if (text_equal(words->at[0], "event")) {
			struct vendor_event *event =
				*(struct vendor_event **)vec_add(pool, &events, pool_one(pool, struct vendor_event));
			*event = (struct vendor_event){ .unit = "", .scale = 1, .topic = "", .source = "the capture" };
			take_entry(words, event_fields, event);
			is_whole &= event->name && event->terms;
		} else if (text_equal(words->at[0], "metric")) {
			struct metric_definition *metric =
				vec_add(pool, &metrics, (struct metric_definition){ .source = "the capture" });
			take_entry(words, metric_fields, metric);
			is_whole &= metric->name && metric->expression;
		}
	}
	if (is_whole)
		return tables_of_entries(pool, events, metrics, notes);
	error_set(err, 0, "a given event needs name= and terms=, and a given metric name= and expr=");
	return NULL;
}
