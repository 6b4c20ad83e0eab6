#include "engine/event/select/arrange.h"

#include <strings.h>

/* Events that are counted side by side, for one metric or for several. */
struct bundle {
	const struct pmu *core;
	bool grouped;
	string_vec names;
	struct map places; /* in `names`, by metric_event_key() */
	VEC(const struct chosen_metric *) users;
};

struct arrangement {
	struct pool *pool; /* dies with it */
	struct event_context *context;
	struct event_list *list;
	VEC(struct bundle) bundles;
};

/* Where a bundle's name went. */
struct landing {
	struct origin origin;
	size_t position;      /* of its first event in the list */
	size_t kinds_of_core; /* how many PMUs of a hybrid count it */
	bool is_time;
};

/* Whether its first `n` keys are all in the bundle. */
static bool holds(const struct bundle *bundle, const char *const *keys, size_t n)
{
	for (size_t i = 0; i < n; i++)
		if (map_find_text(&bundle->places, keys[i]) == MAP_ABSENT)
			return false;
	return true;
}

static const char *const *keys_of(struct pool *pool, const struct metric *metric)
{
	const char **keys = pool_array(pool, metric->n_inputs, const char *);
	for (size_t i = 0; i < metric->n_inputs; i++)
		keys[i] = metric_event_key(pool, metric->input_names[i]);
	return keys;
}

static struct bundle *bundle_to_share(const struct arrangement *arrangement, const struct chosen_metric *metric,
				      const char *const *keys)
{
	vec_each (bundle, &arrangement->bundles)
		if (bundle->core == metric->core && bundle->grouped == metric->grouped &&
		    (!metric->grouped || holds(bundle, keys, metric->n_needed)))
			return bundle;
	return NULL;
}

static void add_to_bundle(struct arrangement *arrangement, const struct chosen_metric *metric, bool share)
{
	struct pool *pool = arrangement->pool;
	const char *const *keys = keys_of(pool, &metric->compiled->metric);
	struct bundle *bundle = share ? bundle_to_share(arrangement, metric, keys) : NULL;
	if (!bundle)
		bundle = vec_add(pool, &arrangement->bundles,
				 (struct bundle){ metric->core, metric->grouped, .places = { .pool = pool } });
	for (size_t i = 0; i < metric->n_needed; i++)
		if (map_intern_text(&bundle->places, keys[i], bundle->names.n) == bundle->names.n)
			vec_add(pool, &bundle->names, metric->compiled->metric.input_names[i]);
	vec_add(pool, &bundle->users, metric);
}

static bool is_time_event(const char *name)
{
	return !strcasecmp(name, "duration_time") || !strcasecmp(name, "user_time") || !strcasecmp(name, "system_time");
}

/* Appends either the bundle's time events or its others. */
static bool add_events(const struct arrangement *arrangement, const struct bundle *bundle, bool times,
		       struct landing *landings, struct error *err)
{
	struct event_list *list = arrangement->list;
	for (size_t i = 0; i < bundle->names.n; i++) {
		const char *name = bundle->names.at[i];
		if (is_time_event(name) != times)
			continue;
		landings[i] = (struct landing){ .origin = { list->n_origins }, .is_time = times };
		if (!events_parse_as(arrangement->context, name, (struct event_choice){ .core = bundle->core }, list,
				     err))
			return false;
		if (list->n_origins != landings[i].origin.id + 1)
			return error_usage(err, "'%s' in a metric must name one event", name);
	}
	return true;
}

/* Grouping moves events about, so their positions are known only after it. */
static void find_positions(const struct arrangement *arrangement, size_t first, struct landing *landings, size_t n)
{
	struct map places = { .pool = arrangement->pool };
	for (size_t i = 0; i < n; i++)
		map_intern(&places, &landings[i].origin, sizeof landings[i].origin, i);
	for (size_t position = arrangement->list->events.n; position-- > first;) {
		const struct event *event = &arrangement->list->events.at[position];
		size_t place = map_find(&places, &event->origin, sizeof event->origin);
		if (place != MAP_ABSENT) {
			landings[place].position = position;
			landings[place].kinds_of_core += event_is_hybrid(event);
		}
	}
}

