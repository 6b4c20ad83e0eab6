#include "tool/list/listing.h"

#include <fnmatch.h>

#define BIT(category) (1U << (category))

static const struct category_word {
	const char *word, *other_word;
	unsigned categories;
} category_words[] = {
	{ "hw", "hardware", BIT(CATEGORY_HARDWARE) },
	{ "sw", "software", BIT(CATEGORY_SOFTWARE) | BIT(CATEGORY_TOOL) },
	{ "cache", "hwcache", BIT(CATEGORY_CACHE) },
	{ "pmu", NULL, BIT(CATEGORY_PMU) },
	{ "tracepoint", NULL, BIT(CATEGORY_TRACEPOINT) },
	{ "metric", "metrics", BIT(CATEGORY_METRIC) },
	{ "metricgroup", "metricgroups", BIT(CATEGORY_GROUP) },
	{ "sdt", "pfm", 0 }, /* perf's, of which we list none */
};

static void select_word(struct pool *pool, const char *word, struct selection *selection)
{
	const struct category_word *named =
		array_find(known, category_words, text_equal(word, known->word) || text_same(word, known->other_word));
	if (named)
		selection->categories |= named->categories;
	else
		vec_add(pool, &selection->globs, strpbrk(word, "*?[") ? word : pool_printf(pool, "*%s*", word));
}

bool selection_matches(const struct selection *selection, const char *name)
{
	return vec_any(glob, &selection->globs, name && fnmatch(*glob, name, FNM_CASEFOLD) == 0);
}

bool listing_wants_pmu(const struct listing *listing, const char *pmu)
{
	const char *wanted = listing->request->pmu;
	return !wanted || (pmu && pmu_name_matches(wanted, pmu));
}

const char *listing_scale_unit(struct pool *pool, double scale, const char *unit)
{
	return scale == 1 && !*unit ? NULL : pool_printf(pool, "%.15g%s", scale, unit);
}

const char *category_label(enum category category)
{
	static const char *const labels[] = {
		[CATEGORY_HARDWARE] = "Hardware event",
		[CATEGORY_SOFTWARE] = "Software event",
		[CATEGORY_TOOL] = "Tool event",
		[CATEGORY_CACHE] = "Hardware cache event",
		[CATEGORY_PMU] = "Kernel PMU event",
		[CATEGORY_RAW] = "Raw event descriptor",
		[CATEGORY_BREAKPOINT] = "Hardware breakpoint",
		[CATEGORY_TRACEPOINT] = "Tracepoint event",
	};
	return labels[category];
}

static void note_gaps(const struct listing *listing)
{
	const struct event_context *context = listing->context;
	const string_vec *filters = &listing->request->filters;
	if (filters->n && !listing->events.n && !listing->groups.n)
		notes_add(context->machine->notes, "nothing on this machine matches '%s'",
			  text_join(listing->pool, filters->at, filters->n, " "));
	if (selection_may_have(&listing->selection, CATEGORY_PMU) && pmu_folder_is_hidden(context->machine))
		notes_add(context->machine->notes,
			  "the PMUs' own events are not listed: /sys lists no PMUs, so it is masked or not mounted");
	if (context->tables && !tables_installed(context->tables))
		notes_add(
			context->machine->notes,
			"the vendor's events and metrics are not listed: `pmulab tables import SOURCE` installs them");
}

bool list_write(struct event_context *context, const struct list_request *request, struct buffer *out,
		struct error *err)
{
	SCRATCH_POOL(pool, context->machine->pool);
	struct listing listing = { pool, context, request, .selection.everything = !request->filters.n,
				   .probed.pool = pool };
	vec_each (word, &request->filters)
		select_word(listing.pool, *word, &listing.selection);
	if (!listing_collect_events(&listing, err) || !listing_collect_metrics(&listing, err))
		return false;
	if (request->form == LIST_JSON) {
		listing_put_json(&listing, out);
	} else if (request->form == LIST_NAMES) {
		listing_put_names(&listing, out);
	} else {
		listing_put_text(&listing, out);
		note_gaps(&listing);
	}
	return true;
}
