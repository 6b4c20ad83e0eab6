/* json.c: the list with perf's keys, in perf's order, one to a line: some clients read it line by line. */
#include "base/text.h"
#include "tool/list/listing.h"

struct field {
	const char *key, *value; /* left out if the value is NULL */
};

static void put_object(const struct field *fields, size_t n_fields, bool *first, struct buffer *out)
{
	const char *separator = *first ? "{\n" : ",\n{\n";
	for (size_t i = 0; i < n_fields; i++) {
		if (!fields[i].value)
			continue;
		buffer_printf(out, "%s\t\"%s\": ", separator, fields[i].key);
		text_put_json(out, fields[i].value);
		separator = ",\n";
	}
	buffer_put(out, "\n}");
	*first = false;
}

static void put_event(const struct listed_event *event, bool *first, struct buffer *out)
{
	const struct field fields[] = {
		{ "Unit", event->category == CATEGORY_PMU ? event->pmu : NULL },
		{ "Topic", event->topic },
		{ "EventName", event->name },
		{ "EventAlias", event->alias },
		{ "ScaleUnit", event->scale_unit },
		{ "EventType", category_label(event->category) },
		{ "Deprecated", event->deprecated ? "1" : NULL },
		{ "BriefDescription", event->description },
		{ "PublicDescription", event->long_description },
		{ "Encoding", event->encoding },
	};
	put_object(fields, ARRAY_LENGTH(fields), first, out);
}

static void put_metric(struct pool *pool, const char *group, const struct metric_definition *metric, bool *first,
		       struct buffer *out)
{
	const struct field fields[] = {
		{ "MetricGroup", group ?: metric->groups ?: "No_group" },
		{ "MetricName", metric->name },
		{ "MetricExpr", metric->expression },
		{ "MetricThreshold", metric->threshold },
		{ "ScaleUnit",
		  listing_scale_unit(pool, metric->scale != 0 ? metric->scale : 1, metric->unit ?: "") },
		{ "BriefDescription", metric->description },
		{ "PublicDescription", metric->long_description },
		{ "Unit", metric->pmu },
	};
	put_object(fields, ARRAY_LENGTH(fields), first, out);
}

void listing_put_json(const struct listing *listing, struct buffer *out)
{
	bool first = true;
	buffer_put(out, "[\n");
	vec_each (event, &listing->events)
		put_event(event, &first, out);
	vec_each (group, &listing->groups)
		vec_each (metric, &group->metrics)
			put_metric(listing->pool, group->name, metric->definition, &first, out);
	buffer_put(out, "\n]\n");
}
