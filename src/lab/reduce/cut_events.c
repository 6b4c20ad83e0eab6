/* Takes out events and metrics, and the PMUs, aliases and entries of `counters` that only they needed. */
#include "lab/reduce/reducer.h"

/* Splits at the commas that are not within the slashes of an event or the braces of a group. */
static string_vec cut_split_list(struct pool *pool, const char *list)
{
	string_vec items = { 0 };
	bool in_terms = false, in_group = false;
	for (const char *start = list, *c = list;; c++) {
		/* The slash of mem:0x1000/8, or of a cgroup's path, opens no terms. */
		in_terms ^= *c == '/' && (in_terms || strchr(c + 1, '/')) && !text_after(start, "mem:");
		in_group = *c == '{' || (in_group && *c != '}');
		if (*c && (*c != ',' || in_terms || in_group))
			continue;
		vec_add(pool, &items, pool_strndup(pool, start, (size_t)(c - start)));
		if (!*c)
			return items;
		start = c + 1;
	}
}

/* What is between a group's braces, or NULL. */
static const char *members_of(struct pool *pool, const char *item)
{
	const char *open = strchr(item, '{'), *close = strrchr(item, '}');
	return open && close > open ? pool_strndup(pool, open + 1, (size_t)(close - open - 1)) : NULL;
}

static const char *joined_unless_cut(struct cutting *cutting, const string_vec *items)
{
	string_vec left = { 0 };
	vec_each (item, items)
		if (*item && !cutting_takes(cutting, *item))
			vec_add(cutting->pool, &left, *item);
	return left.n ? text_join(cutting->pool, left.at, left.n, ",") : NULL;
}

static const char *events_left(struct cutting *cutting, const char *list)
{
	struct pool *pool = cutting->pool;
	string_vec items = cut_split_list(pool, list);
	vec_each (item, &items) {
		const char *members = members_of(pool, *item);
		if (!members)
			continue;
		string_vec each = cut_split_list(pool, members);
		const char *left = joined_unless_cut(cutting, &each);
		*item = left ? pool_printf(pool, "%.*s{%s%s", (int)strcspn(*item, "{"), *item, left,
					   strrchr(*item, '}'))
			     : NULL;
	}
	return joined_unless_cut(cutting, &items);
}

void cut_from_option(struct cutting *cutting, const char *name)
{
	struct arguments arguments = testcase_arguments(cutting->pool, &cutting->testcase);
	vec_each (use, &arguments.uses) {
		if (!use->value || !text_equal(use->spec->name, name))
			continue;
		string_vec items = text_split(cutting->pool, use->value, ',');
		use->value = text_equal(name, "event") ? events_left(cutting, use->value)
						       : joined_unless_cut(cutting, &items);
		use->spec = use->value ? use->spec : NULL;
	}
	testcase_set_arguments(cutting->pool, &cutting->testcase, &arguments);
}

static void list_once(struct cutting *cutting, string_vec *names, const char *name)
{
	map_index_text(&cutting->parts, name, cutting->pool, names, name);
}

static void list_events(struct cutting *cutting, string_vec *names)
{
	struct pool *pool = cutting->pool;
	struct arguments arguments = testcase_arguments(pool, &cutting->testcase);
	vec_each (use, &arguments.uses) {
		if (!use->value || (use->spec->letter != 'e' && use->spec->letter != 'M'))
			continue;
		string_vec items = cut_split_list(pool, use->value);
		vec_each (item, &items) {
			string_vec members = cut_split_list(pool, members_of(pool, *item) ?: *item);
			vec_each (member, &members)
				list_once(cutting, names, *member);
		}
	}
}

static void cut_events(struct cutting *cutting)
{
	cut_from_option(cutting, "event");
	cut_from_option(cutting, "metrics");
	/* With none left, the default events would be counted, which are more. */
	if (!testcase_option(cutting->pool, &cutting->testcase, "event") &&
	    !testcase_option(cutting->pool, &cutting->testcase, "metrics"))
		testcase_set_option(cutting->pool, &cutting->testcase, "event", "");
}

const struct cutter event_cutter = { list_events, .cut_rest = cut_events, .needs_free_events = true };

/* PMUs and their aliases */

static void list_pmus(struct cutting *cutting, string_vec *names)
{
	tree_each_pair (pair, tree_get(cutting->testcase.root, "pmus")) {
		const struct model_pmu *pmu = model_pmu_named(cutting->keep->model, pair[0]->text);
		if (pmu && !keep_set_has_pmu(cutting->keep, pmu))
			vec_add(cutting->pool, names, pair[0]->text);
	}
}

node_ref unless_key_is_cut(void *context, const char *key, node_ref item)
{
	return cutting_takes(context, key) ? NULL : item;
}

static node_ref pmu_entry_left(void *context, UNUSED const char *key, node_ref entry)
{
	struct cutting *cutting = context;
	node_ref event = tree_get(entry, "event");
	const struct model_pmu *by_type =
		model_pmu_of_type(cutting->keep->model, node_number(tree_get(event, "type"), 1, UINT64_MAX));
	return cutting_takes(cutting, by_type ? by_type->name
					      : pool_strndup(cutting->pool, event->text, strcspn(event->text, "/")))
		       ? NULL
		       : entry;
}

const struct cutter pmu_cutter = { list_pmus, { { "pmus", unless_key_is_cut }, { "counters", pmu_entry_left } } };

static void list_aliases(struct cutting *cutting, string_vec *names)
{
	vec_each (pmu, &cutting->keep->model->pmus)
		vec_each (alias, &pmu->aliases)
			list_once(cutting, names, pool_strdup(cutting->pool, alias->name));
}

static node_ref pmu_without_aliases(void *context, UNUSED const char *name, node_ref pmu)
{
	return edit_each(((struct cutting *)context)->pool, pmu, "events", unless_key_is_cut, context);
}

const struct cutter alias_cutter = { list_aliases, { { "pmus", pmu_without_aliases } }, .needs_free_events = true };

/* Entries go event by event, so that keep_set_is_kept() can tell whether the row has lost any. */

static const char *event_of(struct pool *pool, node_ref entry)
{
	return node_list(pool, tree_get(entry, "event"));
}

static void list_entries(struct cutting *cutting, string_vec *names)
{
	node_ref entries = tree_get(cutting->testcase.root, "counters");
	for (size_t i = 0; entries && i < entries->items.n; i++)
		list_once(cutting, names, event_of(cutting->pool, entries->items.at[i]));
}

static node_ref entry_left(void *context, UNUSED const char *key, node_ref entry)
{
	return cutting_takes(context, event_of(((struct cutting *)context)->pool, entry)) ? NULL : entry;
}

const struct cutter entry_cutter = { list_entries, { { "counters", entry_left } }, .needs_free_events = true };

/* The fixture's own metrics */

static void list_metrics(struct cutting *cutting, string_vec *names)
{
	node_ref metrics = tree_get(cutting->testcase.root, "metrics");
	for (size_t i = 0; metrics && i < metrics->items.n; i++)
		vec_add(cutting->pool, names, node_text(metrics->items.at[i], "name"));
}

static node_ref metric_left(void *context, UNUSED const char *key, node_ref metric)
{
	return cutting_takes(context, node_text(metric, "name")) ? NULL : metric;
}

const struct cutter metric_cutter = { list_metrics, { { "metrics", metric_left } }, .needs_free_events = true };
