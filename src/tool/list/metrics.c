/* metrics.c: collects the metrics and groups that the filters choose. */
#include "engine/event/select/catalogue.h"
#include "tool/list/listing.h"

/* A metric that names no PMU is for the cores of a machine that is not a hybrid. */
static bool is_for_wanted_pmu(const struct listing *listing, const struct metric_definition *metric)
{
	return listing_wants_pmu(listing, metric->pmu ?: "cpu");
}

struct collector {
	struct listing *listing;
	struct metric_checker checker;
	struct map checked; /* from an entry's address to an index of `obstacles`: a metric may be in many groups */
	string_vec obstacles;
};

static void show_metric(struct collector *collector, const struct catalogue_entry *entry, struct shown_group *group)
{
	struct pool *pool = collector->listing->pool;
	size_t index = map_index(
		&collector->checked, (const void *)&entry, sizeof entry, pool, &collector->obstacles,
		collector->listing->request->form == LIST_TEXT ? metric_obstacle(&collector->checker, entry) : NULL);
	vec_add(pool, &group->metrics, (struct shown_metric){ &entry->definition, collector->obstacles.at[index] });
}

static bool add_group(struct collector *collector, const struct listed_group *group, struct error *err)
{
	struct listing *listing = collector->listing;
	const struct selection *selection = &listing->selection;
	bool in_full = selection->everything || selection_matches(selection, group->name);
	struct shown_group shown = { .name = group->name };
	bool has_wanted = false;
	vec_each (metric, &group->metrics) {
		if (!is_for_wanted_pmu(listing, &(*metric)->definition))
			continue;
		has_wanted = true;
		/* JSON has no object for a group: it shows one by its metrics. */
		if (in_full || selection_matches(selection, (*metric)->definition.name) ||
		    (listing->request->form == LIST_JSON && selection_has(selection, CATEGORY_GROUP)))
			show_metric(collector, *metric, &shown);
	}
	if (!shown.metrics.n && !(has_wanted && selection_has(selection, CATEGORY_GROUP)))
		return true;
	struct tables *tables;
	return events_tables(listing->context, &tables, err) &&
	       tables_group_description(tables, group->name,
					&vec_add(listing->pool, &listing->groups, shown)->description, err);
}

static bool is_in_no_group(const struct metric_definition *metric)
{
	return !metric->groups || !metric->groups[strspn(metric->groups, "; ")];
}

bool listing_collect_metrics(struct listing *listing, struct error *err)
{
	const struct selection *selection = &listing->selection;
	struct catalogue_listing all = { 0 };
	if (!selection_may_have(selection, CATEGORY_METRIC) && !selection_may_have(selection, CATEGORY_GROUP))
		return true;
	if (!catalogue_list(listing->context, &listing->request->own_metrics, &all, err))
		return false;
	struct collector collector = { listing,
				       { listing->context, all.catalogue, listing_kernel_lacks, listing },
				       .checked.pool = listing->pool };
	/* The category shows each metric once, by itself. Otherwise a metric is shown in its groups, if it has any. */
	bool flat = selection->categories & 1U << CATEGORY_METRIC;
	struct shown_group loose = { 0 };
	vec_each (metric, &all.metrics) {
		bool chosen = selection->everything || selection_matches(selection, (*metric)->definition.name);
		if (is_for_wanted_pmu(listing, &(*metric)->definition) &&
		    (flat || (chosen && is_in_no_group(&(*metric)->definition))))
			show_metric(&collector, *metric, &loose);
	}
	if (loose.metrics.n)
		vec_add(listing->pool, &listing->groups, loose);
	vec_each (group, &all.groups)
		if (!add_group(&collector, group, err))
			return false;
	return true;
}
