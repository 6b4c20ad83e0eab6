/* listing.h: the entries of a list, between collecting and printing. Private to this folder. */
#pragma once

#include "tool/list/list.h"

/* In the order of printing. */
enum category {
	CATEGORY_HARDWARE,
	CATEGORY_SOFTWARE,
	CATEGORY_TOOL,
	CATEGORY_CACHE,
	CATEGORY_PMU,
	CATEGORY_RAW,
	CATEGORY_BREAKPOINT,
	CATEGORY_TRACEPOINT,
	CATEGORY_METRIC,
	CATEGORY_GROUP,
};

/* What the filters ask for: whole categories, and whatever matches a glob. */
struct selection {
	unsigned categories; /* a bit for each */
	bool everything;
	string_vec globs;
};

/* Any string but the name may be NULL. */
struct listed_event {
	enum category category;
	const char *name, *alias;
	const char *pmu, *topic;
	bool on_core, deprecated;
	const char *scale_unit, *description, *long_description, *encoding;
};

struct shown_metric {
	const struct metric_definition *definition;
	const char *obstacle; /* why it cannot be counted here; or NULL. Only the text form finds that out */
};

struct shown_group {
	const char *name; /* NULL for the metrics that are shown in none */
	const char *description;
	VEC(struct shown_metric) metrics;
};

struct listing {
	struct pool *pool;
	struct event_context *context;
	const struct list_request *request;
	struct selection selection;
	VEC(struct listed_event) events;
	VEC(struct shown_group) groups;
	struct map probed; /* from a generic event's name to whether some core PMU has it */
};

static inline bool selection_has(const struct selection *selection, enum category category)
{
	return selection->everything || (selection->categories & 1U << category);
}

/* Whether anything of the category can be chosen, and so is worth reading. */
static inline bool selection_may_have(const struct selection *selection, enum category category)
{
	return selection_has(selection, category) || selection->globs.n;
}

/* `name` may be NULL, which matches nothing. */
bool selection_matches(const struct selection *selection, const char *name);
/* Whether --unit leaves this PMU, which may be NULL. */
bool listing_wants_pmu(const struct listing *listing, const char *pmu);
/* A scale and a unit as one word, such as "64Bytes"; NULL if they are 1 and "". */
const char *listing_scale_unit(struct pool *pool, double scale, const char *unit);

/* Whether `name` is a generic hardware or cache event that no core PMU here has. `listing` is a struct listing. */
bool listing_kernel_lacks(void *listing, const char *name);

bool listing_collect_events(struct listing *listing, struct error *err);
bool listing_collect_metrics(struct listing *listing, struct error *err);

/* "Software event" */
const char *category_label(enum category category);
void listing_put_text(const struct listing *listing, struct buffer *out);
void listing_put_names(const struct listing *listing, struct buffer *out);
void listing_put_json(const struct listing *listing, struct buffer *out);
