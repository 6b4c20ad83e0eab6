#include "engine/event/tables/tables.h"

#include "base/folder.h"
#include "engine/event/tables/internal.h"

#include <errno.h>
#include <strings.h>
#include <unistd.h>

/* A build of perf adds extra-metricgroups.json. */
#define GROUPS_FILE "metricgroups.json"

/* An occurrence of an event's name in the text of a topic. Those of one name are linked, in the order of the topics. */
struct occurrence {
	struct topic *topic;
	const char *name;                 /* in its text; NULL if only parsing can tell */
	const struct vendor_event *event; /* once it has been parsed by itself */
	size_t next, last;                /* `last` is set only in the first of a chain */
};

/* A folder of JSON files that the mapfile gives for a CPU. */
struct model {
	const char *folder;
	const char *core_pmu; /* the one PMU that its core events are for, or NULL */
};

/* A file that describes metric groups. */
struct group_file {
	const char *path;
	json_object *json; /* NULL until it is needed */
};

struct tables {
	struct pool *pool;
	struct architecture architecture; /* its folder is NULL if none is installed */
	VEC(struct model) models;         /* none if no mapfile covers the CPU */
	bool broken;                      /* a mapfile could not be used: see `failure` */
	struct error failure;

	bool topics_read;
	VEC(struct topic) topics;
	VEC(struct group_file) group_files;

	bool indexed;
	struct map first_occurrences; /* by name; the key "" is for names that only parsing can tell */
	VEC(struct occurrence) occurrences;
	struct buffer key;

	bool have_events, have_metrics;
	vendor_events events;
	metric_definitions metrics;
};

static struct tables *empty_tables(struct pool *pool, const char *arch, struct notes *notes)
{
	struct tables *tables = pool_one(pool, struct tables);
	tables->pool = tables->first_occurrences.pool = tables->key.pool = pool;
	tables->architecture = (struct architecture){ .pool = pool, .notes = notes, .name = pool_strdup(pool, arch) };
	return tables;
}

/* Adds the kind's model, if this folder's mapfile covers it. */
static bool try_folder(struct tables *tables, const char *folder, const struct core_kind *kind, struct error *err)
{
	struct architecture *architecture = &tables->architecture;
	const char *arch_folder = pool_printf(tables->pool, "%s/%s", folder, architecture->name);
	const char *mapfile = pool_printf(tables->pool, "%s/" MAPFILE_NAME, arch_folder);
	if (access(mapfile, F_OK) != 0)
		return true;
	if (!architecture->folder)
		architecture->folder = arch_folder;
	mapfile_rows rows = { 0 };
	if (!mapfile_read(tables->pool, mapfile, architecture->notes, &rows, err))
		return false;
	vec_each (row, &rows) {
		enum match match = match_cpuid(tables->pool, architecture->name, row->pattern, kind->cpuid);
		if (match == BAD_PATTERN)
			notes_add(architecture->notes, "%s:%zu: left out: '%s' is not a valid pattern", mapfile,
				  row->line, row->pattern);
		if (match != MATCH)
			continue;
		architecture->folder = arch_folder;
		const char *model_folder = pool_printf(tables->pool, "%s/%s", arch_folder, row->model);
		vec_add(tables->pool, &tables->models, (struct model){ model_folder, kind->pmu });
		return access(model_folder, R_OK | X_OK) == 0 ||
		       error_set(err, errno, "%s:%zu: cannot open the folder %s", mapfile, row->line, row->model);
	}
	return true;
}

struct tables *tables_of_kinds(struct pool *pool, const char *const *folders, size_t n_folders, const char *arch,
			       const struct core_kind *kinds, size_t n_kinds, struct notes *notes)
{
	struct tables *tables = empty_tables(pool, arch, notes);
	for (size_t i = 0; i < n_folders && !tables->models.n; i++)
		for (size_t j = 0; j < n_kinds && !tables->broken; j++)
			tables->broken = !try_folder(tables, folders[i], &kinds[j], &tables->failure);
	return tables;
}

