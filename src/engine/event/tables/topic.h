/* topic.h: one JSON file of events and metrics. Its text is read first, and parsed only if it is needed. */
#pragma once

#include "engine/event/tables/entry.h"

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

struct topic {
	const char *path, *text;
	size_t size;
	bool parsed;
	VEC(struct vendor_event) events;
	metric_definitions metrics;
};

/* Fills in its events and metrics, once. A broken entry is noted and left out. */
bool topic_parse(struct architecture *architecture, struct topic *topic, struct error *err);

/* Makes the one event whose name topic_scan_names() found at `name`, where that saves parsing a large file.
 * NULL in every other case, and on any fault: topic_parse() then has the answer, or the words for the fault. */
const struct vendor_event *topic_parse_event(struct architecture *architecture, const struct topic *topic,
					     const char *name);

/* These two look at the text alone, at a small part of the cost of parsing. They may say too much, never too little. */
bool topic_may_have_metrics(const struct topic *topic);
/* Calls `visit` with the name of each event that it may have, or with NULL for a name that only parsing can tell. */
void topic_scan_names(const struct topic *topic, void (*visit)(void *context, const char *name, size_t length),
		      void *context);

/* Names are matched in any case: this replaces the contents of `key` with what to look a name up by. */
const char *name_key(struct buffer *key, const char *name, size_t length);
