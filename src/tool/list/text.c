/* text.c: the list for people, and the bare names of --raw-dump. */
#include "base/text.h"
#include "tool/list/listing.h"

enum { LABEL_COLUMN = 53, REMARK_INDENT = 7, LINE_WIDTH = 79 };

/* "[words]" below an entry, filled to the line's width. */
static void put_remark(struct pool *pool, const char *text, struct buffer *out)
{
	if (!text)
		return;
	size_t line_start = out->length;
	const char *separator = "[";
	buffer_fill(out, ' ', REMARK_INDENT);
	char *words = pool_strdup(pool, text);
	for (char *rest = words; rest;) {
		const char *word = strsep(&rest, " \t\r\n");
		if (!*word)
			continue;
		if (*separator == ' ' && out->length - line_start + strlen(word) + 1 >= LINE_WIDTH) {
			buffer_put_char(out, '\n');
			line_start = out->length;
			buffer_fill(out, ' ', REMARK_INDENT);
		}
		buffer_put(out, separator);
		text_put_printable(out, word);
		separator = " ";
	}
	buffer_put(out, *separator == ' ' ? "]\n" : "[]\n");
	pool_release(words);
}

static const char *chosen_description(const struct list_request *request, const char *brief, const char *full)
{
	if (request->long_descriptions && full)
		return full;
	return request->descriptions || request->long_descriptions ? brief : NULL;
}

/* The first line of an entry. `alias` and `label` may be NULL. */
static void put_title(const char *name, const char *alias, const char *label, struct buffer *out)
{
	size_t line_start = out->length;
	buffer_put(out, "  ");
	text_put_printable(out, name);
	if (alias) {
		buffer_put(out, " OR ");
		text_put_printable(out, alias);
	}
	int width = (int)(out->length - line_start);
	if (label)
		buffer_printf(out, "%*s[%s]", MAX(1, LABEL_COLUMN - width), "", label);
	buffer_put_char(out, '\n');
}

static void put_event(const struct listing *listing, const struct listed_event *event, struct buffer *out)
{
	put_title(event->name, event->alias, event->topic ? NULL : category_label(event->category), out);
	const char *description = chosen_description(listing->request, event->description, event->long_description);
	if (description) {
		const char *stop = text_ends_with(description, ".") ? "" : ".";
		put_remark(listing->pool, pool_printf(listing->pool, "%s%s Unit: %s", description, stop, event->pmu),
			   out);
	}
	if (listing->request->details && event->encoding) {
		buffer_fill(out, ' ', REMARK_INDENT + 1);
		text_put_line(out, event->encoding);
	}
}

static void put_metric(const struct listing *listing, const struct shown_metric *shown, struct buffer *out)
{
	const struct metric_definition *metric = shown->definition;
	put_title(metric->name, NULL, shown->obstacle ? "Cannot be counted here" : NULL, out);
	const char *description = chosen_description(listing->request, metric->description, metric->long_description);
	if (description && metric->pmu)
		description = pool_printf(listing->pool, "%s. Unit: %s", description, metric->pmu);
	put_remark(listing->pool, description, out);
	if (shown->obstacle && listing->request->descriptions)
		put_remark(listing->pool, text_concat(listing->pool, "Reason: ", shown->obstacle), out);
	if (listing->request->details) {
		put_remark(listing->pool, metric->expression, out);
		put_remark(listing->pool, metric->threshold, out);
	}
}

static void put_group(const struct listing *listing, const struct shown_group *group, struct buffer *out)
{
	if (group->name) {
		buffer_put(out, group->metrics.n ? "\n" : "");
		text_put_printable(out, group->name);
		buffer_put(out, group->metrics.n ? ":" : "");
		bool is_described = group->description && listing->request->descriptions;
		text_put_line(out, is_described ? text_concat(listing->pool, " [", group->description, "]") : "");
	}
	vec_each (metric, &group->metrics)
		put_metric(listing, metric, out);
}

void listing_put_text(const struct listing *listing, struct buffer *out)
{
	const char *topic = NULL;
	vec_each (event, &listing->events) {
		if (!text_same(event->topic, topic))
			buffer_put_char(out, '\n');
		if (event->topic && !text_same(event->topic, topic))
			text_put_line(out, text_concat(listing->pool, event->topic, ":"));
		topic = event->topic;
		put_event(listing, event, out);
	}
	bool headed = false;
	vec_each (group, &listing->groups) {
		if (!group->name)
			buffer_put(out, "\nMetrics:\n\n");
		else if (!headed)
			buffer_put(out, group->metrics.n ? "\nMetric Groups:\n" : "\nMetric Groups:\n\n");
		headed = group->name != NULL;
		put_group(listing, group, out);
	}
}

static void put_name(struct map *seen, const char *name, struct buffer *out)
{
	if (!map_add_text(seen, name))
		return;
	text_put_printable(out, name);
	buffer_put_char(out, ' ');
}

void listing_put_names(const struct listing *listing, struct buffer *out)
{
	struct map seen = { .pool = listing->pool };
	vec_each (event, &listing->events)
		if (event->category != CATEGORY_RAW && event->category != CATEGORY_BREAKPOINT)
			put_name(&seen, event->alias ? event->alias : event->name, out);
	vec_each (group, &listing->groups) {
		if (group->name)
			put_name(&seen, group->name, out);
		vec_each (metric, &group->metrics)
			put_name(&seen, metric->definition->name, out);
	}
	buffer_put_char(out, '\n');
}
