/* entry.h: what one JSON object of a table means: an event, a metric, both or neither. */
#pragma once

#include "engine/event/tables/source.h"
#include "engine/event/tables/tables.h"

struct entry {
	json_object *own;
	json_object *standard; /* the architecture's entry that it refers to, whose fields it may override. Or NULL */
	const char *arch, *path, *topic; /* these three must outlive what is made from the entry */
};

/* NULL if it is absent or empty. */
const char *entry_field(const struct entry *entry, const char *key);

/* For an entry that has an EventName. The error says which field is wrong, but not where the entry is. */
bool entry_to_event(struct pool *pool, const struct entry *entry, struct vendor_event *event, struct error *err);
/* The same for one that has a MetricName. */
bool entry_to_metric(struct pool *pool, const struct entry *entry, struct metric_definition *metric, struct error *err);