struct tables *tables_of_model(struct pool *pool, const char *folder, const char *arch, const char *model,
			       struct notes *notes)
{
	struct tables *tables = empty_tables(pool, arch, notes);
	tables->architecture.folder = pool_printf(pool, "%s/%s", folder, arch);
	const char *model_folder = pool_printf(pool, "%s/%s/%s", folder, arch, model);
	vec_add(pool, &tables->models, (struct model){ .folder = model_folder });
	if (access(model_folder, R_OK | X_OK) != 0)
		tables->broken = !error_set(&tables->failure, errno, "cannot open the folder %s", model_folder);
	return tables;
}

struct tables *tables_of_entries(struct pool *pool, vendor_events events, metric_definitions metrics,
				 struct notes *notes)
{
	struct tables *tables = empty_tables(pool, "", notes);
	tables->architecture.folder = "";
	tables->events = events;
	tables->metrics = metrics;
	tables->topics_read = tables->have_events = tables->have_metrics = true;
	return tables;
}

bool tables_models(struct pool *pool, const char *folder, const char *arch, struct notes *notes, string_vec *models,
		   struct error *err)
{
	mapfile_rows rows = { 0 };
	if (!mapfile_read(pool, pool_printf(pool, "%s/%s/" MAPFILE_NAME, folder, arch), notes, &rows, err))
		return false;
	struct map seen = { .pool = pool };
	vec_each (row, &rows)
		if (map_add_text(&seen, row->model))
			vec_add(pool, models, row->model);
	return true;
}

bool tables_installed(const struct tables *tables)
{
	return tables->architecture.folder != NULL;
}

static bool add_topics(struct tables *tables, struct model model, const char *pattern, struct error *err)
{
	string_vec paths = { 0 };
	folder_find(tables->pool, model.folder, pattern, &paths);
	vec_each (path, &paths) {
		struct topic topic = { .path = *path, .core_pmu = model.core_pmu };
		if (text_ends_with(*path, GROUPS_FILE)) {
			vec_add(tables->pool, &tables->group_files, (struct group_file){ *path });
			continue;
		}
		if (!source_read(tables->pool, *path, &topic.text, err))
			return false;
		topic.size = strlen(topic.text);
		vec_add(tables->pool, &tables->topics, topic);
	}
	return true;
}

static bool read_topics(struct tables *tables, struct error *err)
{
	if (tables->broken) {
		*err = tables->failure;
		return false;
	}
	if (tables->topics_read || !tables_installed(tables))
		return true;
	tables->topics.n = tables->group_files.n = 0;
	vec_each (model, &tables->models)
		if (!add_topics(tables, *model, "*.json", err))
			return false;
	/* System PMUs do not go with a CPU, so no mapfile names their folders. */
	struct model system = { .folder = tables->architecture.folder };
	tables->topics_read =
		add_topics(tables, system, "*/sys/*.json", err) && add_topics(tables, system, "*/*/sys/*.json", err);
	return tables->topics_read;
}

struct indexing {
	struct tables *tables;
	struct topic *topic;
};

static void add_occurrence(void *context, const char *name, size_t length)
{
	const struct indexing *indexing = context;
	struct tables *tables = indexing->tables;
	size_t added = tables->occurrences.n;
	size_t index =
		map_intern_text(&tables->first_occurrences, name ? name_key(&tables->key, name, length) : "", added);
	vec_add(tables->pool, &tables->occurrences,
		(struct occurrence){ indexing->topic, name, NULL, MAP_ABSENT, added });
	struct occurrence *first = &tables->occurrences.at[index];
	if (index != added)
		tables->occurrences.at[first->last].next = added;
	first->last = added;
}

struct lookup {
	const char *name;
	vendor_events *found;
	size_t first; /* in `found` */
};

/* Takes the event if it has the name, and is the first for its PMU. */
static void add_if_named(struct pool *pool, const struct lookup *lookup, const struct vendor_event *event)
{
	if (strcasecmp(event->name, lookup->name) != 0)
		return;
	for (size_t i = lookup->first; i < lookup->found->n; i++)
		if (text_same(lookup->found->at[i]->pmu, event->pmu) &&
		    text_same(lookup->found->at[i]->compat, event->compat))
			return;
	vec_add(pool, lookup->found, event);
}

