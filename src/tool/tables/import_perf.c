/* Tables from what `perf list -j` prints: those of one CPU, and of the PMUs that this machine has. */
#include "base/child.h"
#include "engine/event/tables/source.h"
#include "engine/event/tables/tables.h"
#include "tool/tables/import_sources.h"

#include <ctype.h>
#include <unistd.h>

#define MODEL "from-perf"

struct listed_metric {
	json_object *entry;
	string_vec groups;
};

struct conversion {
	struct pool *pool;
	struct buffer events, metrics;
	VEC(struct listed_metric) listed;
	struct map listed_names;
	bool hybrid;
};

static void start_entry(struct buffer *out)
{
	buffer_put(out, out->length ? ",\n{" : "[\n{");
}

static void put_field(struct buffer *out, const char *key, const char *value)
{
	if (!value || !*value)
		return;
	buffer_printf(out, "%s\"%s\": ", out->data[out->length - 1] == '{' ? "" : ", ", key);
	text_put_json(out, value);
}

/* perf's default sampling period has no place in counting. */
static const char *without_period(struct pool *pool, const char *encoding)
{
	const char *period = strstr(encoding, ",period=");
	if (!period)
		return encoding;
	return pool_printf(pool, "%.*s%s", (int)(period - encoding), encoding, period + 1 + strcspn(period + 1, ",/"));
}

/* Newer perfs list these as they list a vendor's events. We have them built in. */
static bool is_built_in(const char *encoding)
{
	static const char *const pmus[] = { "tool/", "software/", "hwmon_", "drm_" };
	return array_any(pmu, pmus, text_after(encoding, *pmu)) || strstr(encoding, "/legacy-") != NULL;
}

static void add_event(struct conversion *conversion, json_object *entry)
{
	static const char *const kept[] = { "Topic", "ScaleUnit", "Deprecated", "BriefDescription",
					    "PublicDescription" };
	const char *name = source_member(entry, "EventName"), *encoding = source_member(entry, "Encoding");
	/* Only the events of perf's tables have a topic; the others come from the kernel. */
	if (!name || !encoding || !source_member(entry, "Topic") || is_built_in(encoding))
		return;
	conversion->hybrid |= text_after(encoding, "cpu_") != NULL;
	/* An event without a description is listed as PMU/NAME/. */
	string_vec parts = text_split(conversion->pool, name, '/');
	start_entry(&conversion->events);
	put_field(&conversion->events, "EventName", parts.at[parts.n > 1]);
	array_each (key, kept)
		put_field(&conversion->events, *key, source_member(entry, *key));
	put_field(&conversion->events, "Encoding", without_period(conversion->pool, encoding));
	buffer_put_char(&conversion->events, '}');
}

/* perf lists a metric once for each of its groups, and one that has no group under its own name. */
static void add_metric(struct conversion *conversion, json_object *entry, const char *name)
{
	const char *unit = source_member(entry, "Unit"), *group = source_member(entry, "MetricGroup");
	const char *key = pool_printf(conversion->pool, "%s/%s", name, unit ? unit : "");
	size_t index = map_index_text(&conversion->listed_names, key, conversion->pool, &conversion->listed,
				      (struct listed_metric){ .entry = entry });
	/* It does not list the headings that the group Default needs. */
	if (group && !text_equal(group, name) && !text_equal(group, "Default") && !text_equal(group, "No_group"))
		vec_add(conversion->pool, &conversion->listed.at[index].groups, group);
}

static void put_metrics(struct conversion *conversion, const struct tables_import *import)
{
	static const char *const kept[] = { "MetricName", "MetricExpr",       "MetricThreshold",  "ScaleUnit",
					    "Unit",       "BriefDescription", "PublicDescription" };
	vec_each (metric, &conversion->listed) {
		if (conversion->hybrid && !source_member(metric->entry, "Unit")) {
			notes_add(import->notes,
				  "metrics are left out, as %s does not say which kind of core each is for; "
				  "import a kernel's source to have them",
				  import->source);
			continue;
		}
		start_entry(&conversion->metrics);
		array_each (key, kept)
			put_field(&conversion->metrics, *key, source_member(metric->entry, *key));
		put_field(&conversion->metrics, "MetricGroup",
			  text_join(conversion->pool, metric->groups.at, metric->groups.n, ";"));
		buffer_put_char(&conversion->metrics, '}');
	}
}

static void add_file(struct table_files *files, const char *arch, const char *name, struct buffer *text,
		     const char *end)
{
	if (!text->length)
		return;
	buffer_put(text, end);
	vec_add(files->pool, &files->list,
		(struct table_file){ pool_printf(files->pool, "%s/%s", arch, name), text->data, text->length });
}

static void add_mapfile(struct table_files *files, const struct cpu_identity *cpu)
{
	struct buffer text = { .pool = files->pool };
	buffer_put(&text, "CPUID,Version,Folder,Type\n");
	/* As a pattern, a dot stands for what a CSV cell or a regular expression cannot hold as it is. */
	for (const char *at = cpu->cpuid; *at; at++)
		buffer_add(&text, isalnum((unsigned char)*at) || *at == '-' ? at : ".", 1);
	add_file(files, cpu->arch, MAPFILE_NAME, &text, ",v1," MODEL ",core\n");
}

static bool ask_perf(struct pool *pool, const char *perf, json_object **list, struct error *err)
{
	const char *const argv[] = { perf, "list", "-j", "--deprecated", NULL };
	struct child_result result;
	if (!child_run_program(pool, argv, (const char *const *)environ, IMPORT_LIMIT, &result, err))
		return tables_hint_sources(err);
	const char *complaint = child_complaint(&result);
	if (strstr(complaint, "unknown switch"))
		error_set(err, 0, "%s has no `list -j`, which perf 6.1 and older lack", perf);
	else if (result.status)
		error_set(err, 0, "`%s list -j` ended with status %d%s%s", perf, result.status, *complaint ? ": " : "",
			  complaint);
	else if (source_parse(pool, pool_printf(pool, "`%s list -j`", perf), buffer_text(&result.output),
			      json_type_array, list, err))
		return true;
	return tables_hint_sources(err);
}

bool tables_from_perf(const struct tables_import *import, struct table_files *files, struct error *err)
{
	struct pool *pool = files->pool;
	json_object *list = NULL;
	if (!ask_perf(pool, import->source, &list, err))
		return false;
	struct conversion conversion = {
		.pool = pool, .events.pool = pool, .metrics.pool = pool, .listed_names.pool = pool
	};
	for (size_t i = 0; i < json_object_array_length(list); i++) {
		json_object *entry = json_object_array_get_idx(list, i);
		const char *metric = source_member(entry, "MetricName");
		if (metric)
			add_metric(&conversion, entry, metric);
		else
			add_event(&conversion, entry);
	}
	if (!conversion.events.length || !*import->cpu.cpuid) {
		error_set(err, 0, "%s lists no vendor events here: this machine has no PMU, or a CPU that is not known",
			  import->source);
		return error_hint(err, "a kernel's source folder or tarball has the tables of every CPU");
	}
	put_metrics(&conversion, import);
	files->origin = pool_printf(pool, "`%s list -j`:", import->source);
	add_mapfile(files, &import->cpu);
	add_file(files, import->cpu.arch, MODEL "/events.json", &conversion.events, "\n]\n");
	add_file(files, import->cpu.arch, MODEL "/metrics.json", &conversion.metrics, "\n]\n");
	return true;
}
