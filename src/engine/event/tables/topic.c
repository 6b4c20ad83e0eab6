/* topic.c: parses a JSON file of events and metrics, or only scans it for names. */
#include "engine/event/tables/internal.h"

#include "base/folder.h"

/* Below this, parsing a whole file costs next to nothing, and finds its faults. */
enum { SMALL_FILE = 16384 };

const char *name_key(struct buffer *key, const char *name, size_t length)
{
	buffer_clear(key);
	buffer_add(key, name, length);
	return text_lower(buffer_text(key));
}

bool topic_may_have_metrics(const struct topic *topic)
{
	return strstr(topic->text, "MetricName\"") || strstr(topic->text, "ArchStdEvent\"");
}

/* What follows the key EventName or ArchStdEvent, if `v` is the letter in one of them. */
static const char *after_name_key(const char *text, const char *v)
{
	size_t lead = strlen("ArchStdE");
	if (v == text || v[-1] != 'E')
		return NULL;
	return text_after(v, "ventName\"")
		       ?: (size_t)(v - text) >= lead ? text_after(v - lead, "ArchStdEvent\"")
						     : NULL;
}

/* One pass for a rare letter that both keys have is much quicker than a search for each. */
void topic_scan_names(const struct topic *topic, void (*visit)(void *context, const char *name, size_t length),
		      void *context)
{
	for (const char *v = topic->text; (v = strchr(v, 'v')); v++) {
		const char *at = after_name_key(topic->text, v);
		if (!at)
			continue;
		at += strspn(at, ": \t\r\n");
		size_t length = *at == '"' ? strcspn(++at, "\"\\") : 0;
		visit(context, length && at[length] == '"' ? at : NULL, length);
	}
}

static void add_standards(struct architecture *architecture, json_object *list, struct buffer *key)
{
	for (size_t i = 0; i < json_object_array_length(list); i++) {
		json_object *standard = json_object_array_get_idx(list, i);
		const char *name = source_member(standard, "EventName");
		if (!name)
			name = source_member(standard, "MetricName");
		if (!name)
			continue;
		map_intern_text(&architecture->standard_names, name_key(key, name, strlen(name)),
				architecture->standards.n);
		vec_add(architecture->pool, &architecture->standards, standard);
	}
}

static bool load_standards(struct architecture *architecture, struct pool *scratch, struct error *err)
{
	if (architecture->standards_loaded)
		return true;
	architecture->standard_names.pool = architecture->pool;
	struct buffer key = { .pool = scratch };
	string_vec paths = { 0 };
	folder_find(scratch, architecture->folder, "*.json", &paths);
	vec_each (path, &paths) {
		const char *text;
		json_object *list;
		if (!source_read(scratch, *path, &text, err) ||
		    !source_parse(architecture->pool, *path, text, json_type_array, &list, err))
			return false;
		add_standards(architecture, list, &key);
	}
	architecture->standards_loaded = true;
	return true;
}

static bool find_standard(struct architecture *architecture, struct entry *entry, struct buffer *key, struct error *err)
{
	const char *name = entry_field(entry, "ArchStdEvent");
	if (!name)
		return true;
	size_t index = map_find_text(&architecture->standard_names, name_key(key, name, strlen(name)));
	if (index == MAP_ABSENT)
		return error_set(err, 0, "no file in %s defines this ArchStdEvent", architecture->folder);
	entry->standard = architecture->standards.at[index];
	return true;
}

static bool add_entry(struct pool *pool, struct topic *topic, const struct entry *entry, struct error *err)
{
	if (!json_object_is_type(entry->own, json_type_object))
		return error_set(err, 0, "it is not a JSON object");
	if (entry_field(entry, "EventName")) {
		struct vendor_event event;
		if (!entry_to_event(pool, entry, &event, err))
			return false;
		vec_add(pool, &topic->events, event);
	} else if (entry_field(entry, "EventCode") || entry_field(entry, "ConfigCode")) {
		return error_set(err, 0, "it has no EventName");
	}
	if (entry_field(entry, "MetricName")) {
		struct metric_definition metric;
		if (!entry_to_metric(pool, entry, &metric, err))
			return false;
		vec_add(pool, &topic->metrics, metric);
	} else if (entry_field(entry, "MetricExpr") && !entry_field(entry, "EventName")) {
		return error_set(err, 0, "it has no MetricName");
	}
	return true;
}

static void note_entry(struct notes *notes, const struct entry *entry, size_t index, const struct error *why)
{
	static const char *const keys[] = { "EventName", "MetricName", "ArchStdEvent" };
	const char *name = NULL;
	array_each (key, keys)
		name = name ? name : entry_field(entry, *key);
	notes_add(notes, "%s: entry %zu (%s) is left out: %s", entry->path, index + 1, name ? name : "no name",
		  why->what);
}

/* "virtual memory" for ".../virtual-memory.json". */
static const char *title_of(struct pool *pool, const char *path)
{
	const char *file = strrchr(path, '/') + 1;
	char *title = pool_strndup(pool, file, strlen(file) - strlen(".json"));
	for (char *dash = title; (dash = strchr(dash, '-'));)
		*dash = ' ';
	return title;
}

static bool parse_entries(struct architecture *architecture, struct topic *topic, struct pool *scratch,
			  struct error *err)
{
	json_object *list;
	if (!source_parse(scratch, topic->path, topic->text, json_type_array, &list, err))
		return false;
	if (strstr(topic->text, "ArchStdEvent\"") && !load_standards(architecture, scratch, err))
		return false;
	const char *title = title_of(architecture->pool, topic->path);
	struct buffer key = { .pool = scratch };
	for (size_t i = 0; i < json_object_array_length(list); i++) {
		struct entry entry = { json_object_array_get_idx(list, i),
				       NULL,
				       architecture->name,
				       topic->path,
				       title,
				       topic->core_pmu };
		struct error why;
		if (!find_standard(architecture, &entry, &key, &why) ||
		    !add_entry(architecture->pool, topic, &entry, &why))
			note_entry(architecture->notes, &entry, i, &why);
	}
	return true;
}

bool topic_parse(struct architecture *architecture, struct topic *topic, struct error *err)
{
	if (topic->parsed)
		return true;
	SCRATCH_POOL(scratch, architecture->pool);
	topic->parsed = parse_entries(architecture, topic, scratch, err);
	return topic->parsed;
}

const struct vendor_event *topic_parse_event(struct architecture *architecture, const struct topic *topic,
					     const char *name)
{
	if (topic->parsed || topic->size < SMALL_FILE)
		return NULL;
	struct pool *pool = architecture->pool, *scratch = pool_new(pool);
	struct entry entry = { source_parse_around(scratch, topic->text, name),
			       NULL,
			       architecture->name,
			       topic->path,
			       title_of(pool, topic->path),
			       topic->core_pmu };
	struct vendor_event *event = pool_one(pool, struct vendor_event);
	struct error ignored;
	bool made = entry_field(&entry, "EventName") && !entry_field(&entry, "ArchStdEvent") &&
		    entry_to_event(pool, &entry, event, &ignored);
	pool_free(scratch);
	return made ? event : NULL;
}