static bool parse_occurrences(struct tables *tables, const char *key, const struct lookup *lookup, struct error *err)
{
	const struct topic *searched = NULL;
	for (size_t at = map_find_text(&tables->first_occurrences, key); at != MAP_ABSENT;
	     at = tables->occurrences.at[at].next) {
		struct occurrence *occurrence = &tables->occurrences.at[at];
		if (occurrence->name && !occurrence->event)
			occurrence->event =
				topic_parse_event(&tables->architecture, occurrence->topic, occurrence->name);
		if (occurrence->event) {
			add_if_named(tables->pool, lookup, occurrence->event);
		} else if (occurrence->topic != searched) {
			if (!topic_parse(&tables->architecture, occurrence->topic, err))
				return false;
			searched = occurrence->topic;
			vec_each (event, &searched->events)
				add_if_named(tables->pool, lookup, event);
		}
	}
	return true;
}

bool tables_find_events(struct tables *tables, const char *name, vendor_events *found, struct error *err)
{
	if (!read_topics(tables, err))
		return false;
	if (!tables->indexed)
		vec_each (topic, &tables->topics)
			topic_scan_names(topic, add_occurrence, &(struct indexing){ tables, topic });
	tables->indexed = true;
	struct lookup lookup = { name, found, found->n };
	if (!tables->topics.n)
		vec_each (event, &tables->events)
			add_if_named(tables->pool, &lookup, *event);
	return parse_occurrences(tables, name_key(&tables->key, name, strlen(name)), &lookup, err) &&
	       parse_occurrences(tables, "", &lookup, err);
}

/* As in a lookup, only the first event of one name and PMU is kept. */
static void collect_events(struct tables *tables)
{
	SCRATCH_POOL(scratch, tables->pool);
	struct map seen = { .pool = scratch };
	vec_each (topic, &tables->topics)
		vec_each (event, &topic->events) {
			name_key(&tables->key, event->name, strlen(event->name));
			buffer_printf(&tables->key, "/%s/%s", event->pmu ? event->pmu : "",
				      event->compat ? event->compat : "");
			if (map_add(&seen, tables->key.data, tables->key.length))
				vec_add(tables->pool, &tables->events, event);
		}
}

bool tables_all_events(struct tables *tables, const vendor_events **events, struct error *err)
{
	*events = &tables->events;
	if (tables->have_events)
		return true;
	if (!read_topics(tables, err))
		return false;
	vec_each (topic, &tables->topics)
		if (!topic_parse(&tables->architecture, topic, err))
			return false;
	collect_events(tables);
	tables->have_events = true;
	return true;
}

static bool read_common_metrics(struct tables *tables, metric_definitions *metrics, struct error *err)
{
	const char *arch_folder = tables->architecture.folder;
	string_vec paths = { 0 };
	if (arch_folder) {
		const char *root = pool_strndup(tables->pool, arch_folder,
						strlen(arch_folder) - strlen(tables->architecture.name));
		folder_find(tables->pool, text_concat(tables->pool, root, TABLES_COMMON), "*/*.json", &paths);
	}
	vec_each (path, &paths) {
		struct topic topic = { .path = *path };
		if (!source_read(tables->pool, *path, &topic.text, err) ||
		    (topic_may_have_metrics(&topic) && !topic_parse(&tables->architecture, &topic, err)))
			return false;
		vec_each (metric, &topic.metrics)
			vec_add(tables->pool, metrics, *metric)->common = true;
	}
	return true;
}

bool tables_all_metrics(struct tables *tables, const metric_definitions **metrics, struct error *err)
{
	*metrics = &tables->metrics;
	metric_definitions common = { 0 };
	if (tables->have_metrics)
		return true;
	if (!read_topics(tables, err) || !read_common_metrics(tables, &common, err))
		return false;
	vec_each (topic, &tables->topics)
		if (topic_may_have_metrics(topic) && !topic_parse(&tables->architecture, topic, err))
			return false;
	vec_each (topic, &tables->topics)
		vec_append(tables->pool, &tables->metrics, &topic->metrics);
	vec_append(tables->pool, &tables->metrics, &common);
	tables->have_metrics = true;
	return true;
}

bool tables_group_description(struct tables *tables, const char *group, const char **description, struct error *err)
{
	*description = NULL;
	if (!read_topics(tables, err))
		return false;
	vec_each (file, &tables->group_files) {
		const char *text;
		json_object *json = file->json;
		if (!json && (!source_read(tables->pool, file->path, &text, err) ||
			      !source_parse(tables->pool, file->path, text, json_type_object, &json, err)))
			return false;
		file->json = json;
		*description = *description ?: source_member(json, group);
	}
	return true;
}