/* A metric stands on its topmost row. On a hybrid it has one value for each kind of core that has all its events,
 * so the event that the fewest kinds count must carry it. */
static bool carries_better(const struct landing *a, const struct landing *b)
{
	if (a->is_time != b->is_time)
		return b->is_time;
	size_t a_kinds = a->kinds_of_core ?: SIZE_MAX, b_kinds = b->kinds_of_core ?: SIZE_MAX;
	return a_kinds != b_kinds ? a_kinds < b_kinds : a->position < b->position;
}

static void add_use(const struct arrangement *arrangement, const struct bundle *bundle, const struct landing *landings,
		    struct compiled_metric *compiled)
{
	struct event_list *list = arrangement->list;
	const struct metric *metric = &compiled->metric;
	const char *const *keys = keys_of(arrangement->pool, metric);
	if (!holds(bundle, keys, metric->n_inputs))
		metric_drop_threshold(compiled);

	struct origin *inputs = pool_array(list->pool, metric->n_inputs, struct origin);
	const struct landing *carrier = &landings[map_find_text(&bundle->places, keys[0])];
	size_t carrying_input = 0;
	for (size_t i = 0; i < metric->n_inputs; i++) {
		const struct landing *landing = &landings[map_find_text(&bundle->places, keys[i])];
		inputs[i] = landing->origin;
		if (i < compiled->n_value_inputs && carries_better(landing, carrier)) {
			carrier = landing;
			carrying_input = i;
		}
	}
	metric_swap_first_input(compiled, carrying_input);
	inputs[carrying_input] = inputs[0];
	inputs[0] = carrier->origin;
	vec_add(list->pool, &list->metrics, (struct metric_use){ metric, inputs });
}

/* All are parts of one array, which is in the order of choosing. */
static int compare_by_choosing(const void *a, const void *b)
{
	return COMPARE(*(const struct chosen_metric *const *)a, *(const struct chosen_metric *const *)b);
}

/* The largest first, since only a larger set of events can serve a smaller. */
static int compare_by_size(const void *a, const void *b)
{
	const struct chosen_metric *left = *(const struct chosen_metric *const *)a;
	const struct chosen_metric *right = *(const struct chosen_metric *const *)b;
	return COMPARE(right->n_needed, left->n_needed) ?: compare_by_choosing(a, b);
}

static bool add_bundle(const struct arrangement *arrangement, struct bundle *bundle, struct error *err)
{
	struct event_list *list = arrangement->list;
	struct landing *landings = pool_array(arrangement->pool, bundle->names.n, struct landing);
	size_t first = list->events.n;
	if (!add_events(arrangement, bundle, false, landings, err))
		return false;
	if (bundle->grouped)
		events_group(list, first, true);
	else
		events_lead_topdown(list, first);
	if (!add_events(arrangement, bundle, true, landings, err))
		return false;

	for (size_t i = first; i < list->events.n; i++)
		list->events.at[i].optional = true;
	find_positions(arrangement, first, landings, bundle->names.n);
	vec_sort(&bundle->users, compare_by_choosing);
	vec_each (user, &bundle->users)
		add_use(arrangement, bundle, landings, (*user)->compiled);
	return true;
}

bool metrics_arrange(struct event_context *context, const chosen_metrics *metrics, bool share, struct event_list *list,
		     struct error *err)
{
	struct arrangement arrangement = { .pool = pool_new(list->pool), .context = context, .list = list };
	VEC(const struct chosen_metric *) by_size = { 0 };
	vec_each (metric, metrics)
		vec_add(arrangement.pool, &by_size, metric);
	vec_sort(&by_size, compare_by_size);
	vec_each (metric, &by_size)
		add_to_bundle(&arrangement, *metric, share);

	bool ok = true;
	vec_each (bundle, &arrangement.bundles)
		ok = ok && add_bundle(&arrangement, bundle, err);
	pool_free(arrangement.pool);
	return ok;
}
