/* internal.h: from the JSON files of a table to its events and metrics. Private to this folder. */
#pragma once

#include "engine/event/tables/source.h"
#include "engine/event/tables/tables.h"

enum match { NO_MATCH, MATCH, BAD_PATTERN };

/* As tables_cpuid_matches(), for a caller that can tell the user about a bad pattern. */
enum match match_cpuid(struct pool *pool, const char *arch, const char *pattern, const char *cpuid);

/* One JSON object of a table: an event, a metric, both or neither. */
struct entry {
	json_object *own;
	json_object *standard; /* the architecture's entry that it refers to, whose fields it may override. Or NULL */
	const char *arch, *path, *topic; /* these must outlive what is made from the entry */
	const char *core_pmu;            /* as in struct topic */
};

/* NULL if it is absent or empty. */
const char *entry_field(const struct entry *entry, const char *key);

/* For an entry that has an EventName. The error says which field is wrong, but not where the entry is. */
bool entry_to_event(struct pool *pool, const struct entry *entry, struct vendor_event *event, struct error *err);
/* The same for one that has a MetricName. */
bool entry_to_metric(struct pool *pool, const struct entry *entry, struct metric_definition *metric, struct error *err);

/* What the files of one architecture share. Start one with its first four fields. */
struct architecture {
	struct pool *pool;
	struct notes *notes;
	const char *name, *folder;

	/* The entries that ArchStdEvent refers to, loaded at the first reference. */
	bool standards_loaded;
	VEC(json_object *) standards;
	struct map standard_names;
};

/* One JSON file of events and metrics. Its text is read first, and parsed only if it is needed. */
struct topic {
	const char *path, *text;
	const char *core_pmu; /* the PMU of the entries that name none; NULL for every core PMU */
	size_t size;
	bool parsed;
	VEC(struct vendor_event) events;
	metric_definitions metrics;
};

/* Fills in its events and metrics, once. A broken entry is noted and left out. */
bool topic_parse(struct architecture *architecture, struct topic *topic, struct error *err);

/* Makes the one event whose name topic_scan_names() found at `name`, where that saves parsing a large file.
 * NULL in every other case, and on any fault: topic_parse() then gives the event or the error. */
const struct vendor_event *topic_parse_event(struct architecture *architecture, const struct topic *topic,
					     const char *name);

/* These two look at the text alone, at a small part of the cost of parsing. They may find too much, but miss nothing.
 */
bool topic_may_have_metrics(const struct topic *topic);
/* Calls `visit` with the name of each event that it may have, or with NULL for a name that only parsing can tell. */
void topic_scan_names(const struct topic *topic, void (*visit)(void *context, const char *name, size_t length),
		      void *context);

/* Names are matched in any case: this replaces the contents of `key` with what to look a name up by. */
const char *name_key(struct buffer *key, const char *name, size_t length);
